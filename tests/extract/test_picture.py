import random
import struct
import zlib
from io import BytesIO

import pytest
from PIL import Image

from odysseus_web_mcp.extract.picture import image_picture, read_image
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.failures import Code, Failure
from tests.support.images import image_file

URL = "https://example.com/x"


def pixels(body):
    return Image.open(BytesIO(image_picture(body).data)).convert("RGB")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF"])
def test_each_format_is_known_by_its_bytes_and_comes_as_png_or_jpeg(kind):
    body = image_file(kind)
    document = read_document(body, "text/html", URL)
    assert (document.kind, document.main.content) == (Kind.IMAGE, f"{kind} image, 40 × 20 pixels.")
    assert image_picture(body)[:3] == ("image/jpeg" if kind == "JPEG" else "image/png", 40, 20)
    assert pixels(body).getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=6)


def test_a_text_that_starts_like_a_bitmap_is_text():
    assert read_document(b"BMW sold more cars this year.", "", URL).kind is Kind.TEXT


@pytest.mark.parametrize(("size", "scaled"), [((4000, 1), (1568, 1)), ((1600, 1200), (1238, 928))])
def test_a_large_image_is_scaled_down(size, scaled):
    assert image_picture(image_file(size=size))[1:3] == scaled


def test_noise_stays_within_the_byte_limit():
    noise = Image.frombytes("RGB", (1000, 1000), random.Random(1).randbytes(3_000_000))
    noise.save(file := BytesIO(), "BMP")
    assert len(image_picture(file.getvalue()).data) <= 500_000


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "secret"})
    picture = image_picture(image_file("JPEG", exif=exif, comment="secret"))
    assert (picture.width, picture.height, b"secret" in picture.data) == (20, 40, False)


@pytest.mark.parametrize(("ink", "ground"), [("black", 255), ("white", 0)])
def test_a_clear_ground_contrasts_with_the_ink(ink, ground):
    logo = Image.new("RGBA", (9, 9))
    logo.paste(ink, (3, 3, 6, 6))
    logo.save(file := BytesIO(), "PNG")
    assert pixels(file.getvalue()).getpixel((0, 0)) == (ground,) * 3


@pytest.mark.parametrize("file_format", ["PNG", "GIF", "WEBP"])
@pytest.mark.parametrize("label", ["white", "black", "yellow", "gray", "dimgray", "silver"])
@pytest.mark.parametrize("bars", [("navy", "navy"), ("white", "black"), ("gray", "tomato")])
def test_a_small_label_of_any_colour_shows_beside_large_shapes(file_format, label, bars):
    chart = Image.new("RGBA", (200, 120))
    chart.paste(bars[0], (10, 20, 90, 110))
    chart.paste(bars[1], (110, 20, 190, 110))
    chart.paste(label, (20, 5, 30, 7))
    chart.save(file := BytesIO(), file_format, lossless=True)
    shown = pixels(file.getvalue()).convert("L")
    assert abs(shown.getpixel((25, 5)) - shown.getpixel((0, 0))) >= 40


def test_a_white_label_on_a_filled_box_keeps_the_white_ground():
    button = Image.new("RGBA", (40, 40))
    button.paste("navy", (5, 5, 35, 35))
    button.paste("white", (15, 15, 25, 25))
    button.save(file := BytesIO(), "PNG")
    assert pixels(file.getvalue()).getpixel((0, 0)) == (255, 255, 255)


def test_sixteen_bit_grey_is_not_clipped():
    image = Image.new("I;16", (2, 1), 40_000)
    image.putpixel((0, 0), 20_000)
    image.save(file := BytesIO(), "PNG")
    assert pixels(file.getvalue()).getpixel((0, 0))[0] == pytest.approx(127, abs=1)


def test_a_pixel_bomb_is_refused_by_its_header():
    body = image_file()
    header = b"IHDR" + struct.pack(">II", 7100, 7100) + body[24:29]
    bomb = body[:12] + header + struct.pack(">I", zlib.crc32(header)) + body[33:]
    with pytest.raises(Failure, match="50 million pixels") as caught:
        read_document(bomb, "image/png", URL)
    assert caught.value.code is Code.TOO_LARGE


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "TIFF"])
def test_a_damaged_image_is_shown_or_refused(kind):
    chance = random.Random(kind)
    codes = set()
    for _ in range(25):
        body = bytearray(image_file(kind))
        body[chance.randrange(len(body))] = chance.randrange(256)
        try:
            image_picture(bytes(body[: chance.choice([None, len(body) // 2])]))
        except Failure as failure:
            codes.add(failure.code)
    assert codes - {Code.TOO_LARGE} == {Code.UNREADABLE_DOCUMENT}


def test_a_long_screenshot_says_how_far_it_shrinks():
    Image.new("1", (800, 12000)).save(output := BytesIO(), "PNG")
    assert "13% of its size" in read_image(output.getvalue(), "").warnings[0]
