import random

import pytest

from odysseus_web_mcp.extract.html.walk.styles import effects_of
from tests.extract.html.pages import markdown

HIDING = [
    "color:rgba(0,0,0,0)",
    "color: hsl(0 0% 0% / 1%)",
    "color:#12345600",
    "transform:translateX(-9999px)",
    "transform: rotate(1deg) translate3d(0, -200em, 0)",
    "margin-left:-5000px",
    "position:fixed;left:300vw",
    "display:/**/none",
    "d\\69splay:\\6e one",
    'content:"/*";display:/**/none;content:"*/"',
    "opacity:0.01",
    "opacity:2%",
    "filter:opacity(0)",
    "font-size:.01em",
    "font: 0/0 a",
    "scale:0",
    "overflow:hidden;max-height:0",
    "background:white;color:#FFF",
    "color:rgb(255, 255, 255);background-color:#ffffff",
    "left:calc(-100vw - 2 * 10px)",
    "font-size:calc(1em - 16px)",
    "--shown:none;display:var(--shown)",
    "opacity:var(--a, var(--b, 0))",
    "--size:0;font-size:calc(var(--size) * 1px)",
    "text-indent:100%;white-space:nowrap;overflow:hidden",
    "color:navy;background:#000080",
    "margin:0;" * 200 + "opacity:0",
]
SHOWING = [
    "color:rgba(0,0,0,.87)",
    "color:rgb(9,0,0)",
    "opacity:.5",
    "font-size:1em",
    "font: 700 12px/1 a",
    "transform:translateX(-50%) scale(0.9)",
    "margin:0 auto;width:1200px",
    "line-height:0;overflow:hidden",
    "color:transparent;background-clip:text",
    "color:inherit;background:inherit",
    "opacity:0.001;will-change:transform",
    "/* display:none */ color:red",
    "--display:none",
    "left:calc(1200px - 1190px)",
    "left:calc(50% - 2000px / 0)",
    "font-size:calc(0px + 1em)",
    "--shown:block;display:var(--shown, none)",
    "font-size:.14rem",
    "position:absolute;left:1050px",
    "margin:0 -9999px;padding:0 9999px",
    "height:0;min-height:40px;overflow:hidden",
    "position:absolute;clip:rect(0 120px 100px 0)",
    "color:transparent;-webkit-text-stroke:1px black",
    "color:white;text-shadow:0 0 2px black",
    "color:#fff;background:#fff;background-image:linear-gradient(red, blue)",
]


@pytest.mark.parametrize("style", HIDING, ids=lambda style: style[:40])
def test_a_style_that_hides(style):
    assert markdown(f"<p>shown</p><div style='{style}'><p>secret</p></div>") == "shown"


@pytest.mark.parametrize("style", SHOWING)
def test_a_style_that_shows(style):
    assert markdown(f"<p style='{style}'>shown</p>") == "shown"


def test_the_slides_of_a_carousel_stay():
    track = '<div style="transform:translate3d(-2400px,0,0)"><div class="slide">kept</div></div>'
    assert markdown(track) == "kept"


def test_random_styles_raise_nothing_and_undo_no_hiding():
    pieces = [
        *HIDING[:-1],
        *SHOWING,
        *"(){}[];:,/\\\"'%#-.!@ \n\0",
        "/*",
        "*/",
        "1e999",
        "9" * 5000,
    ]
    pieces += ["color:", "color(", "rgb(", "opacity:", "font:", "transform:", "scale(", "url(", "0"]
    pieces += ["(" * 1100, "a{" * 1100]
    chance = random.Random(1)
    for _ in range(200):
        noise = "".join(chance.choices(pieces, k=chance.randint(1, 6)))
        assert effects_of(noise) >= 0
        assert effects_of(f"display:/**/none;{noise}") & effects_of("display:none"), noise
