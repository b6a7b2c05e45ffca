"""The operations of an OpenAPI or Swagger file: listed for `outline`, and whole for `focus`."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import unquote

from odysseus_web_mcp.excerpts.focus.index import score_strings
from odysseus_web_mcp.excerpts.focus.stitching import escape_marks
from odysseus_web_mcp.excerpts.focus.terms import terms_of
from odysseus_web_mcp.excerpts.json_places import Value, escape_key, unescape_key
from odysseus_web_mcp.excerpts.views.inline_links import as_fragment, escape_outline_label
from odysseus_web_mcp.excerpts.views.windows import take_window
from odysseus_web_mcp.excerpts.yaml_values import plain_data, yaml_root
from odysseus_web_mcp.messages.documents import Document, Kind
from odysseus_web_mcp.messages.excerpts import RANKING_VERSION, Budget, Excerpt, damaged_cursor
from odysseus_web_mcp.text.clipping import abridge

_VERSION_KEY = re.compile(r"""(?:openapi|swagger)["']?\s*:\s*["']?\d""")
_RESUME = re.compile(RANKING_VERSION + r"([0-9]{1,9})-([0-9]{1,9})")  # operation, character
# Each method, with the words that a question may have for it.
_METHODS = {"get": "list", "post": "create", "put": "update", "patch": "update", "delete": "remove"}
_METHODS |= dict.fromkeys(("head", "options", "trace", "query"), "")
_REF_DEPTH = 2
_MOST_LINES = 600  # of one operation
_RANKED_LINES = 60
_MOST_OPERATIONS = 20_000
_MOST_SHOWN = 3
_SHARE_OF_BEST = 0.8


class Operation(NamedTuple):
    title: str
    pointer: str
    fields: dict[str, Any]


def read_spec(
    document: Document, warnings: list[str] | None = None, root: Value | None = None
) -> dict[str, Any] | None:
    """`root` is its YAML, if that has been read already."""
    text = document.main.content
    if document.kind not in (Kind.JSON, Kind.TEXT) or not _VERSION_KEY.search(text):
        return None
    try:
        if not root and document.kind is Kind.TEXT:
            root = yaml_root(text, warnings)
        spec = _mapping(plain_data(root, {}) if root else json.loads(text))
    except (ValueError, RecursionError):
        return None
    return spec if spec.keys() & {"openapi", "swagger"} and any(_operations(spec)) else None


def operations_outline(spec: dict[str, Any]) -> str:
    lines = []
    for each in _operations(spec):
        summary = each.fields.get("summary")
        label = f"{each.title} {_word(summary, 80) if summary else ''}".strip()
        lines.append(f"- {escape_outline_label(label)} ({as_fragment(each.pointer)})")
    return "\n".join(lines)


def focus_on_operations(
    spec: dict[str, Any], question: str, budget: Budget, resume: str, under: str = ""
) -> Excerpt | None:
    """The best few, and by the cursor the next ones. None if none `under` a pointer matches."""
    ranked = [
        (score, each)
        for score, each in _ranked(spec, question)
        if f"{each.pointer}/".startswith(f"{under}/")
    ]
    place = _RESUME.fullmatch(resume or f"{RANKING_VERSION}0-0")
    if not ranked or not place:
        return None
    first, start = int(place[1]), int(place[2])
    if first >= len(ranked):
        raise damaged_cursor()
    best = [
        each
        for score, each in ranked[first : first + _MOST_SHOWN]
        if score >= _SHARE_OF_BEST * ranked[first][0]
    ]
    window = take_window("\n\n".join(_written(spec, each) for each in best), start, budget)
    if window.resume:
        return Excerpt(window.content, (), f"{RANKING_VERSION}{first}-{window.resume}")
    first += len(best)
    return Excerpt(window.content, (), f"{RANKING_VERSION}{first}-0" if first < len(ranked) else "")


def _operations(spec: dict[str, Any]) -> Iterator[Operation]:
    return islice(_all_operations(spec), _MOST_OPERATIONS)


def _all_operations(spec: dict[str, Any]) -> Iterator[Operation]:
    for group in ("paths", "webhooks"):
        for path, item in islice(_mapping(spec.get(group)).items(), _MOST_OPERATIONS):
            item = _mapping(_target(spec, _mapping(item).get("$ref")) or item)
            for method in (method for method in _METHODS if method in item):
                fields = dict(_mapping(item[method]))
                lists = (each.get("parameters") for each in (item, fields))
                fields["parameters"] = [
                    each for some in lists if isinstance(some, list) for each in some[:200]
                ]
                pointer = f"/{group}/{escape_key(path)}/{method}"
                yield Operation(f"{method.upper()} {_word(path)}", pointer, fields)


def _ranked(spec: dict[str, Any], question: str) -> list[tuple[float, Operation]]:
    """An operation's name and summary count for more than the start of its text."""
    operations = list(_operations(spec))
    general = ("info", "servers", "host", "basePath", "security", "securityDefinitions")
    about = {key: spec[key] for key in general if key in spec}
    about["securitySchemes"] = _mapping(spec.get("components")).get("securitySchemes")
    operations.append(Operation("Base URL and authentication", "/info", about))
    names, bodies, lines = [], [], _Lines(spec, _RANKED_LINES)
    for each in operations:
        verb = _METHODS.get(each.pointer.rpartition("/")[2], "")
        own = (_word(each.fields.get(key, "")) for key in ("summary", "operationId"))
        names.append(" ".join([each.title, verb, *own]))
        bodies.append(" ".join(lines.of(each.fields)))
    terms = terms_of(question)
    scores = zip(score_strings(names, terms), score_strings(bodies, terms), operations, strict=True)
    ranked = [(2 * name + body, each) for name, body, each in scores if name or body]
    return sorted(ranked, key=lambda pair: -pair[0])


def _written(spec: dict[str, Any], operation: Operation) -> str:
    lines = _Lines(spec, _MOST_LINES + 1).of(operation.fields)
    if len(lines) > _MOST_LINES:
        lines[-1] = "… more, at the pointer above"
    body = escape_marks("\n".join([operation.title, *lines]))
    return f"[at {as_fragment(operation.pointer)}]\n{body}"


class _Lines:
    """Writes like YAML, with each value's scalars on its own line, and at most `most` lines."""

    def __init__(self, spec: dict[str, Any], most: int) -> None:
        self._spec = spec
        self._most = most
        self._shared: dict[tuple[str, str, int], list[str]] = {}

    def of(self, fields: dict[str, Any]) -> list[str]:
        return list(islice(self._members(fields, "", 0), self._most))

    def _members(self, value: Any, indent: str, refs: int) -> Iterator[str]:
        """Every step yields, so it is bounded."""
        pairs = value.items() if isinstance(value, dict) else (("", each) for each in value)
        for key, child in pairs:
            label = f"{indent}{_word(key)}:" if key else f"{indent}-"
            if not _is_flat(child):
                lines = self._written_once(child, indent, refs)
                yield f"{label} {next(lines)}".rstrip()
                yield from lines
            # An empty `security` means that this operation needs no key.
            elif child not in ([], None) or key in ("default", "security"):
                yield f"{label} {_word(child, 1500)}"

    def _written_once(self, value: Any, indent: str, refs: int) -> Iterator[str]:
        """Many operations refer to one schema, which may be large."""
        ref = _mapping(value).get("$ref")
        if not isinstance(ref, str) or len(value) > 1:
            return self._collection(value, indent, refs)
        if (ref, indent, refs) not in self._shared:
            lines = islice(self._collection(value, indent, refs), self._most)
            self._shared[ref, indent, refs] = list(lines)
        return iter(self._shared[ref, indent, refs])

    def _collection(self, value: Any, indent: str, refs: int) -> Iterator[str]:
        """First what follows its label, then the lines below."""
        for _ in range(8):  # a reference may lead to another
            ref = _mapping(value).get("$ref")
            target = _target(self._spec, ref) if refs < _REF_DEPTH else None
            if not isinstance(target, dict):
                break
            # A shared parameter, body or response is only a wrapper around its schema.
            refs += not target.keys() & {"in", "content", "schema"}
            beside = {name: each for name, each in value.items() if name != "$ref"}
            value = {"is": str(ref).rpartition("/")[2]} | target | beside
        if len(indent) > 40:
            yield "…"
        elif isinstance(value, dict) and indent:
            own = list(islice(value.items(), _MOST_LINES))
            nested = {name: each for name, each in own if not _is_flat(each)}
            yield "; ".join(f"{_word(k)}: {_word(each)}" for k, each in own if k not in nested)
            yield from self._members(nested, indent + " ", refs)
        else:
            yield ""
            yield from self._members(value, indent + " ", refs)


def _is_flat(value: Any) -> bool:
    if isinstance(value, list):
        return not any(isinstance(each, dict | list) for each in value[:100])
    return not isinstance(value, dict)


def _word(value: Any, most: int = 600) -> str:
    if not _is_flat(value):
        return "…"
    if value == "":
        return '""'
    if isinstance(value, list):
        more = ", …" if len(value) > 100 else ""
        return f"[{', '.join(_word(each, 100) for each in value[:100])}{more}]"
    return abridge(value[: 2 * most] if isinstance(value, str) else json.dumps(value), most)


def _target(spec: dict[str, Any], ref: Any) -> Any:
    """None for a reference to another file, which is never fetched."""
    if not isinstance(ref, str) or not ref.startswith("#/"):
        return None
    value: Any = spec
    for token in unquote(ref[:1000]).split("/")[1:]:
        value = _mapping(value).get(unescape_key(token))
    return value


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
