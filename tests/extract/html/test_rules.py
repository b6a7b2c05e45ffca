"""Single rules, with the model's opinion of each block given by the test."""

import numpy as np

from odysseus_web_mcp.extract.html.content.main_content import apply_rules
from odysseus_web_mcp.extract.html.content.shape import PageShape
from odysseus_web_mcp.extract.html.page import survey
from tests.extract.html.pages import PARAGRAPHS, PROSE, URL, templated


def kept_text(content, chances):
    """`chances` maps a piece of a block's text to its chance. Other blocks have next to none."""
    page = survey(templated(content), URL)
    texts = [block.text for block in page.layout.blocks]
    chance = [next((c for piece, c in chances.items() if piece in text), 0.001) for text in texts]
    shape = PageShape(page.layout, page.metadata)
    kept = apply_rules(page.layout, shape, page.metadata, np.array(chance, np.float32))
    return "\n".join(text for text, is_kept in zip(texts, kept, strict=True) if is_kept)


SURE = dict.fromkeys(PARAGRAPHS, 0.99)


def test_a_table_within_the_text_stays_though_its_box_is_named_a_widget():
    table = '<div class="widget"><table><tr><th>Day<th>Tide<tr><td>Monday<td>4 m</table></div>'
    assert "Monday" in kept_text(PROSE + table + PROSE, {**SURE, "Monday": 0.15})
    assert "Monday" not in kept_text(PROSE + PROSE + table, {**SURE, "Monday": 0.15})


def test_a_table_of_details_stays_once_though_it_is_far_from_the_text():
    table = '<div class="specs"><table><tr><th>Oar<th>Length<tr><td>Ash<td>2 m</table></div>'
    body = PROSE + "<p>Often bought together</p>" * 5 + table * 2
    assert kept_text(body, {**SURE, "Ash": 0.15}).count("Ash") == 1
    assert "Ash" not in kept_text(body.replace("specs", "box"), {**SURE, "Ash": 0.15})


def test_a_listing_in_a_comment_is_not_added_to_the_article():
    listing, chances = "<pre>tide --all</pre>", {**SURE, "--all": 0.1}
    assert "--all" in kept_text(f"{PROSE}<div>{listing}</div>", chances)
    assert "--all" not in kept_text(f'{PROSE}<div class="comment">{listing}</div>', chances)


def test_a_card_that_is_one_long_link_is_no_menu():
    card = f'<p><a href="/course">Course: {PARAGRAPHS[0][1:]} {PARAGRAPHS[1][1:]}</a></p>'
    assert "Course" in kept_text(PROSE + card, {**SURE, "Course": 0.7})


def test_an_answer_keeps_the_short_lines_among_its_paragraphs():
    def post(number, body):
        stamp = f'<a class="author" href="/u/{number}">Ann</a><time>2024-05-0{number}</time>'
        return f'<div class="post" id="post-{number}">{stamp}{body}</div>'

    bodies = [f'<div class="post-body"><p>{text}</p></div>' for text in PARAGRAPHS[:3]]
    bodies[2] += f"<div><p>{PARAGRAPHS[3]}</p><p>First, the wall.</p></div>"
    thread = "".join(post(number, body) for number, body in enumerate(bodies, 1))
    assert "First, the wall." in kept_text(thread, {**SURE, "First,": 0.95})
