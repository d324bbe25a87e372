"""The parts of the SDK that need no server."""

from pathlib import Path

import pytest
from blastcell import CancelledError, ConflictError, errors, kinds

TRIAGE = """# Größe
poc = "prüfen.sh"
versions = ["1", "2"]
[target]
copy = { "lib-{version}" = "/opt/lib" }
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_named_files_are_found_however_the_file_was_saved(
    tmp_path: Path, mark: str, encoding: str, line_end: str
) -> None:
    named = {name: tmp_path / name for name in ("triage.toml", "prüfen.sh", "lib-1", "lib-2")}
    for file in [*named.values(), tmp_path / "unnamed"]:
        file.touch()
    named["triage.toml"].write_text(mark + TRIAGE, encoding, newline=line_end)
    assert kinds._with_named_files(named["triage.toml"]) == named


def test_a_file_that_is_no_text_is_left_for_the_server_to_refuse(tmp_path: Path) -> None:
    file = tmp_path / "triage.toml"
    file.write_bytes(b'poc = "\xff"')
    assert kinds._with_named_files(file) == {"triage.toml": file}


def test_cancellation_is_a_kind_of_conflict() -> None:
    error = errors.error_from({"code": "cancelled", "error": "the job was cancelled"})
    assert isinstance(error, CancelledError)
    assert isinstance(error, ConflictError)
