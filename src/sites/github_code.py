"""GitHub repositories, folders and gists. A single file is in `rewrites`."""

import re
from base64 import b64decode
from html import escape
from urllib.parse import quote, unquote

from odysseus_web_mcp.markdown.fences import fenced
from odysseus_web_mcp.sites.forges import post
from odysseus_web_mcp.sites.github import API, REPOSITORY
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Replies, Unavailable
from odysseus_web_mcp.sites.spec import (
    Address,
    Draft,
    Markup,
    Route,
    Section,
    counted,
    labelled,
    link,
)
from odysseus_web_mcp.text.charset import decode
from odysseus_web_mcp.text.tolerant import Json
from odysseus_web_mcp.text.urls import web_url

_MARKDOWN_NAMES = (".md", ".markdown", ".mdown", ".mdx")
_MOST_ENTRIES = 1000  # the API lists no more
_FOLDER_IS_CUT = f"GitHub lists only a folder's first {_MOST_ENTRIES:,} entries."
_MOST_REF_PARTS = 4


def _repository(page: Address, replies: Replies) -> Draft:
    root = f"/repos/{page['repository']}"
    item = replies.json(root, "full_name")
    branch, licence = item["default_branch"].text, item["license"]["spdx_id"].text
    sections = []
    with replies.optional("parts of the README"):
        try:
            sections.append(_readme(replies.json(f"{root}/readme", "content")))
        except Unavailable as unavailable:
            if not unavailable.not_found:
                raise
            sections.append(Section("It has no README."))
    return Draft(
        item["full_name"].text,
        facts=(
            escape(item["description"].text),
            "Archived" if item["archived"] else "",
            labelled("Fork of", item["parent"]["full_name"].text),
            labelled("Language", item["language"].text),
            labelled("Licence", "" if licence == "NOASSERTION" else licence),
            counted(item["stargazers_count"].number, "star"),
            labelled("Last push", item["pushed_at"].date[:10]),
            link(web_url(item["homepage"].text)),
            link(f"{page.origin}/{page['repository']}/tree/{quote(branch)}", f"Files on {branch}"),
        ),
        sections=sections,
        author=item["owner"]["login"].text,
    )


def _readme(file: Json) -> Section:
    try:
        text = decode(b64decode(file["content"].text))
    except ValueError:
        raise Unavailable(NOT_UNDERSTOOD) from None
    if not text and file["size"]:
        raise Unavailable("it is too large for the API, so fetch the file itself")
    is_markdown = (file["name"].text or ".md").lower().endswith(_MARKDOWN_NAMES)
    markup = Markup.MARKDOWN if is_markdown else Markup.TEXT
    return Section(text, markup, base_url=web_url(file["html_url"].text))


def _folder(page: Address, replies: Replies) -> Draft:
    contents, parts = f"/repos/{page['repository']}/contents", page["place"].split("/")
    # A branch's name may hold slashes, so the URL doesn't say where the path begins.
    splits = range(1, min(len(parts), _MOST_REF_PARTS) + 1)
    for split in splits:
        ref, path = quote(unquote("/".join(parts[:split]))), "/".join(parts[split:])
        try:
            listing = Json.parse(replies.body(f"{contents}/{path}?ref={ref}"))
            break
        except Unavailable as unavailable:
            if not unavailable.not_found or split == splits[-1]:
                raise
    if listing["type"].text == "file":
        raise Unavailable("it is a file, not a folder", not_found=True)  # the page redirects to it
    if not listing.is_list:
        raise Unavailable(NOT_UNDERSTOOD)
    entries = sorted(listing, key=lambda entry: entry["type"].text != "dir")
    sections = [Section(f"<ul>{''.join(_entry(page, entry) for entry in entries)}</ul>")]
    names = [entry["name"].text for entry in entries if entry["type"].text == "file"]
    readmes = [name for name in names if re.fullmatch(r"(?i)readme(\.\w+)?", name)]
    if readmes:
        name = max(readmes, key=lambda name: name.lower().endswith(_MARKDOWN_NAMES))
        file = "/".join(filter(None, (contents, path, quote(name))))
        with replies.optional("parts of the README"):
            sections.append(_readme(replies.json(f"{file}?ref={ref}", "content")))
    is_cut = len(entries) >= _MOST_ENTRIES
    return Draft(
        unquote(f"{page['repository']}/{path}".rstrip("/") + f" at {ref}"),
        sections=sections,
        warnings=[_FOLDER_IS_CUT] if is_cut else [],
    )


def _entry(page: Address, entry: Json) -> str:
    name, kind = entry["name"].text, entry["type"].text
    view = "tree" if kind == "dir" else "blob"
    url = f"{page.origin}/{page['repository']}/{view}/{page['place']}/{quote(name)}"
    if kind == "dir":
        return f"<li>{link(url, f'{name}/')}"
    detail = counted(entry["size"].number, "byte") if kind == "file" else escape(kind)
    return f"<li>{link(url, name)} ({detail})"


def _gist(page: Address, replies: Replies) -> Draft:
    root = f"/gists/{page['id']}"
    item = replies.json(root + page["revision"], "files")
    sections = [_gist_file(file, replies) for file in item["files"]]
    if not sections:
        raise Unavailable(NOT_UNDERSTOOD)
    comments = []
    if item["comments"]:
        comments = replies.linked_pages(f"{root}/comments?per_page=100", "comments", with_end=True)
    return Draft(
        item["description"].text or sections[0].heading,
        facts=(
            labelled("Gist by", item["owner"]["login"].text),
            labelled("Updated", item["updated_at"].date[:10]),
        ),
        sections=sections,
        posts=[post(comment, "gistcomment-") for comment in comments],
        markup=Markup.MARKDOWN,
        author=item["owner"]["login"].text or "unknown",
        published=item["created_at"].date,
        warnings=["GitHub lists only some of this gist's files."] if item["truncated"] else [],
    )


def _gist_file(file: Json, replies: Replies) -> Section:
    name, text = file["filename"].text, file["content"].text
    if file["truncated"]:
        with replies.optional("parts of large files"):
            url = web_url(file["raw_url"].text)
            if not url:
                raise Unavailable(NOT_UNDERSTOOD)
            text = decode(replies.body(url))
    if not name.lower().endswith(_MARKDOWN_NAMES):
        text = fenced(text.rstrip(), re.sub("[^a-z0-9+#-]", "", file["language"].text.lower()))
    fragment = "file-" + re.sub(r"\W+", "-", name.lower()).strip("-")
    return Section(text, Markup.MARKDOWN, name, fragment)


def _shows_readme(page: Address) -> bool:
    """Other tabs show the licence, say."""
    return page.query.get("tab", "readme").startswith("readme")


_GIST = (
    r"gist\.github\.com(?:/[\w-]+)??/(?P<id>[0-9a-f]{20,32}|\d+)"
    r"(?:\.git)?(?P<revision>/[0-9a-f]{40})?"
)

ROUTES = (
    Route("github", API, REPOSITORY, _repository, applies=_shows_readme),
    Route("github", API, rf"{REPOSITORY}/tree/(?P<place>.+)", _folder),
    Route("github", API, _GIST, _gist),
)
