import json
import subprocess

import pytest
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_PROTOCOL_VERSION

from tests.support.launch import LAUNCHER, PATIENCE_S, environment
from tests.support.node import CLIENTS, needs_node_clients
from tests.support.pages import article, paragraph, searxng_reply


@needs_node_clients
@pytest.mark.parametrize("version", [HANDSHAKE_PROTOCOL_VERSIONS[0], LATEST_PROTOCOL_VERSION])
def test_the_main_job(site, tmp_path, version):
    site.page("/search", searxng_reply([site.page("/", article(paragraphs=100))]))
    printed = subprocess.check_output(
        ["node", CLIENTS / "main_job.js", LAUNCHER, version],
        env=environment(tmp_path, SEARXNG_URL=site.url),
        timeout=PATIENCE_S,
    )
    seen = json.loads(printed)
    assert (seen["version"], seen["tools"]) == (version, ["web_search", "web_fetch"])
    assert seen["text"].endswith(paragraph(99)) and seen["text"] == seen["stored"]
    assert seen["isError"] is True
