"""fetch.py OUT PURL...

Downloads the Nth package, counted from 0, to OUT/N, and its dependencies to OUT/N/dependencies. If
it cannot, OUT/N.error says why. No code of a package is run, and only its registry is asked.
"""

import re
import sys
import urllib.parse
from pathlib import Path

from npm import fetch_npm
from pypi import fetch_pypi
from registry import FetchError, Folder

PURL = re.compile(r"pkg:/*(npm|pypi)/(@?[^@?#]+)(?:@([^?#]+))?", re.I)


def fetch(purl: str, folder: Folder) -> None:
    if not (parts := PURL.fullmatch(purl)):
        raise FetchError("a package is named as pkg:npm/NAME@VERSION or pkg:pypi/NAME@VERSION")
    name, version = urllib.parse.unquote(parts[2]), urllib.parse.unquote(parts[3] or "")
    if parts[1].lower() == "npm":
        fetch_npm(name, version, folder)
    elif re.fullmatch(r"[A-Za-z0-9][\w.-]*", name):
        fetch_pypi(name, version, folder)
    else:
        raise FetchError(f"{name} is not a package's name")


def main() -> None:
    out, *purls = sys.argv[1:]
    (cache := Path(out, "cache")).mkdir()
    for number, purl in enumerate(purls):
        print("fetching", purl, flush=True)
        try:
            fetch(purl, Folder(Path(out, str(number)), cache))
        except FetchError as error:
            Path(out, f"{number}.error").write_text(str(error), errors="replace")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            Path(out, f"{number}.error").write_text(f"a version or a list is malformed: {error!r}")


main()
