"""Many attempts in a row, each of which leaves dropped code in its VMM."""

from tests.support.recipes import write_triage


def test_one_vmm_serves_all_attempts_though_its_code_is_dropped(blastcell, tmp_path):
    file = write_triage(tmp_path, "sync; echo >/tmp/hit", attempts=120, parallel=1)
    [version] = blastcell.json("triage", file)["versions"]
    assert version["hits"] == 120
    assert "119 attempts with 119 hits in a rewound VMM" in str(version["conditions"])
