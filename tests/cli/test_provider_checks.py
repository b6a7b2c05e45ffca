"""`doctor`'s lines about providers, across real processes."""

import json
import subprocess

from tests.support import fake_providers
from tests.support.launch import LAUNCHER, environment


def test_doctor_shows_a_cool_down_that_an_earlier_command_met(tmp_path, site):
    site.page("/search", *fake_providers.limit("tavily", 900))
    site.page("/mcp", *fake_providers.results("exa", [("Python", "https://a.example/", "Python")]))
    env = environment(
        tmp_path, SEARCH_PROVIDER_CHAIN="tavily,exa", TAVILY_URL=site.url, EXA_URL=site.url
    )

    def run(*arguments):
        return json.loads(subprocess.check_output([LAUNCHER, *arguments, "--json"], env=env))

    assert run("search", "python")["provider_attempts"] == {"tavily": "rate_limited", "exa": "ok"}
    checks = {check["name"]: check for check in run("doctor")["checks"]}
    assert [checks[name]["status"] for name in ("tavily", "exa")] == ["warn", "ok"]
    assert "cooling_down for 1" in checks["tavily"]["detail"] and site.hits("/search") == 1
    assert "TAVILY_API_KEY" in checks["tavily"]["detail"]
    assert "WEB_MCP_CONTACT" in checks["contact"]["detail"]
