"""The console behind a real nginx, below a sub-path, and with TLS."""

from playwright.sync_api import expect

from tests.support.browser import button, choose_sample, go, report_of, signed_in
from tests.support.nginx import nginx
from tests.support.server import loopback_certificate, serving


def test_it_works_behind_a_plain_proxy_pass_and_leaves_no_key_in_its_log(
    browser, copy_home, tmp_path
):
    own = copy_home("persona")
    with serving(own) as server, nginx(tmp_path, server.url) as url:
        env = server.remote | {"BLASTCELL_API": url}
        with (
            own.spawn("ui", "--no-browser", env=env) as ui,
            signed_in(browser, ui.stdout.readline().strip()) as page,
        ):
            choose_sample(page, "a.sh", b"#!/bin/sh\necho proxied")
            expect(report_of(page)).to_contain_text("proxied")
            go(page, "Sandboxes")
            button(page, "Create").click()
            page.get_by_role("link", name="Terminal").click()
            expect(page.locator(".xterm-rows")).to_contain_text("#")
            page.keyboard.type("printf 'x\\033[2000000000b%s\\n' $((6 * 7))\n")
            expect(page.locator(".xterm-rows")).to_contain_text("x42")
    log = (tmp_path / "access.log").read_text()
    assert "/page?" in log and "bck_" not in log


def test_it_works_with_tls(browser, own, tmp_path):
    certificate, key = loopback_certificate(tmp_path, "rsa:2048")
    with serving(own, "--tls-cert", certificate, "--tls-key", key) as server:
        env = server.remote | {"BLASTCELL_API_CA": str(certificate)}
        with (
            own.spawn("ui", "--no-browser", env=env) as ui,
            signed_in(browser, ui.stdout.readline().strip(), ignore_https_errors=True) as page,
        ):
            assert page.url.startswith("https:")
            go(page, "Sandboxes")
            button(page, "Create").click()
            page.get_by_role("link", name="Terminal").click()
            expect(page.locator(".xterm-rows")).to_contain_text("#")
