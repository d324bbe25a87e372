"""Vendors' headers. They are named and stepped over; the search finds what follows them."""

import struct

from ..limits import Budget
from ..tree import decode_name
from .base import Format, Found, Unsupported, expect


def _tp_link(data: memoryview, _: Budget) -> Found:
    expect(len(data) >= 512)
    vendor, version = decode_name(data[4:28]), decode_name(data[28:64])
    hardware, kernel_offset = struct.unpack_from(">I60xI", data, 64)
    expect(kernel_offset == 512 and vendor and (vendor + version).isprintable())
    return Found(512, f"{vendor} {version}, hardware {hardware:08x}")


def _cybertan(data: memoryview, _: Budget) -> Found:
    expect(len(data) >= 32 and bytes(data[:4]).isalnum())
    return Found(32, f"{decode_name(data[:4])} version {data[11]}.{data[12]}.{data[13]}")


def _netgear(data: memoryview, _: Budget) -> Found:
    size = int.from_bytes(data[4:8], "big")
    expect(40 < size <= min(len(data), 128))
    board = decode_name(data[40:size])
    expect(board and board.isprintable())
    return Found(size, board)


def _seama(data: memoryview, _: Budget) -> Found:
    expect(len(data) >= 12)
    reserved, meta_size, payload_size = struct.unpack_from(">HHI", data, 4)
    start = 28 if payload_size else 12  # A digest comes only with a payload.
    expect(reserved == 0 and meta_size <= 1024 and start + meta_size + payload_size <= len(data))
    return Found(start + meta_size, decode_name(data[start : start + meta_size]))


def _encrypted(data: memoryview, _: Budget) -> Found:
    # A program that mentions the marker is not ciphertext.
    expect(len(set(data[:4096])) > 250)
    raise Unsupported("it is encrypted")


FORMATS = (
    Format("tp-link", (b"\1\0\0\0TP-LINK", b"\1\0\0\0OpenWrt"), _tp_link),
    Format("cybertan", (b"U2ND",), _cybertan, magic_offset=14),
    Format("netgear-chk", (b"*#$^",), _netgear),
    Format("seama", (b"\x5e\xa3\xa4\x17",), _seama),
    Format("openssl-enc", (b"Salted__",), _encrypted),
    Format("d-link-shrs", (b"SHRS",), _encrypted),
)
