"""Many JSON writers spell all but ASCII as escapes, which no question or phrase would match."""

import json
import re
from functools import cache

from odysseus_web_mcp.text.characters import escape_invisible, is_clean

_CODE = r"u(?!00[0-7])[0-9a-fA-F]{4}"
_ESCAPES = re.compile(rf"\\(?<!\\\\){_CODE}(?:\\{_CODE})*+")
_LINE_BREAKS = {0x2028: r"\u2028", 0x2029: r"\u2029"}


def unescape(text: str) -> str:
    """Invisible characters and line breaks stay escapes."""
    letters = cache(_letters)
    return _ESCAPES.sub(lambda run: letters(run[0]), text)


def _letters(escapes: str) -> str:
    letters: str = json.loads(f'"{escapes}"')
    return letters if is_clean(letters) else escape_invisible(letters).translate(_LINE_BREAKS)
