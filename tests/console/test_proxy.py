"""The console behind a real nginx, below a sub-path."""

from playwright.sync_api import expect

from tests.support.browser import signed_in
from tests.support.nginx import nginx
from tests.support.server import serving


def test_it_works_behind_a_plain_proxy_pass_and_leaves_no_key_in_its_log(browser, own, tmp_path):
    with serving(own) as server, nginx(tmp_path, server.url) as url:
        env = server.remote | {"BLASTCELL_API": url}
        with (
            own.spawn("ui", "--no-browser", env=env) as ui,
            signed_in(browser, ui.stdout.readline().strip()) as page,
        ):
            file = {"name": "a.sh", "mimeType": "text/plain", "buffer": b"#!/bin/sh\necho proxied"}
            page.get_by_label("Drop samples").set_input_files(file)
            expect(page.frame_locator("iframe").locator("body")).to_contain_text("proxied")
            page.get_by_role("link", name="Sandboxes").click()
            page.get_by_role("button", name="Create").click()
            page.get_by_role("button", name="Terminal").click()
            expect(page.locator(".xterm-rows")).to_contain_text("#")
            page.keyboard.type("printf 'x\\033[2000000000b%s\\n' $((6 * 7))\n")
            expect(page.locator(".xterm-rows")).to_contain_text("x42")
    log = (tmp_path / "access.log").read_text()
    assert "/page?" in log and "bck_" not in log
