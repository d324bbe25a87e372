"""The manual's references: its links lead somewhere, and the tests that it names exist."""

import re
from functools import cache
from pathlib import Path

import pytest

from tests.support import ROOT

PROMISES = ROOT / "docs/promises.md"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page: Path) -> str:
    """The page without its blocks of code."""
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    """Its headings, as GitHub names them in links."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@cache
def names_in(suite: Path) -> set[str]:
    """Every way in which a promise may name a test of this suite."""
    names = set()
    for path in suite.rglob("*"):
        names.add(str(path.relative_to(suite)) + ("/" if path.is_dir() else ""))
        if path.suffix == ".py":
            names.update(re.findall(r"^def (test_\w+)", path.read_text(), re.MULTILINE))
        if path.suffix == ".cc":
            for group, test in re.findall(r"\bTEST(?:_[FP])?\((\w+),\s*(\w+)\)", path.read_text()):
                names.update((f"{group}.{test}", f"{group}.*"))
    return names


def test_every_promise_names_tests_that_exist_or_says_none() -> None:
    rows = re.findall(r"^\| (?!Promise \|)(.+?) \|(.*?)\| (.+) \|$", prose(PROMISES), re.MULTILINE)
    assert rows
    wrong = []
    for promise, suite, tests in rows:
        named = re.findall(r"`(.+?)`", tests)
        if not named and not tests.startswith("None"):
            wrong.append(promise)
        known = names_in(ROOT / "tests" / suite.strip()) if suite.strip() else set()
        wrong += [f"{suite.strip()}: {name}" for name in named if name not in known]
    assert wrong == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page: Path) -> None:
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page() -> None:
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}
