"""The web console in headless Chromium."""

import io
import zipfile

import pytest
from blastcell import AuthError, Client, Job, Sandbox
from playwright.sync_api import expect

from tests.firmware import images
from tests.support import ROOT
from tests.support.browser import MARKUP, screenshot
from tests.support.recipes import write_triage


def test_a_link_works_once_and_a_key_until_it_is_revoked(page, link, lab):
    expect(page.get_by_text("No jobs yet.")).to_be_visible()
    key = page.evaluate("sessionStorage.getItem('key')")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    with pytest.raises(AuthError):
        Job.list(client=Client(link.partition("/#")[0], key))
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("used or too old")

    page.get_by_label("API key").fill(lab.line("key", "create", "guest", "--role", "read"))
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Templates").press("Enter")
    expect(page.get_by_role("cell", name="base", exact=True)).to_be_visible()
    page.get_by_role("link", name="Sandboxes").click()
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_role("alert")).to_contain_text("needs the role submit")
    lab("key", "rm", "guest")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_sandboxes_can_be_forked_entered_and_killed(page, lab):
    parent = Sandbox.create(ttl_seconds=3600, metadata={"a": MARKUP}, client=lab.client())
    page.emulate_media(color_scheme="dark")
    page.get_by_role("link", name="Sandboxes").click()
    page.get_by_role("button", name="Fork").press("Enter")
    child = page.get_by_role("row").filter(has_text="└")
    expect(child).to_contain_text(MARKUP)
    expect(page.get_by_role("button", name="Fork").first).to_be_focused()
    child.get_by_role("button", name="Hibernate").click()
    expect(child).to_contain_text("hibernated")
    screenshot(page, "sandboxes")
    child.get_by_role("button", name="Kill").click()
    expect(child).to_have_count(0)

    page.get_by_role("button", name="Terminal").click()
    expect(page.locator(".xterm-rows")).to_contain_text("#")
    page.keyboard.type(f"echo '{MARKUP}' $((6 * 7))\n")
    expect(page.locator(".xterm-rows")).to_contain_text(f"{MARKUP} 42")
    screenshot(page, "terminal")
    parent.kill()
    expect(page.get_by_text("The shell has ended.")).to_be_visible()


def test_a_sample_is_detonated_read_and_found_again(page):
    def submit(name, content):
        page.get_by_role("link", name="Jobs").click()
        file = {"name": name, "mimeType": "text/plain", "buffer": content}
        page.get_by_label("Drop samples").set_input_files(file)

    report = page.frame_locator("iframe").locator("body")
    submit("empty.sh", b"")
    expect(page.get_by_role("alert")).to_contain_text("empty.sh")
    submit(f"{MARKUP}\u202e.sh", f"#!/bin/sh\n/bin/echo '{MARKUP}'\n".encode())
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP + r"\u{202e}.sh")
    expect(report).to_contain_text(MARKUP)
    assert report.locator("img").count() == page.locator("img").count() == 0

    submit("dropper.sh", (ROOT / "examples/dropper.sh").read_bytes())
    expect(report).to_contain_text("dropper.sh")
    screenshot(page, "report")
    page.get_by_text("Evidence (").click()
    with page.expect_download() as download:
        page.get_by_role("row", name="report.json").get_by_role("button").click()
    assert b'"malicious"' in download.value.path().read_bytes()

    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_role("row")).to_have_count(3)
    screenshot(page, "jobs")
    page.get_by_role("searchbox").fill("MALICIOUS")
    expect(page.get_by_role("row")).to_have_count(2)
    page.get_by_role("searchbox").fill("nothing like it")
    expect(page.get_by_text("No job matches.")).to_be_visible()


def drop(page, name, text):
    files = page.evaluate_handle(
        """([name, text]) => {
            const files = new DataTransfer();
            files.items.add(new File([text], name));
            return files;
        }""",
        [name, text],
    )
    page.get_by_text("Drop samples").dispatch_event("drop", {"dataTransfer": files})


def test_a_dropped_file_is_watched_live_and_finished_early(page):
    script = (
        f"#!/bin/sh\n/bin/echo '{MARKUP}'\ncurl -s http://live.example/x\nwhile :; do :; done\n"
    )
    drop(page, "slow.sh", script)
    expect(page.get_by_role("log", name="Processes")).to_contain_text(MARKUP)
    expect(page.get_by_role("log", name="Traffic")).to_contain_text("live[.]example")
    assert page.locator("img").count() == 0
    screenshot(page, "live")
    page.get_by_role("button", name="Finish now").click()
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("live.example")

    page.get_by_role("link", name="Jobs").click()
    drop(page, "slower.sh", script + "\n")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("cancelled", exact=True)).to_be_visible()


def test_the_members_of_an_archive_are_read_from_its_report(page):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("first", "#!/bin/sh\necho I am $(id -un)")
        archive.writestr("second", "#!/bin/sh\ntrue")
    page.get_by_text("Options").press("Enter")
    page.get_by_label("Run as root").check()
    screenshot(page, "options")
    file = {"name": "two.zip", "mimeType": "application/zip", "buffer": packed.getvalue()}
    page.get_by_label("Drop samples").set_input_files(file)
    report = page.frame_locator("iframe")
    report.get_by_role("link", name="first").click()
    expect(report.locator("body")).to_contain_text("I am root")
    page.reload()  # Its address holds no secret, and lasts.
    expect(report.locator("body")).to_contain_text("I am root")


def test_older_jobs_are_a_page_away(page, lab):
    client, inputs = lab.client(), {"t.toml": b'name = "t"\nsetup = "sleep 600"'}
    for number in range(101):
        request = {"label": f"paged {number}", "metadata": {"case": "paging"}, "client": client}
        Job.submit("template", {"file": "t.toml"}, inputs, **request).cancel()
    page.get_by_role("searchbox").fill("paging")
    expect(page.get_by_role("row")).to_have_count(101)
    page.get_by_role("button", name="Older").click()
    expect(page.get_by_role("link", name="paged")).to_have_text(["paged 0"])
    page.get_by_role("button", name="Newer").click()
    expect(page.get_by_role("link", name="paged").first).to_have_text("paged 100")


def test_triage_and_firmware_reports_are_shown(page, lab, tmp_path):
    (image := tmp_path / "router.bin").write_bytes(images.tar(images.FILES | {f"../{MARKUP}": b""}))
    triage = write_triage(tmp_path, "touch /tmp/hit", target={"version": f"echo '1 {MARKUP}'"})
    for words in ("triage", triage), ("firmware", "unpack", image):
        page.goto(f"{page.url.partition('#')[0]}#/jobs/{lab.line(*words, '--detach')}")
        report = page.frame_locator("iframe").locator("body")
        expect(report).to_contain_text(words[0], ignore_case=True, timeout=600_000)
        expect(report).to_contain_text(MARKUP)
        assert report.locator("img[src=x]").count() == 0
        assert report.locator("a[href]:not([href^='#'])").count() == 0
        screenshot(page, words[0])
    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_role("row", name="T-1")).to_contain_text("1 reproduced")
    expect(page.get_by_role("row", name="router.bin")).to_contain_text("1 high")
    screenshot(page, "results")


def test_a_guests_page_gets_nothing_of_the_console(page, lab):
    """Even in the tab that is signed in, and even if it has stolen the key."""
    console, key = page.url.partition("/#")[0], page.evaluate("sessionStorage.getItem('key')")
    with Sandbox.create(client=lab.client()) as box, page.context.new_page() as tab:
        box.exec("echo guest >/tmp/index.html; busybox httpd -p 80 -h /tmp", check=True)
        tab.goto(console)
        tab.evaluate("key => sessionStorage.setItem('key', key)", key)
        tab.goto(box.forward(80))
        assert tab.evaluate("[document.body.innerText, sessionStorage.length]") == ["guest", 0]

        forged = f"{console}/v1/sandboxes/{box.id}/pause?access_token={key}"
        tab.evaluate("url => fetch(url, {method: 'POST', mode: 'no-cors'}).then(() => {})", forged)
        assert box.status == "running"
        assert lab.client().request("GET", "/v1/audit")[-1]["status"] == 403

        with tab.expect_console_message(lambda line: "frame-ancestors" in line.text):
            tab.set_content(f"<iframe src='{console}'></iframe>")


def test_markup_that_got_into_the_console_would_not_run(browser, link):
    with browser.new_page() as tab:
        tab.goto(link)
        with tab.expect_console_message(lambda line: "Security Policy" in line.text):
            tab.evaluate("document.body.innerHTML = '<img src=data: onerror=window.ran=1>'")
        assert tab.evaluate("window.ran") is None
