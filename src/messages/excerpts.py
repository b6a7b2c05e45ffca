"""The part of a text that goes into one reply."""

from dataclasses import dataclass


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
