"""The message for an HTTP error status, with advice on what to do next."""

import time
from http import HTTPStatus

from odysseus_web_mcp.actors.fetch.closed_sites import closed_site_advice
from odysseus_web_mcp.messages.documents import Document, Quality
from odysseus_web_mcp.messages.failures import PASSING_STATUSES, Code, Failure
from odysseus_web_mcp.messages.http_dates import retry_after_s
from odysseus_web_mcp.net.client import HttpResponse
from odysseus_web_mcp.net.secret_urls import may_hold_secret
from odysseus_web_mcp.net.urls import Url
from odysseus_web_mcp.text.urls import host_of, is_within

GONE_STATUSES = (404, 410)
_EXTRACT_CHARS = 200
_EXTRACT_MARK = " It says: "
_LONGEST_ARCHIVED_URL = 1000  # a longer one would be clipped from the message
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}
_BOT_CHECK_HEADERS = ("cf-mitigated", "x-amzn-waf-action")  # Cloudflare's and Amazon's
_BOT_CHECK_STATUSES = (403, 429, 503)


class BotCheck(Failure):
    """An error status from a check that a browser may pass."""

    def without_traceback(self) -> Failure:
        return type(self)(self.code, self.message, self.http_status, self.evidence_id)


class ClosedSite(BotCheck):
    """A refusal by a site that lets no program in, whatever status it chose."""

    @property
    def retryable(self) -> bool:
        return False


def http_error(url: str, response: HttpResponse, page: Document | None) -> Failure:
    status, is_bot_check = response.status, _is_bot_check(response, page)
    message = f"{host_of(url)} answered HTTP {status}{_PHRASES.get(status, '')}. "
    closed = closed_site_advice(url)
    if closed:
        return ClosedSite(Code.HTTP_ERROR, message + closed, status)
    message += _advice(response, is_bot_check or bool(page and page.quality is Quality.BLOCKED))
    message += _extract(page)
    return (BotCheck if is_bot_check else Failure)(Code.HTTP_ERROR, message, status)


def not_shared(url: str, page: Document) -> Failure:
    """For a share link that led to a page in place of its file."""
    message = (
        f"{host_of(url)} sent a sign-in page or a refusal in place of the file. "
        "Ask its owner to share it with anyone who has the link, or for a copy."
    )
    return Failure(Code.HTTP_ERROR, message + _extract(page))


def _extract(page: Document | None) -> str:
    text = page and (page.main.content or (page.full or page.main).content or page.title)
    words = " ".join(text[: 4 * _EXTRACT_CHARS].split()) if text else ""
    return words and _EXTRACT_MARK + words[:_EXTRACT_CHARS]


def with_advice(failure: Failure, advice: str) -> Failure:
    """The advice goes before the extract, so that it can't be taken for the site's words."""
    ours, mark, extract = failure.message.partition(_EXTRACT_MARK)
    advised = failure.without_traceback()
    advised.message = f"{ours} {advice}".rstrip() + mark + extract
    return advised


def archive_advice(url: Url) -> str:
    """Names the Wayback Machine's latest copy. We never call it, but the model may."""
    is_too_long = len(url.href) > _LONGEST_ARCHIVED_URL
    if is_too_long or is_within(url.host, ("archive.org",)) or may_hold_secret(url):
        return ""
    return f"An old copy may be at https://web.archive.org/web/2/{url.href}"


def is_worth_reading(page: Document) -> bool:
    """Whether an error's body holds content that the message's extract leaves out."""
    is_long = len(page.main.content) > _EXTRACT_CHARS or page.total_pages > 0
    return is_long and page.quality not in (Quality.BLOCKED, Quality.NEEDS_RENDER, Quality.EMPTY)


def has_bot_check_header(response: HttpResponse) -> bool:
    return any(response.headers.get(name, "").lower() == "challenge" for name in _BOT_CHECK_HEADERS)


def _is_bot_check(response: HttpResponse, page: Document | None) -> bool:
    if page and page.quality is Quality.NEEDS_RENDER and response.status in _BOT_CHECK_STATUSES:
        return True  # a refusal that is nothing but a script
    is_judged_one = bool(page and page.quality is Quality.BLOCKED and page.needs_script)
    return is_judged_one or has_bot_check_header(response)


def _advice(response: HttpResponse, is_blocked: bool) -> str:
    status = response.status
    temporary = status in PASSING_STATUSES
    wait = retry_after_s(response.headers.get("retry-after", ""), time.time())
    if temporary and wait:
        return f"Try again in {wait:.0f} s."
    if is_blocked:
        return "It is behind a bot check or a login: use another source."
    if status in GONE_STATUSES:
        return (
            'Check the URL, or search for the page: view "site" with a `focus` searches this site.'
        )
    if status == 407:
        return "Check the user name and password in WEB_MCP_PROXY."
    if temporary:
        return "Try again later, or use another source."
    return "Use another source."
