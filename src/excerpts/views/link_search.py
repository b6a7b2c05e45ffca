"""Finds the links of a page that match a question or a phrase."""

from collections.abc import Sequence
from urllib.parse import unquote

from odysseus_web_mcp.excerpts.focus.index import score_strings
from odysseus_web_mcp.excerpts.focus.question import read_question
from odysseus_web_mcp.excerpts.folding import fold_each, fold_words
from odysseus_web_mcp.messages.documents import Link, Text

_CONTEXT_CHARS = 200
_CONTEXT_WEIGHT = 0.5
_LEAST_SHARE_OF_BEST = 0.2
_LONGEST_ADDRESS = 300


def rank_links(links: Sequence[Link], text: Text, question: str) -> list[int]:
    """The indexes of the links that match, best first.

    A link matches by its text and address, or less strongly by the line that it is in: an index
    often has "Chapter 5" as the link, and the subject beside it.
    """
    terms = read_question(question).terms
    own = score_strings([f"{link.text} {_address(link.url)}" for link in links], terms)
    around = score_strings(_contexts(len(links), text), terms)
    scores = [one + _CONTEXT_WEIGHT * other for one, other in zip(own, around, strict=True)]
    least = max(scores, default=0.0) * _LEAST_SHARE_OF_BEST
    matching = [number for number, score in enumerate(scores) if score > least]
    return sorted(matching, key=lambda number: -scores[number])


def links_with_phrase(links: Sequence[Link], phrase: str) -> list[int]:
    """The indexes of the links that have the phrase in their text, shortest first, or address."""
    wanted = " ".join(fold_words(phrase).split())
    if not wanted:
        return []

    def holders(strings: list[str]) -> list[int]:
        folded = enumerate(fold_each(strings))
        found = [number for number, words in folded if wanted in " ".join(words.split())]
        return sorted(found, key=lambda number: len(strings[number]))

    by_text = holders([link.text for link in links])
    return list(dict.fromkeys(by_text + holders([_address(link.url) for link in links])))


def _address(url: str) -> str:
    return unquote(url.partition("://")[2].removeprefix("www.")[:_LONGEST_ADDRESS])


def _contexts(count: int, text: Text) -> list[str]:
    """The text around each link, up to the ends of its line or to the next link."""
    contexts = [""] * count
    spots = text.link_spots
    for at, (offset, number) in enumerate(spots):
        if contexts[number]:
            continue
        following = spots[at + 1][0] if at + 1 < len(spots) else len(text.content)
        after = text.content[offset : min(following, offset + _CONTEXT_CHARS)]
        start = max(0, offset - _CONTEXT_CHARS)
        before = text.content[start:offset].rpartition("\n")[2]
        is_first_in_line = not at or spots[at - 1][0] < offset - len(before)
        lines = [line for line in after.split("\n") if line.strip()] or [""]
        # An index may put the description on the line below, unless that has the next link.
        has_next_link = following < min(offset + _CONTEXT_CHARS, len(text.content))
        kept = 1 if has_next_link and len(lines) == 2 and not after.endswith("\n") else 2
        contexts[number] = (before if is_first_in_line else "") + " ".join(lines[:kept])
    return contexts
