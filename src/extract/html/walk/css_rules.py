"""Cuts a style sheet into the rules that hold on a laptop's screen.

tinycss2 would take longer over a framework's sheet than we take over the whole page.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_SCREEN_PX = {"width": 1280, "height": 800}
_MAX_NESTING = 8
_MAX_NESTED_CHARS = 300
# Comments, strings and bare addresses: braces inside them are no structure.
_OPAQUE = re.compile(
    r"""/\*.*?(?:\*/|\Z)|\\.|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
    r"""|\((?<=url\()[^"')]*+\)?""",
    re.DOTALL,
)
_SIZE = r"(\d{1,6}(?:\.\d+)?)(px|r?em)?"
_BOUND = re.compile(rf"(min-|max-)?(?:device-)?(width|height)(:|[<>]=?){_SIZE}")
_FEATURES = {
    **dict.fromkeys(("", "all", "screen", "orientation:landscape", "hover:hover"), True),
    **dict.fromkeys(("prefers-color-scheme:light", "pointer:fine"), True),
    **dict.fromkeys(("print", "speech", "orientation:portrait", "hover:none"), False),
    **dict.fromkeys(("prefers-color-scheme:dark", "pointer:coarse"), False),
}
_SAME_PROPERTY = {
    "font": "font-size",
    "list-style-type": "list-style",
    "text-decoration-line": "text-decoration",
    "-webkit-text-fill-color": "color",
    "background-color": "background",
    "max-height": "height",
    "max-width": "width",
}
_COMMA = re.compile(r",(?![^()]{0,200}\))")


class Scope(NamedTuple):
    """What the blocks around a rule say of it."""

    holds: bool | None = True  # None where we can't tell
    is_layered: bool = False
    selectors: str = ""  # of the rule that it is nested in


Rule = tuple[str, str, Scope]  # selectors, and declarations in lower case


def split_selectors(selectors: str) -> list[str]:
    return _COMMA.split(selectors) if "(" in selectors else selectors.split(",")


def declarations(body: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for declaration in body.lower().split(";"):
        name, _, value = declaration.partition(":")
        name = _SAME_PROPERTY.get(name.strip(), name.strip())
        if "important" in value or "important" not in found.get(name, ""):
            found[name] = value.strip()
    return found


def read_rules(css: str, media: str) -> Iterator[Rule]:
    scopes = [Scope(_media_holds(media[:300]))]
    css = css.lstrip().removeprefix("<!--")  # old pages hide their sheets from older browsers
    for piece in _OPAQUE.sub(_defused, css).split("}"):
        scope = scopes[-1]
        head, brace, body = piece.partition("{")
        if brace and "{" not in body and "@" not in head and not scope.selectors:
            if scope.holds is not False:  # nearly every rule takes this short cut
                yield head, body.lower(), scope
            continue
        *heads, body = piece.split("{")
        for head in heads:
            before, _, prelude = head.rpartition(";")
            if before and scope.selectors and scope.holds is not False:
                yield scope.selectors, before.lower(), scope
            scope = _enter(scope, prelude.strip()) if len(scopes) < _MAX_NESTING else Scope(False)
            scopes.append(scope)
        if scope.selectors and scope.holds is not False:
            yield scope.selectors, body.lower(), scope
        if len(scopes) > 1:
            scopes.pop()


def _defused(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == "/":
        return ""
    return "()" if text[0] == "(" else text.replace("{", "").replace("}", "").replace(";", "")


def _enter(outer: Scope, prelude: str) -> Scope:
    if not prelude.startswith("@"):
        if not outer.selectors:
            return Scope(outer.holds, outer.is_layered, prelude)
        if len(outer.selectors) + len(prelude) > _MAX_NESTED_CHARS:
            return Scope(False)
        nested = [
            inner.replace("&", parent.strip(), 1) if "&" in inner else f"{parent} {inner}"
            for parent in split_selectors(outer.selectors)[:8]
            for inner in split_selectors(prelude)[:8]
        ]
        return outer._replace(selectors=",".join(nested))
    prelude = prelude[:300].lower()
    holds: bool | None = False  # keyframes and font faces style no element
    if prelude.startswith("@layer"):
        return outer._replace(is_layered=True)
    if prelude.startswith("@media"):
        holds = _media_holds(prelude.removeprefix("@media"))
    elif prelude.startswith("@supports"):
        holds = None if "not" in prelude or "(-" in prelude else True  # or for one browser
    elif prelude.startswith(("@container", "@scope")):
        holds = None
    return Scope(_all_hold([outer.holds, holds]), outer.is_layered, outer.selectors)


def _all_hold(answers: list[bool | None]) -> bool | None:
    if False in answers:
        return False
    return None if None in answers else True


@lru_cache(maxsize=512)
def _media_holds(queries: str) -> bool | None:
    answers = []
    for query in queries.lower().split(","):
        query = query.strip().removeprefix("only ")
        features = re.split(r"\band\b", query.removeprefix("not "))
        holds = _all_hold([_feature_holds("".join(x.split()).strip("()")) for x in features])
        answers.append(not holds if query.startswith("not ") and holds is not None else holds)
    if True in answers:
        return True
    return None if None in answers else False


def _feature_holds(feature: str) -> bool | None:
    bound = _BOUND.fullmatch(feature)
    if bound is None:
        return _FEATURES.get(feature)
    size = float(bound[4]) * (16 if bound[5] in ("em", "rem") else 1)
    if bound[1] == "min-" or bound[3][0] == ">":
        return _SCREEN_PX[bound[2]] >= size
    return _SCREEN_PX[bound[2]] <= size if bound[1] or bound[3][0] == "<" else None
