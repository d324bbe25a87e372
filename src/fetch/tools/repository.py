"""Finds commits in a git repository, and packs what a guest needs to check them out."""

import hashlib
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from registry import FetchError, NotFoundError, UnreachableError

MAX_COMMITS = 5000
SHORT = 12


@dataclass
class Commit:
    name: str
    hash: str
    date: str


def git(folder: Path, *words: str | Path, given: str = "") -> str:
    env = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}
    done = subprocess.run(
        ["git", "-C", folder, *words],
        input=given,
        capture_output=True,
        text=True,
        errors="replace",
        env=env,
        check=False,
    )
    if done.returncode != 0:
        raise FetchError(without_login(done.stderr.strip()[-300:]))
    return done.stdout.strip()


def without_login(text: str) -> str:
    return re.sub(r"://[^/@\s]*@", "://", text)


class Repository:
    """A bare copy in the cache, so that no setting or hook of the original has any effect."""

    def __init__(self, written: str, folder: Path, cache: Path) -> None:
        self.is_local = (folder / written).is_dir()
        if not self.is_local and ":" not in written:
            raise NotFoundError(f"{written} is neither a folder nor a repository's address")
        self.source = str((folder / written).resolve()) if self.is_local else written
        self.address = without_login(written)
        self.path = cache / ("git-" + hashlib.sha256(self.source.encode()).hexdigest()[:16])

    def update(self) -> list[str]:
        """Returns notes for the report."""
        git(self.path.parent, "init", "-q", "--bare", self.path)
        refs = [
            "+HEAD:refs/source/HEAD",
            "+refs/heads/*:refs/heads/*",
            "+refs/tags/*:refs/tags/*",
            "+refs/remotes/*:refs/remotes/*",
        ]
        try:
            git(self.path, "fetch", "-q", "--prune", "--update-shallow", "--", self.source, *refs)
        except FetchError as error:
            if self.is_local or not git(self.path, "for-each-ref", "--count=1"):
                raise (FetchError if self.is_local else UnreachableError)(str(error)) from error
            return [f"{self.address} cannot be reached, so an earlier copy of it was used"]
        git(self.path, "symbolic-ref", "HEAD", "refs/source/HEAD")
        if self.is_local:
            origin = git(Path(self.source), "config", "--default=", "remote.origin.url")
            self.address = without_login(origin) or self.address
        return []

    def tags(self) -> list[str]:
        return git(self.path, "tag", "--list").split()

    def find(self, name: str) -> Commit:
        try:
            line = git(
                self.path,
                "log",
                "-1",
                "--format=%H %cs",
                "--end-of-options",
                name + "^{commit}",
                "--",
            )
        except FetchError:
            raise NotFoundError(f"the repository has no commit, tag or branch {name}") from None
        return Commit(name, *line.split())

    def between(self, written: str) -> list[Commit]:
        """Both ends and the first parents between them, oldest first."""
        good, bad = (self.find(name or "HEAD") for name in written.split("..", 1))
        span = f"{good.hash}..{bad.hash}"
        lines = git(
            self.path, "log", "--first-parent", "--reverse", "--format=%H %cs", span
        ).splitlines()
        if not 0 < len(lines) < MAX_COMMITS:
            raise FetchError(
                f"{written} has {len(lines)} commits;"
                f" give the older end first, with 1 to {MAX_COMMITS - 1} after it"
            )
        pairs = [(good.hash, good.date), *(line.split() for line in lines)]
        return [Commit(full[:SHORT], full, date) for full, date in pairs]

    def pack(self, commits: list[Commit], target: Path) -> None:
        """Only these commits and their files, with an index, since a guest makes that slowly."""
        hashes = "".join(f"{full}\n" for full in dict.fromkeys(each.hash for each in commits))
        objects = git(self.path, "rev-list", "--objects", "--no-walk", "--stdin", given=hashes)
        (target / "objects/pack").mkdir(parents=True)
        git(
            self.path,
            "pack-objects",
            "-q",
            "--threads=1",
            target / "objects/pack/pack",
            given=objects + "\n",
        )
        (target / "shallow").write_text(hashes)
