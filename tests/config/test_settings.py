import re
from ipaddress import ip_network

import pytest

from odysseus_web_mcp.config.settings import BadSetting, load_settings, setting_names


def from_file(tmp_path, data, **environment):
    (tmp_path / ".env").write_bytes(data)
    return load_settings({"WEB_MCP_ENV_FILE": str(tmp_path / ".env"), **environment})


def key_of(settings, name):
    return next(config.key for config in settings.providers if config.name == name)


def test_the_defaults_are_the_contracts():
    settings = load_settings({"WEB_MCP_CACHE_TTL_S": " ", "WEB_MCP_PROXY": "${user_config.proxy}"})
    chain = ",".join(config.name for config in settings.providers)
    assert chain.startswith(
        "searxng,brave,serper,duckduckgo,keenable,parallel,exa,you,tavily,wikipedia,bing,"
    )
    assert (settings.search_deadline_s, settings.fetch_deadline_s) == (10, 25)
    assert (settings.cache_ttl_s, settings.store_max_mb, settings.proxy) == (900, 1024, None)
    assert settings.data_dir.parts[-3:] == (".local", "share", "odysseus-web-mcp")


def test_lists():
    settings = load_settings(
        {
            "WEB_MCP_SEARCH_PROVIDER_CHAIN": "Bing, duckduckgo,",
            "WEB_MCP_ALLOW_PRIVATE": "10.1.2.3/8, [::1], Wiki.Corp.",
        }
    )
    assert [config.name for config in settings.providers] == ["bing", "duckduckgo"]
    assert settings.policy.private_networks == (ip_network("10.0.0.0/8"), ip_network("::1"))
    assert settings.policy.private_hosts == ("wiki.corp",)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WEB_MCP_SEARCH_PROVIDER_CHAIN", "altavista"),
        ("WEB_MCP_SEARXNG_URL", "ftp://a.example"),
        ("WEB_MCP_ALLOW_PRIVATE", "10.0.0.0/33"),
        ("WEB_MCP_ALLOW_PRIVATE", "10.0.0.256"),
        ("WEB_MCP_ALLOW_PRIVATE", "localhost:8080"),
        ("WEB_MCP_ALLOW_DOMAINS", ","),
        ("WEB_MCP_FETCH_DEADLINE_S", "0"),
        ("WEB_MCP_CACHE_TTL_S", "nan"),
        ("WEB_MCP_STORE_MAX_MB", "1GB"),
        ("WEB_MCP_RENDER_ENABLED", "maybe"),
        ("WEB_MCP_PROXY", "ftp://ann:secret@a.example"),
        ("WEB_MCP_CA_BUNDLE", __file__),
        ("WEB_MCP_CA_BUNDLE", "missing.pem"),
        ("WEB_MCP_DATA_DIR", __file__),
        ("WEB_MCP_USER_AGENT", "a\r\nCookie: b"),
        ("WEB_MCP_LOG_LEVEL", "loud"),
        ("WEB_MCP_ENV_FILE", "missing.env"),
        ("TAVILY_API_KEY", "my secret"),
    ],
)
def test_a_bad_value_is_one_line_that_names_its_setting(name, value):
    with pytest.raises(BadSetting) as caught:
        load_settings({name: value})
    assert re.fullmatch(f"{name}: .+", str(caught.value))
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    "data",
    [
        b"TAVILY_API_KEY=a#$(b)`c`",
        b"# keys\r\n\r\nexport TAVILY_API_KEY = 'a#$(b)`c`'  # mine\r\n",
        b'\xef\xbb\xbfTAVILY_API_KEY="a#$(b)`c`"\nSERPER_API_KEY= # none yet\n',
        "TAVILY_API_KEY=a#$(b)`c` # clé\r\n".encode("utf-16"),
        "TAVILY_API_KEY=“a#$(b)`c`”\r".encode(),
        "# Schlüssel\nTAVILY_API_KEY=a#$(b)`c` # clé".encode("cp1252"),
    ],
)
def test_an_env_file_is_data_however_it_was_saved(tmp_path, data):
    settings = from_file(tmp_path, data)
    assert (key_of(settings, "tavily"), key_of(settings, "serper")) == ("a#$(b)`c`", "")


def test_the_environment_wins_unless_it_is_empty(tmp_path):
    data = b"DATA_BRAVE_API_KEY=file\nWEB_MCP_CACHE_TTL_S=5\nWEB_MCP_DATA_DIR=state"
    settings = from_file(tmp_path, data, BRAVE_API_KEY="real", WEB_MCP_CACHE_TTL_S="")
    assert (key_of(settings, "brave"), settings.cache_ttl_s) == ("real", 5)
    assert settings.data_dir == tmp_path / "state"


@pytest.mark.parametrize("line", [b"WEB_MCP_BLOCK_DOMAINS: secret", b'TAVILY_API_KEY="secret'])
def test_a_bad_line_is_named_but_not_quoted(tmp_path, line):
    with pytest.raises(BadSetting, match="line 2") as caught:
        from_file(tmp_path, b"# first\n" + line)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    "line",
    [
        "WEB_MCP_DATA_DIR=C:\\secret\\Jürgen".encode("cp1252"),
        "TAVILY_API_KEY=“secret”".encode("cp1252"),
        "TAVILY_API_KEY=secret".encode("utf-16le"),  # as PowerShell's >> appends it
    ],
)
def test_a_value_that_cannot_be_decoded_names_its_line(tmp_path, line):
    with pytest.raises(BadSetting, match=r"line 2.*save the file as UTF-8") as caught:
        from_file(tmp_path, b"# first\n" + line)
    assert "secret" not in str(caught.value)


def test_names_that_mean_nothing_are_found(tmp_path):
    (tmp_path / ".env").write_text("TAVILY_KEY=a\nSERPER_API_KEY=b")
    environment = {"WEB_MCP_ENV_FILE": str(tmp_path / ".env"), "web_mcp_proxy": "c", "PATH": "d"}
    assert setting_names(environment)[1] == ["TAVILY_KEY", "web_mcp_proxy"]


def test_a_variable_that_a_host_did_not_fill_in_is_unset():
    names = ("WEB_MCP_CACHE_TTL_S", "WEB_MCP_DATA_DIR", "TAVILY_API_KEY")
    assert load_settings({name: f"${name}" for name in names}) == load_settings({})
