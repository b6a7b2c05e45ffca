"""How long a reply may be served again, as RFC 9111 has it for a private cache.

`s-maxage` is for shared caches, so it is not read. A lifetime that makes no sense counts as over,
and of several the shortest counts.
"""

import math
import re
import time
from collections.abc import Mapping

from odysseus_web_mcp.messages.evidence import Validators
from odysseus_web_mcp.messages.http_dates import parse_http_date

_DIRECTIVE = re.compile(r'([\w-]++)\s*+(?:=\s*+(?:"([^"]*+)"|([^\s,;]*+)))?')
_LONGEST_S = 2**31


def stated_lifetime_s(headers: Mapping[str, str]) -> float:
    """The seconds that a reply has left as it arrives. Infinite if it states no lifetime."""
    directives = _directives(headers)
    varies_by = [name.strip() for name in headers.get("vary", "").split(",")]
    # no-cache="Set-Cookie" is about that header alone.
    if "no-store" in directives or "" in directives.get("no-cache", ()) or "*" in varies_by:
        return 0
    now = time.time()
    sent = parse_http_date(headers.get("date", "")) or now
    if "max-age" in directives:
        lifetime_s: float = min(map(_seconds, directives["max-age"]))
    elif "expires" in headers:
        lifetime_s = (parse_http_date(headers["expires"]) or sent) - sent
    else:
        return math.inf
    age_s = max(_seconds(headers.get("age", "").partition(",")[0]), int(now - sent))
    return max(0, lifetime_s - age_s)


def validators_of(
    headers: Mapping[str, str], cached: Validators | None = None
) -> Validators | None:
    """None if the reply must not be cached. A 304 need not repeat the `cached` values."""
    directives, cached = _directives(headers), cached or Validators()
    if "no-store" in directives:
        return None
    lifetime_s = stated_lifetime_s(headers)
    ends_on_a_date = "expires" in headers and "max-age" not in directives
    if lifetime_s == math.inf:
        lifetime_s = 0 if cached.ends_on_a_date else cached.lifetime_s
    return Validators(
        etag=headers.get("etag", cached.etag),
        last_modified=headers.get("last-modified", cached.last_modified),
        lifetime_s=lifetime_s,
        ends_on_a_date=ends_on_a_date,
    )


def _directives(headers: Mapping[str, str]) -> dict[str, list[str]]:
    control = headers.get("cache-control") or headers.get("pragma", "")
    directives: dict[str, list[str]] = {}
    for name, quoted, bare in _DIRECTIVE.findall(control.lower()):
        directives.setdefault(name, []).append(quoted or bare)
    return directives


def _seconds(text: str) -> int:
    digits = re.fullmatch(r"\s*+([0-9]++)\s*+", text)
    return int(min(float(digits[1]), _LONGEST_S)) if digits else 0
