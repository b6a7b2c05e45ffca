"""Drops what leads to a damaged blob, so that it is made anew and the fault does not last."""

from odysseus_web_mcp.store.schema import transaction
from odysseus_web_mcp.store.tables import Tables


def drop_from_cache(evidence_id: str, tables: Tables) -> None:
    """The next fetch then downloads the page, and writes its blobs again."""
    with transaction(tables.db):
        tables.db.execute("DELETE FROM cache WHERE id = ?", (evidence_id,))


def drop_pdf_pages(evidence_id: str, tables: Tables) -> None:
    """They are read again from the stored file."""
    with transaction(tables.db):
        tables.db.execute("DELETE FROM pdf_pages WHERE id = ?", (evidence_id,))
