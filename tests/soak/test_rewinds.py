"""Many attempts in a row, each of which leaves dropped code in its VMM."""

import re

from tests.support.recipes import write_triage


def test_a_vmm_that_has_grown_is_replaced(blastcell, tmp_path):
    file = write_triage(tmp_path, "echo >/tmp/hit", attempts=120, parallel=1)
    [version] = blastcell.json("triage", file)["versions"]
    rewound = re.search(r"(\d+) attempts with \1 hits in a rewound VMM", str(version["conditions"]))
    assert version["hits"] == 120 and 90 < int(rewound[1]) < 119
