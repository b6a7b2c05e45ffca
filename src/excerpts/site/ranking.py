"""Ranks a site's pages for a question.

A page scores by BM25 over all its words, by its title and address, and by the one heading or name
in it that fits best, which also gives the fragment. A page that defines an identifier of the
question comes first. Words match by a rough stem, which Sphinx's own stems reduce to as well.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from urllib.parse import unquote, urlsplit

from odysseus_web_mcp.excerpts.focus.index import rarity
from odysseus_web_mcp.excerpts.focus.terms import FUNCTION_WORDS, is_unspaced, stems_of
from odysseus_web_mcp.excerpts.folding import fold_each, fold_words
from odysseus_web_mcp.excerpts.site.spec import Entry
from odysseus_web_mcp.messages.documents import Link

_PAGES = 10
_K1, _B = 1.2, 0.5
_TITLE_WEIGHT, _PLACE_WEIGHT = 1.0, 1.0
_ENDING = re.compile(
    r"(?<=...)(?:ing|ed|[eisy]|(?<=(.))\1)$"
    r"|(?<=....)(?:[ai]bi?l|[ae]n[ct]|ment|ion|at|er|or|al|i[cstvz]|l)$"
)
# Sphinx leaves these out of a page's words, so in a title they would pass for rare ones.
_LIGHT_WORDS = FUNCTION_WORDS.union(
    re.findall(r"\w+", "but if into near no not such their then these they will use used using")
)
_TOKEN = re.compile(r"[\w.:+#@$/-]+")
_IDENTIFIER = re.compile(r"_|\w(?:\.|::)\w|[a-z][A-Z]|^--?\w")


def _stem(word: str) -> str:
    """Takes off ending after ending, so that it makes no difference if some are off already."""
    while True:
        stem = _ENDING.sub("", word, count=1)
        if stem == word:
            return stem
        word = stem


class _Question:
    def __init__(self, question: str) -> None:
        words = fold_words(question).split()
        words = [word for word in words if word not in _LIGHT_WORDS] or words
        self._runs = {run for word in words if is_unspaced(word) for run in stems_of(word)}
        self._stems = {_stem(word) for word in words if not is_unspaced(word)}
        self._start = re.compile(f" ((?:{'|'.join(map(re.escape, self._stems))})[^ ]{{0,20}})")
        tokens = [token.rstrip(".:") for token in _TOKEN.findall(question)]
        self._names = [token for token in tokens if len(tokens) == 1 or _IDENTIFIER.search(token)]
        self._lower_names = tuple(name.lower() for name in self._names)

    def count_in(self, folded: str) -> Counter[str]:
        counts = Counter({run: folded.count(run) for run in self._runs if run in folded})
        for word, count in Counter(self._start.findall(" " + folded)).items():
            stem = word if word in self._stems else _stem(word)
            if stem in self._stems:
                counts[stem] += count
        return counts

    def exactness(self, entry: Entry) -> int:
        """Above 0 if the entry is what the question names. Its full name, as typed, is best."""
        title = entry.title.strip().removesuffix("()")
        if not title.lower().endswith(self._lower_names):
            return 0
        if title.lower() in self._lower_names:
            return 2 + 2 * int(entry.is_name) + int(title in self._names)
        is_member = any(
            title.endswith("." + name) for name in self._names if _IDENTIFIER.search(name)
        )
        return int(entry.is_name and is_member)


def best_pages(pages: Mapping[str, Sequence[Entry]], question: str) -> list[Link]:
    """`pages` has each page's entries by its URL. Of an entry's URL only the fragment counts."""
    asked = _Question(question)
    everything = [entry for entries in pages.values() for entry in entries]
    titles = iter(fold_each([entry.title for entry in everything]))
    texts = iter(fold_each([entry.text for entry in everything]))
    addresses = fold_each([unquote(f"{url.path} {url.query}") for url in map(urlsplit, pages)])
    folded = [[(next(titles), next(texts)) for _ in entries] for entries in pages.values()]
    wholes = [
        " ".join([address, *(f"{title} {text}" for title, text in parts)])
        for address, parts in zip(addresses, folded, strict=True)
    ]
    counts = [asked.count_in(whole) for whole in wholes]
    holders = Counter(stem for count in counts for stem in count)
    values = {stem: rarity(n, len(pages)) for stem, n in holders.items()}
    usual_length = sum(map(len, wholes)) / len(wholes) or 1

    def fit(title: str) -> float:
        """The rarity of the words that it has, less a little for its other words."""
        found = asked.count_in(title)
        if not found:
            return 0.0
        share = min(1.0, len(found) / len(title.split()))
        return sum(values.get(stem, 0.0) for stem in found) * (0.5 + 0.5 * share)

    ranked = []
    for at, (url, entries) in enumerate(pages.items()):
        if not counts[at]:
            continue
        damping = _K1 * (1 - _B + _B * len(wholes[at]) / usual_length)
        score = sum(values[stem] * n * (_K1 + 1) / (n + damping) for stem, n in counts[at].items())
        places = [
            (asked.exactness(entry), fit(title), -number)
            for number, (entry, (title, _)) in enumerate(zip(entries, folded[at], strict=True))
        ]
        exactness, place_fit, number = max(places)
        score += _TITLE_WEIGHT * fit(f"{folded[at][0][0]} {addresses[at]}")
        score += _PLACE_WEIGHT * place_fit
        ranked.append((exactness, score, _link(url, entries[0], entries[-number])))
    ranked.sort(key=lambda page: page[:2], reverse=True)
    return [link for _, _, link in ranked[:_PAGES]]


def _link(url: str, first: Entry, best: Entry) -> Link:
    fragment = best.url.partition("#")[2]
    if not fragment:
        return Link(url, first.title)
    titles = [first.title] if best.title in first.title else [first.title, best.title]
    return Link(f"{url}#{fragment}", " > ".join(filter(None, titles)))
