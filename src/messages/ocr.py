"""Tesseract's language data: where it is, which of it is used, and how to install it."""

import os
import sys
from pathlib import Path

_USUAL_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/opt/homebrew/share/tessdata",
    "/usr/local/share/tessdata",
    r"C:\Program Files\Tesseract-OCR\tessdata",
    r"~\AppData\Local\Programs\Tesseract-OCR\tessdata",
)
_NOT_LANGUAGES = {"osd", "equ", "snum"}
_MOST_LANGUAGES = 3  # each adds time and memory to every page
_COMMANDS = {"darwin": "brew install tesseract", "win32": "winget install UB-Mannheim.TesseractOCR"}
INSTALL_COMMAND = _COMMANDS.get(sys.platform, "sudo apt install tesseract-ocr-eng")


def find_data(given: Path | None) -> Path | None:
    """The folder, if it has a language. It is looked for anew, so an install needs no restart."""
    usual = (Path(os.path.expanduser(folder)) for folder in _USUAL_FOLDERS)
    folders = [given, given / "tessdata"] if given else filter(Path.is_absolute, usual)
    return next(filter(languages_in, folders), None)


def languages_in(folder: Path) -> list[str]:
    """All that it has. Of more than a few, only English, or else the first."""
    try:
        names = [name for name in os.listdir(folder) if name.endswith(".traineddata")]
    except OSError:
        return []
    found = {name.removesuffix(".traineddata") for name in names if os.path.isfile(folder / name)}
    # A "+" or a "~" in a name would ask for a file that is not there.
    usable = (name for name in found - _NOT_LANGUAGES if name.isidentifier())
    languages = sorted(usable, key=lambda name: (name != "eng", name))
    return languages if len(languages) <= _MOST_LANGUAGES else languages[:1]
