"""The part of a text that goes into one reply."""

from dataclasses import dataclass, field
from typing import Literal

from odysseus_web_mcp.messages.documents import Heading


@dataclass(frozen=True, slots=True)
class Budget:
    chars: int
    json_bytes: int | None = None  # as UTF-8 inside a JSON string, escapes counted, quotes not


@dataclass(frozen=True, slots=True)
class Excerpt:
    content: str
    spans: tuple[tuple[int, int], ...]  # the stretches of the source text that it shows
    resume: str = ""  # short ASCII, for the cursor: where to go on. Empty at the end
    matches: int | None = None  # of a phrase, in the whole text


@dataclass(frozen=True, slots=True)
class Places:
    """How to name a place in a text, as a fragment that can be put on its URL."""

    by: Literal["section", "line", "pointer"]
    sections: tuple[Heading, ...] = ()  # the headings, or a PDF's pages, by offset
    main: str = field(default="", repr=False)  # the main part, if the text has more than that
