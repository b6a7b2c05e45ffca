"""Many JSON writers spell all but ASCII as escapes, which no question or phrase would match."""

import json
import re

from odysseus_web_mcp.text.characters import escape_invisible, is_clean

_ESCAPES = re.compile(r"(?<!\\)(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")


def unescape(text: str) -> str:
    """Invisible characters stay escapes."""
    return _ESCAPES.sub(_letters, text)


def _letters(run: re.Match[str]) -> str:
    letters: str = json.loads(f'"{run[0]}"')
    return letters if is_clean(letters) else escape_invisible(letters)
