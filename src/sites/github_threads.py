"""GitHub issues and pull requests, with their state and all their comments, or their diff."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256

from odysseus_web_mcp.markdown.escapes import escape
from odysseus_web_mcp.markdown.fences import fenced
from odysseus_web_mcp.markdown.threads import Post, heading_label
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.sites.github import API, REPOSITORY, post
from odysseus_web_mcp.sites.replies import Replies
from odysseus_web_mcp.sites.spec import Address, Draft, Markup, Route, Section, counted, labelled
from odysseus_web_mcp.text.tolerant import Json

_HUNK_LINES = 6  # a hunk ends at the line that the comment is about


def _read(page: Address, replies: Replies) -> Draft:
    root, number = f"/repos/{page['repository']}", page["number"]
    is_pull = page["kind"] == "pull"
    item = replies.json(f"{root}/{'pulls' if is_pull else 'issues'}/{number}", "title")
    if item["pull_request"] and not is_pull:
        is_pull, item = True, replies.json(f"{root}/pulls/{number}", "title")
    warnings, known_short = [], []

    def every(path: str, what: str, total: int | None = None) -> list[Json]:
        found = [] if total == 0 else replies.linked_pages(f"{root}/{path}?per_page=100", what)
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
        sections = [_file_diff(file) for file in files]
        if any(file["changes"] and not file["patch"] for file in files):
            warnings.append("GitHub's API leaves out the diff of a large file: fetch the file.")
    else:
        comments = every(f"issues/{number}/comments", "comments", item["comments"].number)
        threads = [[post(comment, "issuecomment-")] for comment in comments]
        if is_pull:
            threads += _reviews(every(f"pulls/{number}/reviews", "reviews"))
    if is_pull:
        total = item["review_comments"].number
        threads += _review_threads(every(f"pulls/{number}/comments", "review comments", total))
        threads.sort(key=lambda thread: thread[0].date)
    return Draft(
        item["title"].text,
        facts=(
            labelled(f"{'Pull request' if is_pull else 'Issue'} #{number}", _state(item)),
            *(_changes(item) if is_pull else ()),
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


def _state(item: Json) -> str:
    if item["merged"] or item["merged_at"]:
        return f"merged {item['merged_at'].date[:10]}"
    state = item["state"].text
    if state != "closed":
        return f"{state}, draft" if item["draft"] else state
    reason = item["state_reason"].text.replace("_", " ")
    return f"closed {item['closed_at'].date[:10]}" + (reason and f" as {reason}")


def _changes(pull: Json) -> tuple[str, ...]:
    added, removed = pull["additions"].number, pull["deletions"].number
    lines = "" if added is None or removed is None else f" (+{added} -{removed})"
    return (
        labelled("From", pull["head"]["label"].text or pull["head"]["ref"].text),
        labelled("Into", pull["base"]["ref"].text),
        counted(pull["changed_files"].number, "file") + lines,
    )


def _file_diff(file: Json) -> Section:
    name, former, patch = file["filename"].text, file["previous_filename"].text, file["patch"].text
    change = f"+{file['additions'].number or 0} -{file['deletions'].number or 0}"
    summary = heading_label(f"{file['status'].text}{former and f' from {former}'}, {change}", 500)
    summary = escape(summary)
    text = f"{summary}\n\n{fenced(patch, 'diff')}" if patch else f"{summary}, no diff shown"
    return Section(text, Markup.MARKDOWN, name, f"diff-{sha256(name.encode()).hexdigest()}")


def _reviews(reviews: Iterable[Json]) -> list[list[Post]]:
    """Without those that only group comments on the code."""
    states = ((review, review["state"].text) for review in reviews)
    return [
        [post(review, "pullrequestreview-", note=f"review: {state.lower().replace('_', ' ')}")]
        for review, state in states
        if state != "PENDING" and (review["body"] or state != "COMMENTED")
    ]


def _review_threads(comments: Iterable[Json]) -> list[list[Post]]:
    """Each comment on the code, after the lines that it is about and before its replies."""
    threads: list[list[Post]] = []
    by_id: dict[int | None, list[Post]] = {}
    for comment in sorted(comments, key=lambda comment: comment["created_at"].date):
        parent = comment["in_reply_to_id"].number
        thread = by_id.get(parent) if parent else None
        if thread:
            thread.append(replace(post(comment, "discussion_r", "r"), depth=1))
        else:
            thread = [_comment_on_code(comment)]
            threads.append(thread)
        by_id[comment["id"].number] = thread
    return threads


def _comment_on_code(comment: Json) -> Post:
    line = comment["line"].number or comment["original_line"].number
    place = f"on {comment['path'].text}" + (f" line {line}" if line else "")
    first = post(comment, "discussion_r", "r", note=place)
    hunk = "\n".join(comment["diff_hunk"].text.splitlines()[-_HUNK_LINES:])
    if hunk:
        return replace(first, body=Text(f"{fenced(hunk, 'diff')}\n\n{first.body.content}"))
    return first


_THREAD = rf"{REPOSITORY}/(?P<kind>issues|pull)/(?P<number>\d+)(?P<diff>/files|/changes)?"

ROUTES = (Route("github", API, _THREAD, _read, page_lacks="comments"),)
