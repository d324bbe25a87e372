"""Readers of archives. Each yields the name and the content of every regular file."""

import io
import os
import re
import subprocess
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from kinds import COMPRESSORS
from limits import MAX_FILE_BYTES, LimitError

Members = Iterator[tuple[str, IO[bytes]]]


@contextmanager
def output_of(*command: str) -> Iterator[IO[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        yield process.stdout
        process.stdout.read(1 << 20)  # The padding at the end.
    if process.returncode != 0:
        raise ValueError("it is damaged")


def read_zip(file: str, passwords: list[str]) -> Members:
    with zipfile.ZipFile(file) as archive:
        members = [info for info in archive.infolist() if not info.is_dir()]
        if any(info.flag_bits & 1 or info.compress_type not in (0, 8) for info in members):
            yield from read_7z(file, passwords)
            return
        for info in members:
            if info.external_attr >> 28 != 0o12:  # Not a link.
                yield info.filename, archive.open(info)


def list_7z(file: str, passwords: list[str]) -> tuple[str, list[tuple[str, int]]]:
    """The option with the right password, and each member's name and size."""
    entry = re.compile(r"^Path = (.*)\n(?:.+\n)*?Size = (\d+)((?:\n.+)*)", re.M)
    for option in ("-p" + password for password in passwords):
        with suppress(ValueError):
            with output_of("7z", "l", "-slt", "-ba", option, file) as stream:
                found = entry.findall(os.fsdecode(stream.read(8 << 20)))
            members = [(path, int(size)) for path, size, _ in found if int(size) > 0]
            # One member tells, so a bomb is not unpacked for each password.
            locked = [(int(size), path) for path, size, rest in found if "Encrypted = +" in rest]
            size, path = next((one for one in locked if one[0] > 0), (0, ""))
            if 0 < size <= MAX_FILE_BYTES:
                with output_of("7z", "t", "-spd", option, "--", file, path):
                    pass
            return option, members
    raise ValueError("it is damaged, or needs another password (--password)")


def read_7z(file: str, passwords: list[str]) -> Members:
    password, members = list_7z(file, passwords)
    # The members come out one after another, so their sizes cut the stream.
    with output_of("7z", "e", "-so", password, file) as stream:
        for path, size in members:
            if size > MAX_FILE_BYTES:
                raise LimitError(f"{path} unpacks to over 256 MiB")
            yield path, io.BytesIO(stream.read(size))


def members_of(archive: tarfile.TarFile) -> Members:
    for info in archive:
        if info.isreg() and (stream := archive.extractfile(info)):
            yield info.name, stream


def read_tar(file: str) -> Members:
    with tarfile.open(file) as archive:
        yield from members_of(archive)


def read_rar(file: str) -> Members:
    with (
        output_of("bsdtar", "-cf", "-", "@" + file) as stream,
        tarfile.open(fileobj=stream, mode="r|") as archive,
    ):
        yield from members_of(archive)


def read_compressed(file: str, name: str) -> Members:
    with open(file, "rb") as stream:
        head = stream.read(8)
    tool = next(tool for magic, tool in COMPRESSORS.items() if head.startswith(magic))
    with output_of(tool, "-dc", file) as output:
        yield re.sub(r"\.(t?gz|xz|bz2|zst)$", "", name, flags=re.I), output


def read_archive(file: str, kind: str, name: str, passwords: list[str]) -> Members:
    if kind == "compressed":
        return read_compressed(file, name)
    if kind in ("zip", "7z", "iso"):
        return (read_zip if kind == "zip" else read_7z)(file, passwords)
    return read_rar(file) if kind == "rar" else read_tar(file)
