"""The EvidenceStoreActor: the only task that touches the store."""

from collections.abc import Awaitable, Callable
from functools import partial

import trio

from odysseus_web_mcp.actors.mailbox import StoreMailbox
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
from odysseus_web_mcp.store.evidence_store import EvidenceStore

RunBlocking = Callable[[Callable[[], object]], Awaitable[object]]

_TIDY_EVERY_S = 30


class EvidenceStoreActor:
    def __init__(self, store: EvidenceStore, run_blocking: RunBlocking) -> None:
        self.mailbox = StoreMailbox()
        self._store = store
        self._run_blocking = run_blocking
        self._lock = trio.StrictFIFOLock()

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.mailbox.serve, self._handle, 1)
                while True:
                    async with self._lock:
                        await self._run_blocking(self._store.tidy)
                    await trio.sleep(_TIDY_EVERY_S)
        finally:
            self._store.close()

    async def _handle(self, request: StoreRequest[object]) -> object:
        async with self._lock:
            return await self._run_blocking(partial(self._perform, request))

    def _perform(self, request: StoreRequest[object]) -> object:
        store = self._store
        match request:
            case Keep(evidence, body, cache_key, validators):
                return store.keep(evidence, body, cache_key, validators)
            case Load(evidence_id):
                return store.load(evidence_id)
            case LoadBody(evidence_id):
                return store.load_body(evidence_id)
            case LookUp(cache_key):
                return store.look_up(cache_key)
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
