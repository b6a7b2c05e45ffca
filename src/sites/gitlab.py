"""GitLab issues and merge requests, on any host. A single file is in `rewrites`.

The REST API gives comments only to those who sign in, even in a public project. GraphQL gives
them to anyone. A thread that is too long loses its middle, as on GitHub.
"""

import json
import re
from contextlib import suppress
from urllib.parse import quote

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.sites.forges import diff_warnings, file_diff, place_in_code, thread_facts
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, ListPage, Replies, Unavailable
from odysseus_web_mcp.sites.spec import (
    Address,
    Api,
    Draft,
    Markup,
    Route,
    counted,
    labelled,
    on_any_host,
)
from odysseus_web_mcp.text.tolerant import Json

_NOTE = "id body createdAt author{username} discussion{id} position{filePath newLine oldLine}"


def _read(page: Address, replies: Replies) -> Draft:
    is_merge = page["kind"] == "merge_requests"
    root = f"/api/v4/projects/{quote(page['project'], '')}"
    root += f"/{'merge_requests' if is_merge else 'issues'}/{page['number']}"
    item = replies.json(root, "title")
    files = []
    if is_merge and page["diff"]:
        files = list(
            map(_as_on_github, replies.linked_pages(f"{root}/diffs?per_page=100", "files"))
        )
        if not files and "files" in replies.missing:
            raise replies.missing["files"]
    opening = Post(
        item["author"]["username"].text,
        item["created_at"].date,
        Text(item["description"].text),
        score=(item["upvotes"].number or 0) - (item["downvotes"].number or 0) or None,
    )
    total = item["user_notes_count"].number
    notes = _notes(page, replies) if total != 0 else []
    threads = _threads(notes)
    if files:
        threads = [thread for thread in threads if thread[0].note]  # those on the code
    return Draft(
        item["title"].text,
        facts=(
            *thread_facts(
                ("Merge request !" if is_merge else "Issue #") + page["number"],
                item,
                labelled("From", item["source_branch"].text),
                labelled("Into", item["target_branch"].text),
            ),
            counted(total, "comment"),
        ),
        sections=list(map(file_diff, files)),
        posts=([] if files else [opening]) + [each for thread in threads for each in thread],
        markup=Markup.MARKDOWN,
        author=opening.author,
        published=opening.date,
        warnings=diff_warnings(files),
        counts={"comments": (len(notes), total)},
    )


def _graphql(query: str) -> str:
    return "/api/graphql?query=" + quote("{" + query + "}", "")


def _notes(page: Address, replies: Replies) -> list[Json]:
    kind = "mergeRequest" if page["kind"] == "merge_requests" else "issue"

    def request(window: str) -> str:
        notes = f"notes(filter:ONLY_COMMENTS,{window})"
        notes += "{pageInfo{hasNextPage endCursor} nodes{" + _NOTE + "}}"
        thread = f'{kind}(iid:"{page["number"]}")' + "{" + notes + "}"
        return _graphql(f'project(fullPath:"{page["project"]}")' + "{" + thread + "}")

    def read(asked: str) -> ListPage:
        found = replies.json(asked, "data")["data"]["project"][kind]["notes"]
        if not found["nodes"].is_list:
            raise Unavailable(NOT_UNDERSTOOD)
        items = [note for note in found["nodes"] if note]
        if not found["pageInfo"]["hasNextPage"]:
            return ListPage(items, "", "")
        cursor = json.dumps(found["pageInfo"]["endCursor"].text)
        return ListPage(items, request(f"first:100,after:{cursor}"), request("last:100"))

    notes = replies.pages(request("first:100"), "comments", read)
    is_cut = "comments" in replies.missing
    if is_cut and notes and page.fragment not in map(_fragment, notes):
        notes += _named_note(page, replies)
    return notes


def _named_note(page: Address, replies: Replies) -> list[Json]:
    wanted = re.fullmatch("note_([0-9]+)", page.fragment)
    if wanted:
        with suppress(Unavailable):
            query = f'note(id:"gid://gitlab/Note/{wanted[1]}")' + "{url " + _NOTE + "}"
            note = replies.json(_graphql(query), "data")["data"]["note"]
            place = f"/{page['project']}/-/".lower()
            url = note["url"].text.lower()  # its id may be another thread's
            if place in url and url.endswith(f"/{page['number']}#{page.fragment}"):
                return [note]
    return []


def _fragment(note: Json) -> str:
    return "note_" + note["id"].text.rpartition("/")[2]


def _threads(notes: list[Json]) -> list[list[Post]]:
    """Each comment, with the replies to it."""
    threads: dict[object, list[Post]] = {}
    for note in sorted(notes, key=lambda note: note["createdAt"].date):
        thread = threads.setdefault(note["discussion"]["id"].text or object(), [])
        at = note["position"]
        place = place_in_code(at["filePath"].text, at["newLine"].number or at["oldLine"].number)
        thread.append(
            Post(
                note["author"]["username"].text,
                note["createdAt"].date,
                Text(note["body"].text),
                depth=1 if thread else 0,
                note="" if thread else place,
                fragments=(_fragment(note),),
            )
        )
    return list(threads.values())


def _as_on_github(file: Json) -> Json:
    patch = file["diff"].text.rstrip("\n")
    marks = [line[:1] for line in patch.split("\n")]
    statuses = {"new_file": "added", "deleted_file": "removed", "renamed_file": "renamed"}
    return Json(
        {
            "filename": file["new_path"].text,
            "previous_filename": file["old_path"].text if file["renamed_file"] else "",
            "status": next((word for key, word in statuses.items() if file[key]), "modified"),
            "additions": marks.count("+"),
            "deletions": marks.count("-"),
            "changes": bool(file["too_large"] or file["collapsed"]),
            "patch": patch,
        }
    )


_THREAD = (
    r"/(?!groups/)(?P<project>[\w.~-]+(?:/[\w.~-]+){1,21}?)/-"
    r"/(?P<kind>issues|work_items|merge_requests)/(?P<number>\d+)(?P<diff>/diffs)?"
)

ROUTES = on_any_host(
    Route("gitlab", Api("gitlab", "https://gitlab.com"), _THREAD, _read, page_lacks="comments")
)
