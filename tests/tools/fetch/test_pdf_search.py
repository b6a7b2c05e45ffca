"""`find` and `focus` on a PDF too long to lay out whole."""

from io import BytesIO

import pypdfium2
import pytest
import trio

from odysseus_web_mcp.extract.pdf.engines import letters
from odysseus_web_mcp.messages.requests import MergePdfPages, ReadPdfPages
from odysseus_web_mcp.tools.fetch.pdf import loader
from odysseus_web_mcp.tools.fetch.pdf import search as pdf_search
from odysseus_web_mcp.tools.fetch.pdf.page_ranges import parse_ranges, spell_pages
from odysseus_web_mcp.tools.progress import with_progress
from odysseus_web_mcp.workers import jobs
from tests.extract.pdf.test_letters import box, whole_page_picture
from tests.extract.pdf.test_markdown import at, prose
from tests.extract.pdf.test_scripts import in_script, span
from tests.support.cases import FOLDER
from tests.support.pages import article
from tests.support.pdfs import IMAGE_STREAM, pdf_from_streams, text_stream
from tests.support.world import Response, gather, timed

URL = "http://site.example/manual.pdf"
POWER = (
    b"BT /F1 10 Tf 50 700 Td (It holds 10) Tj /F1 7 Tf 4 Ts (6) Tj /F1 10 Tf 0 Ts ( cells.) Tj ET"
)
LOWER_LINE_FIRST = text_stream("turbine is stopped by hand.", y=688) + text_stream(
    "In a storm the crew must see to it that the northern", y=700
)


def serve(sim, special, pages=100):
    usual = "Step {}: close the valve.\nThen write the reading into the log of the station."
    streams = [special.get(n) or text_stream(usual.format(n)) for n in range(1, pages + 1)]
    sim.hosts["site.example"] = Response(
        pdf_from_streams(streams, "Manual"), content_type="application/pdf"
    )


@pytest.fixture
def laid_out(monkeypatch):
    numbers, real = [], jobs.read_pages

    def read_pages(*arguments):
        pages = real(*arguments)
        numbers.extend(page.number for page in pages)
        return pages

    monkeypatch.setattr(jobs, "read_pages", read_pages)
    return numbers


@pytest.mark.parametrize(
    ("page", "phrase", "matches", "shown"),
    [
        (POWER, "10^6 cells", 1, "It holds 10^6 cells."),
        (POWER, "106 cells", 0, "It holds 10^6 cells."),
        (LOWER_LINE_FIRST, "northern turbine", 1, "the northern turbine is"),
    ],
)
async def test_find_counts_in_the_markdown_but_lays_out_one_page(
    sim, laid_out, page, phrase, matches, shown
):
    serve(sim, {77: page})
    async with sim.running():
        reply = await sim.fetch(URL, find=phrase)
    assert reply["matches"] == matches and "warnings" not in reply
    assert "[at #page=77]" in reply["content"] and shown in reply["content"]
    assert set(laid_out) <= {76, 77, 78}


async def test_find_looks_in_notes(sim):
    note = b"/Annots [<< /Subtype /Text /Rect [0 0 9 9] /Contents (Ask Joe) >>]"
    body = pdf_from_streams([text_stream("Close the valve.")] * 50, page_entries=note)
    body = body.replace(b"Ask Joe", b"Ask Kim", 1)
    sim.hosts["site.example"] = Response(body, content_type="application/pdf")
    async with sim.running():
        assert (await sim.fetch(URL, find="ask kim"))["matches"] == 1


async def test_find_names_the_pages_that_it_could_not_search(sim):
    serve(sim, {50: IMAGE_STREAM})
    async with sim.running():
        reply = await sim.fetch(URL, find="zebra")
    assert reply["warnings"][0] == "Page 50: it holds only images, with no text layer."


async def test_a_common_phrase_is_counted_whole_and_its_cursors_show_each_match(sim):
    serve(sim, {}, pages=60)
    async with sim.running():
        replies = [await sim.fetch(URL, find="close the valve", max_chars=1000)]
        while cursor := replies[-1].get("next_cursor"):
            replies.append(await sim.fetch(cursor=cursor, max_chars=1000))
    assert {reply["matches"] for reply in replies} == {60}
    assert "warnings" not in replies[0]
    content = "".join(reply["content"] for reply in replies)
    assert all(content.count(f"Step {n}:") == 1 for n in range(1, 61))


async def test_focus_lays_out_the_best_pages_and_its_cursor_keeps_to_them(sim, laid_out):
    serve(sim, {77: POWER})
    async with sim.running():
        reply = await sim.fetch(URL, focus="how many cells", max_chars=500)
        assert len(laid_out) < 16
        first = await sim.fetch(URL, focus="the log of the station", max_chars=300)
        second = await sim.fetch(cursor=first["next_cursor"], max_chars=300)
    assert "[Page 77]\nIt holds 10^6 cells." in reply["content"]
    assert first["warnings"] == ["`focus` and its cursor keep to the 8 best pages."]
    assert "the log" in second["content"] and second["content"] != first["content"]


async def test_focus_with_no_match_gives_the_top_and_goes_on_from_it(sim):
    serve(sim, {})
    async with sim.running():
        reply = await sim.fetch(URL, focus="zebra", max_chars=300)
        more = await sim.fetch(cursor=reply["next_cursor"], max_chars=300)
        top = await sim.fetch(URL, max_chars=1000)
    assert "Nothing matched" in reply["warnings"][0]
    assert top["content"].startswith(reply["content"] + more["content"])


async def test_a_page_that_is_not_laid_out_in_time_comes_with_a_warning(sim):
    serve(sim, {77: POWER})
    sim.workers.cost = lambda job: 60 if isinstance(job, ReadPdfPages) and not job.skim else 0
    async with sim.running(FETCH_DEADLINE_S=5):
        reply = await sim.fetch(URL, find="cells")
    assert reply["matches"] == 1 and "[at #page=77]" in reply["content"]
    assert reply["warnings"][-1].startswith("Page 77: there was no time to lay it out")


async def test_focus_shows_a_page_that_is_not_laid_out_in_time_as_plain_lines(sim):
    serve(sim, {77: POWER})
    sim.workers.cost = lambda job: 60 if isinstance(job, ReadPdfPages) and not job.skim else 0
    async with sim.running(FETCH_DEADLINE_S=5):
        reply = await sim.fetch(URL, focus="cells", max_chars=300)
    assert " cells." in reply["content"] and "no time to lay it out" in reply["warnings"][-1]


async def test_a_skim_too_slow_for_one_call_says_how_far_it_got(sim, monkeypatch):
    monkeypatch.setattr(loader, "_PAGES_PER_SKIM", 30)
    serve(sim, {7: POWER, 177: POWER}, pages=200)
    sim.workers.cost = lambda job: 2 if isinstance(job, ReadPdfPages) and job.skim else 0
    async with sim.running(FETCH_DEADLINE_S=5):
        reply = await sim.fetch(URL, find="cells")
        again = await sim.fetch(URL, find="cells")
    assert reply["matches"] == 1 and "Only pages 1-120" in reply["warnings"][0]
    assert again["matches"] == 2 and "warnings" not in again


def test_the_chosen_pages_always_fit_a_cursor():
    chosen = set(range(1, 1000, 3))
    numbers = pdf_search._in_few_ranges(chosen, range(1, 1001))
    assert chosen <= set(numbers) and len(parse_ranges(spell_pages(numbers))) == 100


async def test_a_skimmed_file_has_no_total_chars(sim):
    serve(sim, {77: POWER})
    async with sim.running():
        assert "total_chars" not in await sim.fetch(URL, find="cells")


@pytest.mark.parametrize(("phrase", "matches"), [("10^6 cells", 120), ("106 cells", 0)])
async def test_find_counts_exactly_on_any_number_of_pages(sim, phrase, matches):
    serve(sim, dict.fromkeys(range(1, 121), POWER), pages=130)
    async with sim.running():
        reply = await sim.fetch(URL, find=phrase)
    assert reply["matches"] == matches and "warnings" not in reply


async def test_past_the_deadline_find_says_at_least_and_its_cursor_keeps_its_place(sim):
    serve(sim, dict.fromkeys(range(1, 201), POWER), pages=200)
    sim.workers.cost = lambda job: 1.2 if isinstance(job, ReadPdfPages) and not job.skim else 0
    async with sim.running(FETCH_DEADLINE_S=5):
        replies = [await sim.fetch(URL, find="10^6 cells", max_chars=3000)]
        while cursor := replies[-1].get("next_cursor"):
            replies.append(await sim.fetch(cursor=cursor, max_chars=3000))
    assert replies[0]["matches"] < replies[-1]["matches"] == 200
    assert f"at least {replies[0]['matches']} matches" in replies[0]["warnings"][0]
    content = "".join(reply["content"] for reply in replies)
    assert [content.count(f"#page={n}]") for n in range(1, 201)] == [1] * 200


async def test_a_find_cursor_reaches_every_match_that_only_layout_shows(sim):
    serve(sim, dict.fromkeys(range(1, 101), POWER))
    async with sim.running():
        replies = [await sim.fetch(URL, find="10^6 cells", max_chars=1000)]
        while cursor := replies[-1].get("next_cursor"):
            replies.append(await sim.fetch(cursor=cursor, max_chars=1000))
    content = "".join(reply["content"] for reply in replies)
    assert [content.count(f"#page={n}]") for n in range(1, 101)] == [1] * 100


@pytest.mark.parametrize(
    ("page", "question", "shown"),
    [
        (POWER, "10^6", "10^6 cells"),
        (b"BT /F1 10 Tf 50 700 Td [(In Z\\250) 444 (urich.)] TJ ET", "Zürich", "In Zürich."),
    ],
)
async def test_focus_finds_a_word_that_plain_text_spells_otherwise(sim, page, question, shown):
    serve(sim, {77: page})
    async with sim.running():
        assert shown in (await sim.fetch(URL, focus=question, max_chars=500))["content"]


@pytest.mark.parametrize("search", [{"focus": "flood"}, {"find": "letter"}])
async def test_a_word_with_an_unnamed_ligature_is_found(sim, search):
    book = pypdfium2.PdfDocument(pdf_from_streams([text_stream("Close the valve.")] * 60))
    book.import_pages(pypdfium2.PdfDocument(FOLDER / "ligatures.pdf"))
    book.save(body := BytesIO())
    sim.hosts["site.example"] = Response(body.getvalue(), content_type="application/pdf")
    async with sim.running():
        missing = await sim.fetch(URL + "?other", find="zebra")
        reply = await sim.fetch(URL, max_chars=500, **search)
    assert "a letter about the flood" in reply["content"] and "No match" not in reply["content"]
    assert missing["warnings"] == [pdf_search._MAY_BE_HIDDEN]


async def test_focus_gives_the_real_top_if_only_a_skim_matches(sim):
    serve(sim, {77: POWER})
    async with sim.running():
        reply = await sim.fetch(URL, focus="106", max_chars=300)
    assert reply["content"].startswith("[Page 1]\n")
    assert [warning[:15] for warning in reply["warnings"]] == ["Nothing matched"]


async def test_a_file_is_skimmed_once_and_no_skim_is_taken_for_a_page(sim, monkeypatch):
    serve(sim, {77: POWER})
    async with sim.running():
        first = await sim.fetch(URL, find="zebra")
    monkeypatch.delattr(jobs, "skim_pages")
    async with sim.running():
        # All that the release asks for.
        assert not await sim.system.store.ask(MergePdfPages(first["evidence_id"]))
        reply = await sim.fetch(URL, find="cells")
    assert reply["matches"] == 1 and "10^6 cells" in reply["content"]


async def test_long_work_says_which_page_it_is_on(sim):
    serve(sim, {})
    sim.workers.cost = lambda job: 1 if isinstance(job, ReadPdfPages) else 0
    messages = []

    async def report(_seconds, message):
        messages.append(message.split(":")[0])

    async with sim.running():
        await with_progress(lambda: sim.fetch(URL, view="outline"), report)
    assert len(set(messages)) > 1 and messages[-1] == "Reading page 97 of 100"


async def test_a_page_whose_skim_settles_the_count_is_not_laid_out(sim, laid_out):
    serve(sim, {90: b"BT /F1 10 Tf 50 700 Td (Close one valve.) Tj ET"})
    async with sim.running():
        reply = await sim.fetch(URL, find="valve", max_chars=500)
    assert reply["matches"] == 100 and "warnings" not in reply and len(laid_out) < 20


async def test_skims_are_not_trusted_once_a_page_that_is_shown_counts_otherwise(sim):
    accent = b"BT /F1 10 Tf 50 700 Td [(In Zu) 444 (\\250) -111 (rich.)] TJ ET"
    serve(sim, dict.fromkeys(range(1, 100), accent) | {100: text_stream("In Zurich.")})
    async with sim.running():
        reply = await sim.fetch(URL, find="Zurich", max_chars=500)
        await sim.fetch(URL, view="outline")  # lays out every page
        assert reply["matches"] == (await sim.fetch(URL, find="Zurich"))["matches"] == 1


async def test_a_long_file_is_read_by_two_workers_while_an_ordinary_page_does_not_wait(sim):
    serve(sim, {}, pages=240)
    sim.hosts["other.example"] = Response(article())
    sim.workers.cost = lambda job: 0.3 if isinstance(job, ReadPdfPages) else 0

    async def ordinary():
        await trio.sleep(0.5)
        return await timed(sim.fetch("http://other.example/"))

    async with sim.running():
        long, (short, wait) = await gather(timed(sim.fetch(URL, view="outline")), ordinary())
    assert long[1] < 2 and short["success"] and wait < 0.1  # ten jobs in a row take 3 s


async def test_since_shares_a_long_file_between_two_workers(sim):
    serve(sim, {}, pages=240)
    sim.workers.cost = lambda job: 0.3 if isinstance(job, ReadPdfPages) else 0
    async with sim.running():
        old = await sim.fetch(URL, view="outline")
        serve(sim, {200: POWER}, pages=240)
        sim.workers.cost = lambda job: len(getattr(job, "numbers", ())) / 100
        reply, wait = await timed(sim.fetch(URL, since=old["evidence_id"], fresh=True))
    assert "10^6 cells" in reply["content"] and wait < 1.5  # 2.4 s in a row


PAID = at(72, 500, "Paid to Peggy Quay in May, as the owners of the ship had agreed.", font=3)
REDACTION = box("0 0 0", 118, 497, 64, 12)
NAMED = text_stream("The clerk who wrote all of this down in the harbour's book is Peggy.")


@pytest.fixture(params=["scan", "plot"])
def redacted(request):
    """A page that is too costly to draw for a skim."""
    if request.param == "plot":
        shapes = "".join(box("0 0 1", n, 100, 3, 3) for n in range(550))
        return (prose() + PAID + REDACTION + shapes).encode()
    return f"{whole_page_picture(prose() + PAID + REDACTION)} 3 Tr {prose()} {PAID}".encode()


async def test_find_does_not_count_a_redacted_word_beyond_the_pages_shown(sim, redacted):
    serve(sim, dict.fromkeys(range(1, 21), NAMED) | {90: redacted})
    async with sim.running():
        assert (await sim.fetch(URL, find="Peggy", max_chars=300))["matches"] == 20


@pytest.mark.parametrize("search", [{"find": "Peggy"}, {"find": "Peggie Quay"}, {"focus": "Peggy"}])
@pytest.mark.parametrize("layout_s", [0, 60])
async def test_a_redacted_word_is_never_quoted(sim, redacted, search, layout_s):
    serve(sim, {90: redacted})
    sim.workers.cost = lambda job: (
        layout_s if isinstance(job, ReadPdfPages) and not job.skim and 90 in job.numbers else 0
    )
    async with sim.running(FETCH_DEADLINE_S=5):
        await sim.fetch(URL, max_chars=500)
        reply = await sim.fetch(URL, max_chars=500, **search)
    assert not reply.get("matches") and "Peggy" not in reply.get("content", "")
    assert any("Page 90: there was no time" in each for each in reply["warnings"]) == bool(layout_s)


async def test_redacted_words_do_not_crowd_a_seen_one_out_of_focus(sim, redacted):
    serve(sim, dict.fromkeys(range(1, 11), redacted) | {90: NAMED})
    async with sim.running():
        reply = await sim.fetch(URL, focus="Peggy Quay", max_chars=500)
    assert "book is Peggy." in reply["content"] and "Quay" not in reply["content"]


async def test_a_word_with_a_loose_accent_is_not_counted_as_one_without(sim):
    line = b"[(The ships that we have listed here all belong to owners in Z\250) 444 (urich.)] TJ"
    plain = text_stream("In Zurich.")
    serve(sim, dict.fromkeys(range(1, 41), plain) | {90: b"BT /F1 10 Tf 50 700 Td %s ET" % line})
    async with sim.running():
        assert (await sim.fetch(URL, find="Zurich", max_chars=200))["matches"] == 40


@pytest.mark.parametrize("search", ["find", "focus"])
async def test_a_word_whose_syllables_are_drawn_in_pieces_is_found(sim, search):
    # The vowel sign is drawn to the left of its letter, and each piece repeats the syllable.
    pieces = span("கெ", (78.7, 500, "B"), (72, 500, "B")) + span("ட்", (85.4, 500, "B"))
    pieces += span("நா", (92.1, 500, "B"), (98.8, 500, "B")) + "1 0 0 1 105.5 500 Tm (A) Tj"
    other = text_stream("close the valve.").decode()
    body = in_script("ம", *[other] * 60, f"BT /F1 10 Tf {pieces} ET")
    sim.hosts["site.example"] = Response(body, content_type="application/pdf")
    async with sim.running():
        reply = await sim.fetch(URL, max_chars=300, **{search: "கெட்நாம"})
    assert "கெட்நாம" in reply["content"] and "No match" not in reply["content"]


async def test_a_cell_that_is_merged_over_rows_counts_the_same_before_and_after_layout(sim):
    rules = [f"{x} 700 m {x} 620 l S" for x in (50, 330, 450, 550)]
    rules += [f"{330 if y in (660, 640) else 50} {y} m 550 {y} l S" for y in range(620, 701, 20)]
    rows = [("Berth", "Use"), ("North", "Grain"), ("South", "Coal"), ("West", "Timber")]
    table = at(55, 686, "Owner") + at(55, 646, "The harbour board of the free city and its guilds")
    for index, (berth, use) in enumerate(rows):
        table += at(335, 686 - 20 * index, berth) + at(455, 686 - 20 * index, use)
    named = dict.fromkeys(range(1, 21), text_stream("Ask the guilds."))
    serve(sim, named | {90: (table + " ".join(rules)).encode()})
    async with sim.running():
        before = await sim.fetch(URL, find="guilds", max_chars=200)
        await sim.fetch(URL, pages="90")
        assert before["matches"] == (await sim.fetch(URL, find="guilds"))["matches"] == 23


async def test_focus_checks_only_the_pages_that_it_shows_and_their_neighbours(sim, monkeypatch):
    checked, real = [], letters.find_doubts
    monkeypatch.setattr(letters, "find_doubts", lambda *given: checked.append(1) or real(*given))
    serve(sim, {77: NAMED})
    async with sim.running():
        assert "is Peggy." in (await sim.fetch(URL, focus="Peggy", max_chars=300))["content"]
    assert 0 < len(checked) < 20
    monkeypatch.delattr(jobs, "skim_pages")
    async with sim.running():
        assert "The clerk" in (await sim.fetch(URL, focus="clerk", max_chars=300))["content"]


async def test_find_after_focus_counts_no_unseen_word(sim):
    serve(sim, dict.fromkeys(range(1, 21), NAMED) | {90: (prose() + PAID + REDACTION).encode()})
    async with sim.running():
        await sim.fetch(URL, focus="clerk", max_chars=300)
        assert (await sim.fetch(URL, find="Peggy", max_chars=300))["matches"] == 20


async def test_focus_finds_the_words_of_a_shifted_font(sim):
    sentence = "The harbour is closed to ships of over 150 tons, and the fee for the rest is low."
    codes = bytes(ord(char) - 29 for char in sentence).hex()
    serve(sim, {77: (prose() + f"BT /F3 8 Tf 72 500 Td <{codes}> Tj ET").encode()})
    async with sim.running():
        assert sentence in (await sim.fetch(URL, focus="ships tons", max_chars=500))["content"]


async def test_focus_finds_the_words_of_a_note(sim):
    note = b"/Annots [<< /Subtype /Text /Rect [0 0 9 9] /Contents (Ask Joe) >>]"
    body = pdf_from_streams([NAMED] * 50, page_entries=note)
    before, _, after = body.rpartition(b"Ask Joe")
    sim.hosts["site.example"] = Response(
        before + b"Ask Kim" + after, content_type="application/pdf"
    )
    async with sim.running():
        assert "Ask Kim" in (await sim.fetch(URL, focus="Kim", max_chars=300))["content"]


async def test_a_running_head_wins_no_page_a_place_in_focus(sim):
    head, foot = text_stream("Turbine handbook", y=810), "Turbine Works Ltd   {}"
    pages = {n: head + prose().encode() + text_stream(foot.format(n), y=40) for n in range(1, 101)}
    pages[77] += text_stream("In a storm the crew must see that the turbine is stopped.", y=400)
    serve(sim, pages)
    async with sim.running():
        reply = await sim.fetch(URL, focus="turbine", max_chars=1000)
    assert "the turbine is stopped" in reply["content"]


async def test_focus_tells_apart_first_lines_that_differ_only_in_their_number(sim):
    body = (prose() + prose(y=600)).encode()
    serve(sim, {n: text_stream(f"Invoice {4000 + n}") + body for n in range(1, 101)})
    async with sim.running():
        reply = await sim.fetch(URL, focus="invoice 4077", max_chars=1000)
    assert "Invoice 4077" in reply["content"]


async def test_focus_finds_every_page_under_a_repeated_title(sim):
    title = b"BT /F2 24 Tf 72 790 Td (Turbines) Tj ET\n"
    serve(sim, dict.fromkeys((76, 77, 78), title + (prose() + prose(y=600)).encode()))
    async with sim.running():
        reply = await sim.fetch(URL, focus="turbines", max_chars=3000)
    assert reply["content"].count("Turbines") == 3
