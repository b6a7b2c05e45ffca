"""Issues and pull requests on Forgejo and Gitea, such as Codeberg's, on any host."""

from dataclasses import replace

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.sites.forges import (
    comment_on_code,
    issue_or_pull_facts,
    post,
    review_posts,
)
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Replies, Unavailable
from odysseus_web_mcp.sites.spec import (
    Address,
    Api,
    Draft,
    Markup,
    Route,
    counted,
    on_any_host,
)
from odysseus_web_mcp.text.tolerant import Json


def _read(page: Address, replies: Replies) -> Draft:
    root, number = f"/api/v1/repos/{page['repository']}", page["number"]
    item = replies.json(f"{root}/issues/{number}", "title")
    if item["number"].number is None:
        raise Unavailable(NOT_UNDERSTOOD)  # such as other software's error, with a title
    is_pull, total = bool(item["pull_request"]), item["comments"].number
    posts, pull = [], item
    if total != 0:
        with replies.optional("comments"):
            comments = replies.json(f"{root}/issues/{number}/comments")  # all at once
            posts = [post(comment, "issuecomment-") for comment in comments]
    if is_pull:
        with replies.optional("facts"):
            pull = replies.json(f"{root}/pulls/{number}", "title")
        posts += _reviews(f"{root}/pulls/{number}/reviews", replies)
        posts.sort(key=lambda each: each.date)
    return Draft(
        item["title"].text,
        facts=(
            *issue_or_pull_facts(number, pull, is_pull),
            counted(total, "comment"),
        ),
        posts=[post(item, "issue-"), *posts],
        markup=Markup.MARKDOWN,
        is_partial=bool(total) and "comments" in replies.missing,
    )


def _reviews(path: str, replies: Replies) -> list[Post]:
    reviews = replies.linked_pages(f"{path}?limit=50", "reviews")
    posts = [each for thread in review_posts(reviews) for each in thread]
    for review in reviews:
        if review["comments_count"] and review["id"].number:
            with replies.optional("review comments"):
                comments = replies.json(f"{path}/{review['id'].number}/comments")
                posts += [_on_code(comment) for comment in comments]
    return posts


def _on_code(comment: Json) -> Post:
    line = comment["position"].number or comment["original_position"].number
    return comment_on_code(comment, line, "issuecomment-")


_API = Api("forgejo", "https://codeberg.org")
_REPOSITORY = r"/(?P<repository>[\w.-]+/[\w.-]+)"
_FILE = rf"{_REPOSITORY}/src/(?P<file>(?:branch|tag|commit)/[^/]+/.+)"

ROUTES = (
    *on_any_host(
        Route(
            "forgejo",
            _API,
            rf"{_REPOSITORY}/(?:issues|pulls)/(?P<number>\d+)",
            _read,
            is_guess=True,
        )
    ),
    # A folder has the same kind of URL. It has no raw form, so its page is read.
    *on_any_host(
        Route(
            "forgejo",
            replace(_API, accept="*/*"),
            _FILE,
            rewrite=lambda page: f"/{page['repository']}/raw/{page['file']}",
            is_guess=True,
        )
    ),
)
