"""unpack.py FILE TYPE NAME [PASSWORD...]

Opens an archive or a mail, and those within it. Prints {"files": [{"path", "file"}], "problems"},
where `path` is a member's own name in base64. Members are written under numbers, never under
their names.
"""

import base64
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

MAX_FILES = 500
MAX_DEPTH = 5
MAX_FILE_BYTES = 256 << 20
MAX_BYTES = 512 << 20
COMPRESSORS = {
    b"\x1f\x8b": "gzip",
    b"\xfd7zXZ\0": "xz",
    b"BZh": "bzip2",
    b"\x28\xb5\x2f\xfd": "zstd",
}


class LimitError(Exception):
    """Ends all unpacking."""


@contextmanager
def output_of(*command: str) -> Iterator[IO[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        yield process.stdout
    if process.returncode != 0:
        raise ValueError("it is damaged")


def kind_of(file: str, name: str) -> str:
    with open(file, "rb") as stream:
        head = stream.read(512)
    if head.startswith((b"#!", b"\x7fELF")):
        return ""
    if head.startswith(b"PK\3\4"):
        return "zip"
    if head.startswith(b"7z\xbc\xaf\x27\x1c"):
        return "7z"
    if head[257:262] == b"ustar":
        return "tar"
    if head.startswith(tuple(COMPRESSORS)):
        return "compressed"
    return "eml" if name.lower().endswith(".eml") else ""


class Unpacker:
    def __init__(self, passwords: list[str]) -> None:
        self.passwords = [*passwords, "infected"]
        self.folder = tempfile.mkdtemp(dir="/var/tmp")
        self.files: list[dict[str, str]] = []
        self.problems: list[str] = []
        self.count = 0
        self.size = 0

    def save(self, stream: IO[bytes]) -> str:
        self.count += 1
        if self.count > MAX_FILES:
            raise LimitError(f"there are more than {MAX_FILES} files")
        file = f"{self.folder}/{self.count}"
        with open(file, "wb") as out:
            while piece := stream.read(1 << 20):
                self.size += len(piece)
                if self.size > MAX_BYTES or out.tell() + len(piece) > MAX_FILE_BYTES:
                    raise LimitError("it unpacks to over 256 MiB in one file, or 512 MiB in all")
                out.write(piece)
        return file

    def open(self, file: str, kind: str, name: str, depth: int) -> None:
        """`name` is also the folder of the members, except at the top."""
        readers: dict[str, Callable[[str, str], Iterator[tuple[str, str]]]] = {
            "zip": self.read_zip,
            "7z": self.read_7z,
            "tar": self.read_tar,
            "compressed": self.read_compressed,
            "eml": self.read_mail,
        }
        try:
            for member, saved in readers[kind](file, name):
                is_wrapper = kind == "compressed"
                path = member if depth == 0 or is_wrapper else f"{name}/{member}"
                inner = kind_of(saved, member)
                if inner and depth < MAX_DEPTH:
                    self.open(saved, inner, path, depth + (not is_wrapper or inner != "tar"))
                    continue
                if inner:
                    self.problems.append(f"{path} lies over {MAX_DEPTH} archives deep")
                encoded = base64.b64encode(os.fsencode(path)).decode()
                self.files.append({"path": encoded, "file": saved})
        except LimitError:
            raise
        except Exception as error:  # Each format's library has errors of its own.
            self.problems.append(f"cannot unpack {name}: {error}")

    def read_zip(self, file: str, name: str) -> Iterator[tuple[str, str]]:
        import zipfile

        with zipfile.ZipFile(file) as archive:
            members = [info for info in archive.infolist() if not info.is_dir()]
            if any(info.flag_bits & 1 or info.compress_type not in (0, 8) for info in members):
                yield from self.read_7z(file, name)
                return
            for info in members:
                if info.external_attr >> 28 != 0o12:  # Not a link.
                    yield info.filename, self.save(archive.open(info))

    def read_7z(self, file: str, name: str) -> Iterator[tuple[str, str]]:
        import io

        def attempt(password: str) -> list[tuple[str, str]]:
            with output_of("7z", "l", "-slt", "-ba", f"-p{password}", file) as stream:
                listing = os.fsdecode(stream.read(8 << 20))
            # The members come out one after another, so their sizes cut the stream.
            with output_of("7z", "e", "-so", f"-p{password}", file) as stream:
                members = []
                for path, size in re.findall(
                    r"^Path = (.*)\n(?:.+\n)*?Size = (\d+)", listing, re.M
                ):
                    if int(size) > MAX_FILE_BYTES:
                        raise LimitError(f"{path} unpacks to over 256 MiB")
                    if int(size) > 0:
                        members.append((path, self.save(io.BytesIO(stream.read(int(size))))))
            return members

        before = self.count, self.size
        for password in self.passwords:
            self.count, self.size = before
            try:
                members = attempt(password)
            except ValueError:
                continue
            yield from members
            return
        raise ValueError("it is damaged, or needs another password (--password)")

    def read_tar(self, file: str, name: str) -> Iterator[tuple[str, str]]:
        import tarfile

        with tarfile.open(file, "r:") as archive:
            for info in archive:
                if info.isreg() and (stream := archive.extractfile(info)):
                    yield info.name, self.save(stream)

    def read_compressed(self, file: str, name: str) -> Iterator[tuple[str, str]]:
        with open(file, "rb") as stream:
            head = stream.read(8)
        tool = next(tool for magic, tool in COMPRESSORS.items() if head.startswith(magic))
        with output_of(tool, "-dc", file) as output:
            saved = self.save(output)
        yield re.sub(r"\.(t?gz|xz|bz2|zst)$", "", name, flags=re.I), saved

    def read_mail(self, file: str, name: str) -> Iterator[tuple[str, str]]:
        import email
        import email.policy
        import io

        with open(file, "rb") as stream:
            message = email.message_from_binary_file(stream, policy=email.policy.default)
        for number, part in enumerate(message.walk()):
            content = part.get_payload(decode=True)
            if not isinstance(content, bytes):
                continue
            if part.get_filename() or part.get_content_type() not in ("text/plain", "text/html"):
                yield part.get_filename() or f"part-{number}", self.save(io.BytesIO(content))
            else:
                text = content.decode(errors="replace")
                self.passwords += re.findall(r"(?i)password(?: is)?[: ]+\"?([^\s\"<]+)", text)[:3]


def main() -> None:
    file, kind, name, *passwords = sys.argv[1:]
    unpacker = Unpacker(passwords)
    try:
        unpacker.open(file, kind, name, 0)
    except LimitError as error:
        unpacker.problems.append(f"unpacking stopped: {error}")
    problems = [text.encode(errors="replace").decode()[:300] for text in unpacker.problems]
    print(json.dumps({"files": unpacker.files, "problems": problems}))


main()
