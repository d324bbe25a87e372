"""What `sandbox shell` lets a guest do to the terminal. tests/unit/api has each sequence."""

import os
import pty
import termios
from contextlib import suppress

from blastcell import Sandbox


def test_the_shell_draws_but_cannot_steer_and_is_tidied_up_after(blastcell, client):
    script = r"printf '\033[?1049h\033[1mbold\033]5'; sleep 0.3; printf '2;c;aGk=\007\033[6n\233'"
    ours, theirs = pty.openpty()
    before, shown = termios.tcgetattr(theirs), b""
    with Sandbox.create(client=client) as box:
        box.filesystem.write("/etc/profile", f"{script}; exit 7\n")
        with blastcell.spawn("sandbox", "shell", box.id, stdin=theirs, stdout=theirs) as shell:
            assert shell.wait(300) == 7
    assert termios.tcgetattr(theirs) == before
    os.close(theirs)
    with suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while piece := screen.read(4096):
            shown += piece
    assert "\x1b[?1049h\x1b[1mbold\ufffd\x1b[?1049l\x1b[0m" in shown.decode()
