"""A `.env` file, read as data: nothing in it is run, expanded or unescaped."""

import re
from pathlib import Path

import webencodings

_LINE = re.compile(
    r"""(?:export\s+|set\s+)?(?P<name>[A-Za-z_][\w.]*)\s*=
        (?:\s*"(?P<double>.*?)"|\s*'(?P<single>.*?)'|\s*[“‘](?P<curly>.*?)[”’]|(?P<bare>.*?))
        (?:\s+\#.*)?""",
    re.VERBOSE,
)


def read_env_file(path: Path) -> dict[str, str]:
    """Raises ValueError, naming the line but not what it holds, which may be a key."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ValueError(f"WEB_MCP_ENV_FILE: {path} can't be read: {error.strerror}") from None
    text, _ = webencodings.decode(data, "utf-8")  # a byte order mark overrides it
    values: dict[str, str] = {}
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        line = line.strip().strip("\ufeff\x1a")
        if not line or line.startswith("#"):
            continue
        match = _LINE.fullmatch(line)
        setting = line
        if match:  # a comment may be in any encoding
            setting = line[: match.end(match.lastgroup or 0)]
        if "\ufffd" in setting or "\0" in setting:
            raise ValueError(f"{path}, line {number}, is not valid text: save the file as UTF-8")
        if not match:
            raise ValueError(f"{path}, line {number}, is not of the form NAME=value")
        if (match["bare"] or "").lstrip().startswith(("'", '"')):
            raise ValueError(f"{path}, line {number}: {match['name']} lacks its closing quote")
        values[match["name"]] = match["double"] or match["single"] or match["curly"] or ""
        if match["bare"]:
            values[match["name"]] = match["bare"].strip()
    return values
