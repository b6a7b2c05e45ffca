"""The shared data sets as one list of inputs, each scored as its set's README says."""

import gzip
import json
import re
import unicodedata
import zlib
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from benchmarks import pdf_scores, wcxb
from tests.support.shared_data import DATA

HTML_SETS = ("wcxb-dev", "magic-html", "fundus-news", "trafilatura-snippets")
PDF_SETS = ("pdf", "pdf-dev", "icdar-tables")
CASE_SETS = ("cases", "cases-2")
SETS = (*HTML_SETS, *PDF_SETS, "office-dev", *CASE_SETS)

_ONE_LETTER_WORDS = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(f"[{_ONE_LETTER_WORDS}]|[^\\W_{_ONE_LETTER_WORDS}]+")


@dataclass(frozen=True, slots=True)
class Input:
    data_set: str
    name: str
    path: Path
    url: str
    content_type: str = "application/octet-stream"
    labels: dict = field(default_factory=dict)  # its row of truth.jsonl.gz or of cases.json

    @property
    def key(self):
        return f"{self.data_set}/{self.name}"

    def body(self):
        saved = self.path.read_bytes()
        return gzip.decompress(saved) if self.data_set in HTML_SETS else saved


def add_options(parser, sets, sample):
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets, metavar="SET")
    parser.add_argument(
        "--sample", type=int, default=sample, help=f"inputs from each set ({sample}); 0 for all"
    )


def load(data_set, sample=0):
    """A sample is the same each time, and a larger one holds the smaller."""
    inputs = sorted(_inputs(data_set), key=lambda item: zlib.crc32(item.name.encode()))
    return sorted(inputs[: sample or None], key=lambda item: item.name)


def _inputs(data_set):
    folder = DATA / data_set
    if data_set in HTML_SETS:
        # Only the snippets' pages are saved in their own encodings.
        is_utf8 = data_set != "trafilatura-snippets"
        content_type = "text/html; charset=utf-8" if is_utf8 else "text/html"
        for row in wcxb.read_truth(folder):
            path = folder / "html" / f"{row['id']}.html.gz"
            yield Input(data_set, str(row["id"]), path, wcxb.url_of(row), content_type, row)
    elif data_set in CASE_SETS:
        for case in json.loads((folder / "cases.json").read_text("utf-8")):
            if "file" in case:
                url = "http://site.example/" + case.get("path", case["file"]).removeprefix("/")
                path = folder / case["file"]
                yield Input(data_set, case["name"], path, url, case["content_type"], case)
    else:
        for path in folder.glob("*.*"):
            if path.suffix not in (".md", ".json"):
                yield Input(data_set, path.name, path, f"http://site.example/{path.name}")


def score(item, content):
    """One input's score from 0 to 1, or None if it has no truth here.

    The READMEs of the snippets and of icdar-tables pool their inputs, so a mean of these differs
    a little from their figures.
    """
    match item.data_set:
        case "wcxb-dev":
            return wcxb.score(content, item.labels["main_content"] or "")[2]
        case "magic-html":
            return _f1(_token_pairs(content), _token_pairs(item.labels["main_content"] or ""))
        case "fundus-news":
            title = _token_pairs(item.labels["title"] or "")
            lines = [ln for ln in content.splitlines() if not title or _token_pairs(ln) != title]
            return _f1(_token_pairs("\n".join(lines)), _token_pairs(item.labels["main_content"]))
        case "trafilatura-snippets":
            return snippets_f1(count_snippets(item, content))
        case "pdf-dev":
            truth = item.path.with_suffix(".md").read_text("utf-8")
            return pdf_scores.score(content.removeprefix("[Page 1]\n"), truth)["overall"]
        case "icdar-tables":
            truths = json.loads(item.path.with_suffix(".json").read_text("utf-8"))
            return pdf_scores.f1(*pdf_scores.precision_and_recall(content, truths))
    return None


def set_score(pages, contents):
    """An HTML set's figure: the mean of its pages, but the snippets are counted all together."""
    if pages[0].data_set == "trafilatura-snippets":
        return snippets_f1(sum(map(count_snippets, pages, contents), Counter()))
    return fmean(map(score, pages, contents))


def _f1(found, wanted):
    if not found or not wanted:
        return float(found == wanted)
    return 2 * (found & wanted).total() / (found.total() + wanted.total())


def _folded(text):
    return unicodedata.normalize("NFKC", text).replace("\xad", "").casefold()


def tokens(text):
    return _TOKEN.findall(_folded(text))


def _token_pairs(text):
    return Counter(pairwise(tokens(text)))


def plain(text):
    return " ".join(re.sub(r"[*_`\\\xad\u200b]", "", unicodedata.normalize("NFC", text)).split())


def count_snippets(item, content):
    content = plain(content)
    kept = sum(plain(snippet) in content for snippet in item.labels["with"])
    junk = sum(plain(snippet) in content for snippet in item.labels["without"])
    return Counter(kept=kept, lost=len(item.labels["with"]) - kept, junk=junk)


def snippets_f1(counts):
    return 2 * counts["kept"] / max(1, 2 * counts["kept"] + counts["junk"] + counts["lost"])
