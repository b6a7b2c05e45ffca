"""SRT and WebVTT as what is said, so that a search reads across cues and gives the time."""

import re
from bisect import bisect_left

from odysseus_web_mcp.excerpts.blocks import Span
from odysseus_web_mcp.messages.excerpts import Places
from odysseus_web_mcp.text.characters import decode_entities, one_line

_TIME = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}"
_TIMING = re.compile(rf"[ \t]*({_TIME})(?:[.,:]\d{{1,3}})?[ \t]*-->[ \t]*{_TIME}")
_FIRST_LINES = re.compile(rf"\s*+(?:WEBVTT|(?:.*[\r\n]+){{0,4}}?{_TIMING.pattern})")
_LINE_END = re.compile(r"\r{0,20}+\n|\r")
_TAG = re.compile(r"</?[a-zA-Z\d][^<>]{0,200}>|\{\\[^{}]{0,200}\}")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})? ([^<>]{1,80})>")
_NAMED = re.compile(r"([^:]{1,80}): (.+)")  # how Zoom starts each cue
_WORD_TIME = re.compile(r"<\d\d:\d\d")


def transcript(text: str, within: Span | None = None) -> tuple[str, Places] | None:
    """One line for each line of speech, and each one's place. None for any other text."""
    if "-->" not in text or not _FIRST_LINES.match(text[:1000]):
        return None
    is_rolling = bool(_WORD_TIME.search(text))  # automatic captions repeat the line before
    lines = _LINE_END.split(text) if "\r" in text else text.split("\n")
    timings = [_TIMING.match(line) if "-->" in line else None for line in lines]
    wanted = range(len(lines) + 1)
    if within:
        starts = [0, *map(re.Match.end, _LINE_END.finditer(text))]
        wanted = range(bisect_left(starts, within[0]) + 1, bisect_left(starts, within[1]) + 1)
    said: list[str] = []
    cues: list[tuple[int, str]] = []
    place, offset, speaker = "", 0, ""
    for number, (line, timing) in enumerate(zip(lines, timings, strict=True), 1):
        if timing:
            place = f"#L{number}, {timing[1]}"
        elif not line and cues and cues[-1][1] == place:
            place = ""  # the cue is over: a note or the next cue's name may follow
        elif place and line and number in wanted:
            words = one_line(decode_entities(_TAG.sub("", line)))
            is_counter = words.isdecimal() and number < len(lines) and timings[number]
            if is_counter or not words:
                continue
            voice = _VOICE.search(line) if "<v" in line else None
            if voice:
                words = f"{one_line(decode_entities(voice[1]))}: {words}"
            named = _NAMED.fullmatch(words) if ": " in words else None
            if named and (voice or timings[number - 2]):
                # A name stands only at a turn, so that a quote can span cues.
                words, speaker = named[2] if named[1] == speaker else words, named[1]
            if not (is_rolling and said and said[-1] == words):
                cues.append((offset, place))
                said.append(words)
                offset += len(words) + 1
            elif cues[-1][1] != place:
                cues.append((offset, place))
    return ("\n".join(said), Places("line", cues=tuple(cues))) if said else None
