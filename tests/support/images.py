"""Builds small images for tests."""

from io import BytesIO

from PIL import Image


def image_file(kind="PNG", size=(40, 20), colour="red", **options):
    Image.new("RGB", size, colour).save(file := BytesIO(), kind, **options)
    return file.getvalue()
