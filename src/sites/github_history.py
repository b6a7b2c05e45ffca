"""GitHub releases, commits and comparisons."""

import re
from html import escape
from urllib.parse import unquote

from odysseus_web_mcp.sites.forges import diff_warnings, file_diff, post
from odysseus_web_mcp.sites.github import API, REPOSITORY
from odysseus_web_mcp.sites.replies import Replies
from odysseus_web_mcp.sites.spec import (
    Address,
    Draft,
    Markup,
    Route,
    Section,
    bullets,
    counted,
    labelled,
    link,
)
from odysseus_web_mcp.text.tolerant import Json
from odysseus_web_mcp.text.urls import web_url

_RELEASES_A_PAGE = 10  # as on the site, so that ?page=N means the same
_FILES_A_PAGE = 300  # a comparison has only one page of them
_MOST_FILE_PAGES = 10


def _release(page: Address, replies: Replies) -> Draft:
    which = f"tags/{page['tag']}" if page["tag"] else "latest"
    item = replies.json(f"/repos/{page['repository']}/releases/{which}", "tag_name")
    assets = [
        f"{link(web_url(asset['browser_download_url'].text), asset['name'].text)}"
        f" ({counted(asset['size'].number or 0, 'byte')})"
        for asset in item["assets"]
    ]
    return Draft(
        f"{page['repository']} {_release_name(item)}",
        facts=(labelled("Released", *_release_facts(item)),),
        sections=(
            Section(item["body"].text or "It has no notes.", Markup.MARKDOWN, "Notes"),
            Section(bullets(assets), heading="Assets" if assets else ""),
        ),
        author=item["author"]["login"].text,
        published=item["published_at"].date,
    )


def _releases(page: Address, replies: Replies) -> Draft:
    asked = re.fullmatch("[1-9][0-9]{0,5}", page.query.get("page", ""))
    number, path = int(asked[0]) if asked else 1, f"/{page['repository']}/releases"
    request = f"/repos{path}?per_page={_RELEASES_A_PAGE}&page={number}"
    sections = [
        Section(
            item["body"].text,
            Markup.MARKDOWN,
            ", ".join(filter(None, (_release_name(item), *_release_facts(item)))),
            item["tag_name"].text,
        )
        for item in replies.json(request)
    ]
    goes_on = bool(replies.after(request))
    return Draft(
        f"Releases of {page['repository']}",
        sections=sections or [Section("There are no releases here. It may have tags.")],
        next_page=f"{page.origin}{path}?page={number + 1}" if goes_on else "",
        warnings=["Older releases are at `next_page`."] if goes_on else [],
    )


def _release_name(item: Json) -> str:
    tag, name = item["tag_name"].text, item["name"].text
    return name if tag in name else f"{tag} {name}".strip()


def _release_facts(item: Json) -> tuple[str, ...]:
    return (
        item["published_at"].date[:10],
        "pre-release" if item["prerelease"] else "",
        "draft" if item["draft"] else "",
    )


def _commit(page: Address, replies: Replies) -> Draft:
    request = f"/repos/{page['repository']}/commits/{page['sha']}"
    item = replies.json(request, "commit")
    files = list(item["files"])
    with replies.optional("files"):
        for number in range(1, _MOST_FILE_PAGES):
            if len(files) == number * _FILES_A_PAGE:
                files += replies.json(f"{request}?page={number + 1}", "commit")["files"]
    comments = []
    if item["commit"]["comment_count"]:
        comments = replies.linked_pages(f"{request}/comments?per_page=100", "comments")
    subject, _, body = item["commit"]["message"].text.partition("\n")
    author, date = _authorship(item)
    cut = _cut_files(files, _MOST_FILE_PAGES * _FILES_A_PAGE)
    return Draft(
        subject,
        facts=(
            labelled("Commit", item["sha"].text),
            labelled("By", author, date[:10]),
            labelled("Parents", *(parent["sha"].text[:7] for parent in item["parents"])),
            counted(len(files), "file"),
        ),
        sections=(
            Section(body.strip(), Markup.TEXT, "Message" if body.strip() else ""),
            *map(file_diff, files),
        ),
        posts=[post(comment, "commitcomment-", "r") for comment in comments],
        markup=Markup.MARKDOWN,
        author=author or "unknown",
        published=date,
        warnings=(*cut, *diff_warnings(files)),
        is_partial=bool(cut),
    )


def _comparison(page: Address, replies: Replies) -> Draft:
    item = replies.json(f"/repos/{page['repository']}/compare/{page['range']}", "commits")
    commits, files = list(item["commits"]), list(item["files"])
    total, cut = item["total_commits"].number or 0, _cut_files(files, _FILES_A_PAGE)
    if len(commits) < total:
        cut.append(f"This has {len(commits)} of the {total} commits. Compare a shorter range.")
    lines = [_commit_line(page, commit) for commit in commits]
    behind = item["behind_by"].number
    return Draft(
        f"{page['repository']}: {unquote(page['range'])}",
        facts=(
            counted(max(total, len(commits)), "commit"),
            f"{behind:,} behind" if behind else "",
            counted(len(files), "file"),
        ),
        sections=(
            Section(bullets(lines), heading="Commits" if lines else ""),
            *map(file_diff, files),
        ),
        warnings=(*cut, *diff_warnings(files)),
        is_partial=bool(cut),
    )


def _commit_line(page: Address, commit: Json) -> str:
    sha, subject = commit["sha"].text, commit["commit"]["message"].text.partition("\n")[0]
    author, date = _authorship(commit)
    url = f"{page.origin}/{page['repository']}/commit/{sha}"
    return f"{link(url, sha[:7])} {escape(f'{subject} ({author}, {date[:10]})')}"


def _authorship(commit: Json) -> tuple[str, str]:
    written = commit["commit"]["author"]
    return commit["author"]["login"].text or written["name"].text, written["date"].date


def _cut_files(files: list[Json], most: int) -> list[str]:
    return [f"GitHub lists only the first {most:,} changed files."] if len(files) >= most else []


_RELEASE = rf"{REPOSITORY}/releases/(?:latest|tag/(?P<tag>.+))"
_COMMIT = rf"{REPOSITORY}/(?:commit|pull/\d+/(?:commits|changes))/(?P<sha>[0-9a-fA-F]{{5,64}})"
# The API has no form for two dots, and a .diff or .patch is plain text already.
_COMPARISON = rf"{REPOSITORY}/compare/(?=.*\.\.\.)(?P<range>.+)(?<!\.diff)(?<!\.patch)"

ROUTES = (
    Route("github", API, _RELEASE, _release),
    Route("github", API, f"{REPOSITORY}/releases", _releases, applies=lambda p: "q" not in p.query),
    Route("github", API, _COMMIT, _commit, page_lacks="the diff"),
    Route("github", API, _COMPARISON, _comparison, page_lacks="the diff"),
)
