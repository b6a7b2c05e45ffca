"""Finds the real wording that is most like a quote that isn't in the text."""

import heapq

from odysseus_web_mcp.excerpts.blocks import Span, find_blocks
from odysseus_web_mcp.excerpts.focus.chunks import find_chunks
from odysseus_web_mcp.excerpts.focus.index import ChunkIndex
from odysseus_web_mcp.excerpts.focus.terms import LONGEST_QUESTION, terms_of
from odysseus_web_mcp.excerpts.folding import CharacterMap, caseless
from odysseus_web_mcp.messages.excerpts import Form

_CANDIDATES = 10
_LEAST_LIKENESS = 55  # of 100
_SAME_LENGTH_FOLD = CharacterMap(lambda char: caseless(char)[0] if char.isalnum() else " ")


def nearest_wording(text: str, phrase: str, form: Form) -> Span | None:
    """Aligns the phrase only with the few chunks that share most with it, to bound the time."""
    from rapidfuzz import fuzz  # `focus` should not wait for it to load

    index = ChunkIndex(text, terms_of(phrase), find_chunks(text, find_blocks(text, form)))
    wanted = " ".join(phrase[:LONGEST_QUESTION].translate(_SAME_LENGTH_FOLD).split())
    best, best_likeness = None, float(_LEAST_LIKENESS)
    for number in heapq.nlargest(_CANDIDATES, range(len(index.scores)), index.scores.__getitem__):
        if not index.scores[number] or not wanted:
            break
        # A quote may run on into the chunks beside this one.
        start = max(0, index.chunks[number].start - len(wanted) // 2)
        end = min(len(text), index.chunks[number].end + len(wanted) // 2)
        near = text[start:end].translate(_SAME_LENGTH_FOLD).ljust(len(wanted))
        found = fuzz.partial_ratio_alignment(wanted, near, score_cutoff=best_likeness)
        if found and (found.score > best_likeness or not best):
            best = (start + found.dest_start, min(end, start + found.dest_end))
            best_likeness = found.score
    return best
