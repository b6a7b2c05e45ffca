"""How each host takes our printed snippet, and is pointed at the scripted model.

Each function writes into an empty home folder, and returns the command and its variables.
"""

import json
import subprocess
from pathlib import Path

MODULES = Path(__file__).parent / "node_modules"
PROMPT = "Find the harbour log, and read it."
KEY = "made-up"


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _program(package, name):
    """Install scripts are not run, so take the program from its platform's package."""
    return min(MODULES.glob(f"{package}-linux-*/{name}"), key=lambda path: len(str(path)))


def codex(home, snippet, model_url, env):
    _write(home / ".codex" / "config.toml", snippet)
    provider = f'{{name="scripted", base_url="{model_url}", env_key="KEY", wire_api="responses"}}'
    flags = ["-c", "model_provider=scripted", "-c", f"model_providers.scripted={provider}"]
    return ["codex", *flags, "exec", "--skip-git-repo-check", PROMPT], {"KEY": KEY}


def claude_code(home, snippet, model_url, env):
    (home / "bin").mkdir()
    (home / "bin" / "claude").symlink_to(_program("@anthropic-ai/claude-code", "claude"))
    own = {"ANTHROPIC_BASE_URL": model_url, "ANTHROPIC_API_KEY": KEY, "ENABLE_TOOL_SEARCH": "true"}
    own["PATH"] = f"{home / 'bin'}:{env['PATH']}"
    subprocess.run(snippet, shell=True, check=True, env=env | own, cwd=home)
    return ["claude", "-p", PROMPT, "--allowedTools", "mcp__odysseus-web"], own


def gemini(home, snippet, model_url, env):
    sign_in = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    _write(home / ".gemini" / "settings.json", json.dumps(json.loads(snippet) | sign_in))
    own = {"GOOGLE_GEMINI_BASE_URL": model_url, "GEMINI_API_KEY": KEY}
    own["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    # With -p nobody can confirm a call, so the tools are allowed by name.
    allowed = "web_fetch,mcp_odysseus-web_web_fetch,mcp_odysseus-web_web_search"
    return ["gemini", "-m", "gemini-2.5-flash", "--allowed-tools", allowed, "-p", PROMPT], own


def opencode(home, snippet, model_url, env):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": model_url, "apiKey": KEY},
        "models": {"model": {}},
    }
    model = {"provider": {"scripted": provider}, "model": "scripted/model"}
    _write(home / ".config/opencode/opencode.json", json.dumps(json.loads(snippet) | model))
    program = _program("opencode", "bin/opencode")
    return [program, "run", PROMPT], {"OPENCODE_DISABLE_MODELS_FETCH": "1"}


SETUPS = {"codex": codex, "claude-code": claude_code, "gemini": gemini, "opencode": opencode}
