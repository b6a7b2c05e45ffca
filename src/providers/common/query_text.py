"""The query as each kind of engine can take it, with its meaning kept."""

import re
from collections.abc import Iterable
from dataclasses import replace

from odysseus_web_mcp.messages.search import Hit, Query
from odysseus_web_mcp.providers.common import domains
from odysseus_web_mcp.providers.common.flags import is_flag
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import cut
from odysseus_web_mcp.text.urls import host_of

_SITE = re.compile(
    r"(?i)(?<![^\s(])(-?)site:(?:https?://)?(?:\*?\.)?([\w.-]+)(/[^\s)*?#]*)?[^\s)]*"
)
_PHRASE_OR_MINUS_WORD = re.compile(r'"[^"]*"|(?<!\S)-[^\s"]+')
_OPERATOR = re.compile(
    r"(?<!\S)(?:-[a-z-]{2,}:\S+|(?:filetype|ext|before|after):\S+"
    r"|(?:all)?in(?:title|text|url):|(?:AND|OR|NOT)(?!\S))"
)
# A phrase is matched too, so that a minus inside it is passed over.
_PHRASE_OR_EXCLUSION = re.compile(r'"[^"]*"|(?<!\S)-("[^"]*"|\w\S*)')
_QUESTION_WORDS = re.compile(
    r"a|an|the|of|in|on|at|to|for|from|with|by|and|or|not|is|are|was|were|be|do|does|did|can|i|my"
    r"|it|how|what|why|when|where|which|who|about|vs",
    re.IGNORECASE,
)


def as_typed(query: Query) -> str:
    """For an engine that reads plain language, and has no operators."""
    return cut(one_line(query.text), 400)


def for_web_engine(query: Query, max_chars: int, max_words: int = 100) -> str:
    """The text, then as many `site:` operators for its domain lists as the engine has room for."""
    text = cut(" ".join(_quote_flags(query.text).split()[:max_words]), max_chars)
    # Bing's `site:` takes two path segments at most.
    sites = dict.fromkeys("/".join(entry.split("/")[:3]) for entry in query.include_domains)
    wanted = " OR ".join(f"site:{site}" for site in sites)
    # The wanted sites go in all or none: some of them would hide the rest.
    clauses = [f"({wanted})" if len(sites) > 1 else wanted]
    for clause in clauses + [f"-site:{d}" for d in domains.whole_hosts(query.exclude_domains)]:
        longer = f"{text} {clause}".strip()
        if len(longer) <= max_chars and len(longer.split()) <= max_words:
            text = longer
    return text


def quote_commands(text: str, prefix: str) -> str:
    """Quote the words that start with the pattern `prefix`, which an engine would obey."""
    return re.sub(rf'(?<!\S)(?:{prefix})[^\s"]*', r'"\g<0>"', one_line(text))


def for_site_search(text: str) -> str:
    """For a source that knows phrases and `-word`, but no other operator of the web engines."""
    words = _OPERATOR.sub(" ", _SITE.sub(" ", _quote_flags(text)))
    return one_line(re.sub(r"(?<!\S)\(\s*\)", " ", words)) or one_line(text)


def without_operators(text: str) -> str:
    """For a source that takes only words. A flag loses its minus, and an excluded word goes."""

    def plain(found: re.Match[str]) -> str:
        return " " if found[1] else re.sub(r'(?<![^\s"])-+', "", found[0])

    words = _PHRASE_OR_EXCLUSION.sub(plain, for_site_search(text))
    return one_line(words.replace('"', " ")) or one_line(text)


def keywords(text: str) -> list[str]:
    """The main words, without punctuation, for a source that requires every word to match."""
    words = [word.rstrip(".-'") for word in re.findall(r"\w[^\s\"():,;?!*\[\]{}\\/^~]*", text)]
    return [word for word in words if not _QUESTION_WORDS.fullmatch(word)] or words


def site_operators(text: str) -> Query:
    """The text without its `site:` and `-site:`, which become the domain lists."""
    sites = [
        (minus, (host_of(f"http://{host}") or host.lower()) + path.rstrip("/"))
        for minus, host, path in _SITE.findall(text)
    ]
    wanted = tuple(site for minus, site in sites if not minus)
    unwanted = tuple(site for minus, site in sites if minus)
    if sites:
        rest = re.sub(r"\0(?:\s*(?:OR\s*)?\0)*", "\0", _SITE.sub("\0", one_line(text)))
        text = one_line(re.sub(r"\(\s*\0\s*\)|\0", " ", rest)) or text
    return Query(text, include_domains=wanted, exclude_domains=unwanted)


def with_sites_as_lists(query: Query) -> Query:
    """For a provider that ignores `site:`, but has parameters for domains."""
    typed = site_operators(query.text)
    return replace(
        query,
        text=typed.text,
        include_domains=typed.include_domains or query.include_domains,
        exclude_domains=query.exclude_domains + typed.exclude_domains,
    )


def obeying_site_operators(text: str, hits: Iterable[Hit]) -> list[Hit]:
    """For a source that never saw the `site:` operators in the text, or may ignore them."""
    typed = site_operators(text)
    return [hit for hit in hits if domains.allows(typed, hit.url, whole_segments=False)]


def obeying_exclusions(text: str, hits: Iterable[Hit]) -> list[Hit]:
    """For a source that never saw the `-word` exclusions in the text."""
    words = [w.strip('"') for w in _PHRASE_OR_EXCLUSION.findall(for_site_search(text))]
    excluded = "|".join(re.escape(word) for word in words if word)
    pattern = re.compile(rf"(?i)(?<!\w)(?:{excluded})(?!\w)")
    return [h for h in hits if not (excluded and pattern.search(f"{h.title} {h.snippet[:500]}"))]


def _quote_flags(text: str) -> str:
    """Sent bare, `rm -rf` would leave out the very pages that are wanted."""
    text = one_line(text)

    def quote(found: re.Match[str]) -> str:
        word = found[0].rstrip("?,.;:!)")
        flag = is_flag(word, text[: found.start()])
        return f'"{word}"{found[0][len(word) :]}' if flag else found[0]

    return _PHRASE_OR_MINUS_WORD.sub(quote, text)
