"""One module a format."""

from . import (
    cpio,
    cramfs,
    esp32,
    ext,
    fit,
    hex_records,
    jffs2,
    romfs,
    squashfs,
    streams,
    tar,
    trx,
    ubi,
    ubifs,
    uimage,
    vendor,
    yaffs2,
    zip,
)

FORMATS = (
    *vendor.FORMATS,
    *streams.FORMATS,
    *hex_records.FORMATS,
    *(module.FORMAT for module in (uimage, trx, fit, esp32, ubi, zip, tar, cpio)),
    *(module.FORMAT for module in (squashfs, jffs2, ubifs, cramfs, romfs, yaffs2, ext)),
)
