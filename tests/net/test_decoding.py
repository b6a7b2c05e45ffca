import gzip
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from odysseus_web_mcp.net.decoding import BadEncoding, Decoder, zstd

PACKERS = [
    ("gzip", gzip.compress),
    ("gzip", lambda data: gzip.compress(data[:5]) + gzip.compress(data[5:])),
    ("gzip", lambda data: gzip.compress(data) + b"\0\0\0"),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("zstd", zstd.compress),
    ("zstd", lambda data: zstd.compress(data[:5]) + zstd.compress(data[5:])),
    ("GZIP, br", lambda data: brotli.compress(gzip.compress(data), quality=1)),
]


@pytest.mark.parametrize(("label", "pack"), [*PACKERS, ("none", bytes)])
@given(data=st.binary(max_size=300), step=st.integers(1, 40))
def test_any_split_of_the_input_decodes_whole(label, pack, data, step):
    packed, decoder = pack(data), Decoder(label)
    chunks = [packed[i : i + step] for i in range(0, len(packed), step)]
    assert b"".join(piece for chunk in chunks for piece in decoder.feed(chunk)) == data
    assert decoder.complete


@pytest.mark.parametrize(("label", "pack"), PACKERS)
def test_a_bomb_comes_out_in_small_pieces(label, pack):
    sizes = [len(piece) for piece in Decoder(label).feed(pack(bytes(8 << 20)))]
    assert sum(sizes) == 8 << 20
    assert max(sizes) <= 1 << 20


@pytest.mark.parametrize(("label", "pack"), PACKERS)
def test_a_cut_stream_is_not_complete(label, pack):
    decoder = Decoder(label)
    list(decoder.feed(pack(bytes(range(256)) * 40)[:-12]))
    assert not decoder.complete


@pytest.mark.parametrize(("pack", "trailer"), [(gzip.compress, 8), (zlib.compress, 4)])
def test_data_is_complete_without_its_trailer_but_not_with_less(pack, trailer):
    packed = pack(bytes(range(256)) * 999)
    for missing in range(trailer + 9):
        decoder = Decoder("gzip")
        list(decoder.feed(packed[: len(packed) - missing]))
        assert decoder.complete == (missing <= trailer)


@pytest.mark.parametrize("label", ["gzip", "br", "zstd"])
def test_damage_is_reported(label):
    with pytest.raises(BadEncoding):
        list(Decoder(label).feed(b"\xff" * 50))


@pytest.mark.parametrize(("label", "pack"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_countless_empty_parts_are_refused(label, pack):
    with pytest.raises(BadEncoding, match="parts"):
        list(Decoder(label).feed(pack(b"") * 5000))
