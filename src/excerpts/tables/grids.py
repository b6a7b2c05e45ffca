"""A table as its file has it: cells of text, before any has a type."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

from odysseus_web_mcp.excerpts.tables.columns import kind_of
from odysseus_web_mcp.text.characters import with_plain_spaces
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.table_headers import YEAR

_BATCH_ROWS = 5000


@dataclass(slots=True)
class Grid:
    header: list[str]
    columns: list[list[str]] = field(default_factory=list)  # all of one length
    alias: str = ""  # a sheet's name, or a JSON array's key
    place: str = ""  # where it is, for the outline
    decimal_mark: str = ""  # what its file suggests, for when its own numbers don't tell
    doubts: list[str] = field(default_factory=list)  # each goes on from the table's name

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def add_rows(self, rows: Iterable[Sequence[str]]) -> None:
        """Short rows are padded, and a long one adds columns."""
        rows = iter(rows)
        self._widen(len(self.header))
        for batch in iter(lambda: list(islice(rows, _BATCH_ROWS)), []):
            self._widen(max(map(len, batch)))
            added = zip_longest(*batch, fillvalue="")
            for column, cells in zip_longest(self.columns, added, fillvalue=("",) * len(batch)):
                # Equal cells share one string, which saves most of the memory.
                clean = {cell: cell.strip() for cell in set(cells)}
                if not "".join(clean).isascii():
                    clean = {cell: as_typed(text) for cell, text in clean.items()}
                assert isinstance(column, list)
                column += map(clean.__getitem__, cells)

    def drop_header(self) -> None:
        self.header = [""] * len(self.header)
        self.doubts.append("seems to have no header, so its first row counts as data.")

    def _widen(self, width: int) -> None:
        self.columns += [[""] * self.height for _ in range(width - len(self.columns))]
        self.header += [""] * (width - len(self.header))


def as_typed(text: str) -> str:
    """As a query would spell it: with plain spaces, and each accent on its letter."""
    return with_plain_spaces(unicodedata.normalize("NFC", text))


def has_values(rows: Sequence[Sequence[str]]) -> bool:
    return any(kind_of(cell) in ("number", "date") for cell in chain(*rows))


def leaves_out_units(grid: Grid, body: Sequence[Sequence[str]]) -> bool:
    """Whether the first row is such as `-, (kg), EUR`. The grid then says that it is left out."""
    if not body or (kind_of(body[0][0]) and not body[0][0].startswith(("(", "["))):
        return False
    if has_values(body[:1]) or not has_values(body[1:4]):
        return False
    grid.doubts.append(f"leaves out a row of units: '{abridge(', '.join(body[0]), 60)}'.")
    return True


def _typed_columns(row: Sequence[str], below: Sequence[Sequence[str]]) -> list[tuple[str, str]]:
    """Each cell that stands over numbers or dates, with their kind. "year" is a kind too."""
    found = []
    for cell, *others in zip_longest(row, *below[:20], fillvalue=""):
        kinds = [kind for kind in map(kind_of, others) if kind]
        usual = max(kinds, key=kinds.count, default="text")
        if usual != "text":
            is_years = all(YEAR.fullmatch(other) for other in others if kind_of(other))
            found.append((cell, "year" if is_years else usual))
    return found


def _fits(cell: str, kind: str) -> bool:
    return bool(YEAR.fullmatch(cell)) if kind == "year" else kind_of(cell) == kind


def is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first row has numbers and dates just where the next rows have them."""
    typed = [(cell, kind) for cell, kind in _typed_columns(row, below) if kind_of(cell)]
    years = sum(kind == "number" and bool(YEAR.fullmatch(cell)) for cell, kind in typed)
    return years < min(2, len(typed)) and all(_fits(cell, kind) for cell, kind in typed)


def two_row_header(rows: Sequence[Sequence[str]]) -> list[str] | None:
    """The names, if the first row is a title or names groups, and the second names the columns."""
    if len(rows) < 3:
        return None
    groups, names, *below = rows
    has_groups = "" in groups[1:] or len(set(groups)) < len(names)
    cells = [cell for cell, _ in _typed_columns(names, below) if kind_of(cell)]
    years = sum(bool(YEAR.fullmatch(cell)) for cell in cells)
    is_words = all(kind_of(cell) == "text" or YEAR.fullmatch(cell) for cell in cells)
    if not (has_groups and cells and is_words) or years == 1 or is_data(names, below):
        return None
    if set(groups) <= {groups[0], ""} and all(names[1:]):
        return list(names)
    header, group = [], ""
    for above, name in zip_longest(groups, names, fillvalue=""):
        group = above or group  # a group's name may stand over its first column only
        header.append(f"{group} {name}".strip() if name not in ("", above) else above)
    return header
