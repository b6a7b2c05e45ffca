"""Puts in the values of the custom properties that could hide text.

Only one that has a single value, set for the whole page or where it is used. Any other is a switch
for a theme or a script, and could be either way.
"""

import re

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.css_rules import Rule

_DEFINITION = re.compile(r"--(?<![\w-]--)([\w-]++)\s*+:\s*+([^;]*+)")
_MAY_HIDE = re.compile(
    r"(?:none|hidden|transparent|0(?:px|r?em)?|white|#fff(?:fff)?|#0000(?:0000)?"
    r"|rgba?\([\d, ]{5,15}[,/] ?0\))\s*"
)
_USE = re.compile(
    r":(?:(?<=display:)|(?<=visibility:)|(?<=opacity:)|(?<=font-size:)|(?<=color:)|(?<=background:))"
    r"\s*+var\(\s*+--([\w-]++)[^()]*+\)"
)
_WHOLE_PAGE = re.compile(r"(?:^|,)\s*+(?::root|html|body|\*)\s*+(?:,|$)")


def resolve_variables(rules: list[Rule], root: LexborNode) -> None:
    """Rewrites the rules, and the inline styles under `root`."""
    holders = [(order, rule) for order, rule in enumerate(rules) if "--" in rule[1]]
    if not holders:
        return
    styled = [(node, (node.attrs["style"] or "").lower()) for node in root.css('[style*="--"]')]
    bodies = {rule[1] for _, rule in holders} | {style for _, style in styled}
    values: dict[str, str] = {}
    for name, value in set(_DEFINITION.findall(";".join(bodies))):
        values[name] = value if name not in values and _MAY_HIDE.fullmatch(value) else ""
    if not any(values.values()):
        return
    everywhere = {
        name
        for _, (head, body, scope) in holders
        if scope.holds and _WHOLE_PAGE.search(head)
        for name, _ in _DEFINITION.findall(body)
    }

    def resolved(body: str) -> str:
        def value_of(use: re.Match[str]) -> str:
            value = values.get(use[1])
            is_known = value and (use[1] in everywhere or f"--{use[1]}:" in body[:2000])
            return f":{value}" if is_known else use[0]

        return _USE.sub(value_of, body) if "var(" in body else body

    for order, (head, body, scope) in holders:
        rules[order] = head, resolved(body), scope
    for node, style in styled:
        plain = resolved(style)
        if plain != style:
            node.attrs["style"] = plain
