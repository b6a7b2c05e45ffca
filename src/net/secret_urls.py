"""Whether a URL may hold a secret, and so must not be offered to a third party.

Secrets have no common shape, so this lists what is harmless: a host and path of words and short
numbers, and a query whose names only pick a page. A wrong "may" costs no more than a hint.
"""

import re
from urllib.parse import parse_qsl, unquote

from odysseus_web_mcp.net.urls import Url

# Also any one letter but k, which often stands for a key.
_PAGE_PARAMETER = re.compile(
    r"[a-jl-z]|id|(?:page|post|article|topic|item|story|product|news)(?:_?id)?|title|lang|hl"
    r"|locale|cat|category|tag|year|month|view|sort|start|offset|version|format|utm_[a-z]+",
    re.IGNORECASE,
)
# What follows such a folder is often a secret, however plain it looks.
_SECRET_FOLDER = re.compile(
    r"[/_-](?:(?:api)?key|token|secret|password|reset|invite|invitation|verify|confirm|activate"
    r"|unsubscribe|session|share|magic-link|(?:web)?hook)s?/.",
    re.IGNORECASE,
)
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
_LONGEST_WORD = 19
_MOST_DIGITS = 10
_MOST_RUNS = 3  # "getElementById" has four, and so has nearly every random string


def may_hold_secret(url: Url) -> bool:
    path, _, query = url.target.partition("?")
    path = unquote(path)
    if re.search("[=;@]", path) or _SECRET_FOLDER.search(path):
        return True
    for name, value in parse_qsl(query, keep_blank_values=True):
        if not (_PAGE_PARAMETER.fullmatch(name) and re.fullmatch(r"[\w .-]+", value)):
            return True
        if len(name) == 1 and not value.isdecimal():  # t may be a topic's number, or a token
            return True
        if _has_odd_word(value, most_runs=1):
            return True
    return _has_odd_word(f"{url.host} {path}", _MOST_RUNS)


def _has_odd_word(text: str, most_runs: int) -> bool:
    """A run is a stretch of digits, of capitals, or of small letters after at most one capital."""
    for word in _ASCII_WORD.findall(text):
        runs = _RUN.findall(word)
        digits = sum(len(run) for run in runs if run.isdigit())
        if len(word) > _LONGEST_WORD or len(runs) > most_runs or digits > _MOST_DIGITS:
            return True
    return False
