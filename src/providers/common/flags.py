"""Tells a command's flag (`rm -rf`) from a word to leave out (`jaguar -car`).

It is a flag if it looks like one, or follows a well-known command.
"""

import re

# `--force`, `-9` (but not a year), `-rf`, `-j4`, `-xzvf`, `-Xmx512m`, `-std=c11`
_FLAG_SHAPE = re.compile(
    r"--[A-Za-z0-9]|-(?!(?:19|20)\d\d$)(?:[0-9]|[\w.-]+=|X[a-z]{2}"
    r"|(?i:[a-z]{1,2}|[a-z][0-9]+|[b-df-hj-np-tv-xz0-9]+)(?!\w|-\w))"
)
# Straight after one of these, a few letters are options: `ps -aux`.
_TAKES_LETTERS = re.compile(
    r"(?<!\S)(?:cp|curl|df|du|grep|ln|ls|lsof|mv|netstat|pacman|ps|rm|rsync|sed|ss|ssh|tar|unzip) $"
)
# Anywhere after one of these, a whole word is an option: `gcc main.c -pedantic`.
_TAKES_WORDS = re.compile(
    r"(?<!\S)(?:clang|ffmpeg|g\+\+|gcc|javac|keytool|openssl|[Pp]ower[Ss]hell|pwsh|xcodebuild"
    r"|find [./~]\S*|go (?:build|run|test|vet)|terraform (?:apply|destroy|init|plan)"
    r"|(?:Get|Set|New|Remove|Invoke|Start|Stop|Test)-[A-Z]\w+)(?!\S)"
)
_KNOWN_FLAG = re.compile(
    r"-(?:i?name|type|exec|[acm]time|(?:max|min)depth|delete|prune|jar|classpath|version"
    r"|Wall|Werror|Wextra)(?!\w)"
)
_OPERATOR = re.compile(r"-[a-z-]{2,}:\S")  # `-site:a.org`, `-is:fork`


def is_flag(word: str, before: str) -> bool:
    """`before` is the query up to this word. No rule is exact, so a doubtful word excludes."""
    if not word.startswith("-") or _OPERATOR.match(word):
        return False
    if _FLAG_SHAPE.match(word) or _KNOWN_FLAG.match(word):
        return True
    command = _TAKES_WORDS.search(before) or (len(word) <= 6 and _TAKES_LETTERS.search(before))
    return bool(command and re.match("-[A-Za-z]", word))
