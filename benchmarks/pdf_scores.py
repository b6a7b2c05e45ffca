"""The scores of pdf-dev and icdar-tables, as their READMEs define them."""

import html
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from apted import APTED, Config
from rapidfuzz.distance import Indel, Levenshtein
from selectolax.lexbor import LexborHTMLParser


@dataclass(eq=False)
class Node:
    kind: tuple  # replacing a node by one of another kind costs 1
    text: str = ""
    children: list = field(default_factory=list)

    def size(self):
        return 1 + sum(child.size() for child in self.children)


class Costs(Config):
    def rename(self, one, other):
        if one.kind != other.kind:
            return 1
        return Levenshtein.normalized_distance(one.text, other.text)


def squeeze(text):
    return " ".join(text.split())


def cells_of(line):
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def tables_as_html(text):
    lines, result, index = text.split("\n"), [], 0
    while index < len(lines):
        pair = [cells_of(line) for line in lines[index : index + 2] if "|" in line]
        if len(pair) < 2 or not all(re.fullmatch(r"[-: ]+", cell) for cell in pair[1]):
            result.append(lines[index])
            index += 1
            continue
        width, rows = max(map(len, pair)), [pair[0]]
        index += 2
        while index < len(lines) and "|" in lines[index]:
            rows.append(cells_of(lines[index]))
            index += 1
        if len(rows) > 1 and not any(rows[0]):
            del rows[0]
        written = (row_as_html(row, width, "td" if n else "th") for n, row in enumerate(rows))
        result.append(f"<table>{''.join(written)}</table>")
    return "\n".join(result)


def row_as_html(row, width, tag):
    if len(row) == 3 < width:
        row = [row[0], *[row[1]] * (width - 2), row[2]]
    row = (row + [""] * width)[:width]
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"


def table_tree(text):
    root = Node(("root",))
    for source in re.findall(r"<table.*?</table>", text, re.DOTALL):
        root.children.append(table := Node(("table",)))
        for row in LexborHTMLParser(re.sub(r"<br\s*/?>", " ", source)).css("tr"):
            table.children.append(Node(("tr",), children=list(map(cell_node, row.css("td,th")))))
    return root


def cell_node(cell):
    spans = (cell.attributes.get(name) or "1" for name in ("colspan", "rowspan"))
    return Node(("cell", *spans), squeeze(cell.text()))


def heading_tree(text):
    root = parent = Node(("root",))
    for index, part in enumerate(re.split(r"^#{1,6}[^\S\n]+(.*)$", text, flags=re.MULTILINE)):
        if index % 2:
            root.children.append(parent := Node(("heading",), squeeze(part)))
        elif part.strip():
            parent.children.append(Node(("text",), squeeze(part)))
    return root


def similarity(ours, truth, uncounted):
    distance = APTED(ours, truth, Costs()).compute_edit_distance()
    return max(0, 1 - distance / (max(ours.size(), truth.size()) - uncounted))


def score(output, truth):
    """Those of "order", "tables" and "headings" that apply, and their mean as "overall"."""
    output, truth = tables_as_html(output), tables_as_html(truth)
    scores = {"order": Indel.normalized_similarity(squeeze(output), squeeze(truth))}
    ours, wanted = table_tree(output), table_tree(truth)
    if wanted.children:
        scores["tables"] = similarity(ours, wanted, 1) if ours.children else 0
    ours, wanted = heading_tree(output), heading_tree(truth)
    if has_heading(wanted):
        scores["headings"] = similarity(ours, wanted, 0) if has_heading(ours) else 0
    return {"overall": sum(scores.values()) / len(scores)} | scores


def has_heading(tree):
    return any(child.kind == ("heading",) for child in tree.children)


def words_lost(output, plain):
    """The share of the page's words that the output lacks."""

    def words(text):
        return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())

    joined, counts = "".join(words(output)), Counter(words(plain))
    lost = sum(max(0, count - joined.count(word)) for word, count in counts.items())
    return lost / max(1, counts.total())


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def table_cells(content):
    """Each table as a list of (row, column, text)."""
    for table in re.findall(r"(?:^\|.*\n?){2,}", content, re.MULTILINE):
        rows = [line for line in table.splitlines() if not re.fullmatch(r"[-|: ]*-[-|: ]*", line)]
        yield [
            (row, column, text)
            for row, line in enumerate(rows)
            for column, text in enumerate(re.split(r"(?<!\\)\|", line))
        ]


def neighbours(tables):
    """Each filled cell with the next to its right, and with the next below."""
    pairs = set()
    for table in tables:
        cells = [(r, c, letters(text)) for r, c, text in table]
        across = sorted(cell for cell in cells if cell[2])
        down = sorted((column, row, text) for row, column, text in across)
        for direction, ordered in (("across", across), ("down", down)):
            for (line, _, text), (next_line, _, next_text) in pairwise(ordered):
                if line == next_line and text != next_text:
                    pairs.add((direction, text, next_text))
    return pairs


def f1(precision, recall):
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def precision_and_recall(content, truths):
    """Of an ICDAR document, against the truth that suits it best."""
    found = neighbours(table_cells(content))
    pairs = [
        (len(found & wanted) / max(1, len(found)), len(found & wanted) / len(wanted))
        for wanted in map(neighbours, truths)
    ]
    return max(pairs, key=lambda pair: f1(*pair))
