"""GitHub issues and pull requests, with their state and all their comments, or their diff.

A thread that is too long loses its middle: never its last page, or the comment that the URL names.
"""

import re
from bisect import insort
from contextlib import suppress

from odysseus_web_mcp.sites.forges import (
    diff_warnings,
    file_diff,
    issue_or_pull_facts,
    post,
    review_posts,
    review_threads,
)
from odysseus_web_mcp.sites.github import API, REPOSITORY
from odysseus_web_mcp.sites.replies import Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Draft, Markup, Route, counted
from odysseus_web_mcp.text.tolerant import Json

_SURE_TO_FIT = 200  # comments, within the requests of one call


def _read(page: Address, replies: Replies) -> Draft:
    root, number = f"/repos/{page['repository']}", page["number"]
    is_pull = page["kind"] == "pull"
    item = replies.json(f"{root}/{'pulls' if is_pull else 'issues'}/{number}", "title")
    if item["pull_request"] and not is_pull:
        is_pull, item = True, replies.json(f"{root}/pulls/{number}", "title")
    warnings, counts = [], {}
    n_comments, n_on_code = item["comments"].number, item["review_comments"].number
    may_be_cut = (n_comments or 0) + (n_on_code or 0) > _SURE_TO_FIT

    def named(path: str, prefix: str) -> Json | None:
        """The post that the URL names, unless the whole list is sure to come."""
        wanted = re.fullmatch(f"{prefix}([0-9]+)", page.fragment)
        if wanted and may_be_cut:
            with suppress(Unavailable):
                found = replies.json(f"{root}/{path}/{wanted[1]}", "id")
                thread = found["issue_url"].text or found["pull_request_url"].text
                if not thread or thread.endswith(f"/{number}"):  # its id may be another thread's
                    return found
        return None

    def every(path: str, what: str, total: int | None, also: Json | None = None) -> list[Json]:
        request, is_thread = f"{root}/{path}?per_page=100", what != "files"
        found = [] if total == 0 else replies.linked_pages(request, what, with_end=is_thread)
        if also and all(each["id"].number != also["id"].number for each in found):
            insort(found, also, key=lambda each: each["id"].number or 0)
        counts[what] = len(found), total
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
        linked = named("issues/comments", "issuecomment-")
        comments = every(f"issues/{number}/comments", "comments", n_comments, linked)
        threads = [[post(comment, "issuecomment-")] for comment in comments]
        if is_pull:
            path = f"pulls/{number}/reviews"
            threads += review_posts(every(path, "reviews", None, named(path, "pullrequestreview-")))
    if is_pull:
        linked = named("pulls/comments", "(?:discussion_)?r")
        threads += review_threads(
            every(f"pulls/{number}/comments", "review comments", n_on_code, linked)
        )
        threads.sort(key=lambda thread: thread[0].date)
    return Draft(
        item["title"].text,
        facts=(
            *issue_or_pull_facts(number, item, is_pull),
            "" if shows_diff else counted(n_comments, "comment"),
        ),
        sections=sections,
        posts=([] if shows_diff else [opening]) + [each for thread in threads for each in thread],
        markup=Markup.MARKDOWN,
        author=opening.author,
        published=opening.date,
        warnings=warnings,
        counts=counts,
    )


_THREAD = rf"{REPOSITORY}/(?P<kind>issues|pull)/(?P<number>\d+)(?P<diff>/files|/changes)?"

ROUTES = (Route("github", API, _THREAD, _read, page_lacks="comments"),)
