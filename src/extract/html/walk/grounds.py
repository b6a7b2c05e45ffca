"""Whether text has the colour of what is behind it, on a page whose every rule we have."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.css_rules import Rule, declarations, split_selectors
from odysseus_web_mcp.extract.html.walk.selectors import MAX_CHARS, Matcher, names_in
from odysseus_web_mcp.extract.html.walk.styles import is_same_colour
from odysseus_web_mcp.extract.html.walk.visibility import lineage

_CLEAR = ("none", "transparent", "inherit", "0 0")
_NONE, _UNKNOWN = "none", "?"
_OWN_GROUND = ("mark", "button", "select", "textarea", "dialog")
_PAINTS = ("background-image", "text-shadow", "-webkit-text-stroke", "filter", "mix-blend-mode")
_DRAWN = re.compile(
    r"(?:background|border-image)[^;]{0,200}(?:url|gradient)\(|shadow:[^;]{0,80}inset"
)
_OVERLAPS = re.compile(r"grid-area:\s*\d|(?:top|bottom):\s*-\d\d")
_MAX_NODES = 30
_MAX_COLOURS = 30


class Grounds:
    """`relaxed` gives a selector without the conditions that a reader or a script could meet."""

    def __init__(
        self, root: LexborNode, rules: list[Rule], matcher: Matcher, relaxed: Callable[[str], str]
    ) -> None:
        self._root, self._rules, self._matcher, self._relaxed = root, rules, matcher, relaxed
        self._stated: dict[str, str] = {}  # the ground of each rule and inline style
        self._behind: dict[int, str] = {}
        self._has_others = True  # than the white of an empty page
        self.colours = self._read_colours()  # none, if we can't tell what is behind text

    def _read_colours(self) -> set[str]:
        root = self._root
        if root.css_first("[background], meta[name=color-scheme][content*=dark]"):
            return set()
        colours = {(node.attrs["bgcolor"] or "").lower() for node in root.css("[bgcolor]")}
        inline = [node.attrs["style"] or "" for node in root.css("[style]")]
        has_pictures = root.css_first("img, video, canvas") is not None
        has_layers = False
        for body in {*inline, *(body for _, body, _ in self._rules)}:
            values = declarations(body)
            has_layers = has_layers or "absolute" in values.get("position", "")
            has_layers = has_layers or bool(_OVERLAPS.search(body))
            if (has_layers and has_pictures) or "dark" in values.get("color-scheme", ""):
                return set()
            self._stated[body] = _UNKNOWN if _DRAWN.search(body) else _ground_in(values)
        colours = {*colours, *self._stated.values()} - {"", _NONE}
        if all(is_same_colour(colour, "white") for colour in colours):
            self._behind[root.mem_id], self._has_others = "white", False
            return {"white"}
        return set() if has_layers or len(colours) > _MAX_COLOURS else colours

    def may_hide(self, ink: str) -> bool:
        return bool(ink) and any(is_same_colour(ink, colour) for colour in self.colours)

    def hide(self, node: LexborNode, ink: str) -> bool:
        """Whether all the text in an element is lost, if it has this colour."""
        parts = list(islice(node.traverse(), _MAX_NODES))
        if not node.text(deep=False).strip() and any(map(_has_own_ink, parts[1:])):
            return False
        return all(is_same_colour(ink, self._ground_of(part)) for part in parts)

    def hidden_inline(self) -> Iterator[LexborNode]:
        for node in self._root.css("[style*=color i], font[color]"):
            ink = declarations(node.attrs.get("style") or "").get("color")
            ink = ink or (node.attrs.get("color") or "").lower()
            if self.may_hide(ink) and self.hide(node, ink):
                yield node

    @cached_property
    def _by_rules(self) -> dict[int, str] | None:
        """No cascade: an element to which rules give two grounds could have either."""
        found: dict[int, str] = {}
        matcher = self._matcher
        for head, body, scope in self._rules:
            ground = self._stated[body]
            if not (ground and self._has_others):
                continue
            for selector in split_selectors(head):
                if len(selector) > MAX_CHARS or not matcher.budget.spend(20):
                    return None
                if ground == _NONE and not names_in(selector):  # a reset
                    continue
                certain = matcher.select(selector) if scope.holds else {}
                for key in certain | matcher.select(self._relaxed(selector)):
                    is_known = key in certain and found.get(key, ground) == ground
                    found[key] = ground if is_known else _UNKNOWN
        return found if matcher.budget.left > 0 else None

    def _ground_of(self, node: LexborNode) -> str:
        if self._by_rules is None:
            return _UNKNOWN
        path, ground = [], _UNKNOWN
        for part in lineage(node, 100):
            if part.mem_id in self._behind:
                ground = self._behind[part.mem_id]
                break
            path.append(part.mem_id)
            attrs = part.attributes
            own = self._stated.get(attrs.get("style") or "") or self._by_rules.get(part.mem_id)
            own = (own != _NONE and own) or (attrs.get("bgcolor") or "").lower()
            if own or part.tag in _OWN_GROUND:
                ground = own or _UNKNOWN
                break
        self._behind.update(dict.fromkeys(path, ground))
        return ground


def _has_own_ink(node: LexborNode) -> bool:
    return node.tag == "a" or "color" in node.attributes


def _ground_in(values: dict[str, str]) -> str:
    """A picture is no colour, and text with an outline or a filter may be seen on any."""
    if any(values.get(name, _NONE) not in _CLEAR for name in _PAINTS):
        return _UNKNOWN
    ground = values.get("background", "").partition("!")[0].strip()
    return _NONE if ground in _CLEAR else ground
