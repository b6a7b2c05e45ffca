"""Every module and public name of a release still imports, and takes the same arguments."""

import inspect
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

from odysseus_web_mcp.old_names import MOVED

RELEASES = Path(__file__).parent.glob("*.txt")
ENTRIES = [line for file in RELEASES for line in file.read_text().split()]
MODULES = sorted({entry for entry in ENTRIES if ":" not in entry})


def check_parameters(function, old, is_method):
    """Old calls still bind, by position and by keyword, with and without the optional ones."""
    signature = inspect.signature(function)
    names = list(signature.parameters)
    own = names[:1] if is_method and names[:1] == ["self"] else []
    if old[:1] == ["..."]:  # a record, whose base class may bring the first fields
        old = old[1:]
        old = (names[: names.index(old[0].rstrip("="))] if old else []) + old
    star = next((i for i, name in enumerate(old) if name.startswith("*")), len(old))
    positional = [name.rstrip("=") for name in old[:star]]
    assert names[len(own) :][:star] == positional
    keywords = {name.rstrip("="): 0 for name in old[star + 1 :]}
    signature.bind(*own, *positional, **keywords)
    required = [name for name in old[:star] if "=" not in name]
    signature.bind(*own, *required, **{name: 0 for name in old[star + 1 :] if "=" not in name})


@pytest.mark.parametrize("name", MODULES)
def test_a_released_module_keeps_its_names(name):
    try:
        module = import_module(f"odysseus_web_mcp.{name}")
        broken = []
        for entry in [e.partition(":")[2] for e in ENTRIES if e.startswith(f"{name}:")]:
            path, is_callable, rest = entry.partition("(")
            try:
                value = reduce(getattr, path.split("."), module)
                if is_callable:
                    check_parameters(value, list(filter(None, rest[:-1].split(","))), "." in path)
            except (AttributeError, AssertionError, TypeError, ValueError) as error:
                broken.append(f"{entry}: {type(error).__name__}")
    except ModuleNotFoundError as error:
        if error.name.startswith("odysseus_web_mcp"):
            raise
        pytest.skip(f"needs the extra that brings {error.name}")
    assert not broken, "add rows to src/old_names.py"


def test_the_table_holds_only_released_names():
    assert MOVED.keys() <= {entry.partition("(")[0] for entry in ENTRIES}


def test_a_program_written_for_the_release_runs():
    program = """
from odysseus_web_mcp.mcp_edge import settings
from odysseus_web_mcp.ranking.windows import *
import odysseus_web_mcp.extract.html.markdown, odysseus_web_mcp.mcp_edge.main
from odysseus_web_mcp.messages.excerpts import Budget
print(settings.load_settings({}).fetch_deadline_s, take_window("Land ho.", 0, Budget(99)).content)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "25 Land ho.\n"
