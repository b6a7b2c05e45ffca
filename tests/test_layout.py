"""The rules on imports that import-linter can't state."""

import subprocess
import sys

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


def test_the_handshake_does_not_wait_for_the_slow_ranking_modules():
    edge = "odysseus_web_mcp.mcp_edge"
    code = f"import sys, {edge}.lifetime, {edge}.server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert f"{edge}.race" in loaded
    slow = {f"odysseus_web_mcp.ranking.{name}" for name in ("relevance", "passages", "phrases")}
    assert slow.isdisjoint(loaded)
