"""Made-up replies for shares, forges, packages, documentation, papers and social sites."""

import re

from tests.sites.apis import github_post
from tests.support.world import Response

WHEN = "2025-03-05T10:00:00Z"
SHELL = (
    '<html><head><script src="/app.js"></script></head><body><div id="root"></div>'
    "<noscript>You need to enable JavaScript to run this app.</noscript></body></html>"
)
CHANGED = {"filename": "a.py", "status": "modified", "additions": 1, "deletions": 1, "changes": 2}
CHANGED |= {"patch": "@@ -1 +1 @@\n-old\n+new"}


def file(text, name):
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(text, headers=headers, content_type="application/octet-stream")


def shares():
    notes = file("# Plan\n\nShip it.", "plan.md")
    paths = ("/download", "/scl/fi/abc/plan.md", "/:t:/g/personal/a/Eb1", "/o/m/resolve/main/a.md")
    return dict.fromkeys(paths, notes) | {
        "/o/r/raw/branch/main/a.py": Response("x = 1", content_type="text/plain"),
        "/o/r/main/a.py": Response("x = 1", content_type="text/plain"),
        "/g/p/-/raw/main/a.py": Response("x = 1", content_type="text/plain"),
        "/document/d/abc/export": notes,
        "/spreadsheets/d/abc/export": file("port,tide\nOban,4", "tides.csv"),
        "/presentation/d/abc/export/txt": file("Ship it.", "talk.txt"),
    }


def history():
    release = {
        "tag_name": "v2/1",
        "name": "Autumn",
        "body": "## Fixed\n\nExport.",
        "prerelease": True,
    }
    release |= {"published_at": WHEN, "author": {"login": "alder"}}
    release["assets"] = [{"name": "a.zip", "size": 9, "browser_download_url": "http://f.example/a"}]
    written = {"message": "Keep <b>alive\n\nIt stopped.", "author": {"name": "Al", "date": WHEN}}
    commit = {"sha": "abcdef123", "commit": written | {"comment_count": 1}, "files": [CHANGED]}
    return {
        "/repos/o/r/releases": [release, {"tag_name": "v1", "name": "v1", "body": None}],
        "/repos/o/r/releases/latest": release,
        "/repos/o/r/releases/tags/v2/1": release,
        "/repos/o/r/commits/abcdef1": commit | {"parents": [{"sha": "0123456789"}]},
        "/repos/o/r/commits/abcdef1/comments": [github_post(5, "birch", 6, "Neat.")],
        "/repos/o/r/compare/v1...v2": {"total_commits": 1, "commits": [commit], "files": [CHANGED]},
    }


def gitlab_notes(total):
    """GraphQL's answers. Note 3 answers note 1, and in a merge request both are on the code."""

    def note(number, is_merge=False):
        first = 1 if number == 3 else number
        issue = 1 if number <= total else 21
        place = {"filePath": "a.py", "newLine": None, "oldLine": 4}
        return {
            "id": f"gid://gitlab/DiscussionNote/{number}",
            "url": f"https://gitlab.com/g/s/p/-/issues/{issue}#note_{number}",
            "body": f"Note {number}.",
            "createdAt": f"2025-03-06T10:{number // 60 % 60:02}:{number % 60:02}Z",
            "author": {"username": "birch"},
            "discussion": {"id": f"gid://gitlab/Discussion/{first}"},
            "position": place if is_merge and first == 1 else None,
        }

    def answer(fields):
        query = fields["query"][0]
        assert query.count("{") == query.count("}")
        if one := re.match(r'{note\(id:"gid://gitlab/Note/(\d+)"\)', query):
            return {"data": {"note": note(int(one[1]))}}
        kind = re.match(r'{project\(fullPath:"[\w/]+"\){(issue|mergeRequest)\(iid:"', query)[1]
        after = re.search(r'after:"(\d+)"', query)
        start = max(0, total - 100) if "last:100" in query else int(after[1]) if after else 0
        end = min(start + 100, total)
        nodes = [note(number + 1, kind != "issue") for number in range(start, end)]
        notes = {"nodes": nodes, "pageInfo": {"hasNextPage": end < total, "endCursor": str(end)}}
        return {"data": {"project": {kind: {"notes": notes}}}}

    return answer


def forges():
    issue = {"title": "Export", "description": "It stops.", "state": "opened", "labels": ["bug"]}
    issue |= {"author": {"username": "alder"}, "created_at": WHEN, "user_notes_count": 3}
    merge = issue | {"state": "merged", "merged_at": WHEN}
    merge |= {"source_branch": "fix", "target_branch": "main"}
    diff = {
        "new_path": "a.py",
        "old_path": "b.py",
        "renamed_file": True,
        "diff": "@@\n-a\n+b\n+c\n",
    }
    own = github_post(1, "alder", 5, "It stops.", title="Export", state="open", comments=1)
    own["number"] = 1
    pull = own | {"number": 2, "comments": 0, "state": "closed", "pull_request": {"merged": True}}
    review = {"id": 7, "user": {"login": "dell"}, "submitted_at": "2025-03-06T10:00:00Z"}
    gitlab, forgejo = "/api/v4/projects/g%2Fs%2Fp", "/api/v1/repos/o/r"
    return {
        "/api/graphql": gitlab_notes(3),
        f"{gitlab}/issues/1": issue,
        f"{gitlab}/merge_requests/2": merge,
        f"{gitlab}/merge_requests/2/diffs": [diff],
        f"{forgejo}/issues/1": own,
        f"{forgejo}/issues/1/comments": [
            github_post(9, "bot", 6, "Same.", original_author="birch")
        ],
        f"{forgejo}/issues/2": pull,
        f"{forgejo}/pulls/2": pull | {"merged_at": WHEN, "base": {"ref": "main"}},
        f"{forgejo}/pulls/2/reviews": [review | {"state": "APPROVED", "comments_count": 1}],
        f"{forgejo}/pulls/2/reviews/7/comments": [
            github_post(8, "dell", 7, "Why?", path="a.py", position=4)
        ],
    }


def packages():
    info = {"name": "tool", "version": "2.0", "summary": "A tool.", "requires_python": ">=3.9"}
    info |= {"description": "# Use\n\nRun it.", "description_content_type": "text/markdown; a=b"}
    info |= {
        "requires_dist": ["idna<4", "socks; extra == 'proxy'"],
        "project_urls": {"Docs": "https://docs.example/"},
    }
    release = {"info": info, "urls": [{"upload_time_iso_8601": WHEN}]}
    flaw = {"id": "GHSA-1", "aliases": ["CVE-1"], "fixed_in": ["2.0"], "details": "It leaks."}
    old = info | {"version": "1.0", "yanked": True, "yanked_reason": "broken"}
    version = {"num": "0.5.1", "license": "MIT", "features": {"default": ["std"], "std": []}}
    crate = {"name": "tool", "description": "A tool.", "max_version": "0.0.0", "downloads": 1200}
    return {
        **dict.fromkeys(("/project/tool/", "/project/tool/1.0/"), Response(SHELL)),
        **dict.fromkeys(("/crates/tool", "/crates/tool/0.4.0"), Response(SHELL)),
        "/pypi/tool/json": release,
        "/pypi/tool/1.0/json": release | {"info": old, "vulnerabilities": [flaw]},
        "/api/v1/crates/tool": {"crate": crate, "versions": [version]},
        "/api/v1/crates/tool/0.4.0": {"version": version | {"num": "0.4.0", "yanked": True}},
        "/api/v1/crates/tool/0.5.1/readme": Response("<h1>Use</h1><p>Run it.</p>"),
    }


APPLE = """<!--
{"availability": ["iOS: 13.0.0 -", "macOS: 10.15.0 - 14.0.0"],
"framework": "Kit", "title": "run(_:)"}
-->

# run(_:)

Runs [a task](/documentation/Kit/Task).

## Overview

Call it once.

---

Copyright &copy; 2026 Apple Inc."""


def apple():
    def said(text, *more):
        return {"type": "paragraph", "inlineContent": [{"type": "text", "text": text}, *more]}

    content = [
        {"type": "heading", "level": 2, "text": "Best practices", "anchor": "Best"},
        said("See ", {"type": "reference", "identifier": "doc://menus"}),
        {"type": "unorderedList", "items": [{"content": [said("Be brief.")]}]},
        {"type": "aside", "style": "note", "content": [said("It may wrap.")]},
        {
            "type": "table",
            "header": "row",
            "rows": [[[said(a)], [said(b)]] for a, b in ("ab", "12")],
        },
        {"type": "codeListing", "syntax": "swift", "code": ["let a = 1"]},
    ]
    page = {
        "metadata": {"title": "Buttons", "platforms": [{"name": "iOS", "introducedAt": "13.0"}]},
        "abstract": [{"type": "text", "text": "A button acts."}],
        "primaryContentSections": [{"kind": "content", "content": content}],
        "references": {"doc://menus": {"title": "Menus", "url": "/design/menus"}},
    }
    return {
        "/documentation/kit/run(_:).md": Response(APPLE, content_type="text/markdown"),
        "/tutorials/data/design/human-interface-guidelines/buttons.json": page,
    }


JATS = """<pmc-articleset><article><front><journal-meta><journal-title>Gut</journal-title>
</journal-meta><article-meta><article-id pub-id-type="doi">10.1/own</article-id><title-group>
<article-title>The <italic>TERT</italic> gene</article-title></title-group><contrib-group>
<contrib contrib-type="author"><name><surname>Bao</surname><given-names>Ying</given-names></name>
</contrib></contrib-group><pub-date><month>6</month><year>2017</year></pub-date>
<abstract><p>It matters.</p></abstract></article-meta></front><body><sec id="s1"><label>1</label>
<title>Results</title><p>Of 10<sup>6</sup> cells [<xref rid="r1">1</xref>].</p><sec>
<title>Dose</title><table-wrap><label>Table 1</label><caption><p>Doses.</p></caption><table>
<tr><th>Arm</th><th>mg</th></tr><tr><td>A</td><td>5</td></tr></table></table-wrap></sec></sec></body>
<back><ref-list><ref id="r1"><label>1.</label><element-citation><person-group><name>
<surname>Li</surname><given-names>D</given-names></name></person-group><source>Cell</source>
<year>2001</year></element-citation></ref></ref-list></back></article></pmc-articleset>"""


def sky_post(key, handle, text, *replies, **more):
    record = {"text": text, "createdAt": WHEN, "facets": more.pop("facets", [])}
    author = {"did": handle, "handle": handle, "labels": more.pop("labels", [])}
    post = {"uri": f"at://x/y/{key}", "author": author, "record": record}
    return {"post": post | {"replyCount": len(replies)} | more, "replies": list(replies)}


def toot(number, acct, text, parent=None, **more):
    status = {"id": str(number), "account": {"acct": acct}, "content": f"<p>{text}</p>"}
    return status | {"created_at": WHEN, "in_reply_to_id": parent and str(parent)} | more


def social():
    facet = {"index": {"byteStart": 3, "byteEnd": 17}}
    facet["features"] = [{"uri": "https://a.example/long/path"}]
    pictures = {"images": [{"alt": "a kite", "fullsize": "https://cdn.example/1"}]}
    answer = sky_post("c", "birch", "Why?", sky_post("d", "cedar", "Wind."))
    thread = sky_post("b", "alder", "é a.example/l...", answer, facets=[facet], embed=pictures)
    url = '<span class="invisible">https://</span>a.example/l<span class="invisible">ong</span>'
    media = [{"type": "image", "description": "a kite"}]
    status = toot(2, "alder", url, 1, replies_count=1, spoiler_text="wind", media_attachments=media)
    tweet = (
        '<blockquote class="twitter-tweet"><p lang="en">One<br>two</p>&mdash; Al (@alder) '
        '<a href="https://x.com/alder/status/20">March 5, 2025</a></blockquote>\n'
    )
    embed = {"author_name": "Al", "author_url": "https://site.example/alder"}
    return {
        "/xrpc/app.bsky.feed.getPostThread": {
            "thread": thread | {"parent": sky_post("a", "elm", "Look up.")}
        },
        "/api/v1/statuses/2": status,
        "/api/v1/statuses/2/context": {
            "ancestors": [toot(1, "elm", "Look up.")],
            "descendants": [toot(3, "birch", "Why?", 2), toot(4, "cedar", "Wind.", 3)],
        },
        "/oembed": embed | {"html": tweet, "title": "Flying kites"},
    }


def everything():
    return shares() | history() | forges() | packages() | apple() | social()


def eutils(pubmed):
    """PubMed and PubMed Central share a path."""
    full_text = Response(JATS, content_type="text/xml")
    return {"/entrez/eutils/efetch.fcgi": lambda q: full_text if q["db"] == ["pmc"] else pubmed}
