"""The main content of pages in any script, and of the kinds that drown a short text."""

import json

import numpy as np
import pytest

from odysseus_web_mcp.extract.html.content import letters
from odysseus_web_mcp.extract.html.content.letters import Letters
from odysseus_web_mcp.extract.html.content.main_content import choose
from odysseus_web_mcp.extract.html.page import survey
from tests.extract.html.pages import PARAGRAPHS, PROSE, SENTENCES, URL, read, templated

# A headline, two paragraphs, and a teaser on another subject.
STORIES = {
    "chinese": (
        "港口防波堤将于春季开始维修",
        "港务局昨天宣布，港口防波堤将于春季开始维修，届时渡轮将暂时改停东码头。",
        "工程师发现，防波堤自上次测量以来已下沉四厘米，议会将在下月表决维修预算。",
        "十种你从未听说过的海鸥，第七种让所有人都大吃一惊",
    ),
    "greek": (
        "Ο λιμενοβραχίονας θα επισκευαστεί την άνοιξη",
        "Το λιμεναρχείο ανακοίνωσε χθες ότι ο λιμενοβραχίονας θα επισκευαστεί την άνοιξη.",
        "Οι μηχανικοί διαπίστωσαν ότι έχει υποχωρήσει τέσσερα εκατοστά από την τελευταία μέτρηση.",
        "Δέκα πράγματα που δεν ξέρατε για τους γλάρους και τις φωλιές τους",
    ),
    "russian": (
        "Волнолом в порту отремонтируют весной",
        "Управление порта сообщило вчера, что волнолом отремонтируют весной, а паромы перенесут.",
        "Инженеры выяснили, что со времени последнего замера стена осела на четыре сантиметра.",
        "Десять фактов о чайках, которых вы никогда не знали раньше",
    ),
    "polish": (
        "Falochron w porcie zostanie naprawiony wiosną",
        "Zarząd portu ogłosił wczoraj, że falochron zostanie naprawiony wiosną przyszłego roku.",
        "Inżynierowie ustalili, że od ostatniego pomiaru mur osiadł o cztery centymetry.",
        "Dziesięć rzeczy, których nie wiecie o mewach i ich gniazdach",
    ),
}


def test_a_letter_counts_once_in_any_alphabet_and_an_ideograph_as_its_translation():
    assert Letters(["harbour", "λιμένας", "гаванью", "港口"]).length.tolist() == [7, 7, 7, 6]


def test_punctuation_counts_alike_in_every_script():
    found = Letters(["a, b.", "港，口。", "أ، ب؟", "क, ख।"])
    assert found.counts[letters.COMMA].tolist() == [1, 1, 1, 1]
    assert (found.last == letters.STOP).all()


@pytest.mark.parametrize("language", STORIES)
def test_a_short_story_on_an_old_page_is_not_drowned_in_teasers(language):
    title, first, second, teaser = STORIES[language]
    boxes = "".join(
        f'<div class="b{kind}"><div class="t{kind}">{teaser[:8]}</div><ul class="l{kind}">'
        + "".join(f'<li><a href="/{kind}/{n}">{teaser} {n}</a></li>' for n in range(8))
        + f'</ul><div class="z{kind}"><a href="/{kind}">{teaser}</a> {teaser}…</div></div>'
        for kind in "abcde"
    )
    story = f'<div class="tt">{title}</div><div class="zw">{first}<br><br>{second}</div>'
    body = f'<div class="w"><div class="x">{story}</div><div class="y">{boxes}</div></div>'
    content = read(body, f"<title>{title} - Port</title>").main.content
    assert first in content and second in content
    assert teaser not in content


def card(number, title, text):
    heading = f'<h3><a href="/{number}">{title}</a></h3>'
    return f'<div class="k"><img src="{number}.jpg">{heading}<p>{text}</p></div>'


@pytest.mark.parametrize("language", STORIES)
def test_a_short_story_is_not_taken_for_the_opening_of_a_listing(language):
    title, first, second, teaser = STORIES[language]
    cards = "".join(
        card(n, f"{n} {teaser}", f"{n} {teaser}, {teaser}, {teaser}.") for n in range(20)
    )
    story = f'<article><h1>{title}</h1><div class="t"><p>{first}</p><p>{second}</p></div></article>'
    head = f'<title>{title}</title><meta name="description" content="{first}">'
    head += '<meta property="og:type" content="article">'
    content = read(templated(f'{story}<div class="m">{cards}</div>'), head).main.content
    assert first in content and second in content
    assert teaser not in content


def test_a_listing_keeps_the_teasers_after_its_opening():
    cards = "".join(
        card(n, f"Harbour news, week {n}", f"Week {n}: {PARAGRAPHS[n % 6]}") for n in range(20)
    )
    opening = "<h1>Harbour news</h1><p>All our reports from the harbour, with the newest first.</p>"
    page = read(templated(f'{opening}<div class="m">{cards}</div>'), "<title>Harbour news</title>")
    assert page.main.content.count("Week ") == 20


def test_menus_of_links_and_line_breaks_stay_out_of_a_page_laid_out_as_a_table():
    title, first, second, teaser = STORIES["russian"]
    menu = "".join(f'<a href="/{n}">{teaser} {n}</a><br>' for n in range(30))
    story = f"<b>{title}</b><br><br>{first}<br><br>{second}"
    body = f"<table><tr><td>{menu}<td>{story}<td>{menu}<tr><td colspan=3>© 2011</table>"
    content = read(body, f"<title>{title}</title>").main.content
    assert first in content and second in content
    assert teaser not in content


def test_long_comments_do_not_replace_a_short_article():
    comments = "".join(
        f'<li class="comment"><div class="comment-author">Reader {n}</div>'
        f'<time datetime="2024-05-0{n + 1}">May {n + 1}</time>'
        f'<div class="comment-content"><p>I disagree. {text}</p></div></li>'
        for n, text in enumerate(PARAGRAPHS)
    )
    story = "The ferry to the islands will not sail on Friday, because a storm is on its way."
    content = f'<article><h1>No ferry on Friday</h1><div class="entry-content"><p>{story}</p>'
    content += f'</div></article><div id="comments"><ol class="comment-list">{comments}</ol></div>'
    assert story in read(templated(content), "<title>No ferry on Friday</title>").main.content


@pytest.mark.parametrize("is_stated", [True, False])
def test_a_recipe_keeps_its_ingredients_and_steps(is_stated):
    ingredients = ["4 herrings", "200 g oatmeal", "1 lemon", "Salt"]
    steps = ["Split the herrings.", "Press them into the oatmeal.", "Fry for 3 minutes a side."]
    recipe = {"@type": "Recipe", "recipeIngredient": ingredients, "recipeInstructions": steps}
    head = '<title>Herring in oatmeal</title><meta property="og:type" content="article">'
    if is_stated:
        head += f'<script type="application/ld+json">{json.dumps(recipe)}</script>'
    card = f'<h2>Ingredients</h2><ul class="ingredients"><li>{"<li>".join(ingredients)}</ul>'
    card += f'<h2>Method</h2><ol class="instructions"><li>{"<li>".join(steps)}</ol>'
    body = f'<article><h1>Herring in oatmeal</h1>{PROSE}<div class="recipe-card">{card}</div>'
    content = read(templated(f"{body}</article>"), head).main.content
    assert [line for line in ingredients + steps if line not in content] == []


@pytest.mark.parametrize("step", ["<li>{}</li>", '<div class="s"><img src="s.jpg"><p>{}</p></div>'])
def test_a_recipe_that_no_name_marks_keeps_its_lists_after_a_long_opening(step):
    ingredients = ["4 Heringe", "200 g Haferflocken", "1 Zitrone", "Salz"]
    steps = ["Die Heringe teilen.", "In die Flocken drücken.", "Je Seite drei Minuten braten."]
    head = '<title>Hering in Hafer</title><meta property="og:type" content="article">'
    body = f'<h1>Hering in Hafer</h1><div class="txt">{PROSE}</div>'
    body += f'<div class="a"><h2>Zutaten</h2><ul><li>{"<li>".join(ingredients)}</ul></div>'
    body += f'<div class="b"><h2>Zubereitung</h2><ol>{"".join(map(step.format, steps))}</ol></div>'
    content = read(templated(body), head).main.content
    assert [line for line in ingredients + steps if line not in content] == []


def test_dropping_the_text_that_the_description_begins_counts_as_a_loss():
    class Mistaken:
        def probabilities(self, columns, shape):
            return np.where(shape.within("<blockquote>"), 1, 0).astype(np.float32)

    def left_out(description):
        head = f'<meta name="description" content="{description}">'
        other = f"<blockquote>{'Gulls nest on the cliffs in their thousands. ' * 9}</blockquote>"
        page = survey(head + templated(f"<div><p>{SENTENCES[0]}</p></div>{other}"), URL)
        return choose(page.layout, page.metadata, Mistaken())[1]

    assert left_out(SENTENCES[0]) > left_out("News from the coast")
