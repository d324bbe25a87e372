"""Reads a tar file of wheels and sdists, and prints what each requires, by name, as JSON."""

import email
import io
import json
import re
import sys
import tarfile
import zipfile

from archives import members_of

MAX_METADATA = 8 << 20


def metadata_of(package: io.BytesIO) -> bytes:
    if zipfile.is_zipfile(package):
        with zipfile.ZipFile(package) as archive:
            wanted = re.compile(r"[^/]+(\.dist-info/METADATA|/PKG-INFO)")
            name = next(filter(wanted.fullmatch, archive.namelist()))
            return archive.open(name).read(MAX_METADATA)
    package.seek(0)
    with tarfile.open(fileobj=package) as source:
        found = (x for name, x in members_of(source) if re.fullmatch("[^/]+/PKG-INFO", name))
        return next(found).read(MAX_METADATA)


def requirements_of(package: bytes) -> list[str]:
    try:
        fields = email.message_from_bytes(metadata_of(io.BytesIO(package)))
    except Exception:  # Its detonation will name the damage.
        return []
    return [str(line) for line in fields.get_all("Requires-Dist", [])]


with tarfile.open(fileobj=sys.stdin.buffer, mode="r|") as packages:
    print(json.dumps({name: requirements_of(file.read()) for name, file in members_of(packages)}))
