"""robots.txt, by RFC 9309. `urllib.robotparser` lacks its longest-match rule and wildcards."""

import re
from dataclasses import dataclass
from urllib.parse import quote

PARSED_BYTES = 512 * 1024
QUICK_BYTES, QUICK_RULES = 16 * 1024, 300  # more than this is too slow for the event loop
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")


@dataclass(frozen=True, slots=True)
class Robots:
    rules: tuple[tuple[str, bool], ...] = ()  # (pattern, allowed), the strongest first

    def allows(self, target: str) -> bool:
        if target == "/robots.txt":
            return True
        path = _normalised(target).replace("*", "%2A").replace("$", "%24")
        return next((allowed for pattern, allowed in self.rules if _matches(pattern, path)), True)


def product_token(user_agent: str) -> str:
    """The name in "Name/1.0" or in "Mozilla/5.0 (compatible; Name/1.0)"."""
    match = re.search(r"compatible; *([A-Za-z_-]+)", user_agent) or re.match(
        r"([A-Za-z_-]*)", user_agent
    )
    return match[1].lower() if match else ""


def parse_robots(body: bytes, token: str) -> Robots:
    groups: dict[str, list[tuple[str, bool]]] = {}
    agents: set[str] = set()
    in_rules = False
    for line in re.split(r"[\r\n]+", body[:PARSED_BYTES].decode("utf-8-sig", "replace")):
        name, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        name = name.lower()
        if name == "user-agent":
            if in_rules:
                agents, in_rules = set(), False
            agent = "*" if value.startswith("*") else product_token(value)
            if agent in ("*", token):
                agents.add(agent)
                groups.setdefault(agent, [])
        elif name in ("allow", "disallow"):
            in_rules = True
            for agent in agents if value else ():
                groups[agent].append((_normalised(value), name == "allow"))
    rules = groups.get(token, groups.get("*", []))
    return Robots(tuple(sorted(rules, key=lambda rule: (len(rule[0]), rule[1]), reverse=True)))


def _normalised(path: str) -> str:
    def one_spelling(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if _UNRESERVED.match(character) else escape[0].upper()

    return _ESCAPE.sub(one_spelling, quote(path, safe="%/?:@!$&'()*+,;=[]"))


def _matches(pattern: str, path: str) -> bool:
    """No regular expression: the site writes the pattern, and could make one backtrack."""
    anchored = pattern.endswith("$")
    first, *rest = pattern.removesuffix("$").replace("$", "%24").split("*")
    if not path.startswith(first):
        return False
    if not rest:
        return not anchored or path == first
    position = len(first)
    for part in rest:
        position = path.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return not anchored or path.endswith(rest[-1])
