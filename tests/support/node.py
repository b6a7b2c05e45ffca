import shutil

import pytest

from tests.support.launch import ROOT

CLIENTS = ROOT / "tests" / "clients"

needs_node_clients = pytest.mark.skipif(
    not (shutil.which("node") and (CLIENTS / "node_modules").is_dir()),
    reason="needs Node.js and `npm install --prefix tests/clients`",
)
