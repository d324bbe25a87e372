"""PDF files, as qpdf reads and repairs them."""

import json
import subprocess
from collections.abc import Iterator
from typing import Any

from archives import output_of
from document import Document
from limits import MAX_FILE_BYTES, MAX_FILES, LimitError

ACTIONS = {
    "/Launch": "starts a program",
    "/SubmitForm": "submits a form",
    "/ImportData": "imports data",
    "/GoToR": "opens another file",
    "/GoToE": "opens an embedded file",
}
KEYS = {"/XFA": "has an XFA form, which may have scripts", "/RichMediaContent": "plays media"}
QPDF = ("qpdf", "--warning-exit-0")


def dictionaries(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from dictionaries(item)


class Pdf:
    def __init__(self, file: str, passwords: list[str]) -> None:
        for password in ("", *passwords):
            self.command = (*QPDF, "--password=" + password, file)
            dump = [*self.command, "--json=2", "--json-key=qpdf"]
            done = subprocess.run(dump, capture_output=True, check=False)
            if b"invalid password" not in done.stderr:
                break
        if done.returncode != 0:
            raise ValueError(done.stderr.decode(errors="replace").strip().rpartition(": ")[2])
        self.objects: dict[str, Any] = json.loads(done.stdout)["qpdf"][1]
        self.streams = 0

    def resolve(self, value: Any) -> Any:
        return self.objects.get(f"obj:{value}", {}).get("value", value)

    def content(self, value: Any) -> bytes:
        """Of a string or a stream."""
        if "stream" not in self.objects.get(f"obj:{value}", {}):
            text = str(self.resolve(value))
            return bytes.fromhex(text[2:]) if text.startswith("b:") else text[2:].encode()
        self.streams += 1
        if self.streams > MAX_FILES:
            raise LimitError(f"there are more than {MAX_FILES} scripts and files")
        show = "--show-object=" + value.split()[0]
        with output_of(*self.command, show, "--filtered-stream-data") as stream:
            return stream.read(MAX_FILE_BYTES + 1)

    def text(self, value: Any) -> str:
        return self.content(value).decode(errors="replace")


def read_pdf(file: str, document: Document) -> None:
    pdf = Pdf(file, document.passwords)
    for name, whole in pdf.objects.items():
        for entry in dictionaries(whole):
            if "/URI" in entry:
                document.add_link(pdf.text(entry["/URI"]))
            if "/JS" in entry:
                document.add_script(name, "javascript", pdf.text(entry["/JS"]))
            if action := ACTIONS.get(str(pdf.resolve(entry.get("/S")))):
                document.actions[action] = None
                document.add_links_in(json.dumps(pdf.resolve(entry.get("/F"))))
            document.actions |= {KEYS[key]: None for key in KEYS if key in entry}
            opening = pdf.resolve(entry.get("/OpenAction"))
            if isinstance(opening, dict) and "/URI" in opening:
                document.actions["opens a link"] = None
            if isinstance(streams := pdf.resolve(entry.get("/EF")), dict):
                label = pdf.text(entry.get("/UF") or entry.get("/F") or "u:embedded")
                document.embedded += [(label, pdf.content(one)) for one in set(streams.values())]
