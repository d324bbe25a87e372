"""unpack.py FILE TYPE NAME parts|whole [PASSWORD...]

Opens an archive, a mail or a document, and those within it, and prints what they hold as JSON
(src/jobs/detonate/unpack.cc). Packages and documents are listed whole. With `parts`, all that is
inside them is also written to one file, for scanning. Members are written under numbers, never
under their names.
"""

import base64
import io
import json
import os
import sys
import tempfile
import zipfile
from typing import IO, Any

from archives import Members, read_archive
from kinds import PACKAGES, is_published, kind_of, refine
from limits import MAX_BYTES, MAX_DEPTH, MAX_FILE_BYTES, MAX_FILES, MAX_PARTS, LimitError

DOCUMENTS = ("eml", "html", "pdf", "office")
PARTS = "/var/tmp/parts"


def encode(path: str) -> str:
    return base64.b64encode(os.fsencode(path)).decode()


class Unpacker:
    def __init__(self, passwords: list[str], wants_parts: bool) -> None:
        self.passwords = [*passwords, "infected"]
        self.wants_parts = wants_parts
        self.folder = tempfile.mkdtemp(dir="/var/tmp")
        self.listing: dict[str, list[Any]] = {
            name: [] for name in ("files", "documents", "parts", "problems")
        }
        self.count = 0
        self.size = 0

    def copy(self, stream: IO[bytes], out: IO[bytes]) -> int:
        size = 0
        while piece := stream.read(1 << 20):
            size += len(piece)
            self.size += len(piece)
            if self.size > MAX_BYTES or size > MAX_FILE_BYTES:
                raise LimitError("it unpacks to over 256 MiB in one file, or 512 MiB in all")
            out.write(piece)
        return size

    def save(self, stream: IO[bytes]) -> str:
        self.count += 1
        if self.count > MAX_FILES:
            raise LimitError(f"there are more than {MAX_FILES} files")
        file = f"{self.folder}/{self.count}"
        with open(file, "wb") as out:
            self.copy(stream, out)
        return file

    def add_parts(self, file: str, name: str, depth: int = 0) -> None:
        """A gem and an image have their files in archives of their own."""
        kind = "zip" if zipfile.is_zipfile(file) else "tar"
        for member, stream in read_archive(file, kind, name, self.passwords):
            if len(self.listing["parts"]) == MAX_PARTS:
                raise LimitError(f"there are more than {MAX_PARTS} files to scan")
            with tempfile.NamedTemporaryFile(dir=self.folder) as part:
                size = self.copy(stream, part.file)
                part.seek(0)
                with open(PARTS, "ab") as out:
                    out.write(content := part.read())
                self.listing["parts"].append({"path": encode(f"{name}/{member}"), "size": size})
                is_tar = content[257:262] == b"ustar" or member.endswith((".tar.gz", ".tgz"))
                if (is_tar or member.startswith("blobs/") and content[:1] != b"{") and depth == 0:
                    self.add_parts(part.name, f"{name}/{member}", 1)

    def read_document(self, file: str, kind: str, name: str) -> Members:
        from document import Document
        from documents import READERS, describe  # Only now, since they take a while to load.

        document = Document(passwords=list(self.passwords))
        try:
            READERS[kind](file, document)
        finally:  # What was read before any damage is still worth having.
            self.listing["documents"].append(describe(document, kind, name))
        self.passwords = document.passwords
        for member, content in document.embedded:
            yield member, io.BytesIO(content)

    def read_programs(self, file: str, name: str) -> Members:
        """The members that somebody would start by hand."""
        kind = "zip" if zipfile.is_zipfile(file) else "tar"
        for member, stream in read_archive(file, kind, name, self.passwords):
            content = stream.read(MAX_FILE_BYTES + 1)
            if content.startswith((b"#!", b"\x7fELF")) or member.endswith((".sh", ".desktop")):
                yield member, io.BytesIO(content)

    def open(self, file: str, kind: str, name: str, depth: int) -> None:
        """`name` is also the folder of the members, except at the top."""
        if kind in PACKAGES or kind in DOCUMENTS:
            self.listing["files"].append({"path": encode(name), "file": file, "type": kind})
        try:
            if self.wants_parts and (
                kind in PACKAGES or zipfile.is_zipfile(file) and kind == "office"
            ):
                self.add_parts(file, name)
            if kind in DOCUMENTS:
                self.add_members(self.read_document(file, kind, name), name + "-files", depth)
            elif kind not in PACKAGES:
                folder = "" if kind == "compressed" else name
                self.add_members(read_archive(file, kind, name, self.passwords), folder, depth)
            elif not is_published(file, kind, name):
                self.add_members(self.read_programs(file, name), name + "-files", depth)
        except LimitError:
            raise
        except Exception as error:  # Each format's library has errors of its own.
            self.listing["problems"].append(f"cannot unpack {name}: {error}")

    def add_members(self, members: Members, folder: str, depth: int) -> None:
        """A compressed file has no folder, and with a tar file inside it is one level."""
        for member, stream in members:
            saved = self.save(stream)
            path = f"{folder}/{member}" if folder and depth > 0 else member
            inner = kind_of(saved, member)
            if inner and depth < MAX_DEPTH:
                self.open(saved, inner, path, depth + bool(folder or inner != "tar"))
                continue
            if inner:
                self.listing["problems"].append(f"{path} lies over {MAX_DEPTH} archives deep")
            self.listing["files"].append({"path": encode(path), "file": saved})


def main() -> None:
    file, kind, name, mode, *passwords = sys.argv[1:]
    unpacker = Unpacker(passwords, mode == "parts")
    problems = unpacker.listing["problems"]
    try:
        unpacker.open(file, refine(file, kind), name, 0)
    except LimitError as error:
        problems.append(f"unpacking stopped: {error}")
    problems[:] = [text.encode(errors="replace").decode()[:300] for text in problems]
    print(json.dumps(unpacker.listing))


main()
