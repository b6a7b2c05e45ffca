"""GitLab issues and merge requests, on any host. A single file is in `rewrites`.

The API gives comments only to those who sign in, even in a public project.
"""

from urllib.parse import quote

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.sites.forges import diff_warnings, file_diff, state_of
from odysseus_web_mcp.sites.replies import Replies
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
    warnings, comments = diff_warnings(files), item["user_notes_count"].number
    if comments:
        warnings.append(
            f"This lacks its {counted(comments, 'comment')}: GitLab's API gives them only after a "
            'sign-in. The browser may show them, with render "always".'
        )
    return Draft(
        item["title"].text,
        facts=(
            labelled(
                ("Merge request !" if is_merge else "Issue #") + page["number"], state_of(item)
            ),
            labelled("From", item["source_branch"].text),
            labelled("Into", item["target_branch"].text),
            labelled("Labels", *(label.text for label in item["labels"])),
            labelled("Milestone", item["milestone"]["title"].text),
            counted(comments, "comment"),
        ),
        sections=list(map(file_diff, files)),
        posts=[] if files else [opening],
        markup=Markup.MARKDOWN,
        author=opening.author,
        published=opening.date,
        warnings=warnings,
        is_partial=bool(comments),
    )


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
