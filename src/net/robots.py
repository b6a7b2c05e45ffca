"""robots.txt, by RFC 9309. `urllib.robotparser` lacks its longest-match rule and wildcards."""

import re

_PARSED_BYTES = 512 * 1024
_QUICK_BYTES = 4 * 1024
_LINE = re.compile(r"(?i)\s*(?:user-agent\s*:\s*(?P<agent>.*)|(?:dis)?allow\s*:)")


class Robots:
    """What one robots.txt allows one user agent."""

    def __init__(self, body: bytes, user_agent: str) -> None:
        from protego import Protego  # here, since robots.txt is read only on request

        self.is_slow = is_slow(body)
        self._name = _product_token(user_agent)
        lines = []
        for line in body[:_PARSED_BYTES].decode("utf-8-sig", "replace").splitlines():
            found = _LINE.match(line)
            if found and found["agent"] is not None:
                lines.append(f"User-agent: {self._group_of(found['agent'])}")
            elif found:
                lines.append(line)
        self._rules = Protego.parse("\n".join(lines))

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._name)

    def _group_of(self, agent: str) -> str:
        """Ours, "*" or one for all others.

        Protego doesn't take "Name/2" for "Name", and it copies each rule to each agent of its
        group, so that thousands of both would take gigabytes.
        """
        if agent.startswith("*"):
            return "*"
        return self._name if _product_token(agent) == self._name else "(others)"


def is_slow(body: bytes) -> bool:
    """Whether parsing or matching it could hold up the event loop."""
    return len(body) > _QUICK_BYTES


def _product_token(user_agent: str) -> str:
    """The name in "Name/1.0" or in "Mozilla/5.0 (compatible; Name/1.0)"."""
    name = "([A-Za-z_-]+)"
    found = re.search(f"compatible; *{name}", user_agent) or re.match(name, user_agent)
    return found[1].lower() if found else ""
