"""Documents of LibreOffice and Microsoft Office."""

import html
import io
import re
import struct
import zipfile
from typing import IO

import olefile  # type: ignore[import-untyped]
from document import Document
from kinds import OLE
from limits import MAX_BYTES, MAX_FILE_BYTES, LimitError

CHUNK = 4096


def decompress(data: bytes) -> bytes:
    """The compression of [MS-OVBA] 2.4.1, after its signature byte."""
    whole = bytearray()
    at = 0
    while at + 2 < len(data):
        if len(whole) > MAX_FILE_BYTES:
            raise LimitError("a macro unpacks to over 256 MiB")
        header = int.from_bytes(data[at : at + 2], "little")
        end = min(at + (header & 0xFFF) + 3, len(data))
        chunk = bytearray() if header & 0x8000 else bytearray(data[at + 2 : end])
        at = at + 2 if header & 0x8000 else end
        while at < end:
            flags, at = data[at], at + 1
            for bit in range(8):
                if at >= end or len(chunk) > CHUNK:
                    break
                if not flags >> bit & 1:
                    chunk.append(data[at])
                    at += 1
                    continue
                token, at = int.from_bytes(data[at : at + 2], "little"), at + 2
                length_bits = 16 - max((len(chunk) - 1).bit_length(), 4)
                length = (token & ((1 << length_bits) - 1)) + 3
                chunk += (chunk[-(token >> length_bits) - 1 :] * length)[:length]
        whole += chunk
        at = end
    return bytes(whole)


def packaged_file(stream: bytes) -> tuple[str, bytes]:
    """What an Ole10Native stream wraps: a label, two paths, and the content."""
    label, _path, rest = stream[6:].split(b"\0", 2)
    rest = rest[8:].partition(b"\0")[2]
    return label.decode("latin-1"), rest[4 : 4 + struct.unpack("<I", rest[:4])[0]]


def read_ole(file: IO[bytes], document: Document) -> None:
    ole = olefile.OleFileIO(file)
    for path in ole.listdir():
        name, content = path[-1], ole.openstream(path).read()
        # Each module's source begins with its attributes, after the compiled code.
        if (start := content.rfind(b"\0Attribut\0e ")) >= 2:
            source = decompress(content[start - 2 :]).decode("latin-1")
            if code := re.sub(r"(?m)^Attribute .*\n", "", source).strip():
                document.add_script(name, "vba", code)
        elif name == "\1Ole10Native":
            document.embedded.append(packaged_file(content))
        elif name == "Package" or name.startswith("__substg1.0_3701"):  # Or Outlook's attachment.
            document.embedded.append((name, content))
        else:
            for text in re.findall(rb"(?:[ -~]\0){12,}|[ -~]{12,}", content):
                document.add_links_in(re.sub(r"http://(schemas|ns)\.\S+", "", clean(text)))


def clean(text: bytes) -> str:
    return text.replace(b"\0", b"").decode()


def without_tags(text: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", text))


def read_xml(name: str, text: str, document: Document) -> None:
    for element in re.findall(r"<Relationship\s[^>]*External[^>]*>", text):
        values = dict(re.findall(r"""(\w+)\s*=\s*["'](.*?)["'](?=[\s/>])""", element))
        target = html.unescape(values.get("Target", ""))
        document.add_link(target)
        if not values.get("Type", "").endswith("/hyperlink"):
            document.actions["loads " + target] = None
    for link in re.findall(r"""xlink:href=["']([^"']+)""", text):
        if link.startswith(("vnd.sun.star.script:", "macro:")):
            document.actions["calls " + html.unescape(link)] = None
        else:
            document.add_link(html.unescape(link))
    words = without_tags(re.sub(r"</(w:p|text:p|a:p|si|c)>", " ", text))
    document.add_links_in(words)
    if re.search(r"<(\w+:)?(ddeLink|dde-)|\bDDE\(", text) or re.search(r"\bDDE(AUTO)?\s", words):
        document.actions["runs a command by DDE, which needs Windows"] = None
    if "macrosheets/" in name.lower():
        document.actions["has Excel 4 macros, which need Windows"] = None


def read_part(name: str, content: bytes, document: Document) -> None:
    if re.match(r"Basic/.+/(?!script-l[bc]\.xml)", name):
        document.add_script(name, "basic", without_tags(content.decode(errors="replace")).strip())
    elif name.startswith("Scripts/"):
        document.add_script(name, name.split("/")[1], content.decode(errors="replace"))
    elif content.startswith(OLE):
        read_ole(io.BytesIO(content), document)
        if not name.lower().endswith("vbaproject.bin"):
            document.actions["embeds the object " + name] = None
    elif "/embeddings/" in name:
        document.embedded.append((name.rpartition("/")[2], content))
    elif name.lower().endswith((".xml", ".rels")) or content.lstrip().startswith(b"<?xml"):
        read_xml(name, content.decode(errors="replace"), document)


def read_office(file: str, document: Document) -> None:
    with open(file, "rb") as stream:
        if stream.read(4) == OLE:
            document.actions["is in a binary format, which the lab reads only in part"] = None
            read_ole(stream, document)
            return
    with zipfile.ZipFile(file) as archive:
        if sum(info.file_size for info in archive.infolist()) > MAX_BYTES // 4:
            raise LimitError("a document unpacks to over 128 MiB")
        for info in archive.infolist():
            if info.is_dir():
                continue
            content = archive.read(info)
            if info.filename == "META-INF/manifest.xml" and b"encryption-data" in content:
                raise ValueError("it is encrypted")
            read_part(info.filename, content, document)
