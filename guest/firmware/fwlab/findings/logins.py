"""The web interface's login, as the factory's settings have it."""

import re
from collections.abc import Iterator

from ..hints import nvram
from ..tree import Tree
from . import Finding

OWNER = r"(?:http_|admin_?|(?:sys|web|login|ui)[._](?:base)?)"
PASSWORD = re.compile(rf"({OWNER}?)(?:user_?)?pass(?:w(?:or)?d)?", re.IGNORECASE)
USER = r"(?:user_?name|user|name|login)"
XML_FILE = re.compile(r"(?:default|factory)[^/]*\.xml$", re.IGNORECASE)
XML_ACCOUNT = re.compile(
    r"<(?:user)?name>(admin|root|user)</(?:user)?name>\s*<password(?:\s*/>|>([^<]{0,100})<)",
    re.IGNORECASE,
)


def _finding(user: str, password: str, path: str) -> Finding:
    whose = f" for {user}" if user else ""
    if not password:
        return Finding("empty_web_password", "high", f"The web login{whose} has no password", path)
    title = f"The web login{whose} has a default password"
    return Finding("default_web_password", "high", title, path, f"It is {password!r}.")


def examine(tree: Tree, settings: nvram.Nvram | None) -> Iterator[Finding]:
    for path, defaults in (settings or nvram.read(tree)).sources.items():
        for key, password in defaults.items():
            if found := PASSWORD.fullmatch(key):
                user = re.compile(re.escape(found[1]) + USER, re.IGNORECASE)
                users = [value for other, value in defaults.items() if user.fullmatch(other)]
                # A bare "password" may be that of anything, such as a dial-up account.
                if found[1] or any(users):
                    yield _finding(users[0] if users else "", password, path)
    for path, _ in tree.files():
        for user, password in XML_ACCOUNT.findall(tree.text(path)) if XML_FILE.search(path) else []:
            yield _finding(user, password, path)
