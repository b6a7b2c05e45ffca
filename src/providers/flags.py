"""Tells a command's flag (`rm -rf`) from a word to leave out (`jaguar -car`)."""

import re

# `--force`, `-9`, `-rf`, `-xzvf`, `-O2`, `-std=c11`, `-ErrorAction`
_FLAG_SHAPE = re.compile(
    r"--[A-Za-z0-9]|-(?:[0-9]|[A-Za-z]{1,2}(?!\w|-\w)|(?i:[b-df-hj-np-tv-xz]+)(?!\w|-\w)"
    r"|[A-Z]\w*[0-9]|[\w.-]+=|[A-Z]\w*[a-z][A-Z])"
)
# After one of these, even `-name` or `-aux` is a flag. None is a common word on its own.
_COMMAND = re.compile(
    r"(?<!\S)(?:awk|cc|chmod|chown|clang|cmake|cp|curl|ffmpeg|g\+\+|gcc|grep|iptables|javac|keytool"
    r"|ls|lsof|mv|mvn|netstat|nmap|openssl|pacman|ps|rm|rsync|sed|ss|ssh|tar|uname|unzip|wget|xargs"
    r"|xcodebuild|find [./~]\S*|go (?:build|run|test|vet)|terraform (?:apply|destroy|init|plan)"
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
    return bool(re.match("-[A-Za-z]", word) and _COMMAND.search(before))
