import json
import shlex
import subprocess
import tomllib

import pytest

from odysseus_web_mcp import __version__
from odysseus_web_mcp.config.settings import setting_names
from tests.support.launch import LAUNCHER, PATIENCE_S, environment, needs_sh
from tests.support.pages import article, searxng_reply


@pytest.fixture
def run(tmp_path):
    def runner(*arguments, **settings):
        env = environment(tmp_path / "data", **settings)
        return subprocess.run(
            [LAUNCHER, *arguments],
            env=env,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_S,
        )

    return runner


def test_search_fetch_and_evidence(run, site):
    url = site.page("/", article(paragraphs=100))
    site.page("/search", searxng_reply([url]), "application/json")
    found = run("search", "trio", "--count", "1", "nursery", SEARXNG_URL=site.url)
    assert (found.returncode, found.stderr) == (0, "")
    assert found.stdout.startswith(f"1. trio nursery guide 0\n   {url}\n")
    assert "q=trio+nursery" in site.requests[0].target

    page = json.loads(run("fetch", url, "--json").stdout)
    assert "Paragraph 50 " in run("fetch", "--cursor", page["next_cursor"]).stdout
    whole = run("fetch", url, "--all").stdout
    assert "Paragraph 0 " in whole and "Paragraph 99 " in whole and "More:" not in whole
    listing = run("evidence", "list").stdout.splitlines()
    assert listing[0].startswith(page["evidence_id"]) and "search: trio nursery" in listing[1]
    assert "Paragraph 99 " in run("evidence", "show", page["evidence_id"]).stdout
    assert "| not changed |" in run("fetch", url, "--since", page["evidence_id"]).stdout
    assert "Removed: 0" in run("evidence", "prune", "--older-than", "1").stdout
    assert "Removed: 2" in run("evidence", "prune", "--all").stdout
    assert run("evidence", "show", page["evidence_id"]).returncode == 1


def test_exit_codes(run, site):
    missing = run("fetch", f"{site.url}/missing")
    assert (missing.returncode, missing.stdout) == (1, "")
    assert missing.stderr.startswith("Error (http_error)")
    assert run("fetch", site.url, "--view", "side").returncode == 2
    assert run("fetch", site.url, CACHE_TTL_S="soon").returncode == 2
    assert run("frobnicate").returncode == 2
    assert run("--version").stdout == f"odysseus-web-mcp {__version__}\n"


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_page_cannot_send_control_codes_to_the_terminal(run, site, flags):
    text = "A long line of ordinary words. " * 20 + "\x1b]0;owned\x07 \x9b2J \rover \u202e end"
    printed = run("fetch", site.page("/", text, "text/plain; charset=utf-8"), *flags).stdout
    assert " end" in printed
    assert not set(printed) & set("\x1b\x07\x9b\u202e")


def test_doctor_gives_the_fix_for_each_fault(run, site):
    site.page("/search", searxng_reply(["https://a.example/"], "python"), "application/json")
    site.page("/res/v1/web/search", "{}", "application/json", 401)
    settings = {
        "SEARCH_PROVIDER_CHAIN": "searxng,brave,serper",
        "SERPER_URL": site.url,
        "SEARXNG_URL": site.url,
        "BRAVE_URL": site.url,
        "BRAVE_API_KEY": "hush",
        "CACHE_TTL": "5",
    }
    offline = run("doctor", "--offline", **settings)
    assert (offline.returncode, site.connections) == (0, 0)
    assert "Did you mean WEB_MCP_CACHE_TTL_S?" in offline.stdout

    online = run("doctor", "--json", RENDER_ENABLED="1", BROWSER_PATH="/no/browser", **settings)
    checks = {check["name"]: check for check in json.loads(online.stdout)["checks"]}
    statuses = [checks[name]["status"] for name in ("store", "workers", "searxng", "serper")]
    assert (online.returncode, statuses) == (1, ["ok", "ok", "ok", "skip"])
    assert checks["brave"]["status"] == checks["browser"]["status"] == "fail"
    assert "BRAVE_API_KEY" in checks["brave"]["detail"] and "hush" not in online.stdout

    broken = run("doctor", "--offline", STORE_MAX_MB="lots")
    assert broken.returncode == 1 and "WEB_MCP_STORE_MAX_MB" in broken.stdout
    assert "WEB_MCP_DATA_DIR" in run("doctor", "--offline", DATA_DIR=f"{__file__}/below").stdout


@pytest.mark.parametrize(
    ("host", "command_in"),
    [
        ("claude-code", lambda text: json.loads(shlex.split(text)[-1])["command"]),
        ("claude-desktop", lambda text: json.loads(text)["mcpServers"]["odysseus-web"]["command"]),
        ("cursor", lambda text: json.loads(text)["mcpServers"]["odysseus-web"]["command"]),
        ("codex", lambda text: tomllib.loads(text)["mcp_servers"]["odysseus-web"]["command"]),
        ("Gemini CLI", lambda text: json.loads(text)["mcpServers"]["odysseus-web"]["command"]),
        ("opencode", lambda text: json.loads(text)["mcp"]["odysseus-web"]["command"][0]),
        ("VS Code", lambda text: json.loads(text)["servers"]["odysseus-web"]["command"]),
    ],
)
@needs_sh
def test_config_prints_a_snippet_with_an_absolute_path(run, host, command_in):
    assert command_in(run("config", host).stdout) == str(LAUNCHER)


def test_hosts_that_withhold_variables_are_told_every_name_and_no_value(run):
    codex, gemini = (run("config", h, TAVILY_API_KEY="hush").stdout for h in ("codex", "gemini"))
    names = set(setting_names({})[0]) - {"WEB_MCP_LAUNCHER"}
    assert names <= set(tomllib.loads(codex)["mcp_servers"]["odysseus-web"]["env_vars"])
    assert names == json.loads(gemini)["mcpServers"]["odysseus-web"]["env"].keys()
    assert "hush" not in codex + gemini


def test_sql_and_saving_text(run, site, tmp_path):
    url = site.page("/fleet.csv", "Ship;Crew\nÄrgo;1,5\nBeagle;2\n", "text/csv; charset=utf-8")
    saved = tmp_path / "result.md"
    done = run("fetch", url, "--sql", "SELECT max(Ship) s, sum(Crew) n FROM t1", "--output", saved)
    assert "rows: 1" in done.stdout and str(saved) in done.stderr
    assert "Ärgo" not in done.stdout
    assert run("fetch", url, "--sql", "DROP TABLE t1", "--output", saved).returncode == 2
    assert saved.read_text("utf-8") == "| s | n |\n| --- | --- |\n| Ärgo | 3.5 |"
