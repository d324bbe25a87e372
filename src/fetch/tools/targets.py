"""targets.py list|fetch CACHE FOLDER WORK

Answers WORK/request for a triage file in FOLDER. It writes WORK/answer, whose files are in
CACHE/files; jobs/triage/downloads.h describes both. If it cannot, WORK/error says why, and the exit
status is 65 for a mistake in the request. No code that it downloads is run.
"""

import dataclasses
import fcntl
import json
import os
import re
import sys
import urllib.parse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import debian
import golang
import images
import maven
import npm
import pypi
import pypi_index
from registry import Fetched, FetchError, Folder, NotFoundError, UnreachableError
from repository import Repository
from store import Files, Store

ECOSYSTEMS = {"pypi": pypi, "npm": npm, "maven": maven, "golang": golang}
Json = dict[str, Any]


def split(purl: str) -> tuple[str, str]:
    kind, _, name = purl.removeprefix("pkg:").partition("/")
    return kind, urllib.parse.unquote(name)


def registry_of(kind: str, name: str) -> str:
    """The same name may be another package in another registry."""
    if kind == "npm":
        return npm.registry_for(name).url
    return {"pypi": pypi_index.index, "maven": maven.repository, "golang": golang.proxy}[kind]().url


class Fetcher:
    def __init__(self, request: Json, store: Store, folder: Path) -> None:
        self.request, self.store, self.folder = request, store, folder
        self.answer: Json = {
            "releases": [],
            "packages": [],
            "required": [],
            "required_packages": [],
        }

    def repository(self) -> Repository:
        repository = Repository(self.request["name"], self.folder, self.store.root)
        self.store.notes += repository.update()
        return repository

    def list_versions(self) -> list[str]:
        kind, name = split(self.request["purl"])
        if self.request["kind"] == "git":
            return self.repository().tags()
        if self.request["kind"] == "image":
            kind, name = "image", self.request["name"]
        what = f"the list of {name}'s versions"
        if kind == "image":
            return list(self.store.latest((kind, name), what, lambda: images.list_versions(name)))
        if kind == "deb":
            name, apt = name.removeprefix("debian/"), self.store.root / "apt"
            versions, notes = self.store.latest(
                (kind, name), what, lambda: debian.list_versions(name, apt)
            )
            self.store.notes += notes
            return list(versions)
        question = (kind, name, registry_of(kind, name))
        return list(self.store.latest(question, what, lambda: ECOSYSTEMS[kind].list_versions(name)))

    def gather(self, fetch: Callable[[Folder], Fetched]) -> Json:
        with self.store.draft() as folder:
            return dataclasses.asdict(fetch(folder)) | {"files": self.store.keep(folder)}

    def add_package(self, version: str) -> int:
        kind, name = split(self.request["purl"])

        def fetch() -> Json:
            print("fetching", name, version, flush=True)
            return self.gather(lambda folder: ECOSYSTEMS[kind].fetch_release(name, version, folder))

        question = (kind, name, version, registry_of(kind, name))
        try:
            if re.match(r"v?\d", version):
                fetched = self.store.once(question, fetch)
            else:
                fetched = self.store.latest(question, f"{name}@{version}", fetch)
        except (NotFoundError, UnreachableError):
            raise
        except FetchError as error:
            self.answer["releases"].append(
                {"version": version, "error": f"it cannot be installed: {error}"}
            )
            return 0
        purl = f"{self.request['purl']}@{fetched['version']}"
        origin = {
            "name": purl,
            "date": fetched["date"] or None,
            "dependencies": fetched["dependencies"],
        }
        self.answer["releases"].append(
            {"version": version, "origin": origin, "identity": purl, "files": fetched["files"]}
        )
        self.answer["packages"] += fetched["packages"]
        self.store.notes += fetched["notes"]
        return int(fetched["compiler"])

    def add_packages(self) -> None:
        language = max(map(self.add_package, self.request["versions"]))
        if split(self.request["purl"])[0] == "golang":
            compiler = self.gather(lambda folder: golang.fetch_compiler(language, folder))
            self.answer["common"] = compiler["files"]
            self.answer["packages"] += compiler["packages"]

    def add_commits(self) -> None:
        repository, names = self.repository(), self.request["versions"]
        commits = (
            repository.between(names[0]) if ".." in names[0] else [*map(repository.find, names)]
        )
        with self.store.draft() as folder:
            repository.pack(commits, folder.path)
            self.answer |= {
                "common": self.store.keep(folder),
                "packages": ["git"],
                "repository": repository.address,
            }
        for commit in commits:
            origin = {"name": commit.hash, "date": commit.date, "dependencies": []}
            self.answer["releases"].append(
                {"version": commit.name, "origin": origin, "identity": commit.hash}
            )

    def pull(self, name: str) -> tuple[str, dict[str, str]]:
        """Its name with its digest, and its file."""
        digest = self.store.latest(("digest", name), name, lambda: images.digest_of(name))

        def fetch() -> Files:
            print("pulling", name, flush=True)
            with self.store.draft() as folder:
                images.pull(name, digest, folder.path / "image")
                return self.store.keep(folder)

        [file] = self.store.once(("image", digest), fetch)
        return f"{name.partition('@')[0]}@{digest}", file | {"name": "image/" + name}

    def add_image(self, version: str) -> None:
        name, file = self.pull(self.request["name"].replace("{version}", version))
        origin = {"name": name, "dependencies": []}
        file["name"] = "image/target"
        self.answer["releases"].append(
            {"version": version, "origin": origin, "identity": file["sha256"], "files": [file]}
        )

    def add_project(self, version: str) -> None:
        variables = {"VERSION": version} | dict(
            each.replace("{version}", version).split("=", 1) for each in self.request["env"]
        )
        path = self.folder / self.request["name"].replace("{version}", version)
        project = images.Project(path, variables)
        if self.request["kind"] == "compose":
            project.add_compose()
        else:
            project.add_dockerfile(path, variables)
        pulled = [self.pull(name) for name in dict.fromkeys(project.images)]
        with self.store.draft() as folder:
            place = project.pack(self.folder, folder.path / "context")
            files = [*(file for _, file in pulled), *self.store.keep(folder)]
        # An image's name may have the version in it, and still be the same image.
        rest = re.sub(r"(?mi)^\s*(ARG|FROM|image:)\s.*", "", project.texts)
        identity = [file["sha256"] for file in files] + [
            str(place),
            version if re.search(r"\bVERSION\b", rest) else "",
        ]
        origin = {"name": str(place), "dependencies": [name for name, _ in pulled]}
        self.answer["releases"].append(
            {"version": version, "origin": origin, "identity": " ".join(identity), "files": files}
        )

    def share_images(self) -> None:
        """Those that more versions have are loaded first, so that they share those steps."""
        releases = self.answer["releases"]
        every = [file["sha256"] for release in releases for file in release["files"]]
        for release in releases:
            release["files"].sort(
                key=lambda file: (file["name"] == "context", -every.count(file["sha256"]))
            )

    def add_required(self, kind: str, names: list[str]) -> None:
        def fetch() -> Json:
            print("fetching", ", ".join(names), flush=True)
            return self.gather(lambda folder: ECOSYSTEMS[kind].fetch_required(names, folder))

        fetched = self.store.once((kind, names, registry_of(kind, names[0])), fetch)
        self.answer["required"] += [
            file | {"name": f"{kind}/{file['name']}"} for file in fetched["files"]
        ]
        self.answer["required_packages"] += fetched["packages"]

    def fetch(self) -> None:
        kind, versions = self.request["kind"], self.request["versions"]
        if kind == "git":
            self.add_commits()
        elif kind == "package" and split(self.request["purl"])[0] in ECOSYSTEMS:
            self.add_packages()
        elif kind in ("image", "dockerfile", "compose"):
            for version in versions:
                self.add_image(version) if kind == "image" else self.add_project(version)
            self.share_images()
        else:
            self.answer["releases"] = [{"version": version} for version in versions]
        required = [*map(split, self.request["requirements"])]
        for ecosystem in ECOSYSTEMS:
            if names := [name for its_kind, name in required if its_kind == ecosystem]:
                self.add_required(ecosystem, names)
        for key in ("packages", "required_packages"):
            self.answer[key] = sorted(set(self.answer[key]))


def main() -> int:
    action, cache, folder, work = sys.argv[1], *map(Path, sys.argv[2:])
    fetcher = Fetcher(json.loads((work / "request").read_bytes()), Store(cache), folder)
    lock = (cache / "lock").open("w")
    if fetcher.request["kind"] == "git" or fetcher.request["purl"].startswith("pkg:deb/"):
        fcntl.flock(lock, fcntl.LOCK_EX)  # Neither git nor apt shares its folder.
    try:
        if action == "list":
            fetcher.answer["releases"] = [{"version": each} for each in fetcher.list_versions()]
        else:
            fetcher.fetch()
    except (FetchError, OSError) as error:
        (work / "error").write_text(str(error), errors="replace")
        return 1 if isinstance(error, UnreachableError | OSError) else os.EX_DATAERR
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        (work / "error").write_text(f"a version or a list is malformed: {error!r}")
        return os.EX_DATAERR
    notes = [*dict.fromkeys(fetcher.store.notes)]
    (work / "answer").write_text(json.dumps(fetcher.answer | {"notes": notes}))
    return 0


sys.exit(main())
