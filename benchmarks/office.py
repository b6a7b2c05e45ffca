"""Scores Office files through the real server, and times a large workbook.

    python -m benchmarks.office

The scoring is that of the README in `office-dev`.
"""

import html
import mimetypes
import random
import re
import statistics
import time
import unicodedata

from benchmarks.rig import MB, cpu_s, our_server, peak_memory, row, succeed
from tests.support.office import make_xlsx
from tests.support.shared_data import DATA
from tests.support.sites import Site

_NOT_WORDS = re.compile(
    r"<!--.*?-->|</?a\b[^>]*>|<br ?/?>|(?<=\])\([^)]*\)|\[\^\w+\]|\[author: [^\]]*\]| 00:00:00",
    re.DOTALL,
)
_SOURCE_MARKS = ('"cell_type"', "{\\rtf", "<w:document", "[Content_Types]")


def words(text):
    plain = unicodedata.normalize("NFKC", html.unescape(_NOT_WORDS.sub(" ", text)))
    return frozenset(re.findall(r"[^\W_]+", plain.casefold()))


def tables(text):
    """Each table as rows, and each row as the sets of words of its cells that have any."""
    return [
        [list(filter(None, map(words, re.split(r"(?<!\\)\|", line)))) for line in run.splitlines()]
        for run in re.findall(r"(?m)(?:^\|.*\n?)+", text)
    ]


def rows_kept(expected, output):
    lines = [cells for table in tables(output) for cells in table]
    kept = []
    for table in tables(expected):
        unused = list(lines)
        for cells in table:
            if len(set(cells)) > 1:
                match = next(
                    (line for line in unused if holds(line, frozenset().union(*cells))), None
                )
                kept.append(match is not None)
                if match is not None:
                    unused.remove(match)
    return statistics.mean(kept) if kept else None


def holds(line, wanted):
    found = [cell & wanted for cell in line if cell & wanted]
    return len(found) > 1 and len(frozenset().union(*found)) >= 0.8 * len(wanted)


def whole_content(server, url):
    reply = succeed(server.fetch(url=url, max_chars=80_000))
    content = reply["content"]
    while "next_cursor" in reply:
        reply = succeed(server.fetch(cursor=reply["next_cursor"], max_chars=80_000))
        content += reply["content"]
    return "" if any(mark in content for mark in _SOURCE_MARKS) else content


def score(server, site):
    recalls, shares = [], []
    for answer in sorted((DATA / "office-dev").glob("*.*.md")):
        file = answer.with_suffix("")
        label = mimetypes.guess_type(file)[0] or "application/octet-stream"
        content = whole_content(server, site.page(f"/{file.name}", file.read_bytes(), label))
        expected = answer.read_text("utf-8")
        recalls.append(len(words(expected) & words(content)) / len(words(expected)))
        share = rows_kept(expected, content)
        shares += [] if share is None else [share]
        row(file.name, f"words {recalls[-1]:.3f}", "" if share is None else f"rows {share:.3f}")
    row("files read", f"{sum(recall >= 0.5 for recall in recalls)} of {len(recalls)}")
    row("word recall", f"{statistics.mean(recalls):.3f}")
    row("rows kept", f"{statistics.mean(shares):.3f}")


def large_workbook(server, site, columns):
    chance = random.Random(1)
    rows = [[f"Column {n}" for n in range(columns)]] + [
        [
            f"Item {chance.randrange(10**6)}" if n % 2 else chance.randrange(10**6) / 100
            for n in range(columns)
        ]
        for _ in range(100_000)
    ]
    body = make_xlsx({"Orders": rows})
    url = site.page(f"/{columns}.xlsx", body, "application/octet-stream")
    started, cpu_before = time.perf_counter(), cpu_s(server)
    with peak_memory(server) as peak:
        reply = succeed(server.fetch(url=url))
    assert rows[1][1] in reply["content"]
    row(
        f"100,000 rows of {columns} cells, {len(body) / MB:.1f} MB",
        f"first window {time.perf_counter() - started:.1f} s",
        f"CPU {cpu_s(server) - cpu_before:.1f} s",
        f"peak {peak[0]:.0f} MB",
    )


def main():
    with Site() as site, our_server() as server:
        score(server, site)
        for columns in (10, 20):
            large_workbook(server, site, columns)


if __name__ == "__main__":
    main()
