"""What is known of a mail or a document."""

import re
from dataclasses import dataclass, field

URL = re.compile(r"""\b(?:https?|ftp)://[^\s"'<>\\`]+""", re.I)
# Such a macro calls on parts of Windows, which LibreOffice on Linux lacks.
WINDOWS = re.compile(
    r"\bDeclare\s+(PtrSafe\s+)?(Function|Sub)\b|\b(Create|Get)Object\s*\(|powershell|\.exe\b"
    r"|\bcmd\s+/[ck]\b|\b[a-z]:\\",
    re.I,
)


@dataclass
class Script:
    name: str
    language: str
    text: str
    needs_windows: bool


@dataclass
class Document:
    headers: list[tuple[str, str]] = field(default_factory=list)
    links: dict[str, None] = field(default_factory=dict)
    scripts: list[Script] = field(default_factory=list)
    actions: dict[str, None] = field(default_factory=dict)  # What else it does by itself.
    embedded: list[tuple[str, bytes]] = field(default_factory=list)
    passwords: list[str] = field(default_factory=list)

    def add_link(self, link: str) -> None:
        """Leaves out those that stay within the document or its folder."""
        if re.match(r"(?!mailto:|tel:|cid:|data:)[a-z][\w+.-]+:|//|\\\\", link.strip(), re.I):
            self.links[link.strip()] = None

    def add_links_in(self, text: str) -> None:
        for link in URL.findall(text):
            self.add_link(link.rstrip(".,;:!?)]"))

    def add_script(self, name: str, language: str, text: str) -> None:
        needs_windows = language == "vbscript" or (language == "vba" and bool(WINDOWS.search(text)))
        self.scripts.append(Script(name, language, text, needs_windows))
        self.add_links_in(text)
