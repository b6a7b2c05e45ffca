"""The one written address that a script always goes to, within 5 s. Case: script-redirect."""

import re

from selectolax.lexbor import LexborHTMLParser

_MAX_SCRIPT_CHARS = 2000
_MAX_DELAY_MS = 5000
_COMMENT = re.compile(r"/\*.*?\*/|(?<![:\"'\\/])//.*?$|<!--|-->", re.DOTALL | re.MULTILINE)
_STRING = r"""(?:"[^"\n]*"|'[^'\n]*'|`[^`$\n]*`)"""
_LEAVES = re.compile(
    r"(?<![\w$.])(?<!var )(?<!let )(?<!const )(?:(?:window|document|top|self|parent)\.){0,2}"
    r"location(?:(?:\.href|\.pathname)?\s*=|\.(?:replace|assign)\()\s*"
    rf"(?:(?:\w+\.)?location\.origin\s*\+\s*)?({_STRING}|[\w$]+)"
    r"(?:\s*\+\s*(?:\w+\.)?location\.(?:hash|search))*\s*(?=[;,)}]|$)",
    re.MULTILINE,
)
# A redirect that depends on something, or that waits for a click, is left to the browser.
_CONDITIONAL = re.compile(r"\b(?:if|switch|cookie|click|onclick|submit)\b|\?|&&|\|\|")
_FUNCTION = re.compile(r"\bfunction\b|=>")
_RUNS_BY_ITSELF = re.compile(
    r"setTimeout|onload|DOMContentLoaded|[\"']load[\"']|\.ready\(|\}\s*\)?\s*\(\)"
    r"|(?s:function (\w+)\(\).*\}\s*;?\s*\1\(\))"
)
_TIMER_WITH_TEXT = re.compile(r"""setTimeout\(\s*(["'])(.*?)\1(?=\s*,)""")
_DELAY = re.compile(r",\s*(\d{1,9})\s*(?:\*\s*(\d{1,9})\s*)?([*)])")


def script_redirect(tree: LexborHTMLParser) -> str:
    """The address as the script writes it, or nothing."""
    scripts = [node.text() for node in tree.tags("script")[:20]]
    if tree.body is not None:
        scripts.append(tree.body.attrs.get("onload") or "")
    short = (text for text in scripts if len(text) < _MAX_SCRIPT_CHARS and "location" in text)
    return next(filter(None, map(_target, short)), "")


def _target(script: str) -> str:
    script = _TIMER_WITH_TEXT.sub(r"setTimeout(\2", _COMMENT.sub("", script))
    code = re.sub(_STRING, "", script)
    leaves = _LEAVES.search(script)
    if leaves is None or _CONDITIONAL.search(code):
        return ""
    if _FUNCTION.search(code) and not _RUNS_BY_ITSELF.search(script):
        return ""
    delay = _DELAY.search(code)
    if delay and (delay[3] == "*" or int(delay[1]) * int(delay[2] or 1) > _MAX_DELAY_MS):
        return ""
    target = leaves[1]
    if target[0] not in "\"'`":
        values = re.findall(rf"(?<![\w$.]){re.escape(target)}\s*\+?=\s*(.*?)\s*(?:;|\n|$)", script)
        target = values[0] if len(values) == 1 and re.fullmatch(_STRING, values[0]) else ""
    target = target[1:-1].replace("\\/", "/")
    return "" if "\\" in target else target
