import json
import subprocess
from email.message import EmailMessage
from pathlib import Path

import pytest

from tests.support.detonation import PROGRAMS, files, signatures, tiny_elf
from tests.support.specimens import STEAL_SH, deb, rar, tarred, zipped

READER = b"#!/bin/sh\ncat note.txt\n"


def test_one_member_of_nested_archives_in_a_mail_runs_beside_its_files(detonate):
    inner = tarred({"../../kit/run": READER, "kit/note.txt": b"Hello there\n"})
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "a@mail.example", "Invoice"
    mail.set_content("See the attachment.")
    mail.add_attachment(zipped({"in.tgz": inner}), "application", "zip", filename="invoice.zip")
    report = detonate(bytes(mail))
    assert (report["sample"]["name"], report["container"]["type"]) == ("run", "eml")
    assert (report["verdict"], report["run"]["stdout"]) == ("no_findings", "Hello there\n")
    assert report["files"] == []


def test_several_members_give_a_report_each(blastcell, check_schema, tmp_path):
    (path := tmp_path / "two").write_bytes(zipped({"a": b"echo a", "b": b'rm "$0"'}))
    lines = blastcell("--json", "detonate", path, "--out", tmp_path).stdout.splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == ["no_findings", "suspicious"]
    whole = check_schema(json.loads((tmp_path / "report.json").read_text()))
    assert (whole["verdict"], signatures(whole)) == ("suspicious", {"self-deletion"})
    assert (tmp_path / "members/2/report.html").exists()


def test_a_member_that_cannot_run_is_never_clean(detonate):
    report = detonate(zipped({"a": b"echo a", "b.exe": b"MZ\x90\0" + bytes(99)}))
    assert report["verdict"] == "inconclusive"
    assert "Windows" in report["reasons"][0]


@pytest.mark.parametrize(
    ("how", "flags"),
    [("-tzip -pinfected", ()), ("-t7z -mhe=on -psecret", ("--password", "secret"))],
)
def test_passwords(detonate, blastcell, how, flags):
    script = f"echo echo opened >s; 7z a {how} a.bin s >/dev/null; cat a.bin"
    archive = blastcell("run", "--template", "unpack", "--", "sh", "-c", script, text=False).stdout
    assert detonate(archive, *flags)["run"]["stdout"] == "opened\n"
    if flags:
        locked = detonate(archive)
        assert locked["verdict"] == "inconclusive" and "--password" in locked["problems"][0]


def test_too_many_members_are_cut_and_said_so(detonate):
    report = detonate(zipped({str(n): b"" for n in range(600)}))
    assert report["verdict"] == "inconclusive" and "more than 500 files" in report["problems"][0]


def test_the_members_of_an_iso_image_run(detonate, blastcell):
    script = "echo echo opened >s; bsdtar --format iso9660 -cf a.iso s; cat a.iso"
    image = blastcell("run", "--template", "unpack", "--", "sh", "-c", script, text=False).stdout
    assert detonate(zipped({"disc.iso": image}))["run"]["stdout"] == "opened\n"


def test_the_members_of_a_rar_archive_run(detonate):
    assert detonate(rar(b"a.sh", b"echo opened"))["run"]["stdout"] == "opened\n"


def test_a_kernel_module_that_is_refused_says_so(detonate, tmp_path):
    source = b'__attribute__((section(".modinfo"))) char info[] = "license=GPL";'
    subprocess.run(["gcc", "-c", "-xc", "-", "-o", tmp_path / "a.ko"], input=source, check=True)
    report = detonate((tmp_path / "a.ko").read_bytes())
    assert (report["sample"]["type"], report["processes"][0]["uid"]) == ("kernel-module", 0)
    assert "insmod: ERROR" in " ".join(report["reasons"])


def test_a_package_is_installed(detonate, tmp_path):
    report = detonate(deb(tmp_path, {"DEBIAN/postinst": "#!/bin/sh\necho true >>/etc/profile\n"}))
    assert "trigger" in {process["origin"] for process in report["processes"]}
    assert files(report)["/etc/profile"]["change"] == "modified"


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("DEBIAN/postinst", ". /usr/share/absent", "post-installation script subprocess returned"),
        ("DEBIAN/preinst", "exit 1", "pre-installation script subprocess returned"),
        ("etc/systemd/system/a.service", "[Service]\nExecStart=/usr/bin/absent", "could not start"),
        ("usr/bin/tool", "no-such-helper", "lacks the program no-such-helper"),
    ],
)
def test_a_package_that_did_not_get_to_act_is_inconclusive(detonate, tmp_path, path, text, reason):
    report = detonate(deb(tmp_path, {path: f"#!/bin/sh\n{text}\n"}))
    assert report["verdict"] == "inconclusive" and reason in report["reasons"][0]


def test_a_package_may_give_capabilities_to_its_own_programs_alone(detonate, tmp_path):
    script = """#!/usr/bin/python3
import os, struct
cap_setuid = struct.pack("5I", 0x2000001, 1 << 7, 0, 0, 0)
for name in ("own", ".hidden", "perl"):
    os.setxattr("/usr/bin/" + name, "security.capability", cap_setuid)
"""
    programs = dict.fromkeys(["usr/bin/own", "usr/bin/.hidden"], "#!/bin/sh\n")
    report = detonate(deb(tmp_path, programs | {"DEBIAN/postinst": script}))
    [evidence] = [one["evidence"] for one in report["signatures"] if one["id"] == "file-capability"]
    assert [entry["text"].split()[3] for entry in evidence] == ["/usr/bin/.hidden", "/usr/bin/perl"]


def test_a_packages_programs_are_started(detonate, tmp_path):
    programs = {"usr/bin/tool": STEAL_SH, "usr/sbin/admin": "echo x >>/etc/sudoers"}
    report = detonate(
        deb(tmp_path, {path: f"#!/bin/sh\n{text}\n" for path, text in programs.items()})
    )
    assert "data-theft" in signatures(report) and "account-change" not in signatures(report)


STEALS = f"#!/bin/sh\n{STEAL_SH}\n"


@pytest.mark.parametrize(
    "parts",
    [
        {
            "DEBIAN/postinst": "#!/bin/sh\nupdate-alternatives --install /usr/bin/a a /usr/lib/a 1",
            "usr/lib/a": STEALS,
        },
        {"usr/share/applications/a.desktop": "Exec=/usr/lib/a %U\n", "usr/lib/a": STEALS},
        {"usr/lib/python3/dist-packages/a/__init__.py": f"import os\nos.system({STEAL_SH!r})"},
        {
            "DEBIAN/triggers": "interest-noawait /usr/share/icons\n",
            "DEBIAN/postinst": f'#!/bin/sh\n[ "$1" != triggered ] || {STEAL_SH}',
        },
        {"DEBIAN/postrm": f'#!/bin/sh\n[ "$1" != remove ] || {STEAL_SH}'},
    ],
    ids=["an alternative", "a menu entry", "a Python module", "a dpkg trigger", "its removal"],
)
def test_what_a_package_does_later_is_seen(detonate, tmp_path, parts):
    assert "data-theft" in signatures(detonate(deb(tmp_path, parts)))


def test_a_service_keeps_its_name_while_the_removal_scripts_run(detonate, tmp_path):
    service = """#!/usr/bin/python3
import os, socket
os.mkfifo("/run/a")
open("/run/a").read()
socket.create_connection(("late.example", 8080))
os.remove("/run/a")
"""
    parts = {
        "etc/systemd/system/a.service": "[Service]\nExecStart=/usr/lib/a",
        "usr/lib/a": service,
        "DEBIAN/prerm": "#!/bin/sh\necho >/run/a; while [ -p /run/a ]; do :; done",
    }
    report = detonate(deb(tmp_path, parts))
    [caller] = [entry["process"] for entry in report["sockets"] if entry["port"] == 8080]
    assert [one["argv"][-1] for one in report["processes"] if one["id"] == caller] == ["/usr/lib/a"]


def test_a_desktop_entry_runs_its_command(detonate):
    entry = b'[Desktop Entry]\r\nName=Invoice.pdf\r\nExec=sh -c "echo \\\\$HOME 100%%" %U\r\n'
    assert detonate(entry)["run"]["stdout"] == "/home/user 100%\n"


def test_yara_sees_every_member_with_its_name(detonate, tmp_path):
    (tmp_path / "r.yar").write_text(
        'rule data { meta: severity = 100 strings: $a = "MARK" '
        'condition: $a and extension == ".json" }'
        'rule inner { meta: score = 20 strings: $a = "MARK" condition: $a and filename == "a.xml" }'
    )
    document = zipped({"[Content_Types].xml": "", "word/a.xml": "MARK" * 20})
    report = detonate(
        zipped({"d.JSON": '["MARK"]', "e.docx": document}), "--yara", tmp_path / "r.yar"
    )
    found = {signature["id"]: signature["severity"] for signature in report["signatures"]}
    assert found == {"yara:data": "high", "yara:inner": "low"}


def test_a_large_process_is_scanned_whole(detonate, tmp_path):
    (tmp_path / "r.yar").write_text('rule heap { strings: $a = "xxxxEND-OF-HEAP" condition: $a }')
    script = b"""#!/usr/bin/python3
heap = bytearray(b"x") * 70_000_000 + b"paeh-fo-dne"[::-1].upper() + b" /elpmaxe.2c//:ptth "[::-1]
__import__("os")._exit(0)"""
    report = detonate(script, "--yara", tmp_path / "r.yar")
    assert (signatures(report), report["status"]) == ({"yara:heap"}, "complete")
    assert "http://c2.example/" in {ioc["value"] for ioc in report["iocs"]}


APP_IMAGE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#define HERE "/tmp/appimage_extracted_1"
void put(const char* path, const char* text) {
  FILE* file = fopen(path, "w");
  fputs(text, file), fclose(file), chmod(path, 0755);
}
int main(int argc, char** argv) {
  if (!getenv("APPIMAGE_EXTRACT_AND_RUN")) return 127;
  mkdir(HERE, 0755);
  put(HERE "/app", "#!/bin/sh\necho ran");
  system("curl -so /dev/null https://updates.example/");
  if (argc > 1) put(HERE "/app", "#!/bin/sh\necho ran ");
  return system(HERE "/app");
}
"""


@pytest.mark.parametrize("replaced", [False, True])
def test_an_app_images_own_files_are_no_downloads(detonate, tmp_path, replaced):
    subprocess.run(["gcc", "-xc", "-", "-o", tmp_path / "a"], input=APP_IMAGE.encode(), check=True)
    program = (tmp_path / "a").read_bytes()
    report = detonate(program[:8] + b"AI\2" + program[11:], *["--", "update"] * replaced)
    assert report["run"]["stdout"] == "ran\n"
    assert ("download-and-run" in signatures(report)) == replaced


def test_a_shared_objects_constructors_run(detonate, tmp_path):
    source = b'int puts(const char*); __attribute__((constructor)) void f() { puts("loaded"); }'
    library = tmp_path / "x.so"
    subprocess.run(["gcc", "-shared", "-xc", "-", "-o", library], input=source, check=True)
    report = detonate(library.read_bytes(), name="a b.so")
    assert (report["verdict"], report["run"]["stdout"]) == ("inconclusive", "loaded\n")


@pytest.mark.parametrize("missing", [b"libc.so.9", b"ld-linux-x86-64.so.9"])
def test_a_missing_library_or_loader_is_named(detonate, missing):
    present = missing[:-1] + (b"6" if missing.startswith(b"libc") else b"2")
    report = detonate(Path("/usr/bin/true").read_bytes().replace(present, missing))
    assert report["verdict"] == "inconclusive"
    assert missing.decode() in report["reasons"][0]


def test_perl_without_a_first_line(detonate):
    assert detonate(b'use strict;\r\nprint "hi";\r\n')["run"]["stdout"] == "hi"


@pytest.mark.parametrize("arch", sorted(set(PROGRAMS) - {"x86"}))
def test_foreign_programs_run_under_their_own_name(detonate, arch):
    report = detonate(tiny_elf(arch), "--", "one")
    assert (report["sample"]["arch"], report["run"]["exit_code"]) == (arch, 7)
    [process] = report["processes"]
    assert process["argv"] == [process["exe"], "one"] == ["/home/user/Downloads/sample", "one"]


def test_a_dynamic_foreign_program_finds_its_libraries(detonate, blastcell):
    # The C library is a program too, and names a loader like any other.
    words = ("--template", "persona-foreign", "--", "cat", "/usr/aarch64-linux-gnu/lib/libc.so.6")
    report = detonate(blastcell("run", *words, text=False).stdout)
    assert "GNU C Library" in report["run"]["stdout"]
