"""The WCXB development pages (Murrough Foley, CC-BY-4.0), and the score that goes with them."""

import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from ada_url import URL

DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data" / "wcxb-dev"
FOLDS = 5

_WORD = re.compile(r"\w+")
_ARCHIVE = re.compile(r"^https?://web\.archive\.org/web/\w+/(?:https?:/+)?")
_SAVED_NAME = re.compile(r"::((?:[a-z0-9]+\.)+?[a-z]{2,3}(?:\.[a-z]{2})?)[.-]")
_SECOND_LEVELS = {"co", "com", "org", "net", "ac", "gov", "edu"}


@dataclass(frozen=True, slots=True)
class Sample:
    path: Path
    url: str
    page_type: str
    truth: str
    title: str
    author: str
    published: str

    def source(self) -> str:
        return gzip.decompress(self.path.read_bytes()).decode(errors="replace")

    @property
    def fold(self) -> int:
        return fold_of(self.url)


def fold_of(url: str) -> int:
    """All the pages of a site are in one fold, whichever data set they come from."""
    labels = URL(_ARCHIVE.sub("https://", url)).hostname.split(".")
    site = labels[-3:] if labels[-2:-1] and labels[-2] in _SECOND_LEVELS else labels[-2:]
    return zlib.crc32(".".join(site).encode()) % FOLDS


def read_truth(folder: Path) -> list[dict]:
    with gzip.open(folder / "truth.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def url_of(row: dict) -> str:
    """Some pages have only the name that they were saved under, which starts with their site."""
    stated = row["url"] or ""
    if stated.startswith(("http://", "https://")):
        return stated
    site = _SAVED_NAME.search(stated)
    return f"https://{site[1]}/" if site else f"https://page-{row['id']}.example/"


def load(folder: Path = DEFAULT_FOLDER) -> list[Sample]:
    return [
        Sample(
            path=folder / "html" / f"{row['id']}.html.gz",
            url=url_of(row),
            page_type=row["page_type"],
            truth=row["main_content"] or "",
            title=row["title"] or "",
            author=row["author"] or "",
            published=row["publish_date"] or "",
        )
        for row in read_truth(folder)
    ]


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def score(content: str, truth: str) -> tuple[float, float, float]:
    """Precision, recall and F1 over the multisets of words."""
    found, wanted = Counter(words(content)), Counter(words(truth))
    if not found or not wanted:
        return (1.0, 1.0, 1.0) if found == wanted else (0.0, 0.0, 0.0)
    shared = (found & wanted).total()
    return shared / found.total(), shared / wanted.total(), 2 * shared / (found + wanted).total()


def print_scores(name: str, samples: Sequence[Sample], contents: Sequence[str]) -> None:
    by_type = defaultdict(list)
    for sample, content in zip(samples, contents, strict=True):
        scores = score(content, sample.truth)
        by_type["all"].append(scores)
        by_type[sample.page_type].append(scores)
        if sample.truth:  # some pages have an empty truth, and score 0 whatever text they show
            by_type["all with truth"].append(scores)
    print(f"\n{name}\n{'type':<15}{'pages':>6}{'precision':>11}{'recall':>8}{'F1':>8}{'F1<0.5':>8}")
    for page_type, rows in sorted(by_type.items()):
        precision, recall, f1 = map(fmean, zip(*rows, strict=True))
        poor = fmean(row[2] < 0.5 for row in rows)
        print(
            f"{page_type:<15}{len(rows):>6}{precision:>11.3f}{recall:>8.3f}{f1:>8.4f}{poor:>8.1%}"
        )
