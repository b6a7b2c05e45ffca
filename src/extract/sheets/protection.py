"""Opens a write-protected workbook. Excel scrambles it with a password that is built in."""

import io
from typing import Any

from odysseus_web_mcp.extract.office.failures import locked
from odysseus_web_mcp.extract.sheets.xls_records import BOF, FILEPASS, SHEET, UNUSED, records

_PASSWORD = "VelvetSweatshop"
_NEVER_SCRAMBLED = {*BOF, FILEPASS, 0x194, 0x195, 0xE1, 0x196, 0x138}
_BLOCK_BYTES = 1024
_MAX_HASH_ROUNDS = 1_000_000  # Excel asks for 100,000


def _with_key(body: bytes) -> Any:
    import msoffcrypto

    try:
        file = msoffcrypto.OfficeFile(io.BytesIO(body))
        if file.format != "ooxml":
            file.load_key(_PASSWORD)
        elif file.info.get("spinValue", 0) <= _MAX_HASH_ROUNDS:
            file.load_key(_PASSWORD, verify_password=True)
        else:
            raise locked()
    except MemoryError:
        raise
    except Exception:  # another password, or a method that the library lacks
        raise locked() from None
    return file


def unlocked_package(body: bytes) -> bytes:
    """The ZIP inside a locked file."""
    package = io.BytesIO()
    file = _with_key(body)
    try:
        file.decrypt(package)
    except MemoryError:
        raise
    except Exception:
        raise locked() from None
    return package.getvalue()


def unlocked_stream(body: bytes, stream: bytes) -> bytes:
    """An xls's records. The library's own way to these needs a temporary file."""
    from msoffcrypto.method.rc4 import DocumentRC4
    from msoffcrypto.method.rc4_cryptoapi import DocumentRC4CryptoAPI

    file, source = _with_key(body), io.BytesIO(stream)
    method = getattr(file, "type", "")  # the library sets none for a method that it lacks
    if method == "rc4":
        opened = DocumentRC4.decrypt(_PASSWORD, file.salt, source, _BLOCK_BYTES)
    elif method == "rc4_cryptoapi":
        opened = DocumentRC4CryptoAPI.decrypt(
            _PASSWORD, file.salt, file.keySize, source, _BLOCK_BYTES
        )
    else:
        raise locked()
    clear = bytearray(opened.getvalue())
    for start, kind, data in records(stream):  # their headers are not scrambled
        end = start + 4 + (len(data) if kind in _NEVER_SCRAMBLED else 4 if kind == SHEET else 0)
        clear[start:end] = stream[start:end]
        if kind == FILEPASS:
            clear[start : start + 2] = UNUSED
    return bytes(clear)
