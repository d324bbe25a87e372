"""Assembles firmware images: with Debian's tools where there are any, and by hand otherwise."""

import csv
import io
import itertools
import lzma
import os
import random
import re
import stat
import struct
import subprocess
import tarfile
import zlib
from pathlib import Path

import pytest

NOISE = random.Random(1).randbytes(150_000)
FILES = {
    "bin/busybox": b"\x7fELF\1\2\1" + bytes(11) + b"\0\x08 BusyBox v1.2.3 " + NOISE,
    "bin/empty": b"",
    "etc/passwd": b"root::0:0:root:/:/bin/sh\n",
    "etc/text": b"the same line again\n" * 9000,
}
LINKS = {"bin/sh": "busybox", "etc/absolute": "/bin/busybox"}


def real_images(name="real_images.tsv"):
    """The rows of a table, as parameters that are skipped without the files."""
    folder = os.environ.get("BLASTCELL_TEST_FIRMWARE")
    skip = pytest.mark.skipif(not folder, reason="BLASTCELL_TEST_FIRMWARE is not set")
    with open(Path(__file__).with_name(name)) as table:
        return [
            pytest.param(
                row | {"image": Path(folder or "", row["file"])}, id=row["file"], marks=skip
            )
            for row in csv.DictReader(table, delimiter="\t")
        ]


def build(folder, command):
    """Runs a command that packs ./root into ./image, as a root who owns a device node."""
    for name, content in FILES.items():
        (folder / "root" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "root" / name).write_bytes(content)
    for name, target in LINKS.items():
        (folder / "root" / name).symlink_to(target)
    prepare = (
        "mkdir root/dev; mknod root/dev/console c 5 1; chown 12:34 root/etc/text; "
        "chmod 4755 root/bin/busybox; PATH=$PATH:/usr/sbin"
    )
    script = f"{prepare}; {command}"
    subprocess.run(["fakeroot", "sh", "-ec", script], cwd=folder, check=True, capture_output=True)
    return (folder / "image").read_bytes()


def tar(files, links=None):
    """A file that starts like a program or a script is executable."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, target in (links or {}).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            member.mode = 0o755 if content.startswith((b"#!", b"\x7fELF")) else 0o644
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def compiled(folder, source, *flags):
    subprocess.run(
        ["cc", "-xc", "-", "-o", folder / "a", *flags], input=source, text=True, check=True
    )
    return (folder / "a").read_bytes()


def with_libraries(*programs):
    listing = subprocess.check_output(["ldd", *programs], text=True)
    paths = {*programs, *re.findall(r"(/\S+) \(", listing)}
    return {str(path).lstrip("/"): Path(path).read_bytes() for path in paths}


def trx(payload):
    body = struct.pack("<HHIII", 0, 1, 28, 0, 0) + payload
    return b"HDR0" + struct.pack("<II", len(body) + 12, zlib.crc32(body) ^ 0xFFFFFFFF) + body


def raw_lzma(data):
    options = {"id": lzma.FILTER_LZMA1, "dict_size": 1 << 16}
    return lzma.compress(data, lzma.FORMAT_RAW, filters=[options])


def _folders():
    folders = {}
    for path in sorted([*FILES, *LINKS]):
        folder, name = path.split("/")
        folders.setdefault(folder, []).append((name, path))
    return folders


def old_squashfs(major, order, compress):
    """FILES and LINKS as squashfs 2 or 3, with one fragment a file."""

    def pack(*fields):
        number = total = 0
        for value, bits in fields:
            number = number | value << total if order == "little" else number << bits | value
            total += bits
        return number.to_bytes(total // 8, order)

    def new(*fields):  # Those that version 3 added.
        return fields if major == 3 else ()

    def metadata(content):
        return pack((len(compress(content)), 16)) + compress(content)

    block, wide = 1 << 16, 64 if major == 3 else 32
    data, inodes, listings, fragments = bytearray(119), bytearray(), bytearray(), []

    numbers = itertools.count(1)

    def inode(kind, mode, body):
        at = len(inodes)
        inodes.extend(
            pack((kind, 4), (mode, 12), (0, 8), (255, 8), *new((0, 32), (next(numbers), 32)))
        )
        inodes.extend(body)
        return at, kind

    def store(content):
        packed = min(content, compress(content), key=len)
        data.extend(packed)
        return len(packed) | (packed is content) << 24

    def leaf(path):
        if path in LINKS:
            return inode(
                3, 0o777, pack(*new((1, 32)), (len(LINKS[path]), 16)) + LINKS[path].encode()
            )
        content, start = FILES[path], len(data)
        whole = len(content) // block * block
        sizes = [(store(content[at : at + block]), 32) for at in range(0, whole, block)]
        fragment = len(fragments) if content else 0xFFFFFFFF
        if content:
            fragments.append(pack((len(data), wide), (store(content[whole:]), 32), *new((0, 32))))
        place = [(start, 64)] if major == 3 else [(0, 32), (start, 32)]
        return inode(2, 0o644, pack(*place, (fragment, 32), (0, 32), (len(content), 32), *sizes))

    def folder(children):
        at = len(listings)
        listings.extend(pack((len(children) - 1, 8), (0, 64 if major == 3 else 24)))
        for name, (offset, kind) in children:
            listings.extend(pack((offset, 13), (kind, 3), (len(name) - 1, 8), *new((0, 16))))
            listings.extend(name.encode())
        size = len(listings) - at + (3 if major == 3 else 0)
        return inode(
            1, 0o755, pack(*new((2, 32)), (size, 19), (at, 13), (0, 32), (0, wide // 4 + 16))
        )

    root, _ = folder([(f, folder([(n, leaf(p)) for n, p in e])) for f, e in _folders().items()])
    tables = []
    for table in (inodes, listings, b"".join(fragments)):
        tables.append(len(data))
        data.extend(metadata(bytes(table)))
    index = len(data)
    data.extend(pack((tables[2], wide), (0, 32)))
    places = [len(data), len(data) - 4, 0, tables[0], tables[1]]
    head = pack(
        (0x73717368, 32),
        (len(FILES) + len(LINKS) + len(_folders()) + 1, 32),
        *((place, 32) for place in places),
        *((major, 16), (3 - major, 16), (0, 16), (16, 16), (0, 8), (1, 8), (0, 8), (0, 32)),
        *((root, 64), (block, 32), (len(fragments), 32), (index, 32)),
        *((place, 64) for place in [*places, index, 2**64 - 1]),
    )
    return head + bytes(data[119:])


def yaffs2(prefix, page, spare, tags_at):
    """FILES and LINKS as YAFFS2."""
    out = bytearray()

    def chunk(owner, number, content):
        used = len(content) if number else 0xFFFF
        tags = b"\xff" * tags_at + struct.pack(prefix + "4I", 0x1000, owner, number, used)
        out.extend(content.ljust(page, b"\xff") + tags.ljust(spare, b"\xff"))

    def header(kind, parent, name, mode, size=0, target=""):
        owner = 257 + len(out) // page
        fields = (kind, parent, 0xFFFF, name.encode(), mode, size, target.encode())
        chunk(owner, 0, struct.pack(prefix + "IIH258sI20xI4x160s4x", *fields))
        return owner

    for folder, entries in _folders().items():
        parent = header(3, 1, folder, stat.S_IFDIR | 0o755)
        for name, path in entries:
            if path in LINKS:
                header(2, parent, name, stat.S_IFLNK | 0o777, target=LINKS[path])
                continue
            owner = header(1, parent, name, stat.S_IFREG | 0o644, len(FILES[path]))
            for at in range(0, len(FILES[path]), page):
                chunk(owner, at // page + 1, FILES[path][at : at + page])
    return bytes(out)
