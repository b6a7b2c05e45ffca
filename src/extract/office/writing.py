"""The words that we add to an Office file's text, and how they pass through the converter.

A reader edits a file before the converter sees it. What must be written later, or elsewhere,
travels in the text between noncharacters, as raised text does in `positions`.
"""

import re

from odysseus_web_mcp.extract.positions import write_positions
from odysseus_web_mcp.markdown.escapes import escape
from odysseus_web_mcp.markdown.merged import FROM_ABOVE, Repeat
from odysseus_web_mcp.text.characters import one_line

END, _COMMENT, _INSERT, NUMBER = "\ufdd3", "\ufdd4", "\ufdd5", "\ufdd6"
STRIKE = "\ufdd7"  # on both sides
CARRIED_COMMENT = re.compile(f"{_COMMENT}([^{END}]*+){END}?")
CARRIED_INSERT = re.compile(f"{_INSERT}([0-9]{{1,9}}){END}")
EMBEDDED_OBJECT = "An embedded object, such as a sheet or an equation, is not read."
MAX_REPEATED_CHARS = 200
_SLIDE = "\ufdd8"  # sets our heading apart from a slide's own "Slide 2"
SLIDE_START = re.compile(f"{_SLIDE}Slide ([0-9]{{1,9}})")
SLIDE_HEADING = re.compile(r"Slide (\d+)( \(hidden\))?(?:: |$)")


def inline(text: str) -> str:
    """A file's own text on one line, for the readers that don't use anydoc."""
    return escape(one_line(write_positions(text)))


def cell_text(text: str) -> str:
    return "\n".join(filter(None, map(inline, text.splitlines())))


def comment(author: str, text: str) -> str:
    """It moves to its paragraph's end, so that it splits no sentence."""
    said = f"(Comment by {author}: {text})" if author else f"(Comment: {text})"
    return f"{_COMMENT}{said}{END}" if text else ""


def insert(number: int) -> str:
    """Stands for the blocks of `Reading.inserts[number]`, which follow its paragraph."""
    return f"{_INSERT}{number}{END}"


def in_later_row(text: str) -> str:
    """A cell that is merged over rows stands in each. A long one is only pointed to."""
    return Repeat(text) if len(text) <= MAX_REPEATED_CHARS else FROM_ABOVE.strip()


def tick(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def slide_heading(number: int, title: str, is_hidden: bool = False) -> str:
    name = f"Slide {number} (hidden)" if is_hidden else f"Slide {number}"
    return f"{_SLIDE}{name}: {title}" if title else _SLIDE + name
