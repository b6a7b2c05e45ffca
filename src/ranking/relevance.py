"""Whether a page of results has anything to do with its query.

Some engines answer a client they distrust with well-formed results for the first word alone, or
for something else altogether. Search engines also stem, correct and translate, so missing words
prove little. Results are called irrelevant only when each of these fails in turn:

1. They hold enough of the query's terms, as stems.
2. They do once near misses count: typos, initials, compounds, the other Chinese script.
3. They are in another language than the query, so shared words can't be expected.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from odysseus_web_mcp.messages.search import Hit
from odysseus_web_mcp.text import scripts
from odysseus_web_mcp.text.stop_words import STOP_WORDS

# This runs on the event loop, so it reads no more than an ordinary page of results holds.
_MOST_HITS, _MOST_PROSE_CHARS, _MOST_URL_CHARS = 30, 800, 400

_UNSPACED = scripts.UNSPACED + scripts.HANGUL
_RUN = re.compile(
    rf"(?P<pairs>[{scripts.IDEOGRAPHS}]+|[{scripts.HANGUL}]+)"
    rf"|(?P<fours>[{scripts.SOUTHEAST_ASIAN}]+|[{scripts.KATAKANA}]+)"
    rf"|(?P<grammar>[{scripts.HIRAGANA}]+)|(?:[^\W_{_UNSPACED}]|[{scripts.INDIC}])+"
)
_SPACED_WORD = re.compile(rf"[^\W_{_UNSPACED}]+")
_ALPHABETS = ("a-z", scripts.GREEK, scripts.CYRILLIC, scripts.HEBREW, scripts.ARABIC)
_CHINESE_OR_JAPANESE = scripts.IDEOGRAPHS + scripts.KANA
_ASIAN_SCRIPTS = (_CHINESE_OR_JAPANESE, scripts.HANGUL, scripts.INDIC, scripts.SOUTHEAST_ASIAN)
_SCRIPTS = [re.compile(f"[{letters}]+") for letters in _ALPHABETS + _ASIAN_SCRIPTS]
_KANA = re.compile(f"[{scripts.HIRAGANA}{scripts.KATAKANA}]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_ACCENTED_LATIN = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
_OPERATORS = re.compile(
    r'(?<![^\s(])(?:-"[^"]*"|-\S+|(?:OR|AND|NOT)(?!\S)|(?:all)?in(?:title|text|url):|https?://'
    r"|(?:site|filetype|ext|lang|language|loc|before|after|related|sort|au|co|jr|cat|rn|is|in|has"
    r"|stars|forks?|size|followers|created|pushed|topics?|license|mirror|template|archived|user|org"
    r'|[a-z-]+-issues):(?:"[^"]*"|\S+)|(?:ti|abs|all|repo):|ANDNOT)'
)
_PAPER_ID = re.compile(r"(?<!\d)\d{4}\.\d{4,5}|(?<=/)\d{7}")
# Dates, and Chinese grammar, which no space sets apart.
_NOISE = re.compile(
    r"\d+[年月日년월]|\b(?:19|20)\d\d\b|为?什么|怎么样?|如何|多少|哪[个些里]?|[的了是在吗呢谁]"
)


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare)


def _word_set(words: str) -> frozenset[str]:
    return frozenset(_fold(words).split())


# These two tell a text's language.
_ENGLISH = _word_set(
    "the of and to is are was were be for with from by at on that this it its or how what why "
    "when where who which does did can should you your my about between into than not"
)
_OTHER_LATIN = _word_set(
    "der die das und ist wie ein eine von mit fur im zu den nicht le la les des du et est une "
    "pour dans sur que qui quel quelle de el los las del es en por para con como una cual um uma "
    "da em nao il di che per della het een van hoe wat och att hur jak sie nie na bir ve nasil "
    "yang dan cara apa"
)
# As in Los Angeles, van Gogh, per diem and the MIT licence.
_ALSO_IN_ENGLISH = _word_set(
    "los las el la le de del da di du van per mit die den con em et est im"
)
# Words that good results often leave out, or that any page may hold.
_SEARCH_WORDS = _word_set(
    "me vs versus best top good latest new newest recent current news today now find get use "
    "using explain explained please tell info information www com wird hat auf την τον τα οι σε "
    "με για απο στο στη στην ηταν из за для это الى पर और एक लिए किया गया"
)
_FILLER = _word_set(STOP_WORDS) | _ENGLISH | _OTHER_LATIN | _SEARCH_WORDS


class _Term(NamedTuple):
    """About one word of the query."""

    text: str
    needles: tuple[str, ...]  # any of them in a result is a match


def is_relevant(query: str, hits: Sequence[Hit]) -> bool:
    if not hits:
        return False
    if any(paper in hit.url for paper in _PAPER_ID.findall(query) for hit in hits):
        return True  # the very paper that was named, whatever else the query says
    words = _fold(_OPERATORS.sub(" ", query))
    terms = _terms(words)
    if not terms or (len(terms) == 1 and _may_be_an_alias(terms[0].text)):
        return True
    hits = hits[:_MOST_HITS]
    proses = [_fold(f"{hit.title} {hit.snippet}")[:_MOST_PROSE_CHARS] for hit in hits]
    urls = (_fold(unquote(hit.url[:_MOST_URL_CHARS]))[:_MOST_URL_CHARS] for hit in hits)
    texts = [f"{prose} {url}" for prose, url in zip(proses, urls, strict=True)]
    matches = [{term for term in terms if _contains(text, term)} for text in texts]
    if _enough(terms, matches):
        return True
    for term in _near_misses(terms, texts, matches):
        for found in matches:
            found.add(term)
    if _enough(terms, matches):
        return True
    prose = " ".join(proses)
    return _other_script(words, prose) or _other_language(query, prose, any(matches))


def _may_be_an_alias(word: str) -> bool:
    """Good results for "k8s", "yt" or "猫" often don't hold it, so it proves nothing alone."""
    return len(word) <= 4 or not (word.isascii() and word.isalpha())


def _terms(words: str) -> list[_Term]:
    terms: list[_Term] = []
    for run in _RUN.finditer(_NOISE.sub(" ", words)):
        word = run[0]
        if run.lastgroup in ("pairs", "fours"):
            terms += _pieces(word, 2 if run.lastgroup == "pairs" else 4)
        elif run.lastgroup is None and word not in _FILLER and len(word) > 1:
            stem = word[: max(4 if word.isascii() else 3, len(word) * 2 // 3)]
            terms.append(_Term(word, (stem,)))
    return list(dict.fromkeys(terms))


def _pieces(run: str, size: int) -> list[_Term]:
    """Cut unspaced text into word-sized terms. A word may start anywhere, so each term overlaps."""
    grams = [run[start : start + size] for start in range(max(1, len(run) - size + 1))]
    return [_Term(grams[at], tuple(grams[at : at + size])) for at in range(0, len(grams), size)]


def _contains(text: str, term: _Term) -> bool:
    stem = next((needle for needle in term.needles if needle in text), None)
    if stem is None or len(stem) > 5 or not stem.isascii():
        return stem is not None
    # Short stems turn up inside other words: "rust" in "trust", "ai" in "aim".
    ending = "s?(?![a-z])" if len(stem) < 4 else ""
    return bool(re.search(f"{stem}(?<![a-z]{stem}){ending}", text))


def _enough(terms: list[_Term], matches: list[set[_Term]]) -> bool:
    """One result has many terms, a quarter have several, or half share one past the first."""
    counts = [len(found) for found in matches]
    several = 2 if len(terms) < 7 else 3
    many = len(terms) if len(terms) < 4 else min(len(terms) / 2, several + 1)
    if max(counts) >= many or sum(n >= several for n in counts) >= len(counts) / 4:
        return True
    first, *later = (sum(term in found for found in matches) for term in terms)
    return max(later, default=0) >= len(matches) / 2 and (first > 0 or len(terms) == 2)


def _near_misses(terms: list[_Term], texts: list[str], matches: list[set[_Term]]) -> list[_Term]:
    """The terms that no result holds, but that a third of them hold in another spelling."""
    held = set().union(*matches)
    for needle in (needle for term in held for needle in term.needles):
        if sum(needle in text for text in texts) > len(texts) / 2:  # it would count twice
            texts = [text.replace(needle, " ") for text in texts]
    words = [_SPACED_WORD.findall(text) for text in texts]
    vocabulary = set().union(*words)
    initials = ["".join([word[0] for word in some[:12]]) for some in words]
    near = []
    for term in (term for term in terms if term not in held):
        if re.match(f"[{scripts.IDEOGRAPHS}]", term.text):
            # Simplified and traditional spellings of a word mostly share a character.
            # A common one is in any long text, so only the titles' part counts.
            count = max(sum(each in text[:30] for text in texts) for each in term.text)
        else:
            meant = _misspelled(term.text, vocabulary)
            count = sum(
                not meant.isdisjoint(some)
                or (len(term.text) > 2 and term.text in letters)
                or (len(term.text) > 4 and term.text in "".join(some))  # "login", in "log in"
                for some, letters in zip(words, initials, strict=True)
            )
        if count >= len(texts) / 3:
            near.append(term)
    return near


def _misspelled(typed: str, vocabulary: set[str]) -> set[str]:
    """The words that `typed` may be a misspelling of: most of the same letters, starting alike."""
    if len(typed) < 4:
        return set()
    allowed = 1 if len(typed) < 6 else 2 if len(typed) < 10 else 3
    letters = set(typed)
    return {
        word
        for word in vocabulary
        if abs(len(word) - len(typed)) <= allowed
        and (word[0] == typed[0] or word[-3:] == typed[-3:])
        and len(letters.difference(word)) <= allowed
        and max(len(word), len(typed)) - _letters_in_order(typed, word) <= allowed
    }


def _letters_in_order(first: str, second: str) -> int:
    """The length of the longest common subsequence."""
    row = [0] * (len(second) + 1)
    for letter in first:
        above, row = row, [0]
        for at, other in enumerate(second):
            row.append(above[at] + 1 if letter == other else max(above[at + 1], row[at]))
    return row[-1]


def _other_script(words: str, prose: str) -> bool:
    """The results are mostly written in another script than some of the query."""
    if _KANA.search(words) and not _KANA.search(prose):
        return True
    sizes = {script: sum(map(len, script.findall(prose))) for script in _SCRIPTS}
    sizes[_SCRIPTS[0]] //= 3  # Latin names turn up in every script, and take more letters
    total = sum(sizes.values())
    return any(script.search(words) and size < total / 3 for script, size in sizes.items())


def _other_language(query: str, prose: str, any_match: bool) -> bool:
    """Within the Latin script: one of the query and the results is English, and the other not."""
    said = _SPACED_WORD.findall(prose)
    foreign = sum(word in _OTHER_LATIN for word in said) > sum(word in _ENGLISH for word in said)
    asked = set(_SPACED_WORD.findall(_fold(query)))
    marks = asked & _OTHER_LATIN
    if len(marks) > 1 or marks - _ALSO_IN_ENGLISH or _ACCENTED_LATIN.search(query):
        return not foreign
    return foreign and (any_match or bool(asked & _ENGLISH))
