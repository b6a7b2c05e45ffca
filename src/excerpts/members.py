"""`find` and `focus` over the text members of an archive. A place is `#path#L12`."""

import math
from collections import Counter
from collections.abc import Iterable

from odysseus_web_mcp.excerpts.find.phrases import find_phrase
from odysseus_web_mcp.excerpts.find.quotes import Occurrences
from odysseus_web_mcp.excerpts.focus.passages import focus
from odysseus_web_mcp.excerpts.focus.question import subject_words
from odysseus_web_mcp.excerpts.focus.stitching import GAP
from odysseus_web_mcp.excerpts.folding import fold_words
from odysseus_web_mcp.excerpts.subtitles import transcript
from odysseus_web_mcp.excerpts.views.inline_links import as_fragment
from odysseus_web_mcp.excerpts.views.windows import fits, room_beside
from odysseus_web_mcp.messages.excerpts import Budget, Excerpt, Form, MemberStart, Places

Texts = Iterable[tuple[str, str]]  # each member's path and text

_LEAST_ROOM = 400  # for one more member's match, with its place and its context
_RANKED_CHARS = 1_500_000  # of the members that suit a question best
_STEM_CHARS = 6
_USUAL_MEMBER_CHARS = 10_000
_PATH_WEIGHT = 3


def find_in_members(texts: Texts, phrase: str, budget: Budget, resume: str) -> Excerpt | None:
    """None if no member has the phrase, or nearly."""
    shown, count, content = int(resume or 0), 0, ""
    near_miss = None
    for path, text in texts:
        found = Occurrences(text, phrase)
        places = Places("line", members=(MemberStart(0, 0, path),))
        said = transcript(text)
        spoken = said and Occurrences(said[0], phrase)
        if said and spoken and spoken.count:
            cues = tuple((start, as_fragment(path) + name) for start, name in said[1].cues)
            text, found, places = said[0], spoken, Places("line", cues=cues)
        if not found.count:
            if not near_miss and found.near_miss():
                near_miss = find_phrase(text, phrase, budget, "", places, Form.PLAIN)
            continue
        skip = shown - count
        room = (
            room_beside(content and f"{content}\n\n", budget) if 0 <= skip < found.count else None
        )
        if room and (not content or fits(" " * _LEAST_ROOM, room)):
            part = find_phrase(text, phrase, room, str(skip), places, Form.PLAIN)
            longer = f"{content}\n\n{part.content.removeprefix(GAP).lstrip()}".lstrip("\n")
            if not content or fits(longer, budget):
                content, shown = longer, count + int(part.resume or found.count)
        count += found.count
    if not count:
        return near_miss
    return Excerpt(content, (), str(shown) if shown < count else "", count)


def focus_on_members(texts: Texts, question: str, budget: Budget, resume: str) -> Excerpt | None:
    """The likeliest members are ranked as one text, in which each has its path as a title."""
    parts, starts, offset = [], [], 0
    for path, text in _likeliest(texts, question):
        title = f"{path[-300:]}\n===\n"
        starts.append(MemberStart(offset, offset + len(title), path))
        parts.append(f"{title}{text}\n\n")
        offset += len(parts[-1])
    if not parts:
        return None
    places = Places("line", members=tuple(starts))
    found = focus("".join(parts), question, budget, resume, Form.PLAIN, places)
    return found and Excerpt(found.content, (), found.resume)


def _likeliest(texts: Texts, question: str) -> list[tuple[str, str]]:
    """By BM25 over whole members, if there is too much text to rank all of its passages."""
    words = subject_words(question) or fold_words(question).split()
    stems = sorted({word[:_STEM_CHARS] for word in words})
    counted = {}
    for path, text in texts:
        folded, name = text.casefold() if text.isascii() else fold_words(text), fold_words(path)
        counts = {stem: folded.count(stem) + _PATH_WEIGHT * name.count(stem) for stem in stems}
        counted[path] = text, {stem: count for stem, count in counts.items() if count}
    holders = Counter(stem for _, counts in counted.values() for stem in counts)

    def score(path: str) -> float:
        text, counts = counted[path]
        damping = 0.6 + 0.6 * len(text) / _USUAL_MEMBER_CHARS
        return sum(
            math.log(1 + len(counted) / holders[stem]) * count / (count + damping)
            for stem, count in counts.items()
        )

    chosen: list[tuple[str, str]] = []
    chars = 0
    for path in sorted(counted, key=score, reverse=True):
        text = counted[path][0]
        if chars < _RANKED_CHARS and (len(text) < _RANKED_CHARS or counted[path][1]):
            chosen.append((path, text))
            chars += len(text)
    return chosen
