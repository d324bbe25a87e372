"""What a file is, in the words of a report's `sample.type`."""

import os
import re
import tarfile
import zipfile
from collections.abc import Iterator

from limits import MAX_BYTES, MAX_PARTS

COMPRESSORS = {
    b"\x1f\x8b": "gzip",
    b"\xfd7zXZ\0": "xz",
    b"BZh": "bzip2",
    b"\x28\xb5\x2f\xfd": "zstd",
}
OLE = b"\xd0\xcf\x11\xe0"
MAGICS = {
    b"PK\3\4": "zip",
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"Rar!\x1a": "rar",
    OLE: "office",
    **dict.fromkeys(COMPRESSORS, "compressed"),
}
# A kind's patterns must each match the name of some member.
ZIP_KINDS = {
    "wheel": [r"[^/]+\.dist-info/METADATA"],
    "vsix": [r"extension/package\.json"],
    "office": [r"\[Content_Types\]\.xml|content\.xml", r"(word|xl|ppt)/.*|mimetype"],
    "jar": [r"META-INF/MANIFEST\.MF", r".*\.class"],
}
TAR_KINDS = {
    "gem": [r"metadata\.gz", r"data\.tar\.gz"],
    "container-image": [r"manifest\.json|index\.json", r"blobs/.*|.*\.tar(\.gz)?"],
}
# These have one folder, with everything in it.
FOLDER_KINDS = {
    "sdist": [r"[^/]+/(setup\.py|pyproject\.toml)"],
    "npm": [r"[^/]+/package\.json"],
}
PACKAGES = {*ZIP_KINDS, *TAR_KINDS, *FOLDER_KINDS} - {"office"}


def names_in_tar(file: str) -> Iterator[str]:
    with tarfile.open(file) as archive:
        for count, info in enumerate(archive):
            yield os.path.normpath(info.name)
            if count > MAX_PARTS or info.offset_data + info.size > MAX_BYTES:
                return


def kind_by_members(file: str, is_zip: bool) -> str:
    try:
        names = zipfile.ZipFile(file).namelist() if is_zip else list(names_in_tar(file))
    except Exception:  # Whoever unpacks it will name the damage.
        return ""
    kinds = ZIP_KINDS if is_zip else TAR_KINDS
    folders = {name.split("/")[0] for name in names} - {"."}
    if len(folders) == 1:
        # npm's own tarballs call the folder `package`, and may hold Python code too.
        by_npm = {"npm": FOLDER_KINDS["npm"]} if folders == {"package"} else {}
        kinds = kinds | by_npm | FOLDER_KINDS
    for kind, patterns in kinds.items():
        if all(any(map(re.compile(pattern).fullmatch, names)) for pattern in patterns):
            return kind
    return ""


def refine(file: str, kind: str) -> str:
    """Packages and documents are archives too, with certain members."""
    if kind not in ("zip", "tar", "compressed"):
        return kind
    return kind_by_members(file, kind == "zip") or kind


def is_published(file: str, kind: str, name: str) -> bool:
    """Whether a package has the form that its registry serves, and is not any archive that also
    holds a manifest."""
    if kind not in FOLDER_KINDS:
        return not name.lower().endswith(".zip")
    names = zipfile.ZipFile(file).namelist() if zipfile.is_zipfile(file) else names_in_tar(file)
    sign = r"[^/]+/PKG-INFO" if kind == "sdist" else r"package/package\.json"
    return any(re.fullmatch(sign, member) for member in names)


def kind_of(file: str, name: str) -> str:
    """Empty for a file that has no parts to look at."""
    with open(file, "rb") as stream:
        head = stream.read(0x8006)
    if head.startswith((b"#!", b"\x7fELF")):
        return ""
    if head[257:262] == b"ustar":
        return refine(file, "tar")
    for magic, kind in MAGICS.items():
        if head.startswith(magic):
            return refine(file, kind)
    if head[0x8001:] in (b"CD001", b"BEA01"):
        return "iso"
    if b"%PDF-" in head[:1024]:
        return "pdf"
    if name.lower().endswith(".eml"):
        return "eml"
    is_page = re.search(r"\.(x?html?|svg)$", name, re.I) or re.match(
        rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|script|svg)", head, re.I
    )
    return "html" if is_page and b"<?php" not in head else ""
