"""Keeps the modules and public names of earlier releases importable.

Nothing else in the source knows an old name. A row of `MOVED` is one of:

    "old.module": "new.module"                  where its names are, unless they have their own row
    "old.module:name": "new.module:name"        a function, class or constant
    "old.module:Class.old": "new.module:Class.new"    a method
"""

import sys
from collections.abc import Sequence
from functools import reduce
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

MOVED = {
    "extract.cleaning": "text.urls",
    "extract.cleaning:one_line": "old_adapters:one_line",
    "extract.cleaning:showable": "text.characters:strip_invisible",
    "extract.dates": "text.dates",
    "extract.feeds": "extract.data.feeds",
    "extract.html.blocks": "extract.html.dom.blocks",
    "extract.html.blocks:Layout.fuse": "extract.html.dom.blocks:Layout.merge_blocks",
    "extract.html.builder": "extract.html.dom.builder",
    "extract.html.byline": "extract.html.meta.byline",
    "extract.html.characters": "text.characters",
    "extract.html.code": "extract.html.markdown.code",
    "extract.html.code:fenced": "text.fences:fenced",
    "extract.html.cues": "extract.html.content.cues",
    "extract.html.dates": "text.dates",
    "extract.html.dates:iso_date": "old_adapters:page_date",
    "extract.html.features": "extract.html.content.features",
    "extract.html.forest": "extract.html.content.forest",
    "extract.html.hints": "extract.html.content.hints",
    "extract.html.images": "extract.html.markdown.images",
    "extract.html.images:tick_or_cross": "extract.html.markdown.icons:tick_or_cross",
    "extract.html.inline": "extract.html.markdown.inline",
    "extract.html.interruptions": "extract.html.content.interruptions",
    "extract.html.interruptions:plugs": "extract.html.content.interruptions:find_promotions",
    "extract.html.json_ld": "extract.html.meta.json_ld",
    "extract.html.links": "extract.html.meta.links",
    "extract.html.main_content": "extract.html.content.main_content",
    "extract.html.main_content:mend": "extract.html.content.main_content:apply_rules",
    "extract.html.markdown": "extract.html.markdown.writer",
    "extract.html.maths": "extract.html.markdown.maths",
    "extract.html.metadata": "extract.html.meta.metadata",
    "extract.html.model": "extract.html.content.model",
    "extract.html.model:squash": "extract.html.content.model:signed_log",
    "extract.html.nesting": "extract.html.dom.nesting",
    "extract.html.parsing": "extract.html.dom.parsing",
    "extract.html.phrasing": "extract.html.markdown.phrasing",
    "extract.html.quality": "extract.html.content.quality",
    "extract.html.shape": "extract.html.content.shape",
    "extract.html.shells": "extract.html.content.shells",
    "extract.html.stated_text": "extract.html.content.stated_text",
    "extract.html.streaming": "extract.html.dom.streaming",
    "extract.html.structure": "extract.html.markdown.structure",
    "extract.html.tables": "extract.html.markdown.tables",
    "extract.html.tables:make_room": "extract.html.markdown.tables:flush_rows",
    "extract.html.visibility": "extract.html.dom.visibility",
    "extract.html.visibility:DRAWN": "extract.html.dom.visibility:MATHJAX",
    "extract.html.visibility:FURNITURE": "extract.html.dom.visibility:NOT_CONTENT",
    "extract.html.visibility:SPOKEN": "extract.html.dom.visibility:SCREEN_READER",
    "extract.html.visibility:STYLED_AWAY": "extract.html.dom.visibility:HIDDEN_BY_SHEET",
    "extract.html.visibility:Visibility.conceals": "extract.html.dom.visibility:Visibility.hides",
    "extract.html.visibility:names_an_icon": "extract.html.dom.visibility:is_icon_label",
    "extract.html.walk": "extract.html.dom.walk",
    "extract.html.wording": "extract.html.content.wording",
    "extract.markdown_source": "extract.data.markdown",
    "extract.pdf": "extract.pdf.reader",
    "extract.pdf_direction": "extract.pdf.direction",
    "extract.pdf_engine": "extract.pdf.engine",
    "extract.pdf_outline": "extract.pdf.outline",
    "extract.pdf_pdfium": "extract.pdf.pdfium_engine",
    "extract.pdf_pypdf": "extract.pdf.pypdf_engine",
    "extract.pdf_text": "extract.pdf.text",
    "extract.pdf_text:mend": "extract.pdf.text:clean_text",
    "extract.sniff:sniff": "extract.kinds:kind_of",
    "mcp_edge.arguments": "tools.fetch.arguments",
    "mcp_edge.arguments:MAX_COUNT": "tools.search.arguments:MAX_COUNT",
    "mcp_edge.arguments:MAX_QUERIES": "tools.search.arguments:MAX_QUERIES",
    "mcp_edge.arguments:SearchCall": "tools.search.arguments:SearchCall",
    "mcp_edge.arguments:parse_search": "tools.search.arguments:parse_search",
    "mcp_edge.cli": "cli.parser",
    "mcp_edge.commands": "cli.commands",
    "mcp_edge.cursors": "tools.fetch.cursors",
    "mcp_edge.doctor": "cli.doctor",
    "mcp_edge.env_file": "config.env_file",
    "mcp_edge.fetch_call": "tools.fetch.call",
    "mcp_edge.fetch_reply": "tools.fetch.reply",
    "mcp_edge.fetch_reply:MAX_LINKS": "tools.fetch.links:MAX_LINKS",
    "mcp_edge.grounding": "tools.search.grounding",
    "mcp_edge.hosts": "cli.hosts",
    "mcp_edge.logs": "config.logs",
    "mcp_edge.loose": "tools.arguments",
    "mcp_edge.main": "cli.main",
    "mcp_edge.page_ranges": "tools.fetch.page_ranges",
    "mcp_edge.pdf_text": "tools.fetch.pdf_text",
    "mcp_edge.race": "tools.search.race",
    "mcp_edge.replies": "tools.replies",
    "mcp_edge.replies:iso_time": "text.dates:iso_moment",
    "mcp_edge.resources": "tools.evidence",
    "mcp_edge.schemas:Mode": "tools.parameters:Mode",
    "mcp_edge.schemas:View": "tools.parameters:View",
    "mcp_edge.search_call": "tools.search.call",
    "mcp_edge.search_reply": "tools.search.reply",
    "mcp_edge.settings": "config.settings",
    "mcp_edge.terminal": "cli.terminal",
    "mcp_edge.tools": "tools.dispatch",
    "mcp_edge.views": "tools.fetch.source",
    "mcp_edge.views:open_source": "tools.fetch.views:open_source",
    "messages.failures:Failure.unburdened": "messages.failures:Failure.without_traceback",
    "net.urls:host_of": "text.urls:host_of",
    "net.urls:is_within": "text.urls:is_within",
    "providers.dates:iso_date": "providers.dates:result_date",
    "providers.links:is_within": "old_adapters:link_is_within",
    "providers.text:abridge": "text.clipping:abridge",
    "providers.text:cut": "text.clipping:cut",
    "providers.text:one_line": "text.characters:one_line",
    "net.reply_head:HeadMender": "net.reply_head:HeadNormalizer",
    "ranking.blocks": "excerpts.blocks",
    "ranking.chunks": "excerpts.chunks",
    "ranking.folding": "excerpts.folding",
    "ranking.passages": "excerpts.passages",
    "ranking.phrases": "excerpts.phrases",
    "ranking.quotes": "excerpts.quotes",
    "ranking.scoring": "excerpts.scoring",
    "ranking.stitching": "excerpts.stitching",
    "ranking.terms": "excerpts.terms",
    "ranking.windows": "excerpts.windows",
    "workers.browser": "browser.worker",
    "workers.browser_advice": "browser.advice",
    "workers.browser_advice:browser_on_path": "browser.advice:installed_browsers",
    "workers.browser_host": "browser.host",
    "workers.browser_janitor": "browser.janitor",
    "workers.browser_launch": "browser.launch",
    "workers.browser_link": "browser.link",
    "workers.browser_memory": "browser.memory",
    "workers.browser_memory:kill_greediest": "browser.memory:kill_largest",
    "workers.browser_messages": "browser.messages",
    "workers.browser_page": "browser.page",
    "workers.browser_settling": "browser.settling",
    "workers.browser_settling:Glance": "browser.settling:Sample",
    "workers.browser_traffic": "browser.traffic",
    "workers.light_jobs:perform_light": "workers.jobs:perform",
}

_PREFIX = f"{__package__}."
_OLD_MODULES = {_PREFIX + old.partition(":")[0] for old in MOVED}


def _resolve(target: str) -> Any:
    module, _, path = target.partition(":")
    return reduce(getattr, filter(None, path.split(".")), import_module(_PREFIX + module))


def _add_old_names(module: ModuleType) -> None:
    old_module = module.__name__.removeprefix(_PREFIX)

    def look_up(name: str) -> object:
        if target := MOVED.get(f"{old_module}:{name}"):
            return _resolve(target)
        if old_module in MOVED and not name.startswith("__"):
            return getattr(_resolve(MOVED[old_module]), name)
        if name == "__all__":  # for `import *`
            home = _resolve(MOVED[old_module]) if old_module in MOVED else module
            moved = [old.partition(":")[2] for old in MOVED if old.startswith(f"{old_module}:")]
            return [n for n in (*vars(home), *moved) if "." not in n and not n.startswith("_")]
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = look_up
    for old, target in MOVED.items():
        place, _, path = old.partition(":")
        if place == old_module and "." in path:
            class_name, method = path.split(".")
            setattr(getattr(module, class_name), method, _resolve(target))


class _Loader:
    """Runs the module's own file, if it still has one, and then adds its old names."""

    def __init__(self, file_loader: Any) -> None:
        self._file_loader = file_loader

    def __getattr__(self, name: str) -> object:
        return getattr(self._file_loader, name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._file_loader:
            self._file_loader.exec_module(module)
        _add_old_names(module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _OLD_MODULES:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
