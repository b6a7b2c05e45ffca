"""`sql` on files as people save them. A wrong sum is the worst fault."""

import json

import pytest

from odysseus_web_mcp.excerpts.read import read, read_query
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.markdown.merged import repeated
from odysseus_web_mcp.markdown.tables import read_tables
from odysseus_web_mcp.messages.documents import Document, Heading, Kind, Quality, Text
from odysseus_web_mcp.messages.excerpts import Budget, Reading, Stored, View
from odysseus_web_mcp.messages.failures import Code, Failure

SALES = "Region,Sales\nWest,1200.5\nEast,30\nWest,-4\n"


def ask(text, sql="SELECT * FROM t1", kind=Kind.TEXT, fragment="", full=None, url=""):
    main = text if isinstance(text, Text) else Text(text)
    stored = Stored(Document(kind, Quality.GOOD, main, full), url=url)
    built = read(stored, Reading(sql=sql, fragment=fragment), Budget(0))
    shown = read_query(built.database, built.reading)
    [table] = read_tables(shown.text.content)
    return table.rows, " ".join(shown.warnings)


def column(*cells, separator=";"):
    text = "".join(f"r{n}{separator}{cell}\n" for n, cell in enumerate(cells))
    rows, warnings = ask(f"Name{separator}X\n{text}", "SELECT quote(X) FROM t1")
    return [row[0].removesuffix(".0") for row in rows[1:]], warnings


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["-$1,234.50", "$-2", "($3.25)", "4"], ["-1234.5", "-2", "-3.25", "4"]),
        (["1.234,5 €", "2.000 €", "7,- €"], ["1234.5", "2000", "7"]),
        (["1\xa0234,5", "−2", "12-"], ["1234.5", "-2", "-12"]),
        (["1'234.5", "12,34,567", "1.5E+3"], ["1234.5", "1234567", "1500"]),
        (["15%", "8.2 %", "0"], ["0.15", "0.082", "0"]),
        (["(12)", "n/a", "-", "", "3"], ["-12", "NULL", "NULL", "NULL", "3"]),
        (["$1.2M", "$300k", "$2 billion"], ["1200000", "300000", "2000000000"]),
        (["$1,200", "(300)"], ["1200", "-300"]),
        (["3 kg", "4.5kg", "6 kg[1]"], ["3", "4.5", "6"]),
        (["00501", "10001"], ["'00501'", "'10001'"]),
        (["536365", "536366", "C536379"], ["'536365'", "'536366'", "'C536379'"]),
        (["12345678901234567891"], ["'12345678901234567891'"]),
        (["28.03.2025", "1.4.2025"], ["'2025-03-28'", "'2025-04-01'"]),
        (["03/04/2025", "03/28/2025 1:05 PM"], ["'2025-03-04'", "'2025-03-28 13:05:00'"]),
        (["03/04/2025", "28/03/2025"], ["'2025-04-03'", "'2025-03-28'"]),
        (["Mar 28, 2025", "1 April 2025"], ["'2025-03-28'", "'2025-04-01'"]),
    ],
)
def test_values(cells, values):
    assert column(*cells) == (values, "")


@pytest.mark.parametrize(
    "cells",
    [
        ["03/04/2025", "05/06/2025"],
        ["13/04/2025", "04/13/2025"],
        ["1.234", "2.500"],
        ["1,5", "2.5"],
        ["$5", "€6"],
        ["15%", "0.2"],
        ["3 kg", "400 g"],
        ["(1)", "(2)"],
    ],
)
def test_a_column_that_reads_two_ways_stays_as_typed(cells):
    values, warnings = column(*cells)
    assert values == [f"'{cell}'" for cell in cells]
    assert '"X" in t1' in warnings and "as typed" in warnings


def test_a_word_among_numbers_is_null_and_is_kept():
    rows, warnings = ask("a,b\nx,1\ny,about 9\nz,3\n", 'SELECT avg(b), max("b (as typed)") FROM t1')
    assert rows[1] == ["2", "about 9"] and "'about 9'" in warnings


def test_a_sum_never_reads_the_start_of_a_text():
    rows, warnings = ask("a;b\nx;1,234\ny;2,500\n", "SELECT sum(b) FROM t1")
    assert rows[1] == [""] and "left out text" in warnings


@pytest.mark.parametrize(
    "text",
    [
        SALES,
        SALES.replace("\n", "\r\n\r\n"),
        SALES.replace(",", "\t"),
        SALES.replace(",", ";").replace(".", ","),
        "sep=;\n" + SALES.replace(",", ";"),
        "Sales report,\n,\n" + SALES + ",\nSource: our books,\n",
        "# exported today\n# by us, for you\n" + SALES,
        SALES.replace("\n", ",,\n"),
        SALES.replace("East", "Region,Sales\nEast"),
        SALES.replace("1200.5", '"1,200.50"'),
        SALES.replace("1200.5", "'1200.5"),
        SALES.replace("West,-4", "\nRegion,Sales\nWest,-4"),
        "Generated,2025-01-01\n" + SALES,
    ],
)
def test_a_saved_file_reads_as_a_clean_one(text):
    assert ask(text)[0] == [["Region", "Sales"], ["West", "1200.5"], ["East", "30"], ["West", "-4"]]


def test_short_rows_and_a_first_row_that_may_be_data():
    assert ask("Item,Qty,Note\nA,1\nB,2,ok\nC,3\n", "SELECT sum(Qty) FROM t1")[0][1] == ["6"]
    assert "takes 2000 for a column's name" in ask("A,2000\nB,1500\nC,5\n")[1]


def test_settings_above_the_header():
    rows, _ = ask(
        "Account,123,\nFrom,2025-01-01,\n\nDay,Who,Paid\n2025-01-02,A,5\n2025-01-03,B,6\n"
    )
    assert rows[0] == ["Day", "Who", "Paid"] and len(rows) == 3


def test_headers_that_repeat_or_are_missing():
    assert ask(",a,A,a_2\n1,2,3,4\n5,6,7,8\n")[0][0] == ["column1", "a", "A_3", "a_2"]
    rows, warnings = ask("x,1\ny,2\nz,4\n", "SELECT sum(column2) FROM t1")
    assert rows[1] == ["7"] and "no header" in warnings
    assert ask("Land,2023,2024\nA,5,6\nB,7,8\n", 'SELECT sum("2024") FROM t1')[0][1] == ["14"]
    assert ask("Amount\n1,5\n2,25\n", "SELECT sum(Amount) FROM t1")[0][1] == ["3.75"]


@pytest.mark.parametrize("label", ["Total", "Grand total:", "Summe", ""])
def test_a_row_of_totals_is_named(label):
    _, warnings = ask(f"{SALES}{label},1226.5\n", "SELECT sum(Sales) FROM t1")
    assert "rowid NOT IN (4)" in warnings


@pytest.mark.parametrize(
    ("row", "warning"), [("North,1,200\n", "more cells"), ('"North,1\n', "unclosed quote")]
)
def test_a_broken_row_is_named(row, warning):
    assert warning in ask(SALES + row + "South,2\nSouth,3\n", "SELECT count(*) FROM t1")[1]


def test_json():
    rows = [{"id": 1, "ok": True, "user": {"name": "A"}}, {"id": 2, "price": "1.500"}]
    text = json.dumps({"meta": [{"v": 1}], "data": {"items": rows}})
    sql = "SELECT sum(id), sum(ok), max(json_extract(user, '$.name')), sum(price) FROM "
    assert ask(text, sql + "t2", Kind.JSON)[0][1] == ["3", "1", "A", "1.5"]
    assert ask(text, sql + "t1", Kind.JSON, "/data/items")[0][1][0] == "3"
    assert ask("\n".join(map(json.dumps, rows)), sql + "t1", Kind.JSON)[0][1][0] == "3"
    tags = "SELECT sum(value) FROM t1, json_each(a)"
    assert ask('[{"a": [1, 2]}, // more\n {"a": [4]},]', tags, Kind.JSON)[0][1] == ["7"]
    with pytest.raises(Failure, match="cut or damaged"):
        ask(text[:-9], kind=Kind.JSON)


def test_a_sheet_by_its_name_with_a_merged_amount():
    table = "| Order | Fee |\n| --- | --- |\n| a | $5 |\n| b | $5 ↑ |\n| c | $1.234 |"
    text = Text(f"## Q1 fees\n\n{table}", (Heading(2, "Q1 fees", "q1-fees", 0),))
    rows, warnings = ask(text, 'SELECT sum(Fee), count(Fee) FROM "Q1 fees"', Kind.SPREADSHEET)
    assert rows[1] == ["6.234", "2"] and '"Fee" in t1 has amounts merged' in warnings


def test_a_table_over_two_pages_is_one():
    head = "| Port | Ships |\n| --- | --- |\n"
    pages = [f"{head}| A | 1 |", f"(Table continued from page 1)\n\n{head}| B | 2 |"]
    pages.append(f"Table 2: Losses\n\n{head}| C | 8 |")
    text = "\n\n".join(f"[Page {number}]\n{page}" for number, page in enumerate(pages, 1))
    assert ask(text, "SELECT sum(Ships) FROM t1", Kind.PDF)[0][1] == ["3"]
    assert ask(text, "SELECT sum(Ships) FROM t2", Kind.PDF)[0][1] == ["8"]


def test_headers_and_cells_stay_text():
    rows, _ = ask('"a""); DROP TABLE t1; --",b|c\n"x\n| y",\');--\nz,w\n', url="/a.csv")
    assert rows == [['a"); DROP TABLE t1; --', "b|c"], ["x\n| y", "');--"], ["z", "w"]]


@pytest.mark.parametrize(
    "sql",
    [
        "ATTACH '{file}' AS x",
        "VACUUM INTO '{file}'",
        "PRAGMA table_info(t1)",
        "SELECT * FROM pragma_table_info('t1')",
        "DELETE FROM t1",
        "WITH x AS (SELECT 1) INSERT INTO t1 SELECT 1, 2 RETURNING *",
        "SELECT 1; SELECT 2",
        "SELECT load_extension('{file}')",
        "REINDEX",
        "-- nothing",
        "SELECT '\0'",
        'SELECT sum("Sale") FROM t1',
        'SELECT * FROM t1 WHERE Region = "West"',
        "SELECT * FROM sales",
    ],
)
def test_all_else_is_refused_with_the_right_names(sql, tmp_path):
    with pytest.raises(Failure) as refusal:
        ask(SALES, sql.format(file=tmp_path / "x.db"))
    assert refusal.value.code is Code.INVALID_ARGUMENT
    assert "t1 (3 rows): Region text, Sales number" in refusal.value.message
    assert not list(tmp_path.iterdir())


def test_windows_and_recursion_work_and_an_endless_result_is_refused(monkeypatch):
    assert ask(SALES, "SELECT sum(Sales) OVER (ORDER BY rowid) FROM t1")[0][2] == ["1230.5"]
    monkeypatch.setattr("odysseus_web_mcp.excerpts.tables.query.MAX_ROWS", 100)
    with pytest.raises(Failure, match="limit of 100 rows"):
        ask(
            SALES, "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT x FROM n"
        )


def test_the_outline_lists_columns_and_types():
    stored = Stored(Document(Kind.TEXT, Quality.GOOD, Text("Day,Tax rate\n28.03.2025,15%\n")))
    shown = read(stored, Reading(View.OUTLINE), Budget(0))
    assert shown.text.content.endswith('- t1 (1 row): Day date, "Tax rate" number (15% is 0.15)')
    assert not shown.warnings


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Land,Sales,\n,2023,2024\nA,5,6\nB,7,8\n", Kind.TEXT),
        ("Land,Sales,Sales\nLand,2023,2024\nA,5,6\nB,7,8\n", Kind.TEXT),
        ("Land|Sales|Sales\n-|-|-\nLand|2023|2024\nA|5|6\nB|7|8", Kind.HTML),
    ],
)
def test_a_second_header_row_of_years_is_not_added_up(text, kind):
    assert ask(text, 'SELECT sum("Sales 2024") FROM t1', kind) == (
        [['sum("Sales 2024")'], ["14"]],
        "",
    )


def test_units_under_the_header_and_full_width_digits():
    rows, warnings = ask(
        "Ship,Load\n-,(t)\nA,１２．５\nB,2\n", "SELECT count(*), sum(Load) FROM t1"
    )
    assert rows[1] == ["2", "14.5"] and "row of units" in warnings


def test_a_division_that_drops_the_fraction_is_named():
    assert "7 / 2 is 3" in ask("a,b\n7,2\n9,4\n", "SELECT sum(a) / sum(b) FROM t1")[1]
    assert not ask("a,b\n7,2\n9,4\n", "SELECT 1.0 * sum(a) / sum(b) FROM t1")[1]
    assert not ask(SALES, "SELECT sum(Sales) / count(*) FROM t1")[1]


def test_each_table_of_a_file_says_that_there_are_others():
    rows, warnings = ask(f"{SALES}\nStaff\nName,Age,Desk\nAnn,30,4\nBo,40,5\n", "SELECT * FROM t2")
    assert rows[0] == ["Name", "Age", "Desk"] and len(rows) == 3 and "one of 2" in warnings


def test_a_repeated_amount_that_could_be_a_year_is_named():
    table = "| Who | Won | Year |\n| --- | --- | --- |\n| a | 2000 | 2024 |\n| b | 2000 | 2024 |"
    sql = "SELECT Year, sum(Won) FROM t1 GROUP BY Year"
    _, warnings = ask(table, sql, Kind.HTML)
    assert '"Won" in t1 repeats 2000' in warnings and "Year" not in warnings
    assert not ask(table, kind=Kind.HTML)[1]
    assert not ask(table + "\n| c | 50 | 2025 |", sql, Kind.HTML)[1]  # a merged one has a mark


@pytest.mark.parametrize("kind", [Kind.HTML, Kind.MARKDOWN])
def test_a_typed_arrow_is_no_merged_cell(kind):
    table = "| Who | Move |\n| --- | --- |\n| a | 5 ↑ |\n| b | 2 ↓ |"
    assert ask(table, "SELECT Move FROM t1", kind)[0][1:] == [["5 ↑"], ["2 ↓"]]


def test_json_lines_that_are_damaged():
    text = '{"n": 1}\n{"n": 2}\n{"n": 4,}\n{"n": 8\n{"n": 16}\n'
    rows, warnings = ask(text, "SELECT sum(n) FROM t1", Kind.JSON)
    assert rows[1] == ["23"] and "leaves out items" in warnings


@pytest.mark.parametrize(
    ("call", "value"),
    [("sum(b) OVER ()", "5"), ("avg((b)) OVER ()", "5"), ('total(DISTINCT "b")', "5")],
)
def test_every_kind_of_sum_leaves_out_text(call, value):
    rows, warnings = ask("a;b\nx;3 kg\ny;400 g\nz;5\n", f"SELECT {call} FROM t1")
    assert rows[:2] == [[call], [value]] and "left out text" in warnings


def test_a_table_may_be_called_total():
    sql = "WITH total(n) AS (SELECT total(Sales) FROM t1 WHERE 0) SELECT n FROM total"
    assert ask(SALES, sql)[0][1] == ["0"]


def test_a_column_named_by_a_year_needs_its_quotes():
    text = "Land,2023,2024\nA,5,6\nB,7,8\n"
    with pytest.raises(Failure, match='Write "2023" for the column'):
        ask(text, "SELECT sum(2023) FROM t1")
    assert ask(text, 'SELECT 2023, sum("2023") FROM t1')[0][1] == ["2023", "12"]


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        ("a,10\nb,20\n,30\nc,1\nd,2\n,3\n", "NOT IN (3, 6)"),
        ("a,10\nb,21\nTotal,31\nAverage,15.5\n", "NOT IN (3, 4)"),
        ("West,10\n,20\nEast,5\n,7\n", "may belong to the label above"),
        ("West,10\nwest,20\nEast,5\n", "both 'West' and 'west'"),
        ("Good,10\nPoor,20\nAverage,7\n,4\n", ""),
    ],
)
def test_rows_that_a_sum_by_label_would_miss_or_count_twice(rows, warning):
    _, warnings = ask(f"Name,N\n{rows}", "SELECT Name, sum(N) FROM t1 GROUP BY Name")
    assert warning in warnings if warning else not warnings


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Name\nAnn\nBob Lee\n", [["Name"], ["Ann"], ["Bob Lee"]]),
        ("Name,Amount\n", [["Name", "Amount"]]),
    ],
)
def test_a_file_that_is_named_as_a_table_has_one(text, rows):
    assert ask(text, url="https://a.example/People.CSV?v=2")[0] == rows


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ann,\nthanks for this, and that.\nWe will come, I hope.\nYours, Bob\n",
        "import a, b\nfrom x import y, z\nprint(1, 2)\nf(a, 3)\n",
        "int a = 1;\nint b = 2;\nreturn a;\n",
        "2025-01-01 10:00:00,123 INFO start\n2025-01-01 10:00:01,456 WARN slow\n" * 2,
    ],
)
def test_prose_code_and_logs_have_no_table(text):
    with pytest.raises(Failure, match="found no table"):
        ask(text)


@pytest.mark.parametrize("text", ["Full name,Town\nAnn Lee,Rome\n", "Name, Town\nAnn, Rome\n"])
def test_a_table_of_words_needs_no_name(text):
    assert ask(text, "SELECT Town FROM t1")[0] == [["Town"], ["Rome"]]


@pytest.mark.parametrize(
    "above",
    [
        "Account:,AB12,\nPeriod:,January,\nBalance:,1234.56 EUR,\n\n",
        '"Data Source","Port Indicators",\n\n"Last Updated","2024-06-28",\n\n',
    ],
)
def test_an_export_s_preamble_is_no_table(above):
    table = "Port,Code,Kind,Fee,\nBrest,BR,sea,5,\nCork,CO,sea,7,\nKiel,KI,canal,1,\n"
    assert ask(above + table, "SELECT sum(Fee) FROM t1") == ([["sum(Fee)"], ["13"]], "")


def test_accents_match_however_they_are_stored():
    text = "Re\u0301gion,Sales\nO\u0308stra,5\nÖstra,7\nWest,1\n"
    for name in ("Östra", "O\u0308stra"):
        assert ask(text, f"SELECT sum(Sales) FROM t1 WHERE Région = '{name}'")[0][1] == ["12"]


def test_a_label_in_wide_letters_is_named():
    assert "both 'West' and 'Ｗｅｓｔ'" in ask(SALES + "Ｗｅｓｔ,3\n")[1]


def test_a_sheet_s_row_of_units_is_no_data():
    table = "| Ship | Load |\n| --- | --- |\n| - | (kg) |\n| Argo | 5 |\n| Tern | 7 |"
    rows, warnings = ask(table, "SELECT count(*), sum(Load) FROM t1", Kind.SPREADSHEET)
    assert rows[1] == ["2", "12"] and "row of units" in warnings


@pytest.mark.parametrize(
    ("cell", "total"), [(".5", "0.5"), ("12.50-", "-12.5"), ("1.5E+3", "1500"), ("–30", "-30")]
)
def test_a_merged_amount_counts_once_however_it_is_written(cell, total):
    rows = f"<tr><th>Item<th>Fee<tr><td>a<td rowspan=2>{cell}<tr><td>b<tr><td>c<td>0"
    page = read_document(f"<table>{rows}</table>".encode(), "text/html", "http://site.example/")
    rows, warnings = ask(page.main, "SELECT sum(Fee) FROM t1", Kind.HTML)
    assert rows[1] == [total] and "merged over rows" in warnings


def test_a_linked_amount_is_marked_but_no_year_with_a_footnote():
    assert repeated("[300](http://site.example/)") == "[300](http://site.example/) ↑"
    assert repeated("300*") == "300* ↑" and repeated("2019*") == "2019*"
