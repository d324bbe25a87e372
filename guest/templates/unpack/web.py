"""Web pages and mail."""

import base64
import email
import email.policy
import re
import urllib.parse
from html.parser import HTMLParser

from document import Document

# How a zip, an ELF or Windows program, a PDF, a RAR, a 7z and a script begin in Base64.
SMUGGLED = re.compile(r"\b(?:UEsDB|f0VMR|TV[pq]Q|JVBER|UmFyI|N3q8r|IyEv)[A-Za-z0-9+/]{60,}")
LINKS = ("href", "xlink:href", "src", "action", "formaction", "data", "background")


def from_base64(text: str) -> bytes:
    digits = re.sub(r"[^A-Za-z0-9+/]", "", text)
    return base64.b64decode(digits[: -1 if len(digits) % 4 == 1 else None] + "==")


class PageReader(HTMLParser):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.language = ""  # Within a script.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        for name, value in values.items():
            if name.startswith("on") or value.lstrip().lower().startswith("javascript:"):
                self.document.add_script(f"{tag} {name}", "javascript", value)
            elif name in LINKS:
                self.add_target(tag, value, values.get("download", ""))
        if tag == "script" and "json" not in values.get("type", ""):
            is_basic = "vbs" in (values.get("language", "") + values.get("type", "")).lower()
            self.language = "vbscript" if is_basic else "javascript"
            if "src" in values:
                self.document.actions["loads the script " + values["src"]] = None
        elif tag == "meta" and values.get("http-equiv", "").lower() == "refresh":
            self.document.actions["goes on to another page"] = None
            self.document.add_links_in(values.get("content", ""))
        elif tag == "input" and values.get("type", "").lower() == "password":
            self.document.actions["asks for a password"] = None

    def add_target(self, tag: str, value: str, name: str) -> None:
        self.document.add_link(value)
        head, _, data = value.strip().partition(",")
        if head.lower().startswith("data:") and tag != "img":
            packed = head.endswith(";base64")
            content = from_base64(data) if packed else urllib.parse.unquote_to_bytes(data)
            self.document.embedded.append((name or "data", content))

    def handle_endtag(self, tag: str) -> None:
        self.language = ""

    def handle_data(self, data: str) -> None:
        if not self.language:
            self.document.add_links_in(data)
        elif data.strip():
            self.document.add_script("script", self.language, data)
            self.document.embedded += [("decoded", from_base64(x)) for x in SMUGGLED.findall(data)]


def add_page(document: Document, text: str) -> None:
    reader = PageReader(document)
    reader.feed(text + "</script>")  # A browser forgives the lack of one.
    reader.close()


def read_page(file: str, document: Document) -> None:
    with open(file, "rb") as stream:
        content = stream.read()
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    add_page(document, content.decode("utf-16" if is_wide else "utf-8-sig", "replace"))


def read_mail(file: str, document: Document) -> None:
    with open(file, "rb") as stream:
        message = email.message_from_binary_file(stream, policy=email.policy.default)
    document.headers = [(name, str(value)) for name, value in message.items()]
    for number, part in enumerate(message.walk()):
        content, kind = part.get_payload(decode=True), part.get_content_type()
        if not isinstance(content, bytes):
            continue
        if part.get_filename() or kind not in ("text/plain", "text/html"):
            document.embedded.append((part.get_filename() or f"part-{number}", content))
            continue
        try:
            text = content.decode(part.get_content_charset("utf-8"), "replace")
        except LookupError:
            text = content.decode("latin-1")
        if kind == "text/html":
            add_page(document, text)
        else:
            document.add_links_in(text)
        document.passwords += re.findall(r"(?i)password(?: is)?[: ]+\"?([^\s\"<]+)", text)[:3]
