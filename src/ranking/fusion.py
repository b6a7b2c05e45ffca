"""One ranking from several, by reciprocal rank."""

from collections.abc import Sequence
from dataclasses import replace
from math import fsum

from odysseus_web_mcp.messages.search import Hit
from odysseus_web_mcp.ranking.twins import twin_key

# The usual constant: large enough that agreement between rankings outweighs one first place.
_DAMPING = 60


def fuse(rankings: Sequence[Sequence[Hit]]) -> list[tuple[Hit, float]]:
    """Best first, twins merged, the top score 1.0. A tie goes to the earlier ranking."""
    twins: dict[str, list[tuple[int, Hit]]] = {}
    votes: dict[str, list[float]] = {}
    for ranking in rankings:
        ranks: dict[str, int] = {}  # a page has one vote in a ranking, however often it is listed
        for hit in ranking:
            key = twin_key(hit.url)
            rank = ranks.setdefault(key, len(ranks) + 1)
            twins.setdefault(key, []).append((rank, hit))
        for key, rank in ranks.items():
            votes.setdefault(key, []).append(1 / (_DAMPING + rank))
    scores = {key: fsum(shares) for key, shares in votes.items()}  # exact, so that ties are ties
    order = sorted(scores, key=scores.__getitem__, reverse=True)
    return [(_merge(twins[key]), scores[key] / scores[order[0]]) for key in order]


def _merge(ranked_twins: list[tuple[int, Hit]]) -> Hit:
    """The best-ranked twin, with the cleanest URL, longest snippet and most exact date of all."""
    hits = [hit for _, hit in sorted(ranked_twins, key=lambda ranked: ranked[0])]
    return replace(
        hits[0],
        url=max(
            (hit.url for hit in hits), key=lambda url: (url.startswith("https:"), -url.count("="))
        ),
        snippet=max((hit.snippet for hit in hits), key=len),
        published=max((hit.published for hit in hits), key=len),
    )
