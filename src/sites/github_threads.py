"""GitHub issues and pull requests, with their state and all their comments, or their diff.

A thread that is too long loses its middle: never its last page, or the comment that the URL names.
"""

import re
from bisect import insort
from collections.abc import Sequence
from contextlib import suppress

from odysseus_web_mcp.sites.forges import (
    changes_of,
    diff_warnings,
    file_diff,
    post,
    review_posts,
    review_threads,
    state_of,
)
from odysseus_web_mcp.sites.github import API, REPOSITORY
from odysseus_web_mcp.sites.replies import Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Draft, Markup, Route, counted, labelled
from odysseus_web_mcp.text.tolerant import Json

_SURE_TO_FIT = 200  # comments of one kind, within the requests of one call


def _read(page: Address, replies: Replies) -> Draft:
    root, number = f"/repos/{page['repository']}", page["number"]
    is_pull = page["kind"] == "pull"
    item = replies.json(f"{root}/{'pulls' if is_pull else 'issues'}/{number}", "title")
    if item["pull_request"] and not is_pull:
        is_pull, item = True, replies.json(f"{root}/pulls/{number}", "title")
    warnings, known_short = [], []

    def named(path: str, prefix: str, total: int | None) -> list[Json]:
        """The comment that the URL names, unless the whole list is sure to come."""
        if not re.fullmatch(f"{prefix}[0-9]+", page.fragment) or (total or 0) <= _SURE_TO_FIT:
            return []
        with suppress(Unavailable):
            found = replies.json(f"{root}/{path}/{page.fragment.removeprefix(prefix)}", "id")
            thread = found["issue_url"].text or found["pull_request_url"].text
            if not thread or thread.endswith(f"/{number}"):  # its id may be another thread's
                return [found]
        return []

    def every(
        path: str, what: str, total: int | None = None, also: Sequence[Json] = ()
    ) -> list[Json]:
        request, is_thread = f"{root}/{path}?per_page=100", what != "files"
        found = [] if total == 0 else replies.linked_pages(request, what, with_end=is_thread)
        for extra in also:
            if all(each["id"].number != extra["id"].number for each in found):
                insort(found, extra, key=lambda each: each["id"].number or 0)
        if len(found) < (total or 0):
            warnings.append(f"This has {len(found)} of the {total} {what}.")
            known_short.append(what)
        return found

    opening, sections, threads = post(item, "issue-"), [], []
    shows_diff = is_pull and bool(page["diff"])
    if shows_diff:
        files = every(f"pulls/{number}/files", "files", item["changed_files"].number)
        if not files and "files" in replies.missing:
            raise replies.missing["files"]
        sections = [file_diff(file) for file in files]
        warnings += diff_warnings(files)
    else:
        total = item["comments"].number
        linked = named("issues/comments", "issuecomment-", total)
        comments = every(f"issues/{number}/comments", "comments", total, linked)
        threads = [[post(comment, "issuecomment-")] for comment in comments]
        if is_pull:
            threads += review_posts(every(f"pulls/{number}/reviews", "reviews"))
    if is_pull:
        total = item["review_comments"].number
        linked = named("pulls/comments", "discussion_r", total)
        threads += review_threads(
            every(f"pulls/{number}/comments", "review comments", total, linked)
        )
        threads.sort(key=lambda thread: thread[0].date)
    return Draft(
        item["title"].text,
        facts=(
            labelled(f"{'Pull request' if is_pull else 'Issue'} #{number}", state_of(item)),
            *(changes_of(item) if is_pull else ()),
            labelled("Labels", *(label["name"].text for label in item["labels"])),
            labelled("Milestone", item["milestone"]["title"].text),
            "" if shows_diff else counted(item["comments"].number, "comment"),
        ),
        sections=sections,
        posts=([] if shows_diff else [opening]) + [each for thread in threads for each in thread],
        markup=Markup.MARKDOWN,
        author=opening.author,
        published=opening.date,
        warnings=warnings,
        known_short=known_short,
    )


_THREAD = rf"{REPOSITORY}/(?P<kind>issues|pull)/(?P<number>\d+)(?P<diff>/files|/changes)?"

ROUTES = (Route("github", API, _THREAD, _read, page_lacks="comments"),)
