"""The rules on imports that import-linter can't state."""

import subprocess
import sys
import tomllib

from tests.support.launch import ROOT

_OUTSIDE_MODULES = """
import importlib, pkgutil, sys
before = set(sys.modules)
import odysseus_web_mcp.messages as package
for module in pkgutil.iter_modules(package.__path__, package.__name__ + "."):
    importlib.import_module(module.name)
print(*{name.partition(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)
"""


def test_messages_import_only_the_standard_library():
    printed = subprocess.check_output([sys.executable, "-c", _OUTSIDE_MODULES], text=True)
    assert printed.split() == ["odysseus_web_mcp"]


def test_the_handshake_does_not_wait_for_the_actors():
    edge = "odysseus_web_mcp.mcp_edge"
    code = f"import sys, {edge}.lifetime, {edge}.server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "mcp.server" in loaded and {"odysseus_web_mcp.actors", "httpcore2"}.isdisjoint(loaded)


def test_the_first_call_does_not_wait_for_ranking_or_the_site_readers():
    code = "import sys, odysseus_web_mcp.mcp_edge.calls; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "odysseus_web_mcp.tools.search.race" in loaded
    slow = {
        f"odysseus_web_mcp.{name}"
        for name in ("ranking.relevance", "excerpts.focus.passages", "excerpts.find.phrases")
    }
    assert slow.isdisjoint(loaded)
    assert "odysseus_web_mcp.sites.spec" not in loaded


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = [file.parent.relative_to(ROOT / "src") for file in ROOT.glob("src/**/__init__.py")]
    assert sorted(listed) == sorted(".".join(["odysseus_web_mcp", *f.parts]) for f in folders)
