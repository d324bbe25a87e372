"""enter.py ROOT USER[:GROUP] FOLDER COMMAND...: runs the command as a container's first process."""

import os
import sys
import warnings  # noqa: F401  # os.execvp imports it late, when it is out of reach.


def look_up(table: str, name: str) -> list[str]:
    """The entry with that name or number, or one for a number that the table lacks."""
    rows: list[list[str]] = []
    if os.path.exists(table):
        with open(table, "rb") as file:
            rows = [os.fsdecode(line).split(":") for line in file]
    return next((row for row in rows if name in (row[:1] + row[2:3])), ["", "", name, "0", "", "/"])


root, account, folder, *command = sys.argv[1:]
user, _, group = account.partition(":")
os.chroot(root)
os.makedirs(folder, exist_ok=True)
os.chdir(folder)
entry = look_up("/etc/passwd", user)
os.setgroups([])
os.setgid(int(look_up("/etc/group", group)[2] if group else entry[3]))
os.setuid(int(entry[2]))
os.execvpe(command[0], command, os.environ | {"HOME": entry[5]})
