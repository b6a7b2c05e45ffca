"""A Rust crate's page, on any registry whose page is a shell."""

from html import escape
from urllib.parse import quote

from odysseus_web_mcp.sites.replies import Replies, Unavailable
from odysseus_web_mcp.sites.spec import (
    Address,
    Api,
    Draft,
    Route,
    Section,
    bullets,
    counted,
    labelled,
    link,
)
from odysseus_web_mcp.text.charset import decode
from odysseus_web_mcp.text.tolerant import Json
from odysseus_web_mcp.text.urls import web_url


def _read(page: Address, replies: Replies) -> Draft:
    root = f"/api/v1/crates/{page['name']}"
    if page["version"]:
        version = crate = replies.json(f"{root}/{page['version']}", "version")["version"]
    else:
        # With this `include`, the crate's `max_version` is a dummy.
        item = replies.json(f"{root}?include=default_version", "crate")
        crate, version = item["crate"], item["versions"][0]
    number = version["num"].text or crate["default_version"].text
    features = bullets(_feature(*each) for each in version["features"].fields.items())
    sections = []
    with replies.optional("parts of the README"):
        try:
            # Its file store answers 403 for a file that it lacks.
            readme = decode(replies.body(f"{root}/{quote(number, '')}/readme", (403, 404, 410)))
            sections.append(Section(readme, heading="README"))
        except Unavailable as unavailable:
            if not unavailable.not_found:
                raise
            sections.append(Section("It has no README."))
    if features:  # after the README, since there can be hundreds
        sections.append(Section(features, heading="Features"))
    urls = {key: web_url(crate[key].text) for key in ("documentation", "repository", "homepage")}
    return Draft(
        f"{crate['name'].text or page['name']} {number}",
        facts=(
            labelled("Yanked", version["yank_message"].text or "yes") if version["yanked"] else "",
            escape(crate["description"].text),
            labelled("Released", version["created_at"].date[:10]),
            labelled("Rust", version["rust_version"].text),
            labelled("Licence", version["license"].text),
            counted(crate["downloads"].number, "download"),
            *(link(url, key.title()) for key, url in urls.items() if url),
        ),
        sections=sections,
        author=version["published_by"]["login"].text,
        published=version["created_at"].date,
    )


def _feature(name: str, turns_on: Json) -> str:
    return labelled(escape(name), *(each.text for each in turns_on)) or escape(name)


# Its policy is one request a second. If Accept names JSON, a README comes as a mere URL.
_API = Api("rust_crate", "", "*/*", burst=1, interval_s=1.0)
_PAGE = r"[^/]+/crates/(?P<name>[\w-]+)(?:/(?P<version>\d[\w.+%-]*))?"

ROUTES = (Route("rust_crate", _API, _PAGE, _read, for_shells=True, is_guess=True),)
