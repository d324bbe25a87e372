"""Links, keys and roles, and a server that goes away."""

from urllib.parse import urlsplit

import pytest
from blastcell import AuthError, Client, Job, Sandbox
from playwright.sync_api import expect

from tests.support.browser import button, console_link, go, open_job, screenshot, signed_in
from tests.support.server import serving

SLOW_BUILD = ("template", {"file": "t.toml"}, {"t.toml": b'name = "t"\nsetup = "sleep 600"'})


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def test_a_link_works_once_and_each_refusal_names_its_cause(page, link, lab):
    key = page.evaluate("sessionStorage.getItem('key')")
    with page.expect_response("**/console/session"):
        button(page, "Sign out").click()
    with pytest.raises(AuthError):
        Job.list(client=Client(link.partition("/#")[0], key))
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("used or too old")
    for typed, cause in ("“bck_1”", "not a key"), (key, "does not know this key"):
        sign_in(page, typed)
        expect(page.get_by_role("alert")).to_contain_text(cause)

    sign_in(page, f" {lab.line('key', 'create', 'brief')} ")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    lab("key", "rm", "brief")
    expect(page.get_by_role("alert")).to_contain_text("revoked")


def test_a_new_tab_is_signed_in_and_out_with_the_first(page):
    tab = page.context.new_page()
    tab.goto(page.url + "templates")
    expect(tab.get_by_role("cell", name="base", exact=True)).to_be_visible()
    assert tab.evaluate("localStorage.length + document.cookie.length") == 0
    button(tab, "Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_read_key_is_offered_nothing_that_it_may_not_do(page, lab):
    job = Job.submit(*SLOW_BUILD, client=lab.client())
    with Sandbox.create(client=lab.client()) as box:
        button(page, "Sign out").click()
        sign_in(page, lab.line("key", "create", "reader", "--role", "read"))
        expect(page.get_by_role("link", name=job.id)).to_be_visible()
        offered = page.locator("main button, main input, main .button")
        expect(offered).to_have_count(0)
        go(page, "Sandboxes")
        expect(page.get_by_text(box.id)).to_be_visible()
        expect(offered).to_have_count(0)
        open_job(page, job.id)
        expect(page.get_by_role("heading", name=job.id)).to_be_visible()
        expect(offered).to_have_count(0)
        expect(page.get_by_role("link", name="Keys")).to_have_count(0)
    job.cancel()


def test_an_admin_manages_keys_and_reads_the_audit_log(page, link):
    go(page, "Keys")
    page.get_by_label("Name").fill("analyst")
    page.get_by_label("Role").select_option("submit")
    button(page, "Create").click()
    client = Client(
        link.partition("/#")[0], page.get_by_role("status").locator("code").inner_text()
    )
    assert client.request("GET", "/v1/caller") == {
        "name": "analyst",
        "role": "submit",
        "may_fetch": False,
    }
    go(page, "Audit log")
    page.get_by_role("searchbox").fill("analyst submit")
    expect(page.get_by_role("row").filter(has_text="POST /v1/keys")).to_have_count(1)
    screenshot(page, "audit")
    go(page, "Keys")
    button(page.get_by_role("row", name="analyst"), "Revoke").click()
    button(page, "Revoke it").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    with pytest.raises(AuthError):
        Job.list(client=client)


def test_the_address_of_ui_lasts(own):
    addresses = set()
    for _ in range(2):
        with console_link(own) as link:
            addresses.add(urlsplit(link).netloc)
        own("stop")
    assert len(addresses) == 1


def test_a_page_catches_up_after_a_restart(browser, own):
    with console_link(own) as link, signed_in(browser, link) as page:
        button(page, "Sign out").click()
        sign_in(page, own.line("key", "create", "lasting"))
        job = Job.submit(*SLOW_BUILD, client=own.client())
        open_job(page, job.id)
        expect(page.get_by_role("log", name="Progress")).to_contain_text("sleep 600")
        own("stop")
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        with serving(own, listen=urlsplit(link).netloc):
            own("job", "cancel", job.id)
            expect(page.get_by_text("cancelled", exact=True)).to_be_visible()
            expect(page.get_by_role("alert")).to_have_count(0)
