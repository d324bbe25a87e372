"""Gives the guest's user documents, a history, a browser profile and credentials, as decoys."""

import os
import random
import secrets
import shutil
import sqlite3
import string
import subprocess
import sysconfig
import time
from pathlib import Path

HOME = Path("/home/user")
STARTUP = Path("/usr/lib/startup")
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
# Each file's text, and the hosts that its secret is meant for.
CREDENTIALS = {
    ".aws/credentials": (
        "[default]\naws_access_key_id = AKIA4XQ7RM2TKD6VYH3N\naws_secret_access_key = {}\n",
        "",
    ),
    ".git-credentials": ("https://user:{}@git.corp.example\n", "git.corp.example"),
    ".netrc": ("machine files.corp.example login user password {}\n", "files.corp.example"),
    ".npmrc": ("//registry.npmjs.org/:_authToken=npm_{}\n", "registry.npmjs.org"),
    ".pypirc": ("[pypi]\nusername = __token__\npassword = pypi-{}\n", "upload.pypi.org"),
    ".config/gh/hosts.yml": ("github.com:\n  oauth_token: gho_{}\n  user: user\n", "github.com"),
    ".kube/config": (
        "apiVersion: v1\nkind: Config\nusers:\n- name: user\n  user:\n    token: {}\n",
        "k8s.corp.example",
    ),
    ".docker/config.json": (
        '{{"auths": {{"registry.corp.example": {{"identitytoken": "{}"}}}}}}\n',
        "registry.corp.example",
    ),
    ".bitcoin/wallet.dat": ("\0\0\0\0b1\5\0\tmain\0mkey{}\0", ""),
    ".ethereum/keystore/UTC--2021-03-02T09-14-07Z": ('{{"crypto": {{"ciphertext": "{}"}}}}\n', ""),
    f"{PROFILE}/key4.db": ("SQLite format 3\0nssPrivate{}\0", ""),
    f"{PROFILE}/logins.json": (
        '{{"logins": [{{"hostname": "https://mail.corp.example", "encryptedPassword": "{}"}}]}}',
        "",
    ),
}
VARIABLES = {
    "AWS_SECRET_ACCESS_KEY": ("", ""),
    "GITHUB_TOKEN": ("ghp_", "github.com"),
    "NPM_TOKEN": ("npm_", "registry.npmjs.org"),
}
chance = random.Random(7)
decoys: list[str] = []  # The lines of STARTUP/decoys, which docs/verdicts.md describes.


def write(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def mark(kind: str, name: Path | str, host: str = "", prefix: str = "") -> str:
    """Lists a decoy, and returns the bytes that only it may hold."""
    unique = prefix + "".join(secrets.choice(string.ascii_uppercase) for _ in range(24))
    decoys.append(f"{kind}\t{name}\t{unique}\t{host}\n")
    return unique


def add_documents() -> None:
    for name in DOCUMENTS.split():
        path = HOME / "Documents" / name
        rows = [chance.choices(WORDS.split(), k=9) for _ in range(chance.randint(40, 120))]
        for row in (rows[1], rows[-2]):
            row[1] = mark("document", path)
        if name.endswith(".csv"):
            text = "".join(f"{w[0]},{w[1]},{chance.randint(10, 9000)},{w[2]}\n" for w in rows)
        else:
            text = "".join(" ".join([w[0].title(), *w[1:]]) + ".\n" for w in rows)
        write(path, text)
    for folder in ("Desktop", "Downloads", "Pictures"):
        (HOME / folder).mkdir()


def add_login(home: Path) -> None:
    """What the user and root both have."""
    history = home / ".bash_history"
    write(history, f"{HISTORY}mysql -u shop -p{mark('history', history)}\n", 0o600)
    (home / ".ssh").mkdir(mode=0o700, exist_ok=True)
    for kind, name in (("ed25519", "id_ed25519"), ("ecdsa", "id_rsa")):
        key = home / ".ssh" / name
        # The private half has the comment inside its Base64. The public half must not have it.
        comment = mark("credential", key)
        command = ["ssh-keygen", "-q", "-t", kind, "-N", "", "-C", comment, "-f", str(key)]
        subprocess.run(command, check=True)
        public = key.with_suffix(".pub")
        public.write_text(public.read_text().replace(comment, "user"))
    write(home / ".ssh/known_hosts", "app.corp.example " + public.read_text())


def add_credentials() -> None:
    for name, (text, host) in CREDENTIALS.items():
        # A package's scripts run as root, and look in that home.
        for home in [HOME] if name.startswith(PROFILE) else [HOME, Path("/root")]:
            write(home / name, text.format(mark("credential", home / name, host)), 0o600)
    for name, (prefix, host) in VARIABLES.items():
        mark("variable", name, host, prefix)
    store = HOME / PROFILE / "cookies.sqlite"
    with sqlite3.connect(store) as cookies:
        cookies.execute("CREATE TABLE moz_cookies (host, name, value)")
        value = mark("credential", store)
        cookies.execute("INSERT INTO moz_cookies VALUES ('.corp.example', 'sid', ?)", [value])
    salt = mark("credential", "/etc/shadow")
    subprocess.run(["usermod", "-p", f"$y$j9T${salt}${'k' * 43}", "user"], check=True)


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
    for section in range(1, 9):  # The scripts of packages put links there.
        Path(f"/usr/share/man/man{section}").mkdir(parents=True, exist_ok=True)
    Path("/usr/bin/python").symlink_to("python3")
    Path("/var/log/auth.log").write_text("sshd[612]: Accepted publickey for user\n")
    Path("/var/log/syslog").write_text("cron[402]: (CRON) INFO (Running @reboot jobs)\n")
    with Path(sysconfig.get_path("stdlib"), "sitecustomize.py").open("a") as site:
        site.write((STARTUP / "imports.py").read_text())
    (STARTUP / "imports.py").unlink()
    # Its checksums then no longer depend on the filesystem's UUID, which each run sets anew.
    disk = next(name for name in ("/dev/vda", "/dev/sda") if os.path.exists(name))
    subprocess.run(["tune2fs", "-O", "metadata_csum_seed", disk], check=True)


add_documents()
add_login(HOME)
add_login(Path("/root"))
add_credentials()
age_home()
prepare_system()
write(STARTUP / "decoys", "".join(decoys), 0o600)
