"""Fills Python's bytecode cache for what a parser imports late.

A sandboxed parser can't write that cache, and `uvx` installs without it. Each new worker would
compile pypdf again for its first PDF. So the first worker after an install compiles it once.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import cache_from_source, find_spec

LATE_PACKAGES = (
    *("odysseus_web_mcp", "anydoc", "chardet", "liteparse", "lxml", "olefile", "PIL", "pypdf"),
    *("pypdfium2", "pypdfium2_raw", "pyromark", "python_calamine", "rapidfuzz", "tinycss2"),
    *("msoffcrypto", "w3lib", "xlrd", "yaml"),
)


def fill_cache(packages: Iterable[str] = LATE_PACKAGES) -> None:
    if sys.dont_write_bytecode:
        return
    for package in packages:
        spec = find_spec(package)
        if spec is None:
            continue
        for root in spec.submodule_search_locations or ():
            if sys.pycache_prefix or os.access(root, os.W_OK):
                with suppress(OSError):  # a full disk costs time, and no more
                    _compile_folder(root)


def _compile_folder(root: str) -> None:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        for name in names:
            source = os.path.join(folder, name)
            if name.endswith(".py") and not _is_cached(source):
                import py_compile

                py_compile.compile(source, quiet=2)


def _is_cached(source: str) -> bool:
    try:
        return os.stat(cache_from_source(source)).st_mtime >= os.stat(source).st_mtime
    except FileNotFoundError:
        return False
