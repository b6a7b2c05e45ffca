"""`sql` through the tool: its cursor, its kept database, and the warning on a part of a table."""

import io
import json
import zipfile

import pytest

from odysseus_web_mcp.excerpts import read
from tests.support.world import Response

URL = "http://site.example/data"
ROWS = [(f"ship{number}", number) for number in range(2000)]
CSV = Response("Ship,Crew\n" + "".join(f"{a},{b}\n" for a, b in ROWS), content_type="text/csv")
CELLS = "".join(f"<tr><td>{a}<td>{b}" for a, b in ROWS)
PAGE = Response(f"<html><main><h1>Fleet</h1><table><tr><th>Ship<th>Crew{CELLS}</table></main>")
JSON = Response(
    json.dumps([{"Ship": a, "Crew": b} for a, b in ROWS]), content_type="application/json"
)


@pytest.mark.parametrize("response", [CSV, PAGE, JSON], ids=["csv", "page", "json"])
async def test_a_part_of_a_table_points_to_sql_which_sees_all(sim, response):
    sim.hosts["site.example"] = response
    async with sim.running():
        top = await sim.fetch(URL)
        parts = [top, await sim.fetch(cursor=top["next_cursor"])]
        parts.append(await sim.fetch(URL, focus="crew of ship77"))
        total = await sim.fetch(evidence_id=top["evidence_id"], sql="SELECT sum(Crew) n FROM t1")
    for part in parts:
        [warning] = part["warnings"]
        assert "use `sql`" in warning and "Crew" in warning + part["content"]
    assert (total["content"], total["rows"]) == ("| n |\n| --- |\n| 1999000 |", 1)
    assert "warnings" not in total


async def test_the_cursor_gives_the_rest_from_one_build(sim, monkeypatch):
    builds, build = [], read.build_database
    monkeypatch.setattr(read, "build_database", lambda *given: builds.append(1) or build(*given))
    sim.hosts["site.example"] = CSV
    async with sim.running():
        wrong = await sim.fetch(URL, sql='SELECT sum("Men") FROM t1')
        replies = [await sim.fetch(URL, sql="SELECT * FROM t1")]
        while "next_cursor" in replies[-1]:
            replies.append(await sim.fetch(cursor=replies[-1]["next_cursor"]))
    assert "Ship text, Crew integer" in wrong["error"]["message"]
    lines = "".join(reply["content"] for reply in replies).split("\n")
    assert lines[2:] == [f"| {a} | {b} |" for a, b in ROWS]
    assert {reply["rows"] for reply in replies} == {2000} and len(builds) == 1
    assert "| Ship | Crew |" in replies[1]["warnings"][0]


async def test_arguments_beside_sql(sim):
    sim.hosts["site.example"] = CSV
    async with sim.running():
        reply = await sim.fetch(URL, sql="SELECT count(*) FROM t1", focus="ships")
        refused = [
            await sim.fetch(URL, sql="SELECT 1", since=reply["evidence_id"]),
            await sim.fetch(URL, sql="SELECT 1" + " + 1" * 1000),
        ]
    assert reply["warnings"] == ["`focus` was not used: `sql` wins."]
    assert [each["error"]["code"] for each in refused] == ["invalid_argument"] * 2


def cell(value, shown="", more=""):
    kind = f'"float" office:value="{value}"' if shown else '"string"'
    text = f"<text:p>{shown or value}</text:p>"
    return f"<table:table-cell office:value-type={kind} {more}>{text}</table:table-cell>"


def sheet(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    table = "".join(f"<table:table-row {more}>{cells}</table:table-row>" for more, cells in rows)
    body = io.BytesIO()
    with zipfile.ZipFile(body, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Fleet">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return Response(body.getvalue(), content_type="application/octet-stream")


async def test_a_sheet_adds_up_stored_values_hidden_rows_and_a_merged_amount_once(sim):
    merged = cell(2000, "2000", 'table:number-rows-spanned="2"')
    rows = [
        ("", cell("Ship") + cell("Load") + cell("Fee")),
        ("", cell("Argo") + cell(2.55, "3 kg") + merged),
        ("", cell("Beagle") + cell(1234.4, "1.234 kg") + "<table:covered-table-cell/>"),
        ('table:visibility="collapse"', cell("Cutty") + cell(1, "1 kg") + cell(50, "50")),
    ]
    sim.hosts["site.example"] = sheet(rows)
    async with sim.running():
        reply = await sim.fetch(URL, sql="SELECT sum(Load), sum(Fee) FROM Fleet")
    assert reply["content"].endswith("| 1237.95 | 2050 |")
    assert reply["warnings"][0].startswith("Hidden rows count") and "merged" in reply["warnings"][1]


@pytest.mark.parametrize("response", [CSV, PAGE, JSON], ids=["csv", "page", "json"])
async def test_a_skim_of_a_table_points_to_sql_too(sim, response):
    sim.hosts["site.example"] = response
    async with sim.running():
        reply = await sim.fetch(URL, view="skim")
    assert "use `sql`" in reply["warnings"][0]


@pytest.mark.parametrize(
    ("titles", "rows", "sums", "over"),
    [
        ("Q1<th>Q2", "<td>A<td colspan=2>300<tr><td>B<td>10<td>20", "310 | 20", "columns"),
        ("Q1<th>Q2", "<td>A<td colspan=2>2000<tr><td>B<td>10<td>20", "2010 | 20", "columns"),
        (
            "Q1<th>Q2",
            "<td>A<td rowspan=2>2000<td>1<tr><td>B<td>2<tr><td>C<td>7<td>4",
            "2007 | 7",
            "rows",
        ),
        ("Fee<th>Q2", "<td>A<td rowspan=2>2000<td>1<tr><td>B<td>2", "2000 | 3", "rows"),
        (
            "Q1<th>Q2",
            "<td>A<td rowspan=2 colspan=2>$5<tr><td>B<tr><td>C<td>$1<td>$2",
            "6 | 2",
            "columns",
        ),
    ],
)
async def test_a_page_s_merged_amount_counts_once(sim, titles, rows, sums, over):
    sim.hosts["site.example"] = Response(f"<html><table><tr><th>Port<th>{titles}<tr>{rows}</table>")
    first = titles.partition("<")[0]
    async with sim.running():
        reply = await sim.fetch(URL, sql=f"SELECT sum({first}), sum(Q2) FROM t1")
    assert reply["content"].endswith(f"| {sums} |")
    assert any(f"merged over {over}" in warning for warning in reply["warnings"])


async def test_a_merged_year_still_groups_its_rows(sim):
    rows = "<tr><td rowspan=2>2020<td>A<td>1<tr><td>B<td>2<tr><td>1776<td>C<td>4"
    sim.hosts["site.example"] = Response(f"<html><table><tr><th>Year<th>Port<th>Fee{rows}</table>")
    async with sim.running():
        reply = await sim.fetch(URL, sql="SELECT sum(Fee) FROM t1 WHERE Year = 2020")
    assert reply["content"].endswith("| 3 |") and "warnings" not in reply


async def test_a_sheet_s_amount_merged_over_columns_counts_once(sim):
    wide = cell(2000, "2000", 'table:number-columns-spanned="2"') + "<table:covered-table-cell/>"
    rows = [cell("Port") + cell("Q1") + cell("Q2"), cell("A") + wide, cell("B") + cell(1, "1") * 2]
    sim.hosts["site.example"] = sheet([("", row) for row in rows])
    async with sim.running():
        reply = await sim.fetch(URL, sql="SELECT sum(Q1), sum(Q2) FROM t1")
    assert reply["content"].endswith("| 2001 | 1 |")


@pytest.mark.parametrize("loss", ["<td colspan=2>(300", "<td><td>(300"])
async def test_accounts_that_give_signs_their_own_cells(sim, loss):
    rows = f"<tr><td>Sales<td>$<td>1,200.5<td><tr><td>Loss{loss}<td>)"
    sim.hosts["site.example"] = Response(f"<html><table><tr><td><th colspan=3>Net{rows}</table>")
    async with sim.running():
        text = (await sim.fetch(URL))["content"]
        reply = await sim.fetch(URL, sql="SELECT sum(Net) FROM t1")
    assert text.endswith("| Sales | $1,200.5 |\n| Loss | (300) |")
    assert reply["content"].endswith("| 900.5 |")


async def test_two_rows_of_titles_that_fill_each_other_s_gaps(sim):
    titles = "<tr><th><th>Sales<th>Units<tr><th>Region<th><th>"
    rows = "<tr><th>West<td>5<td>1<tr><th>East<td>7<td>2"
    sim.hosts["site.example"] = Response(f"<html><table>{titles}{rows}</table>")
    async with sim.running():
        reply = await sim.fetch(URL, sql="SELECT count(*), min(Region), sum(Sales) FROM t1")
    assert reply["content"].endswith("| 2 | East | 12 |")
