"""Gives the guest's user documents, a history, a browser profile and decoy credentials."""

import base64
import glob
import json
import os
import random
import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

HOME = Path("/home/user")
PROFILE = ".mozilla/firefox/k2v9x1mq.default-esr"
DAY = 86400
WORDS = (
    "account agreed budget client contract delivery estimate figures invoice meeting office "
    "order payment plan project quarter renewal report review schedule supplier team the to and"
)
DOCUMENTS = (
    "budget.csv customers.csv expenses.csv inventory.csv payroll.csv contract-draft.txt "
    "letter-to-bank.txt meeting-notes.txt todo.txt travel.txt work/handover.md work/plan.md "
    "work/report-q1.txt work/report-q2.txt work/report-q3.txt taxes/receipts.csv"
)
HISTORY = """cd Documents
nano meeting-notes.txt
df -h
sudo apt update
ssh deploy@app.corp.example
git pull
aws s3 ls
tar czf /tmp/work.tgz work
ls -la
"""
chance = random.Random(7)


def write(name: str, text: str, mode: int = 0o644) -> None:
    path = HOME / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def token(length: int) -> str:
    return base64.b32encode(chance.randbytes(length)).decode()[:length]


def add_documents() -> None:
    for name in DOCUMENTS.split():
        lines = [chance.choices(WORDS.split(), k=9) for _ in range(chance.randint(40, 120))]
        if name.endswith(".csv"):
            text = "".join(f"{w[0]},{w[1]},{chance.randint(10, 9000)},{w[2]}\n" for w in lines)
        else:
            text = "".join(" ".join(words).capitalize() + ".\n" for words in lines)
        write(f"Documents/{name}", text)
    for folder in ("Desktop", "Downloads", "Pictures"):
        (HOME / folder).mkdir()
    write(".bash_history", HISTORY, 0o600)


def add_credentials() -> None:
    (HOME / ".ssh").mkdir(mode=0o700)
    for kind, name in (("ed25519", "id_ed25519"), ("ecdsa", "id_rsa")):
        command = ["ssh-keygen", "-q", "-t", kind, "-N", "", "-C", "user", "-f"]
        subprocess.run([*command, HOME / ".ssh" / name], check=True)
    write(".ssh/known_hosts", "app.corp.example " + (HOME / ".ssh/id_ed25519.pub").read_text())
    keys = f"[default]\naws_access_key_id = AKIA{token(16)}\naws_secret_access_key = {token(40)}\n"
    write(".aws/credentials", keys, 0o600)
    write(".git-credentials", f"https://user:{token(20)}@git.corp.example\n", 0o600)
    login = {"hostname": "https://mail.corp.example", "encryptedPassword": token(64)}
    write(f"{PROFILE}/logins.json", json.dumps({"logins": [login]}), 0o600)
    with sqlite3.connect(HOME / PROFILE / "cookies.sqlite") as cookies:
        cookies.execute("CREATE TABLE moz_cookies (host, name, value)")
        cookies.execute("INSERT INTO moz_cookies VALUES ('.corp.example', 'sid', ?)", [token(32)])


def age_home() -> None:
    for path in HOME.rglob("*"):
        shutil.chown(path, "user", "user")
        moment = time.time() - chance.uniform(2, 400) * DAY
        os.utime(path, (moment, moment))


def prepare_system() -> None:
    # With no job of its own, all that cron starts is the sample's doing.
    crontab = Path("/etc/crontab")
    crontab.write_text("".join(x for x in crontab.open() if "run-parts" not in x))
    Path("/etc/cron.d/e2scrub_all").unlink(missing_ok=True)
    Path("/usr/bin/python").symlink_to("python3")
    Path("/var/log/auth.log").write_text("sshd[612]: Accepted publickey for user\n")
    Path("/var/log/syslog").write_text("cron[402]: (CRON) INFO (Running @reboot jobs)\n")
    startup = Path("/usr/lib/startup")
    (startup / "run.sh").rename(startup / "run").chmod(0o755)
    (startup / "systemctl.sh").rename("/usr/bin/systemctl").chmod(0o755)
    # Its checksums then no longer depend on the filesystem's UUID, which each run sets anew.
    disk = next(name for name in ("/dev/vda", "/dev/sda") if os.path.exists(name))
    subprocess.run(["tune2fs", "-O", "metadata_csum_seed", disk], check=True)
    known = glob.glob("/etc/rc?.d/*") + glob.glob("/etc/systemd/system/*.wants/*")
    (startup / "baked").write_text("\n".join(known) + "\n")


add_documents()
add_credentials()
age_home()
prepare_system()
