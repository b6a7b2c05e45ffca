"""Reads an image file, and scales a picture down to what a model can use."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import cast

from PIL import Image, ImageChops, ImageFilter, ImageOps

from odysseus_web_mcp.messages.documents import Document, Kind, Picture, Quality, Text
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MAX_IMAGE_PIXELS

# Only these: Pillow's reader for EPS would run Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF", "ICO")
_LONGEST_SIDE = 1568
_MOST_PIXELS = 1_150_000
_MOST_BYTES = 500_000
_SMALL_PNG_BYTES = 200_000
_FAINTEST_INK = 32  # opacity, of 255
_LIGHTEST_ON_WHITE = 200  # brightness, of 255


def read_image(body: bytes, url: str) -> Document:
    """Its format and size, from the header. The pixels are decoded by `image_picture`."""
    with _opened(body) as image:
        size = width, height = image.size
        description = f"{image.format} image, {width} × {height} pixels."
        is_series = getattr(image, "is_animated", False) and image.format != "MPO"
    notes: tuple[str, ...] = ()
    if is_series:
        notes += ("Only the first of this image's frames or pages is shown.",)
    scale = fitting_scale(*size)
    if max(size) > 3 * min(size) and scale < 0.5:  # a long screenshot
        notes += (f"The image is shown at {scale:.0%} of its size, so text may be unreadable.",)
    return Document(Kind.IMAGE, Quality.GOOD, Text(description), warnings=notes)


def image_picture(body: bytes) -> Picture:
    with _opened(body) as image:
        is_photo = image.format in ("JPEG", "MPO")
        image.draft(None, _fitted(*image.size))  # a JPEG can be decoded at a smaller size
        ImageOps.exif_transpose(image, in_place=True)
        return encode_picture(image, is_photo)


@contextmanager
def _opened(body: bytes) -> Iterator[Image.Image]:
    # Pillow's own check also covers the frames in a file. It refuses twice this number.
    Image.MAX_IMAGE_PIXELS = MAX_IMAGE_PIXELS // 2
    try:
        with warnings.catch_warnings(action="ignore"):
            yield Image.open(BytesIO(body), formats=_FORMATS)
    except Image.DecompressionBombError:
        limit = f"the limit of {MAX_IMAGE_PIXELS // 10**6} million pixels"
        message = f"The image is past {limit}. Look for a smaller version."
        raise Failure(Code.TOO_LARGE, message) from None
    except MemoryError:
        raise
    except Exception as error:  # its decoders raise many kinds
        message = "The image is damaged, cut short or too large to decode. Look for another copy."
        raise Failure(Code.UNREADABLE_DOCUMENT, message) from error


def fitting_scale(width: float, height: float) -> float:
    return min(_LONGEST_SIDE / max(width, height), math.sqrt(_MOST_PIXELS / (width * height)))


def _fitted(width: int, height: int) -> tuple[int, int]:
    scale = min(1, fitting_scale(width, height))
    return max(1, int(width * scale)), max(1, int(height * scale))


def encode_picture(image: Image.Image, is_photo: bool = False) -> Picture:
    """As PNG if that is small, else as JPEG. The file's metadata is left behind."""
    image = _scaled_on_background(image)
    image.info.clear()
    if not is_photo:
        data = _saved(image, "PNG", compress_level=3)
        if len(data) <= _SMALL_PNG_BYTES:
            return Picture("image/png", *image.size, data)
    for quality in range(85, 9, -15):
        data = _saved(image, "JPEG", quality=quality)
        if len(data) <= _MOST_BYTES:
            break
    return Picture("image/jpeg", *image.size, data)


def _scaled_on_background(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # more than 8 bits of grey, which `convert` would clip
        image = image.convert("F")
        brightest = max(1e-9, cast(float, image.getextrema()[1]))
        image = image.point(lambda value: value * (255 / brightest))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in "1LF" else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    image = image.resize(_fitted(*image.size), Image.Resampling.LANCZOS, reducing_gap=2)
    if mode != "RGBA":
        return image
    background = Image.new("RGB", image.size, (_ground_shade(image),) * 3)
    background.paste(image, mask=image)
    return background


def _ground_shade(image: Image.Image) -> int:
    """White if all ink shows on it, or else the grey that is furthest from every ink.

    Only ink that touches the clear ground counts: a label on a filled box shows on any ground.
    """
    alpha = image.getchannel("A")
    is_ink = alpha.point(lambda value: 255 if value >= _FAINTEST_INK else 0)
    is_near_ground = alpha.filter(ImageFilter.BoxBlur(1)).point(lambda value: 255 - value)
    counts = image.convert("L").histogram(mask=ImageChops.darker(is_ink, is_near_ground))
    if not any(counts[_LIGHTEST_ON_WHITE:]):
        return 255

    def clash(ground: int) -> float:
        # The root lets a few small labels count beside large shapes.
        return sum(math.sqrt(n) / (abs(ink - ground) + 8) ** 3 for ink, n in enumerate(counts))

    return min(range(255, -1, -5), key=clash)


def _saved(image: Image.Image, file_format: str, **options: int) -> bytes:
    output = BytesIO()
    image.save(output, file_format, **options)
    return output.getvalue()
