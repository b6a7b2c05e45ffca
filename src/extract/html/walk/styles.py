"""What a list of CSS declarations does to an element's text.

It hides text if it removes or clips it, moves it 999 pixels (9,000 if down the page), makes it 95%
transparent, gives it its background's colour, or shrinks it under 3 pixels. Comments and escapes
disguise none of these. Tests: test_styles.py.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from odysseus_web_mcp.extract.html.walk.css_maths import PX_PER_UNIT

# The effects, as bits.
REMOVED = 1  # takes no space
UNSEEN = 2  # invisible, clipped or off the screen, with all that is inside it
TRANSPARENT = 4  # opacity 0, from which a script may fade it in
TEXT_UNSEEN = 8  # wrappers use these styles for layout too, so a child may undo them
STRUCK = 16
OWN_LINE = 32
PREFORMATTED = 64  # white space is kept, and the font is monospaced
UNSELECTABLE = 128
CLEAR_TEXT = 256  # a transparent colour, which children inherit
INHERITED = 512  # the text of children is unseen too, unless their classes undo it
RAISED = 1024  # as a superscript is
LOWERED = 2048
GRID = 1 << 25  # may lay out a table. The bits between are those of classes
GONE = REMOVED | UNSEEN

_MAX_CACHED_CHARS = 600
_FAINT = 0.05  # of full opacity
_FAR_PX = 999
_VERY_FAR_PX = 9000  # no layout needs this, but for a wide carousel or a padded background
_DOWNWARD = ("top", "margin-top", "translatey")
_SCREEN_PX = 1280
_OFFSETS = re.compile(r"left|top|right|bottom|inset|translatey?|text-indent|margin(?:-left|-top)?")

# These run on a style in lower case, without white space, with ";" at both ends.
_PLAIN_EFFECTS = {
    REMOVED: ";display:none",
    UNSEEN: r";(?:visibility:(?:hidden|collapse)|content-visibility:hidden"
    r"|clip:rect\((?:[01](?:px)?,?){4}\)"
    r"|(?:left|top):-(?:\d{4}|999)|clip-path:(?:inset\((?:50|100)%\)|circle\(0\w*\)"
    r"|polygon\([0,px]+\))|transform:matrix\(0,0,0,0|zoom:0?\.0)",
    STRUCK: r";text-decoration(?:-line)?:[^;]{0,60}line-through",
    OWN_LINE: ";display:(?:block|flex|grid|list-item)",
    GRID: ";(?:grid-template-columns:|display:table(?:-row)?[;!])",
    UNSELECTABLE: ";(?:-webkit-)?user-select:none",
    RAISED: ";(?:vertical-align|font-variant-position):super",
    LOWERED: ";(?:vertical-align|font-variant-position):sub",
}
_PLAIN = [(effect, re.compile(pattern)) for effect, pattern in _PLAIN_EFFECTS.items()]
_ANY_PLAIN = re.compile(f";(?:{'|'.join(pattern[1:] for pattern in _PLAIN_EFFECTS.values())})")
# Small type that is moved off the baseline, as style resets and word processors do it.
_SMALL_TYPE = re.compile(r";font-size:(?:0?\.[5-8]\d*em|[5-8]\d(?:\.\d+)?%|smaller|xx?-small)")
_SHIFT = re.compile(r";(top|bottom|vertical-align):(-?)(?:0?\.[2-9]|[3-9]p|(?:text-)?top)")
_MONOSPACE = re.compile("mono|consol|courier|menlo|monaco")
_ANIMATED = re.compile("transform|transition|animation|will-change|background-clip")
_WORTH_PARSING = re.compile(
    r";(?:opacity:(?!1;|0?\.[1-9])|filter:opacity|font(?:-size)?:(?:[0-3]p|0?\.[01]|0[^.]|\d%)"
    r"|(?:-webkit-text-fill-)?color:(?:transp|#\w{3}0;|#\w{6}0\w;|\w+\([^;]{0,60}[,/](?:0?\.0|0\)|\d%))"
    r"|(?:transform:[^;]{0,80})?scale[xy]?[:(](?:0?\.0|0[^.])"
    r"|(?:transform|translate|left|top|right|bottom|inset|text-indent|margin[a-z-]*):"
    r"[^;]{0,40}(?<![.\d])(?:\d{4}|999|\d{2,3}r?em|\d{3}v))"
)
_NO_SIZE = re.compile(
    r";(?:(?:max-)?(?:height|width):(?:0[a-z%]*|1px)|text-indent:-?[1-9]\d\d%)[;!]"
)
_HAS_SIZE = re.compile(r";(?:min-(?:height|width)|padding-bottom):[1-9]")
_CLIPS = re.compile(r";overflow(?:-[xy])?:(?:hidden|clip)")
_PADDED_BACK = re.compile(r";padding[a-z-]*:[^;]{0,40}(?:\d{4}|999|\d{2,3}r?em|\d{3}v)")
_PAINTED = re.compile(r"background-clip|text-stroke|text-shadow:(?!none)")
_COLOR = re.compile(r";color:([^;!]{1,60})")
_BACKGROUND = re.compile(r";background(?:-color)?:([^;!]{1,60})")


def effects_of(style: str) -> int:
    """A page repeats a few styles many times, so short ones are cached."""
    return _cached_effects(style) if len(style) < _MAX_CACHED_CHARS else _effects(style)


def _tight(style: str) -> str:
    return f";{''.join(style.lower().split())};"


def _effects(style: str) -> int:
    tight = _tight(style)
    effects = _plain_effects(tight)
    is_disguised = "/*" in style or "\\" in style  # a comment or an escape can split any word
    if effects & (REMOVED | UNSEEN) or not (is_disguised or _WORTH_PARSING.search(tight)):
        return effects
    try:
        declarations = _parse(style)
    except (ValueError, RecursionError):  # no honest style has such numbers or nesting
        return REMOVED
    if is_disguised:
        tight = "".join(f";{name}:{_spelled(value)}" for name, value in declarations) + ";"
        effects = _plain_effects(tight)
    for name, value in declarations:
        fades_in = name in ("opacity", "filter") and _ANIMATED.search(tight)
        is_painted = "color" in name and _PAINTED.search(tight)
        is_bleed = name.startswith(("margin", "text-indent")) and _PADDED_BACK.search(tight)
        if not (fades_in or is_painted or is_bleed):
            effects |= _effect_of_value(name, value)
    return effects


_cached_effects = lru_cache(maxsize=2048)(_effects)


def _plain_effects(tight: str) -> int:
    """The effects that need no arithmetic. Nearly all styles get no further than this."""
    effects = 0
    if _ANY_PLAIN.search(tight):
        effects = sum(effect for effect, pattern in _PLAIN if pattern.search(tight))
        if ";float:left" in tight:  # a drop cap
            effects &= ~OWN_LINE
        if ";display:inline-" in tight:  # a box that is lined up with the text
            effects &= ~LOWERED
    shift = _SHIFT.search(tight) if ";font-size" in tight and _SMALL_TYPE.search(tight) else None
    if shift:
        effects |= RAISED if (shift[1] == "top") == bool(shift[2]) else LOWERED
    if "white-space:pre" in tight and _MONOSPACE.search(tight):
        effects |= PREFORMATTED
    if (
        _CLIPS.search(tight)
        and _NO_SIZE.search(tight)
        and not (_ANIMATED.search(tight) or _HAS_SIZE.search(tight))
    ):
        effects |= TEXT_UNSEEN if ";padding" in tight else TEXT_UNSEEN | INHERITED
    if has_colour_of_ground(tight):
        effects |= TEXT_UNSEEN | INHERITED
    return effects


def has_colour_of_ground(tight: str) -> bool:
    ink, paper = _COLOR.search(tight), _BACKGROUND.search(tight)
    if not (ink and paper) or ";background-image" in tight or _PAINTED.search(tight):
        return False
    return paper[1] == "currentcolor" or is_same_colour(ink[1], paper[1])


def is_same_colour(first: str, second: str) -> bool:
    """Both are opaque, and no eye could tell them apart."""
    one, other = _channels(first[:60]), _channels(second[:60])
    return bool(one and other) and all(abs(x - y) < 0.016 for x, y in zip(one, other, strict=True))


@lru_cache(maxsize=1024)
def _channels(colour: str) -> tuple[float, ...]:
    from tinycss2.color4 import parse_color

    try:
        parsed = parse_color(colour.partition("!")[0])
        return tuple(parsed.to("srgb").coordinates) if parsed.alpha == 1 else ()
    except (AttributeError, ValueError, OverflowError, NotImplementedError):  # it names none
        return ()


def _parse(style: str) -> list[tuple[str, list[Any]]]:
    import tinycss2  # slow to load and to run, so only suspicious styles reach it

    parts = tinycss2.parse_blocks_contents(style, skip_comments=True, skip_whitespace=True)
    return [
        (part.lower_name, [token for token in part.value if token.type != "whitespace"])
        for part in parts
        if part.type == "declaration"
    ]


def _spelled(tokens: Iterable[Any], depth: int = 0) -> str:
    """The tokens as text, with escapes resolved. Strings and deep nesting are left out."""
    parts = []
    for token in tokens:
        if token.type == "function" and depth < 2:
            parts.append(f"{token.lower_name}({_spelled(token.arguments, depth + 1)})")
        elif token.type == "ident":
            parts.append(token.lower_value)
        elif token.type in ("number", "percentage", "dimension", "literal", "hash"):
            parts.append(token.serialize().lower())
    return "".join(parts)


def _effect_of_value(name: str, value: list[Any]) -> int:
    if name in ("transform", "filter"):
        effects = 0
        for call in (token for token in value if token.type == "function"):
            as_property = re.match("scale|translatey?|opacity", call.lower_name)
            if as_property:
                effects |= _effect_of_value(as_property[0], call.arguments)
        return effects
    if name in ("color", "-webkit-text-fill-color"):
        return TEXT_UNSEEN | CLEAR_TEXT if len(value) == 1 and _alpha(value[0]) <= _FAINT else 0
    if _OFFSETS.fullmatch(name):
        sizes = list(_numbers(value))
        if name in _DOWNWARD and sizes and sizes[0] > 0:  # a reader can scroll there
            return TEXT_UNSEEN if sizes[0] >= _VERY_FAR_PX else 0
        if max(map(abs, sizes), default=0) >= _VERY_FAR_PX:
            return UNSEEN
        return TEXT_UNSEEN if any(size <= -_FAR_PX or size >= _SCREEN_PX for size in sizes) else 0
    first = next(_numbers(value), None)
    if first is None:
        return 0
    if name == "opacity" and first <= _FAINT and value[0].type != "dimension":  # "0px" is ignored
        return TRANSPARENT if first == 0 else UNSEEN
    if name in ("font-size", "font"):
        # Many pages make a rem 100 pixels.
        is_rem = getattr(value[0], "lower_unit", "") == "rem"
        smallest = 0.2 if value[0].type == "percentage" else 1 if is_rem else 3
        return TEXT_UNSEEN | INHERITED if first < smallest else 0
    return UNSEEN if name == "scale" and abs(first) <= _FAINT else 0


def _numbers(tokens: Iterable[Any]) -> Iterator[float]:
    """Lengths in pixels, and percentages as fractions."""
    for token in tokens:
        if token.type == "dimension":
            yield token.value * PX_PER_UNIT.get(token.lower_unit, 1)
        elif token.type in ("number", "percentage"):
            yield token.value / (100 if token.type == "percentage" else 1)


def _alpha(token: Any) -> float:
    from tinycss2.color4 import parse_color

    try:
        return float(getattr(parse_color(token), "alpha", 1))
    except (ValueError, OverflowError):  # such as color() with no arguments
        return 1
