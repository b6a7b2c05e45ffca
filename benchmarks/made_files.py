"""Inputs of each kind for the benchmarks of time. Each takes a range, which seeds its parts."""

import io
import json
import random
import tarfile
from functools import cache
from itertools import accumulate, product

from PIL import Image, ImageDraw

from tests.support.office import make_docx, make_xlsx
from tests.support.pdfs import make_pdf

_SYLLABLES = [first + second for first, second in product("bdfgklmnprstv", "aeiou")]
WORDS = random.Random(0).sample(["".join(each) for each in product(_SYLLABLES, repeat=3)], 5000)
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUESTION = f"{WORDS[300]} {WORDS[40]} {WORDS[900]}"
PHRASE = WORDS[20]


@cache
def sentence(seed, words=14):
    picked = random.Random(seed).choices(WORDS, cum_weights=_ZIPF, k=words)
    return " ".join(picked).capitalize() + "."


def page(sections, edition=0):
    """Editions differ in every twentieth section."""
    body = "".join(
        f'<h2 id="s{n}">{sentence(n, 3)}</h2><p>{sentence(n + edition * (n % 20 == 0), 40)}'
        f' <a href="/to/{n}">{sentence(-n, 3)}</a> {sentence(n + 0.5, 40)}</p>'
        for n in sections
    )
    return f"<title>Manual</title><main><h1>Manual</h1>{body}</main>"


def pdf(pages):
    return make_pdf(["\n".join(sentence(n + k / 40, 10) for k in range(40)) for n in pages])


def scan(pages):
    pictures = [Image.new("L", (1240, 1754), 255) for _ in pages]
    for n, picture in zip(pages, pictures, strict=True):
        text = "\n".join(sentence(n + k / 10, 9) for k in range(10))
        ImageDraw.Draw(picture).multiline_text((100, 100), text, font_size=26, spacing=14)
    file = io.BytesIO()
    pictures[0].save(file, "PDF", resolution=150, save_all=True, append_images=pictures[1:])
    return file.getvalue()


def word_file(paragraphs):
    runs = (f"<w:p><w:r><w:t>{sentence(n, 40)}</w:t></w:r></w:p>" for n in paragraphs)
    return make_docx("".join(runs))


def workbook(rows):
    cells = [[sentence(n, 2), n, n * 1.25, WORDS[n % 8]] for n in rows]
    return make_xlsx({"Orders": [["Item", "Id", "Price", "Region"], *cells]})


def tarball(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as archive:
        for n in members:
            body = "\n".join(sentence(n + k / 4, 60) for k in range(4)).encode()
            member = tarfile.TarInfo(f"kit-1.0/part{n // 50}/{n}.txt")
            member.size = len(body)
            archive.addfile(member, io.BytesIO(body))
    return file.getvalue()


def openapi(operations):
    paths = "".join(
        f"  /{WORDS[n % 5000]}/{n}:\n    get:\n      summary: {sentence(n, 5)}\n"
        f"      description: {sentence(-n, 20)}\n      responses:\n        '200':\n"
        "          $ref: '#/components/responses/Done'\n"
        for n in operations
    )
    done = "components:\n  responses:\n    Done:\n      description: It worked.\n"
    return f"openapi: 3.0.0\ninfo:\n  title: Kit\npaths:\n{paths}{done}"


def subtitles(cues):
    def clock(second):
        return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02},000"

    return "".join(f"{n + 1}\n{clock(n)} --> {clock(n + 1)}\n{sentence(n, 8)}\n\n" for n in cues)


def mkdocs_index(sections):
    docs = [
        {"location": f"p{n // 10}/#s{n}", "title": sentence(n, 3), "text": sentence(-n, 80)}
        for n in sections
    ]
    return json.dumps({"docs": docs})
