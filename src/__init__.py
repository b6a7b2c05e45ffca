"""Web search and fetch for AI assistants, as a local MCP server and as a library.

`Web` and `open_web` are the whole public interface. Every module below this one is internal.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from odysseus_web_mcp.api import Web, open_web

__all__ = ["Web", "open_web"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Loaded on first use: each worker process imports this package, and needs neither.
    if name in __all__:
        from importlib import import_module

        return getattr(import_module(f"{__name__}.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
