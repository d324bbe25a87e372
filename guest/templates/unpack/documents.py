"""Mail and documents, in the form that a report has them."""

from collections.abc import Callable

from document import Document
from office import read_office
from pdf import read_pdf
from web import read_mail, read_page

READERS: dict[str, Callable[[str, Document], None]] = {
    "eml": read_mail,
    "html": read_page,
    "pdf": read_pdf,
    "office": read_office,
}
MAX_ENTRIES = 100  # In each list.
MAX_TEXT = 1000


def short(text: str) -> str:
    cut = text[:MAX_TEXT].encode(errors="replace").decode()
    return cut + "..." * (len(text) > MAX_TEXT)


def describe(document: Document, kind: str, path: str) -> dict[str, object]:
    lists: dict[str, list[object]] = {
        "headers": [{"name": short(key), "value": short(text)} for key, text in document.headers],
        "links": [*map(short, document.links)],
        "scripts": [
            {
                "name": short(script.name),
                "language": short(script.language),
                "text": short(script.text),
                "needs_windows": script.needs_windows,
            }
            for script in document.scripts
        ],
        "actions": [*map(short, document.actions)],
        "embedded": [short(name) for name, _ in document.embedded],
    }
    left_out = sum(max(len(entries) - MAX_ENTRIES, 0) for entries in lists.values())
    kept = {name: entries[:MAX_ENTRIES] for name, entries in lists.items()}
    return {"path": short(path), "type": kind, **kept, "left_out": left_out}
