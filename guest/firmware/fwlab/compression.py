"""Decompressors for the blocks of filesystems. Each returns at most `limit` bytes."""

import ctypes
import lzma
import zlib
from collections.abc import Callable
from functools import cache

Codec = Callable[[bytes, int], bytes]


@cache
def _library(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(name)


def inflate(block: bytes, limit: int) -> bytes:
    return zlib.decompressobj().decompress(block, max(limit, 1))


def inflate_raw(block: bytes, limit: int) -> bytes:
    return zlib.decompressobj(-zlib.MAX_WBITS).decompress(block, max(limit, 1))


def xz(block: bytes, limit: int) -> bytes:
    return lzma.LZMADecompressor(lzma.FORMAT_XZ).decompress(block, limit)


def lzma_raw(block: bytes, limit: int, lc: int = 3, lp: int = 0, pb: int = 2) -> bytes:
    """An LZMA stream with no header. Lacking an end marker, it may yield a few extra bytes."""
    options = {"id": lzma.FILTER_LZMA1, "lc": lc, "lp": lp, "pb": pb, "dict_size": max(limit, 4096)}
    return lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=[options]).decompress(block, limit)


def lzma_after(header_size: int) -> Codec:
    """LZMA behind a header whose first byte packs lc, lp and pb."""

    def decode(block: bytes, limit: int) -> bytes:
        packed = block[0]
        return lzma_raw(block[header_size:], limit, packed % 9, packed // 9 % 5, packed // 45)

    return decode


def lzo(block: bytes, limit: int) -> bytes:
    out, size = ctypes.create_string_buffer(limit), ctypes.c_size_t(limit)
    decompress = _library("liblzo2.so.2").lzo1x_decompress_safe
    if decompress(block, ctypes.c_size_t(len(block)), out, ctypes.byref(size), None) != 0:
        raise ValueError("an LZO block is corrupt")
    return ctypes.string_at(out, size.value)


def lz4(block: bytes, limit: int) -> bytes:
    out = ctypes.create_string_buffer(limit)
    size = _library("liblz4.so.1").LZ4_decompress_safe(block, out, len(block), limit)
    if size < 0:
        raise ValueError("an LZ4 block is corrupt")
    return ctypes.string_at(out, size)


def zstd(block: bytes, limit: int) -> bytes:
    out = ctypes.create_string_buffer(limit)
    decompress = _library("libzstd.so.1").ZSTD_decompress
    decompress.restype = ctypes.c_ssize_t
    size = decompress(out, ctypes.c_size_t(limit), block, ctypes.c_size_t(len(block)))
    if size < 0:
        raise ValueError("a Zstandard block is corrupt")
    return ctypes.string_at(out, size)


def exactly(size: int, data: bytes | memoryview) -> bytes:
    """The first `size` bytes. A short block must never pass as a short file."""
    if len(data) < size:
        raise ValueError("it is cut short")
    return bytes(data[:size])
