import random
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import psutil
import pytest

from tests.support.launch import reply_of
from tests.support.pages import article


def test_servers_that_start_together_share_one_store(launch, site):
    def start_and_fetch(number):
        server = launch()
        return server, server.fetch(url=site.page(f"/{number}", article(f"Page {number}")))

    with ThreadPoolExecutor(4) as pool:
        servers, replies = zip(*pool.map(start_and_fetch, range(4)), strict=True)
    for server in servers:
        titles = [server.fetch(evidence_id=reply["evidence_id"])["title"] for reply in replies]
        assert titles == [f"Page {number}" for number in range(4)]


def test_every_id_handed_out_before_a_sigkill_opens(launch, site):
    chance, handed_out = random.Random(1), []
    for round_ in range(4):
        server = launch()
        urls = [site.page(f"/{round_}/{n}", article(f"{round_}/{n}", 30)) for n in range(60)]
        calls = [server.start_fetch(url=url) for url in urls]
        pending = set(calls)
        for _ in range(chance.randint(1, 25)):
            pending = wait(pending, return_when=FIRST_COMPLETED).not_done
        server.process.kill()
        handed_out += [reply_of(call) for call in calls if not call.exception()]
    server = launch()
    assert len(handed_out) >= 4
    for reply in handed_out:
        assert server.fetch(evidence_id=reply["evidence_id"])["content"] == reply["content"]


def test_on_a_full_disk_calls_answer_with_a_warning_and_no_id(launch, site):
    server = launch()
    before = server.fetch(url=site.page("/before", article()))
    process = server.family()[0]
    if not hasattr(process, "rlimit"):
        pytest.skip("needs a limit on file size, which only Linux can set on another process")
    unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (1, unlimited[1]))
    during = server.fetch(url=site.page("/during", article(paragraphs=100)))
    assert "evidence_id" not in during and "WEB_MCP_DATA_DIR" in during["warnings"][0]
    assert server.fetch(cursor=during["next_cursor"])["success"]
    assert server.fetch(evidence_id=before["evidence_id"])["success"]
    process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    assert "evidence_id" in server.fetch(url=during["url"])
