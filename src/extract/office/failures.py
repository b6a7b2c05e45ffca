"""The refusals that the Office readers share."""

from odysseus_web_mcp.messages.failures import Code, Failure


def locked() -> Failure:
    return Failure(
        Code.UNREADABLE_DOCUMENT,
        "This file is locked with a password or DRM. Look for an unlocked copy.",
    )


def broken() -> Failure:
    return Failure(
        Code.UNREADABLE_DOCUMENT,
        "This Office file or book is damaged or cut short. Try again with fresh: true, "
        "or look for another copy.",
    )


def too_large(reason: str) -> Failure:
    return Failure(Code.TOO_LARGE, f"This file {reason}. Look for a smaller one, or a part of it.")
