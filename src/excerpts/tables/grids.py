"""A table as its file has it: cells of text, before any has a type."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from odysseus_web_mcp.excerpts.tables.columns import kind_of

_BATCH_ROWS = 5000
_YEAR = re.compile(r"(?:19|20)\d\d")
_ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f]")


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
                if _ODD_SPACE.search("".join(clean)):
                    clean = {cell: _ODD_SPACE.sub(" ", text) for cell, text in clean.items()}
                assert isinstance(column, list)
                column += map(clean.__getitem__, cells)

    def _widen(self, width: int) -> None:
        self.columns += [[""] * self.height for _ in range(width - len(self.columns))]
        self.header += [""] * (width - len(self.header))


def is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first row has numbers and dates just where the next rows have them."""
    alike = []
    for cell, *others in zip_longest(row, *below[:20], fillvalue=""):
        kinds = [kind for kind in map(kind_of, others) if kind]
        usual = max(kinds, key=kinds.count, default="text")
        if usual != "text" and kind_of(cell):
            heads_a_year = _YEAR.fullmatch(cell) and not all(map(_YEAR.fullmatch, others))
            alike.append(None if heads_a_year else kind_of(cell) == usual)
    return True in alike and False not in alike and alike.count(None) < 2
