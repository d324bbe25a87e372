"""The formats that unblob reads for us. Its tools write files, so owners and devices are lost."""

import os
import stat
import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from .formats.base import Format, Found
from .limits import Budget
from .tree import Entry, Tree

# By how their names begin. We read these ourselves, or leave them whole.
OURS = (
    "bzip2",
    "chk",
    "cpio_portable_ascii",
    "cramfs",
    "elf",
    "extfs",
    "gzip",
    "jffs2_new",
    "romfs",
    "squashfs",
    "tar",
    "trx",
    "ubi",
    "xz",
)
DISK_IMAGES = ("sparse", "partclone")
NAMES = {"sevenzip": "7z", "cpio_portable_old_ascii": "cpio", "cpio_binary": "cpio"}


def _read_folder(folder: Path, budget: Budget) -> Tree:
    tree, pending = Tree(budget), [folder] if folder.is_dir() else []
    while pending:
        for path in sorted(pending.pop().iterdir()):
            status = path.lstat()
            entry = Entry(status.st_mode, mtime=int(status.st_mtime))
            if path.is_symlink():
                # 7-Zip makes an absolute target begin at the folder that it writes to.
                entry.target = os.readlink(path).removeprefix(str(folder)) or "/"
            elif path.is_dir():
                path.chmod(0o700)
                pending.append(path)
            elif path.is_file():
                budget.spend_bytes(status.st_size)
                path.chmod(0o600)
                entry.data = path.read_bytes()
            tree.add(str(path.relative_to(folder)), entry)
    return tree


class Unblob:
    def __init__(self, scratch: Path) -> None:
        # It is there only if the host has sent it, and is slow to load.
        structlog = import_module("structlog")
        structlog.configure(processors=[], logger_factory=structlog.ReturnLoggerFactory())
        self._models, self._finder = import_module("unblob.models"), import_module("unblob.finder")
        self._error = import_module("unblob.report").ErrorReport
        handlers = import_module("unblob.handlers").BUILTIN_HANDLERS
        self._handlers = tuple(one for one in handlers if not one.NAME.startswith(OURS))
        self._scratch = scratch

    def find(self, data: bytes) -> list[tuple[int, Format]]:
        """Where each of its formats starts."""
        if not data:
            return []
        task = self._models.Task(path=self._scratch, depth=0, blob_id="")
        with self._models.File.from_bytes(data) as file:
            result = self._models.TaskResult(task=task)
            chunks = self._finder.search_chunks(file, len(data), self._handlers, result)
        found = []
        for chunk in chunks:
            name, module = chunk.handler.NAME, type(chunk.handler).__module__
            is_stream = ".compression." in module or name in DISK_IMAGES
            read = partial(self._read, chunk.extract, chunk.size, chunk.is_encrypted, is_stream)
            is_filesystem = ".filesystem." in module and not is_stream
            found.append(
                (chunk.start_offset, Format(NAMES.get(name, name), (), read, 0, is_filesystem))
            )
        return found

    def _read(
        self,
        extract: Callable[[Path, Path], object],
        size: int,
        is_encrypted: bool,
        is_stream: bool,
        data: memoryview,
        budget: Budget,
    ) -> Found:
        if is_encrypted:
            return Found(size, damage="it is encrypted")
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            source, out = Path(folder, "chunk"), Path(folder, "out")
            source.write_bytes(data[:size])
            try:
                reports = getattr(extract(source, out), "reports", [])
                failed = any(isinstance(report, self._error) for report in reports)
            except MemoryError:
                raise
            except Exception:  # Its handlers fail in any way on damaged input.
                failed = True
            # Even after a failure, whose cause may be a bomb that has filled the disk.
            tree = _read_folder(out, budget)
        found = Found(size, "by unblob", damage="unblob cannot read all of it" if failed else "")
        if is_stream:
            found.parts = [("", entry.data) for _, entry in tree.files()]
        elif tree.count(stat.S_IFREG):
            found.tree = tree
        return found
