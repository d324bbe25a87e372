"""python3 -m fwlab.text_diff (PREFIX OLD NEW)...: prints the changed text of archives, as JSON."""

import difflib
import sys
import tarfile
from collections.abc import Iterator

from .export import to_json

MAX_FILE = 1 << 20
MAX_DIFF = 16 << 10
MAX_TOTAL = 4 << 20


def _texts(archive: str) -> dict[str, bytes]:
    with tarfile.open(archive, encoding="utf-8") as tar:
        small = (member for member in tar if member.isreg() and member.size <= MAX_FILE)
        files = ((member.name, tar.extractfile(member)) for member in small)
        contents = ((name, file.read()) for name, file in files if file)
        return {name: content for name, content in contents if b"\0" not in content}


def _changes(prefix: str, old: str, new: str) -> Iterator[tuple[str, str]]:
    before, after = _texts(old), _texts(new)
    for name in sorted(before.keys() & after.keys()):
        if before[name] != after[name]:
            a, b = (side[name].decode(errors="replace").split("\n") for side in (before, after))
            yield f"{prefix}/{name}", "\n".join(list(difflib.unified_diff(a, b, lineterm=""))[2:])


def compare(words: list[str]) -> list[dict[str, str]]:
    rows, room = [], MAX_TOTAL
    for at in range(0, len(words), 3):
        for name, text in _changes(*words[at : at + 3]):
            kept = text[: min(MAX_DIFF, room)]
            room -= len(kept)
            rows.append({"name": name, "text": kept + "\n[cut at the limit]" * (kept != text)})
    return rows


if __name__ == "__main__":
    sys.stdout.buffer.write(to_json(compare(sys.argv[1:])).encode())
