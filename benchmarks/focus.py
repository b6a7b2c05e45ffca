"""How often `focus` shows the answer, on questions with known answers in several languages.

    python benchmarks/focus.py [--data ../shared/data/focus] [--max-chars 2000] [--every 1]

The first 240 paragraphs of each file become one page. A reply counts if it holds an answer with
the 12 characters on either side of it. The data is XQuAD and JSQuAD, both CC-BY-SA-4.0.
"""

import argparse
import gzip
import json
import statistics
import time
from pathlib import Path

from odysseus_web_mcp.excerpts.focus.passages import focus
from odysseus_web_mcp.excerpts.views.windows import json_size
from odysseus_web_mcp.messages.excerpts import Budget

PARAGRAPHS = 240
MARGIN = 12
TIMED_BYTES = 200_000


def load(path: Path) -> tuple[str, list[tuple[str, list[str]]]]:
    """The page, and each question with its answers in their context."""
    articles = json.loads(gzip.decompress(path.read_bytes()))["data"]
    paragraphs = [each for article in articles for each in article["paragraphs"]][:PARAGRAPHS]
    questions = [
        (asked["question"], [in_context(paragraph["context"], each) for each in asked["answers"]])
        for paragraph in paragraphs
        for asked in paragraph["qas"]
    ]
    return "\n\n".join(paragraph["context"] for paragraph in paragraphs), questions


def in_context(paragraph: str, answer: dict) -> str:
    start = answer["answer_start"]
    return paragraph[max(0, start - MARGIN) : start + len(answer["text"]) + MARGIN].strip()


def score(page: str, questions: list[tuple[str, list[str]]], budget: Budget) -> tuple[float, float]:
    """The share of replies that hold the answer, and their mean size in bytes."""
    hits = size = 0
    for question, answers in questions:
        excerpt = focus(page, question, budget)
        content = excerpt.content if excerpt else ""
        hits += any(answer in content for answer in answers)
        size += json_size(content)
    return hits / len(questions), size / len(questions)


def cpu_ms(page: str, questions: list[tuple[str, list[str]]], budget: Budget) -> list[float]:
    """The time of each call on the page, repeated or cut to 200 KB."""
    encoded = (page + "\n\n").encode()
    text = (encoded * (TIMED_BYTES // len(encoded) + 1))[:TIMED_BYTES].decode(errors="ignore")
    times = []
    for question, _ in questions[:: max(1, len(questions) // 60)]:
        started = time.process_time()
        focus(text, question, budget)
        times.append((time.process_time() - started) * 1000)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    default_data = Path(__file__).resolve().parents[2] / "shared" / "data" / "focus"
    parser.add_argument("--data", type=Path, default=default_data)
    parser.add_argument("--max-chars", type=int, default=2000)
    parser.add_argument("--every", type=int, default=1, help="ask only every Nth question")
    options = parser.parse_args()
    paths = sorted(options.data.glob("*.json.gz"))
    if not paths:
        parser.error(f"no *.json.gz files in {options.data}")

    budget = Budget(options.max_chars)
    print("language  questions  answered  bytes/reply  CPU ms on 200 KB (median, max)")
    shares = []
    for path in paths:
        page, questions = load(path)
        questions = questions[:: options.every]
        times = cpu_ms(page, questions, budget)
        share, size = score(page, questions, budget)
        shares.append(share)
        print(
            f"{path.name.split('.')[0]:8}  {len(questions):9}  {share:8.3f}  {size:11.0f}"
            f"  {statistics.median(times):.1f}, {max(times):.1f}"
        )
    print(f"mean {statistics.mean(shares):.3f}, worst {min(shares):.3f}")


if __name__ == "__main__":
    main()
