"""The site APIs' latest replies, kept in memory so that a stale page costs only 304s."""

from dataclasses import dataclass, replace

from odysseus_web_mcp.messages.evidence import Validators
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.net.client import HttpResponse
from odysseus_web_mcp.net.lifetimes import stated_lifetime_s, validators_of
from odysseus_web_mcp.net.redirects import Download
from odysseus_web_mcp.net.urls import Url
from odysseus_web_mcp.text.recent import Recent

_MOST_BYTES = 8 * MB
_MOST_REPLIES = 256


@dataclass(frozen=True, slots=True)
class ApiAnswer:
    """An API's reply. After a 304, it is the earlier reply with the new headers."""

    url: Url
    response: HttpResponse
    lifetime_s: float  # the shortest that it and its redirects state
    is_unchanged: bool

    @property
    def known(self) -> dict[str, Validators]:
        """What to ask again with. Empty if the reply has no validator or must not be kept."""
        validators = validators_of(self.response.headers)
        if validators and (validators.etag or validators.last_modified):
            return {str(self.url): validators}
        return {}


def answer_of(download: Download, earlier: ApiAnswer | None) -> ApiAnswer:
    response, is_unchanged = download.response, False
    if response.status == 304 and earlier and earlier.url == download.url:
        old = earlier.response.headers
        lasting = {name: value for name, value in old.items() if name not in ("age", "date")}
        # A 304's own Content-Type is often a default.
        headers = {**lasting, **response.headers, "content-type": old.get("content-type", "")}
        response, is_unchanged = replace(earlier.response, headers=headers), True
    lifetime_s = min(download.redirects_lifetime_s, stated_lifetime_s(response.headers))
    return ApiAnswer(download.url, response, lifetime_s, is_unchanged)


class RecentAnswers:
    """By the page that needed it, and the request. The oldest go first."""

    def __init__(self) -> None:
        self._answers = Recent[tuple[str, str], ApiAnswer](
            _MOST_REPLIES, _MOST_BYTES, lambda answer: len(answer.response.body)
        )

    def get(self, page: str, request: str) -> ApiAnswer | None:
        return self._answers.get((page, request))

    def keep(self, page: str, request: str, answer: ApiAnswer) -> None:
        self._answers.pop((page, request), None)
        if answer.response.status == 200 and answer.known:
            self._answers[page, request] = answer

    def forget(self, page: str) -> None:
        for key in [key for key in self._answers if key[0] == page]:
            del self._answers[key]
