"""Starting jobs of each kind, and watching them."""

import pytest
from blastcell import Job
from playwright.sync_api import expect

from tests.firmware import images
from tests.support.browser import (
    MARKUP,
    button,
    choose_sample,
    console_link,
    go,
    report_of,
    screenshot,
    signed_in,
)
from tests.support.recipes import write_triage

SLOW = f"#!/bin/sh\n/bin/echo '{MARKUP}'\ncurl -s http://live.example/x\nwhile :; do :; done\n"


def drop(page, *paths):
    """As from the desktop, which is the only way to drop a folder."""
    expect(page.get_by_role("region", name="New job")).to_be_visible()
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in "dragEnter", "dragOver", "drop":
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 600, "data": data})


def test_a_refusal_stays_in_view_until_it_is_dismissed(page):
    choose_sample(page, "empty.sh", b"")
    go(page, "Templates")
    expect(page.get_by_role("alert")).to_contain_text("empty.sh")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    button(page, "Dismiss").click()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_dropped_folder_is_a_job_for_each_file(page, tmp_path):
    (tmp_path / "kit/deep").mkdir(parents=True)
    drop(page, tmp_path / "kit")
    expect(page.get_by_role("alert")).to_contain_text("holds no file")
    for name in "kit/one.sh", "kit/deep/two.sh":
        (tmp_path / name).write_text("#!/bin/sh\ntrue")
    drop(page, tmp_path / "kit")
    expect(page.get_by_role("status")).to_have_text("2 of 2 are queued.")
    for name in "kit/one.sh", "kit/deep/two.sh":
        expect(page.get_by_role("row", name=name)).to_contain_text("no findings")
    screenshot(page, "overview")


def test_an_upload_shows_its_progress_and_leaves_the_user_alone(page):
    held = []
    page.route("**/files?*", lambda route: held.append(route))
    with page.expect_request("**/files?*"):
        choose_sample(page, "late.sh", b"#!/bin/sh\necho late")
    go(page, "Templates")
    expect(page.get_by_role("progressbar")).to_be_in_viewport()
    held[0].continue_()
    expect(page.get_by_role("link", name="late.sh is queued")).to_be_visible()
    assert page.url.endswith("#/templates")


def test_a_run_is_watched_entered_and_finished_early(page, tmp_path):
    (tmp_path / "slow.sh").write_text(SLOW)
    drop(page, tmp_path / "slow.sh")
    expect(page.get_by_role("log", name="Processes")).to_contain_text(MARKUP)
    expect(page.get_by_role("log", name="Traffic")).to_contain_text("live[.]example")
    assert page.locator("img").count() == 0
    screenshot(page, "live")
    button(page, "Enter its guest").click()
    button(page, "Open it").click()
    expect(page.locator(".xterm-rows")).to_contain_text("#")
    page.go_back()
    button(page, "Branch").click()
    page.get_by_label("Name").fill("offline")
    page.get_by_label("Without a network").check()
    screenshot(page, "branch")
    button(page, "Start it").click()
    expect(page.get_by_role("log", name="Progress")).to_contain_text("running the branch offline")
    button(page, "Finish now").click()
    expect(report_of(page)).to_contain_text("(console) asked for the branch offline")
    expect(report_of(page)).to_contain_text("live.example")
    expect(report_of(page)).to_contain_text("(console)")
    expect(report_of(page)).not_to_contain_text("--timeout")


def test_cancel_asks_first(page, lab):
    choose_sample(page, "slower.sh", SLOW.encode())
    button(page, "Cancel").dblclick()
    page.keyboard.press("Escape")
    job = Job.get(page.url.rpartition("/")[2], client=lab.client())
    assert job.state in ("queued", "running")
    button(page, "Cancel").click()
    button(page, "Discard the run").click()
    expect(page.get_by_text("cancelled", exact=True)).to_be_visible()


def test_a_suggestion_is_a_button_and_a_job_runs_again(page):
    page.get_by_text("Options").press("Enter")
    page.get_by_label("Metadata").fill("ticket=SOC-1")
    page.get_by_label("user", exact=True).fill("user")
    screenshot(page, "options")
    choose_sample(page, "who.sh", b'#!/bin/sh\necho x >/etc/x && echo "I am $(id -un)$1"')
    button(page, "Run as root").click()
    expect(report_of(page)).to_contain_text("I am root")
    expect(page.get_by_text("ticket=SOC-1")).to_be_visible()
    button(page, "Run again").click()
    page.get_by_label("timeout", exact=True).fill("soon")
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_contain_text("timeout takes a number")
    page.get_by_label("timeout", exact=True).fill("30")
    page.get_by_label("args").fill("less")
    button(page, "Start").click()
    expect(report_of(page)).to_contain_text("I am rootless")


@pytest.mark.timeout(1200)
def test_a_triage_is_submitted_and_its_evidence_read(page, tmp_path):
    script = f"echo '{MARKUP} was here'; touch /tmp/hit"
    write_triage(tmp_path, script, target={"version": f"echo '1 {MARKUP}'"})
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("radio", name="triage").check()
    page.get_by_label("Choose a folder").set_input_files(tmp_path)
    button(page, "Start").click()
    report = report_of(page)
    expect(report).to_contain_text("reproduced", timeout=600_000)
    assert report.locator("img").count() == 0
    report.locator("summary").first.click()
    screenshot(page, "triage")
    report.get_by_role("link", name="output.log").first.click()
    expect(page.get_by_role("dialog")).to_contain_text(f"{MARKUP} was here")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Ticket note").click()
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    assert "T-1" in page.evaluate("navigator.clipboard.readText()")


@pytest.mark.timeout(1200)
def test_a_firmware_is_submitted_and_its_files_browsed(page, tmp_path):
    (image := tmp_path / "router.bin").write_bytes(
        images.tar(images.FILES | {f"etc/{MARKUP}": b""})
    )
    page.get_by_role("radio", name="firmware").check()
    page.get_by_label("Command").select_option("unpack")
    drop(page, image)
    expect(page.get_by_text("Image: router.bin")).to_be_visible()
    button(page, "Start").click()
    expect(report_of(page)).to_contain_text("Components", timeout=600_000)
    screenshot(page, "firmware")
    page.get_by_role("link", name="Files", exact=True).click()
    page.get_by_role("link", name="/etc/").click()
    expect(page.get_by_role("row", name=MARKUP)).to_be_visible()
    screenshot(page, "files")
    page.get_by_role("link", name="/etc/passwd").click()
    expect(page.get_by_role("dialog").locator("pre")).to_have_text(
        images.FILES["etc/passwd"].decode()
    )
    page.keyboard.press("Escape")
    page.get_by_role("searchbox").fill("busybox")
    page.get_by_role("link", name="/bin/busybox").click()
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.path().read_bytes() == images.FILES["bin/busybox"]
    page.keyboard.press("Escape")
    expect(page.get_by_role("row", name="/bin/busybox")).to_contain_text("KiB")
    go(page, "Jobs")
    expect(page.get_by_role("row", name="router.bin")).to_contain_text("1 high")


@pytest.mark.timeout(1200)
def test_a_package_is_named(browser, copy_home, registry):
    registry.add_wheel("toy", "1.0", {"toy/__init__.py": "print('toy was imported')"})
    cli = copy_home("persona-dev", **registry.env)
    with console_link(cli) as link, signed_in(browser, link) as page:
        page.get_by_label("Registry").select_option("PyPI")
        page.get_by_label("Packages").fill("https://pypi.org/project/tyo/2.0/#files")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("pkg:pypi/tyo@2.0")
        page.get_by_label("Packages").fill("toy == 1.0")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text("pkg:pypi/toy@1.0")
        expect(report_of(page)).to_contain_text("toy-1.0-py3-none-any.whl", timeout=600_000)


def test_templates_say_what_they_are_for(page, lab, tmp_path):
    (file := tmp_path / "t.toml").write_text(f'name = "mine"\ndescription = "For {MARKUP}"\n')
    lab("template", "build", file)
    lab("template", "export", "mine", tmp_path / "mine.template")
    lab("template", "rm", "mine")
    lab("template", "import", tmp_path / "mine.template")
    assert all(template["description"] for template in lab.json("template", "ls"))
    go(page, "Templates")
    expect(page.get_by_role("row", name="mine")).to_contain_text(f"For {MARKUP}")
    expect(page.get_by_role("row", name="persona-java")).to_contain_text("JAR files")
    screenshot(page, "templates")
