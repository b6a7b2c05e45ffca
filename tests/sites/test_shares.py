"""Share links give their file, or an error: never the sign-in page."""

import pytest

from tests.sites import more_apis
from tests.sites.apis import api_settings, asked, serve
from tests.sites.test_readers import fetch
from tests.support.world import Response

DRIVE = "/download?id=abc&export=download&confirm=t"
LINKS = {
    "drive.google.com/file/d/abc/view?usp=sharing": DRIVE,
    "drive.google.com/file/u/1/d/abc/view?resourcekey=0-k": f"{DRIVE}&resourcekey=0-k",
    "drive.google.com/open?id=abc": DRIVE,
    "docs.google.com/uc?export=download&id=abc": DRIVE,
    "www.dropbox.com/scl/fi/abc/plan.md?rlkey=k&dl=0": "/scl/fi/abc/plan.md?rlkey=k&dl=1",
    "firm-my.sharepoint.com/:t:/g/personal/a/Eb1?e=k": "/:t:/g/personal/a/Eb1?e=k&download=1",
    "huggingface.co/o/m/blob/main/a.md": "/o/m/resolve/main/a.md",
}
SIGN_IN = Response("<html><title>Sign in</title><body><p>Use your account.</p></body></html>")
FILE = "http://drive.google.com/file/d/abc/view"


@pytest.mark.parametrize(("link", "request_"), LINKS.items())
async def test_a_link_gives_its_file(sim, link, request_):
    reply = await fetch(sim, more_apis.shares(), f"https://{link}")
    assert (reply["content"], reply["document_kind"]) == ("# Plan\n\nShip it.", "markdown")
    assert reply["final_url"] == f"https://{link}" and asked(sim) == [request_]


@pytest.mark.parametrize("link", LINKS)
async def test_a_sign_in_page_is_an_error(sim, link):
    sim.hosts["login.example"] = SIGN_IN
    moved = Response(status=302, headers={"Location": "http://login.example/"})
    reply = await fetch(sim, dict.fromkeys(more_apis.shares(), moved), f"https://{link}")
    error = reply["error"]
    assert "sign-in page" in error["message"] and "Use your account." in error["message"]
    assert (error["code"], error["retryable"]) == ("http_error", False)


@pytest.mark.parametrize("status", [401, 403, 404])
async def test_so_is_one_that_the_page_leads_to(sim, status):
    sim.hosts["accounts.example"] = SIGN_IN
    sim.hosts["drive.google.com"] = Response(
        status=302, headers={"Location": "http://accounts.example/"}
    )
    reply = await fetch(sim, {"/download": Response(status=status)}, FILE)
    assert "sign-in page" in reply["error"]["message"]


async def test_a_failure_falls_back_to_the_viewer(sim):
    sim.hosts["drive.google.com"] = Response(f"<p>{'A film about kites. ' * 40}</p>")
    reply = await fetch(sim, {"/download": Response(status=500)}, FILE)
    assert "kites" in reply["content"] and "may lack the file" in reply["warnings"][0]


async def test_a_drive_link_may_lead_to_a_google_document(sim):
    document = "http://docs.google.com/document/d/abc/edit"
    sim.hosts["drive.google.com"] = Response(status=302, headers={"Location": document})
    sim.hosts["docs.google.com"] = Response("<p>Loading</p>")
    routes = more_apis.shares() | {"/download": Response(status=500)}
    reply = await fetch(sim, routes, "http://drive.google.com/open?id=abc")
    assert (reply["via"], reply["title"]) == ("google_docs", "Plan")


async def test_a_shared_file_may_be_html(sim):
    page = more_apis.file("<html><body><p>My own page.</p></body></html>", "page.html")
    reply = await fetch(sim, {"/download": page}, FILE)
    assert (reply["content"], reply["title"]) == ("My own page.", "page.html")


@pytest.mark.parametrize("rest", ["", "; filename*=undefined''a", "; filename*0*=a; filename*=b"])
async def test_an_attachment_without_a_usable_name(sim, rest):
    headers = {"Content-Disposition": f"attachment{rest}"}
    page = Response("<html><body><p>Mine.</p></body></html>", headers=headers)
    assert (await fetch(sim, {"/download": page}, FILE))["content"] == "Mine."


async def test_a_gated_file_says_that_it_needs_a_sign_in(sim):
    sim.hosts["huggingface.co"] = refusal = Response(status=401)
    url = "http://huggingface.co/o/m/blob/main/a.md"
    reply = await fetch(sim, {"/o/m/resolve/main/a.md": refusal}, url)
    assert "needs a sign-in" in reply["error"]["message"]


async def test_a_shared_table_can_be_queried(sim):
    table = more_apis.file("port,tide\nOban,4\nLeith,5\n", "tides.csv")
    reply = await fetch(sim, {"/download": table}, FILE, sql="SELECT sum(tide) FROM t1")
    assert "| 9 |" in reply["content"]


async def test_sharepoints_cookie_comes_back(sim):
    def respond(seen):
        if "FedAuth=1" in seen.headers.get("cookie", ""):
            return more_apis.file("Ship it.", "plan.txt")
        return Response(
            status=302, headers={"Location": "/plan.txt", "Set-Cookie": "FedAuth=1; Path=/"}
        )

    serve(sim, {})
    sim.hosts["firm.sharepoint.com"] = respond
    async with sim.running(**api_settings() | {"SHAREPOINT_API_URL": ""}):
        reply = await sim.fetch("http://firm.sharepoint.com/:t:/g/Eb1")
    assert (reply["via"], reply["content"]) == ("sharepoint", "Ship it.")
