"""What a JSON text is, short of its values: one value or JSON lines, and whole or cut."""

import json
import re
from collections.abc import Iterator
from itertools import islice

# Only a value's end is wanted, so objects and numbers are not built.
SKIPPER = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len, strict=False)
# What may stand before the value: a guard against script inclusion, or a Markdown fence.
_PREFIX = re.compile(r"\s*(?:\)\]\}'|```\w*)")
# Strings and comments are matched only to be passed over.
BRACKET = re.compile(
    r'"(?:[^"\\]++|\\(?s:.)?)*+(?P<quote>")?|//.*|/\*(?s:.*?)(?:\*/|\Z)'
    r"|(?P<opens>[\[{])|(?P<closes>[\]}])"
)
_FILLED_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_NOT_DATA = ("//", "```", ")]}'")
_LINES_SAMPLED = 20
_PART_OF_A_WORD = re.compile(r"[\w.+\\-]{0,6}\s*")


def after_prefix(text: str) -> int:
    prefix = _PREFIX.match(text)
    return prefix.end() if prefix else 0


def data_lines(text: str) -> Iterator[re.Match[str]]:
    for line in _FILLED_LINE.finditer(text):
        if not text.startswith(_NOT_DATA, line.start()):
            yield line


def is_whole(text: str) -> bool:
    """Whether it is exactly one value."""
    try:
        SKIPPER.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def is_json_lines(text: str) -> bool:
    """Whether half of the first lines are each an object or array, so that some may be damaged.

    In one value that is spread over lines, nearly all such lines have a comma too.
    """
    lines = [line[0] for line in islice(data_lines(text), _LINES_SAMPLED)]
    if len(lines) < 2:
        return False
    whole = sum(line[-1] in "]}" and is_whole(line) for line in lines)
    if lines[0].endswith(("[", ",", ":")):  # the next line may be a part of this one's value
        return whole >= max(2, len(lines) / 2) and not is_whole(text)
    prose = sum(line[0] not in "[{" for line in lines)  # counts twice: a log has some JSON too
    return whole >= (len(lines) + prose) / 2


def is_sound_until_cut(text: str) -> bool:
    """Whether it is strict JSON, but for its missing end."""
    try:
        SKIPPER.decode(text)
    except json.JSONDecodeError as error:
        at_end = _PART_OF_A_WORD.fullmatch(text, error.pos) and error.msg != "Extra data"
        return bool(at_end) or error.msg.startswith("Unterminated")
    except RecursionError:
        pass
    return False


def find_cut(text: str) -> str:
    """Where the text stops short: "in a value", "between values", or "" if it does not."""
    start = after_prefix(text)
    if is_whole(text) or not re.match(r'[\s,]*+[\[{"/]', text[start:]):
        return ""
    depth, in_string = 0, False
    for token in BRACKET.finditer(text, start):
        depth += bool(token["opens"]) - bool(token["closes"])
        in_string = text[token.start()] == '"' and not token["quote"]
    if in_string:
        # A stray quote turns the strings after it inside out, in a text that has its end.
        is_stray = text.rstrip().endswith(("]", "}")) and not is_sound_until_cut(text)
        return "" if is_stray else "in a value"
    if depth <= 0:
        return ""
    return "between values" if text.rstrip()[-1] in '[]{},:"' else "in a value"
