"""The query as each kind of engine can take it."""

import re
from collections.abc import Iterable

from odysseus_web_mcp.messages.search import Hit, Query
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import cut
from odysseus_web_mcp.text.urls import host_of, is_within

_SITE = re.compile(r"(?<![^\s(])(-?)site:(?:https?://)?(?:\*?\.)?([\w.-]+)[^\s)]*", re.IGNORECASE)
_OPERATOR = re.compile(
    r'(?<!\S)(?:-"[^"]*"|-[^\W\d]\S*|(?:filetype|ext|before|after):\S+'
    r"|(?:all)?in(?:title|text|url):|(?:AND|OR|NOT)(?!\S))"
)
_QUESTION_WORDS = re.compile(
    r"a|an|the|of|in|on|at|to|for|from|with|by|and|or|not|is|are|was|were|be|do|does|did|can|i|my"
    r"|it|how|what|why|when|where|which|who|about|vs",
    re.IGNORECASE,
)


def for_web_engine(query: Query, max_chars: int, max_words: int = 100) -> str:
    """The text, then as many `site:` operators for its domain lists as the engine has room for."""
    text = cut(" ".join(one_line(query.text).split()[:max_words]), max_chars)
    wanted = " OR ".join(f"site:{domain}" for domain in query.include_domains)
    # The wanted sites go in all or none: some of them would hide the rest.
    clauses = [f"({wanted})" if len(query.include_domains) > 1 else wanted]
    for clause in clauses + [f"-site:{domain}" for domain in query.exclude_domains]:
        longer = f"{text} {clause}".strip()
        if len(longer) <= max_chars and len(longer.split()) <= max_words:
            text = longer
    return text


def quote_commands(text: str, prefix: str) -> str:
    """Quote the words that start with the pattern `prefix`, which an engine would obey."""
    return re.sub(rf'(?<!\S)(?:{prefix})[^\s"]*', r'"\g<0>"', one_line(text))


def without_operators(text: str) -> str:
    """For a source that doesn't know the web engines' syntax."""
    words = _OPERATOR.sub(" ", _SITE.sub(" ", text))
    return one_line(re.sub(r'"|\(\s*\)', " ", words)) or one_line(text)


def keywords(text: str) -> list[str]:
    """The main words, without punctuation, for a source that requires every word to match."""
    words = [word.rstrip(".-'") for word in re.findall(r"\w[^\s\"():,;?!*\[\]{}\\/^~]*", text)]
    return [word for word in words if not _QUESTION_WORDS.fullmatch(word)] or words


def obeying_site_operators(text: str, hits: Iterable[Hit]) -> list[Hit]:
    """For a source of one site, which never saw the `site:` operators in the text."""
    sites = _SITE.findall(text.lower())
    wanted = [domain for minus, domain in sites if not minus]
    unwanted = [domain for minus, domain in sites if minus]
    return [
        hit
        for hit in hits
        if (not wanted or is_within(host_of(hit.url), wanted))
        and not is_within(host_of(hit.url), unwanted)
    ]
