"""The parts of issues, reviews and diffs, in GitHub's shape, which other forges follow."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256

from odysseus_web_mcp.markdown.escapes import escape
from odysseus_web_mcp.markdown.fences import fenced
from odysseus_web_mcp.markdown.threads import Post, heading_label
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.sites.spec import Markup, Section, counted, labelled
from odysseus_web_mcp.text.tolerant import Json

_HUNK_LINES = 6  # a hunk ends at the line that the comment is about
_ROLES = ("OWNER", "MEMBER", "COLLABORATOR")


def post(item: Json, *prefixes: str, note: str = "") -> Post:
    """An issue, comment or review. Its fragments are its id after each of `prefixes`."""
    reactions, role = item["reactions"], item["author_association"].text
    return Post(
        # Forgejo names the writer of an imported post apart from the account that imported it.
        item["original_author"].text or item["user"]["login"].text,
        item["created_at"].date or item["submitted_at"].date,
        Text(item["body"].text),
        score=(reactions["+1"].number or 0) - (reactions["-1"].number or 0) or None,
        note=", ".join(filter(None, (role.lower() if role in _ROLES else "", note))),
        fragments=tuple(f"{prefix}{item['id'].number}" for prefix in prefixes),
    )


def thread_facts(name: str, item: Json, *more: str) -> tuple[str, ...]:
    """`name` is such as "Issue #7". GitLab's labels are plain strings."""
    return (
        labelled(name, _state(item)),
        *more,
        labelled("Labels", *(label.text or label["name"].text for label in item["labels"])),
        labelled("Milestone", item["milestone"]["title"].text),
    )


def issue_or_pull_facts(number: str, item: Json, is_pull: bool) -> tuple[str, ...]:
    if is_pull:
        return thread_facts(f"Pull request #{number}", item, *_changes_of(item))
    return thread_facts(f"Issue #{number}", item)


def _state(item: Json) -> str:
    if item["merged"] or item["merged_at"]:
        return f"merged {item['merged_at'].date[:10]}"
    state = item["state"].text
    if state != "closed":
        return f"{state}, draft" if item["draft"] else state
    reason = item["state_reason"].text.replace("_", " ")
    return f"closed {item['closed_at'].date[:10]}" + (reason and f" as {reason}")


def _changes_of(pull: Json) -> tuple[str, ...]:
    added, removed = pull["additions"].number, pull["deletions"].number
    lines = "" if added is None or removed is None else f" (+{added} -{removed})"
    return (
        labelled("From", pull["head"]["label"].text or pull["head"]["ref"].text),
        labelled("Into", pull["base"]["ref"].text),
        counted(pull["changed_files"].number, "file") + lines,
    )


def file_diff(file: Json) -> Section:
    name, former, patch = file["filename"].text, file["previous_filename"].text, file["patch"].text
    name = name or "unnamed file"  # only under a heading is a section kept from forging a post
    change = f"+{file['additions'].number or 0} -{file['deletions'].number or 0}"
    summary = heading_label(f"{file['status'].text}{former and f' from {former}'}, {change}", 500)
    summary = escape(summary)
    text = f"{summary}\n\n{fenced(patch, 'diff')}" if patch else f"{summary}, no diff shown"
    return Section(text, Markup.MARKDOWN, name, f"diff-{sha256(name.encode()).hexdigest()}")


def diff_warnings(files: Iterable[Json]) -> list[str]:
    is_short = any(file["changes"] and not file["patch"] for file in files)
    return ["The API leaves out the diff of a large file: fetch the file."] if is_short else []


def review_posts(reviews: Iterable[Json]) -> list[list[Post]]:
    """Without those that only group comments on the code."""
    states = ((review, review["state"].text) for review in reviews)
    return [
        [post(review, "pullrequestreview-", note=f"review: {state.lower().replace('_', ' ')}")]
        for review, state in states
        if state != "PENDING"
        and (review["body"] or state not in ("COMMENTED", "COMMENT", "REQUEST_REVIEW"))
    ]


def review_threads(comments: Iterable[Json]) -> list[list[Post]]:
    """Each comment on the code, after the lines that it is about and before its replies."""
    threads: list[list[Post]] = []
    by_id: dict[int | None, list[Post]] = {}
    for comment in sorted(comments, key=lambda comment: comment["created_at"].date):
        parent = comment["in_reply_to_id"].number
        thread = by_id.get(parent) if parent else None
        if thread:
            thread.append(replace(post(comment, "discussion_r", "r"), depth=1))
        else:
            line = comment["line"].number or comment["original_line"].number
            thread = [comment_on_code(comment, line, "discussion_r", "r")]
            threads.append(thread)
        by_id[comment["id"].number] = thread
    return threads


def place_in_code(path: str, line: int | None) -> str:
    return path and f"on {path}" + (f" line {line}" if line else "")


def comment_on_code(comment: Json, line: int | None, *prefixes: str) -> Post:
    first = post(comment, *prefixes, note=place_in_code(comment["path"].text, line))
    hunk = "\n".join(comment["diff_hunk"].text.splitlines()[-_HUNK_LINES:])
    if hunk:
        return replace(first, body=Text(f"{fenced(hunk, 'diff')}\n\n{first.body.content}"))
    return first
