"""The features that come from what a block says, rather than from where it is."""

import re
from collections.abc import Sequence

import numpy as np

from .blocks import Block, Layout
from .cues import CUES, cue_bits
from .metadata import Metadata
from .shape import Columns, Indices, Mask, Shape, indices

_OWN_TAGS = ("p", "li", "td", "select", "div", "figcaption")
_TAG_CODES = {tag: code for code, tag in enumerate(_OWN_TAGS)}
_SENTENCE_ENDS = frozenset('.!?。！？؟।"”)')
_PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?[€円元]")
_PUNCTUATION = bytes.maketrans(b"""!"#()*,-./:;?[]|'""", b" " * 17)
_STRESS = (" em ", " i ", " small ")
_BOLD = (" strong ", " b ")
_SAMPLE_BYTES = 96


def describe_wording(layout: Layout, shape: Shape, metadata: Metadata) -> Columns:
    texts = [block.text for block in layout.blocks]
    stated = f"{metadata.description} {metadata.linked_data.first('description')}"
    tags = indices([_TAG_CODES.get(element.tag, -1) for element in layout.elements])[shape.element]
    return {
        **{f"is_kind_{kind}": shape.kind == kind for kind in range(1, 4)},
        **{f"is_{tag}": tags == code for tag, code in _TAG_CODES.items()},
        "level": shape.level,
        "length": shape.length,
        "link_density": shape.link_density,
        "links": indices([len(block.spots) for block in layout.blocks]),
        "is_stressed": np.array([block.names.startswith(_STRESS) for block in layout.blocks]),
        "is_bold": np.array([block.names.startswith(_BOLD) for block in layout.blocks]),
        "is_pointer": np.array([_is_pointer(block) for block in layout.blocks]),
        **_characters(texts, shape),
        **_repeats(texts, shape, stated),
        **_words(texts, shape, f"{metadata.title} {stated[:300]}"),
    }


def _is_pointer(block: Block) -> bool:
    """A short label and then nothing but a link, as in "Read more: …"."""
    if len(block.spots) != 1:
        return False
    label = block.spots[0][0]
    return 0 < label < 30 and label + block.link_chars > len(block.text) - 3


def find_prices(texts: Sequence[str]) -> Mask:
    return np.array([len(text) < 60 and _PRICE.search(text) is not None for text in texts])


def _characters(texts: Sequence[str], shape: Shape) -> Columns:
    # Counted on the first bytes of all the blocks at once, which is far cheaper than one by one.
    samples = np.array([text[:_SAMPLE_BYTES].encode() for text in texts], f"S{_SAMPLE_BYTES}")
    heads = samples.view(np.uint8).reshape(-1, _SAMPLE_BYTES)
    sampled = np.minimum(shape.length, _SAMPLE_BYTES)
    is_price = find_prices(texts)
    return {
        "ends_sentence": np.array([text[-1] in _SENTENCE_ENDS for text in texts]),
        "ends_in_ellipsis": np.array([text.endswith(("…", "...", "…]")) for text in texts]),
        "digits": (heads - np.uint8(ord("0")) < 10).sum(axis=1) / sampled,
        "capitals": (heads - np.uint8(ord("A")) < 26).sum(axis=1) / sampled,
        "is_price": is_price,
        "prices_near": shape.around(is_price, -4, 4),
        "prices_on_page": float(is_price.sum()),
    }


def _first_places(keys: Sequence[str]) -> Indices:
    first: dict[str, int] = {}
    return indices([first.setdefault(key, index) for index, key in enumerate(keys)])


def _repeats(texts: Sequence[str], shape: Shape, stated: str) -> Columns:
    """Quoted posts and layouts for two screen sizes repeat text; the summary repeats the lead."""
    starts = [text[:50] for text in texts]
    first_copy = _first_places(starts)
    is_copy = first_copy != shape.index
    copied = shape.totals(is_copy * shape.size) / (shape.element_size + 1)
    in_summary = np.array([len(start) > 25 and start in stated for start in starts])
    holds_summary = np.where(shape.totals(in_summary) > 0, shape.share, 2)
    return {
        "copies": np.bincount(first_copy)[first_copy],
        "since_first_copy": shape.index - first_copy,
        "copied_near": shape.around(is_copy, -3, 3),
        "copied_1": copied[shape.larger[shape.element]],
        "in_summary": in_summary,
        "share_with_summary": shape.inherited(holds_summary, np.minimum)[shape.element],
    }


def _split(text: str) -> list[bytes]:
    return text[:400].lower().encode().translate(_PUNCTUATION).split()


def _words(texts: Sequence[str], shape: Shape, summary: str) -> Columns:
    topic = {word for word in _split(summary) if len(word) > 3}
    shared, cues = [], []
    for text in texts:
        words = _split(text[:200])
        shared.append(len(topic.intersection(words)))
        cues.append(cue_bits(words))
    on_topic = indices(shared)
    density = shape.totals(on_topic) / (shape.totals(np.minimum(shape.size, 200)) + 50)
    group = shape.larger[shape.element]
    return {
        "on_topic": on_topic,
        "on_topic_1": density[group] / (density[0] + 1e-3),
        "on_topic_2": density[shape.larger[group]] / (density[0] + 1e-3),
        **_cues(cues, shape),
    }


def _cues(bits: Sequence[int], shape: Shape) -> Columns:
    """Each kind of cue: in the block, around it, and in the short line that leads its section."""
    has_cue = np.unpackbits(np.array(bits, np.uint8)[:, None], axis=1, bitorder="little")
    held = shape.end - shape.start
    can_lead = has_cue * ((shape.length < 60) & (shape.link_density < 0.5))[:, None]
    smallness = (100 * (1 - shape.share) * (held > 1)).astype(np.uint8)
    leads = can_lead.take(shape.start, axis=0, mode="clip") * smallness[:, None]
    led = np.maximum(
        shape.inherited(leads, np.maximum)[shape.element], 90 * can_lead[shape.heading]
    )
    wider = shape.larger[shape.larger[shape.element]]
    sums = np.zeros((shape.count + 1, len(CUES)), np.float32)
    has_cue.cumsum(axis=0, out=sums[1:])
    near = (sums[shape.end[wider]] - sums[shape.start[wider]]) / (held[wider] + 2)[:, None]
    own = has_cue / np.sqrt(shape.length, dtype=np.float32)[:, None]
    return {
        f"{place}_{cue}": values[:, index]
        for place, values in (("led_by", led), ("near", near), ("says", own))
        for index, cue in enumerate(CUES)
    }
