"""The rule on imports that import-linter can't state."""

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
