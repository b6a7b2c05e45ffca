import pytest

from odysseus_web_mcp.browser.advice import installed_browsers


@pytest.mark.parametrize(
    ("platform", "variable", "program"),
    [
        ("darwin", "HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("darwin", "HOME", "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
        ("win32", "LOCALAPPDATA", "Chromium/Application/chrome.exe"),
        ("win32", "PROGRAMFILES", "Google/Chrome/Application/chrome.exe"),
        ("win32", "PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_a_browser_is_found_in_its_usual_place(tmp_path, monkeypatch, platform, variable, program):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv(variable, str(tmp_path))
    if installed_browsers(platform):
        pytest.skip("this machine has a browser of its own")
    (tmp_path / program).parent.mkdir(parents=True)
    (tmp_path / program).touch()
    assert installed_browsers(platform) == [str(tmp_path / program)]
