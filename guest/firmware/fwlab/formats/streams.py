"""Compressed streams: gzip, bzip2, xz and LZMA."""

import bz2
import io
import lzma
import struct
import zlib
from collections.abc import Iterator

from ..limits import Budget
from .base import DAMAGE, Format, Found, NotThisFormat, expect

STEP = 1 << 14  # Of input. Deflate expands it to 17 MB at most.
MAX_PIECE = 1 << 24
CONVINCING = 1 << 12  # A coincidence fails before it has yielded this much.


def _pieces(stream: bz2.BZ2Decompressor | lzma.LZMADecompressor, step: bytes) -> Iterator[bytes]:
    yield stream.decompress(step, MAX_PIECE)
    while not stream.eof and not stream.needs_input:
        yield stream.decompress(b"", MAX_PIECE)


def _expand(
    stream: "zlib._Decompress | bz2.BZ2Decompressor | lzma.LZMADecompressor",
    data: memoryview,
    budget: Budget,
) -> Found:
    out, at = io.BytesIO(), 0
    try:
        while not stream.eof:
            step = bytes(data[at : at + STEP])
            if not step:
                raise ValueError("it is cut short")
            at += len(step)
            bounded = isinstance(stream, bz2.BZ2Decompressor | lzma.LZMADecompressor)
            for piece in _pieces(stream, step) if bounded else [stream.decompress(step)]:  # type: ignore[arg-type]
                budget.spend_bytes(len(piece))
                out.write(piece)
    except (*DAMAGE, OSError) as error:
        if out.tell() < CONVINCING:
            raise NotThisFormat from error
        raise ValueError(str(error)) from error
    expect(out.tell())
    return Found(at - len(stream.unused_data), f"{out.tell()} bytes", [("", out.getvalue())])


def _gzip(data: memoryview, budget: Budget) -> Found:
    return _expand(zlib.decompressobj(16 + zlib.MAX_WBITS), data, budget)


def _bzip2(data: memoryview, budget: Budget) -> Found:
    return _expand(bz2.BZ2Decompressor(), data, budget)


def _xz(data: memoryview, budget: Budget) -> Found:
    return _expand(lzma.LZMADecompressor(lzma.FORMAT_XZ), data, budget)


def _lzma(data: memoryview, budget: Budget) -> Found:
    # The header has no magic number, so every field has to be plausible.
    expect(len(data) >= 18)
    window, size, first, code = struct.unpack_from("<IqBI", data, 1)
    expect(1 << 16 <= window <= 1 << 27 and window.bit_count() <= 2)
    expect((size == -1 or 32 <= size < 1 << 32) and first == 0 and (code or size == -1))
    return _expand(lzma.LZMADecompressor(lzma.FORMAT_ALONE), data, budget)


FORMATS = (
    Format("gzip", (b"\x1f\x8b\x08",), _gzip),
    Format("bzip2", (b"1AY&SY",), _bzip2, magic_offset=4),
    Format("xz", (b"\xfd7zXZ\0",), _xz),
    Format("lzma", (b"\x5d\0\0", b"\x6d\0\0", b"\x6c\0\0", b"\x6e\0\0"), _lzma),
)
