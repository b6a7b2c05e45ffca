"""The EvidenceStoreActor: the only task that touches the store."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar, cast

import trio

from odysseus_web_mcp.actors.mailbox import RunBlocking, StoreMailbox
from odysseus_web_mcp.messages.requests import (
    Confirm,
    Keep,
    Load,
    LoadBody,
    LookUp,
    MeasurePdf,
    MergePdfPages,
    Prune,
    StoreRequest,
    TakeInventory,
)
from odysseus_web_mcp.store.evidence_store import EvidenceStore, LargeRecord, pack_evidence
from odysseus_web_mcp.store.records import LARGE_BYTES, DamagedRecord, decode_evidence

Result = TypeVar("Result")

_TIDY_EVERY_S = 30
_AT_ONCE = 8  # each may hold a large record, while it waits for its turn to be decoded


class EvidenceStoreActor:
    def __init__(self, store: EvidenceStore, run_blocking: RunBlocking) -> None:
        self.mailbox = StoreMailbox()
        self._store = store
        self._run_blocking = run_blocking
        self._lock = trio.StrictFIFOLock()
        self._one_large_record = trio.StrictFIFOLock()

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.mailbox.serve, self._handle, _AT_ONCE)
                while True:
                    await self._alone(self._store.tidy)
                    await trio.sleep(_TIDY_EVERY_S)
        finally:
            self._store.close()

    async def _handle(self, request: StoreRequest[object]) -> object:
        """A large document is encoded or decoded outside the lock, so that others need not wait."""
        store = self._store
        if isinstance(request, Keep) and len(request.body) + _chars(request) > LARGE_BYTES:
            packed = await self._coded(partial(pack_evidence, request.evidence, request.body))
            keep = partial(store.keep_packed, packed, request.cache_key, request.validators)
            return await self._alone(keep)
        try:
            return await self._alone(partial(self._perform, request, quickly=True))
        except LargeRecord as large:
            evidence_id, record = large.evidence_id, large.record
        evidence = None
        with suppress(DamagedRecord):  # the store says what is wrong with it, below
            evidence = await self._coded(partial(decode_evidence, record))

        def perform_decoded() -> object:
            if evidence:
                store.remember(evidence_id, evidence, len(record))
            return self._perform(request, quickly=False)

        return await self._alone(perform_decoded)

    async def _alone(self, operation: Callable[[], object]) -> object:
        async with self._lock:
            return await self._run_blocking(operation)

    async def _coded(self, coding: Callable[[], Result]) -> Result:
        async with self._one_large_record:
            return cast(Result, await self._run_blocking(coding))

    def _perform(self, request: StoreRequest[object], quickly: bool) -> object:
        store = self._store
        match request:
            case Keep(evidence, body, cache_key, validators):
                return store.keep(evidence, body, cache_key, validators)
            case Load(evidence_id):
                return store.load(evidence_id, quickly)
            case LoadBody(evidence_id):
                return store.load_body(evidence_id)
            case LookUp(cache_key):
                return store.look_up(cache_key, quickly)
            case MergePdfPages(evidence_id, pages, first, last):
                return store.merge_pdf_pages(evidence_id, pages, first, last)
            case MeasurePdf(evidence_id, total_pages):
                return store.measure_pdf(evidence_id, total_pages)
            case TakeInventory(limit):
                return store.inventory(limit)
            case Prune(unused_for_s):
                return store.prune(unused_for_s)
            case Confirm(cache_key, validators):
                store.confirm(cache_key, validators)
                return None
        raise TypeError(f"no such request: {type(request).__name__}")


def _chars(keep: Keep) -> int:
    return len(keep.evidence.document.main.content)
