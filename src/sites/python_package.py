"""A Python package's page, on any index whose page is a shell or a bot check."""

from html import escape

from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Replies, Unavailable
from odysseus_web_mcp.sites.spec import (
    Address,
    Api,
    Draft,
    Markup,
    Route,
    Section,
    bullets,
    labelled,
    link,
)
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.tolerant import Json
from odysseus_web_mcp.text.urls import web_url


def _read(page: Address, replies: Replies) -> Draft:
    item = replies.json(f"/pypi/{page['name']}{page['version']}/json", "info")
    info = item["info"]
    if not info["name"].text:
        raise Unavailable(NOT_UNDERSTOOD)
    released = min(filter(None, (f["upload_time_iso_8601"].date for f in item["urls"])), default="")
    is_markdown = info["description_content_type"].text.lower().startswith("text/markdown")
    # Extras can run to hundreds of lines, so they come last.
    needs = [escape(each.text) for each in info["requires_dist"]]
    sections = (
        Section(bullets(map(_vulnerability, _in_force(item))), heading="Vulnerabilities"),
        Section(bullets(each for each in needs if "extra ==" not in each), heading="Requires"),
        Section(
            info["description"].text, Markup.MARKDOWN if is_markdown else Markup.TEXT, "Description"
        ),
        Section(bullets(each for each in needs if "extra ==" in each), heading="Extras"),
    )
    urls = info["project_urls"].fields or {"Homepage": info["home_page"]}
    return Draft(
        f"{info['name'].text} {info['version'].text}",
        facts=(
            labelled("Yanked", info["yanked_reason"].text or "yes") if info["yanked"] else "",
            escape(info["summary"].text),
            labelled("Released", released[:10]),
            labelled("Python", info["requires_python"].text),
            # Some packages put the licence's whole text here.
            labelled(
                "Licence", abridge(info["license_expression"].text or info["license"].text, 80)
            ),
            *(link(web_url(url.text), name) for name, url in urls.items() if web_url(url.text)),
        ),
        sections=[section for section in sections if section.source],
        author=info["author"].text,
        published=released,
    )


def _in_force(item: Json) -> list[Json]:
    return [each for each in item["vulnerabilities"] if not each["withdrawn"]]


def _vulnerability(item: Json) -> str:
    parts = (
        link(web_url(item["link"].text), item["id"].text),
        labelled("also", *(alias.text for alias in item["aliases"])),
        labelled("fixed in", *(version.text for version in item["fixed_in"])),
        escape(abridge(item["summary"].text or item["details"].text)),
    )
    return "; ".join(filter(None, parts))


_PAGE = r"[^/]+/project/(?P<name>[\w.-]+)(?P<version>/v?\d[\w.!+%-]*)?"

ROUTES = (
    Route(
        "python_package", Api("python_package", ""), _PAGE, _read, for_shells=True, is_guess=True
    ),
)
