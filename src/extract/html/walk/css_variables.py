"""Puts plain values in place of `var()` and `calc()`, in the properties that could hide text.

A variable is known if it has a single value, set for the whole page or where it is used. Any other
is a switch for a theme or a script, and could be either way.
"""

import re
from functools import partial

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.css_maths import worked_out
from odysseus_web_mcp.extract.html.walk.css_rules import Rule
from odysseus_web_mcp.extract.html.walk.visibility import Looks, lineage

_DEFINITION = re.compile(r"--(?<![\w-]--)([\w-]++)\s*+:\s*+([^;]*+)")
# Without a linked sheet, a colour hides text if it is the ground's. With one, only if it is clear.
_MAY_HIDE = re.compile(
    r"(?:none|hidden|transparent|0(?:px|r?em)?|-\d{3,6}\w+|#0000(?:0000)?"
    r"|rgba?\([\d, ]{5,15}[,/] ?0\))\s*"
)
_PROPERTIES = "display visibility opacity font-size color background left top indent height"
_COMPUTED = re.compile(
    f":(?:{'|'.join(f'(?<={name}:)' for name in _PROPERTIES.split())})"
    r"\s*+(?=[^;:]{0,40}?(?:var|calc)\()([^;:]{1,200}+)(?![^;])"
)
_USE = re.compile(r"var\(\s*+--([\w-]++)\s*+(?:,\s*+((?:[^()]++|\([^()]*+\))*+))?\)")
_WHOLE_PAGE = re.compile(r"(?:^|,)\s*+(?::root|html|body|\*)\s*+(?:,|$)")
_MAX_CHAIN = 3  # of variables that name each other


def resolve_values(rules: list[Rule], root: LexborNode, has_all_rules: bool) -> None:
    """Rewrites the rules, and the inline styles under `root`."""
    nodes = root.css('[style*="--"], [style*="calc("]')
    styled = [(node, (node.attrs["style"] or "").lower()) for node in nodes]
    holders = [(n, rule) for n, rule in enumerate(rules) if "--" in rule[1] or "calc(" in rule[1]]
    bodies = {rule[1] for _, rule in holders} | {style for _, style in styled}
    values: dict[str, str] = {}
    for name, value in set(_DEFINITION.findall(";".join(bodies))):
        matters = len(value) < 60 and (has_all_rules or _MAY_HIDE.fullmatch(value))
        values[name] = value if name not in values and matters else ""
    everywhere = {
        name
        for _, (head, body, scope) in holders
        if scope.holds and _WHOLE_PAGE.search(head)
        for name, _ in _DEFINITION.findall(body)
    }

    def value_of(around: str, use: re.Match[str]) -> str:
        if use[1] not in values:
            return use[2] if use[2] and has_all_rules else use[0]
        is_known = values[use[1]] and (use[1] in everywhere or f"--{use[1]}:" in around)
        return values[use[1]] if is_known else use[0]

    def plain(around: str, computed: re.Match[str]) -> str:
        value = computed[1]
        for _ in range(_MAX_CHAIN):
            value, before = _USE.sub(partial(value_of, around), value), value
            if value == before or len(value) > 200:
                break
        return computed[0] if "var(" in value else f":{worked_out(value)}"

    for order, (head, body, scope) in holders:
        if "(" in body:
            rules[order] = head, _COMPUTED.sub(partial(plain, body[:2000]), body), scope
    looks = Looks()
    for node, style in styled:
        if _COMPUTED.search(style):
            around = ";".join(map(looks.of, lineage(node, 4)))
            node.attrs["style"] = _COMPUTED.sub(partial(plain, around), style)
