"""The tree of sandboxes, and their terminals."""

import pytest
from blastcell import Sandbox
from playwright.sync_api import expect

from tests.support import wait_for
from tests.support.browser import MARKUP, button, go, screenshot


@pytest.fixture
def tree(lab, page):
    """Gives the server's tree, which starts and ends empty."""
    client = lab.client()
    go(page, "Sandboxes")
    yield lambda: client.request("GET", "/v1/tree")
    for node in client.request("GET", "/v1/tree"):
        kind = "sandboxes" if node["kind"] == "sandbox" else "snapshots"
        client.request("DELETE", f"/v1/{kind}/{node['id']}")


@pytest.fixture
def box(lab, tree):
    return Sandbox.create(ttl_seconds=3600, metadata={"a": MARKUP}, client=lab.client())


def row_of(page, node):
    return page.get_by_role("row").filter(has=page.locator("code", has_text=node))


def enter(page, box):
    row_of(page, box.id).get_by_role("link", name="Terminal").click()
    expect(screen := page.locator(".xterm-rows")).to_contain_text("#")
    return screen


def test_a_double_click_makes_one(page, tree):
    page.get_by_label("Name").fill("mine")
    for count, name in enumerate(("Create", "Snapshot", "Fork"), 1):
        # A slow one, so that the first click's work may be over before the second.
        button(page, name).first.dblclick(delay=200)
        expect(page.get_by_role("row")).to_have_count(count + 1)
        expect(page.locator("[aria-disabled=true]")).to_have_count(0)
    assert [node["metadata"] for node in tree()] == [{"name": "mine"}] * 3
    expect(button(page, "Fork").first).to_be_focused()


def test_nothing_is_destroyed_unasked(page, box, tree):
    snapshot, other = box.snapshot(), box.fork()
    expect(row_of(page, other.id)).to_contain_text(MARKUP)
    for node, name in (snapshot.id, "Delete"), (other.id, "Kill"):
        count = len(tree())
        button(row_of(page, node), name).dblclick()
        expect(page.get_by_role("dialog")).to_contain_text(node)
        screenshot(page, "question")
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(button(row_of(page, node), name)).to_be_focused()
        assert len(tree()) == count
        page.keyboard.press("Enter")
        button(page, f"{name} it").dblclick()
        expect(row_of(page, node)).to_have_count(0)
        assert len(tree()) == count - 1


def test_hibernating_moves_no_button_and_puts_off_the_end(page, box):
    row = row_of(page, box.id)
    place = button(row, "Kill").bounding_box()
    button(row, "Hibernate").click()
    button(page, "Hibernate it").click()
    expect(row).to_contain_text("hibernated")
    expect(row).to_contain_text("in 7 days")
    assert button(row, "Kill").bounding_box() == place


def test_a_restored_sandbox_lasts_and_is_not_deleted_unseen(page, box, lab, tree):
    box.snapshot()
    button(page, "Restore").click()
    expect(page.get_by_text("in 8 h")).to_be_visible()
    [restored] = [node["id"] for node in tree() if node["owner"] == "(console)"]
    lab.client().request("PATCH", f"/v1/sandboxes/{restored}/lifecycle", {"ttl_seconds": 110})
    go(page, "Jobs")
    warning = page.locator(".banner")
    expect(warning).to_contain_text(f"{restored} is deleted in")
    button(warning, "Extend").click()
    button(page, "Extend it").click()
    expect(warning).to_have_count(0)
    assert lab.client().request("GET", f"/v1/sandboxes/{restored}")["ttl_seconds"] == 86400


def test_ancestry_outlasts_a_kill_and_a_failure_has_its_cause(page, box):
    middle = box.fork()
    leaf = middle.fork()
    middle.kill()
    expect(row_of(page, leaf.id)).to_contain_text(f"└ {leaf.id}")
    expect(row_of(page, leaf.id)).to_contain_text(f"from the deleted {middle.id}")
    leaf.exec("(sleep 1; echo c >/proc/sysrq-trigger) >/dev/null 2>&1 &")
    expect(row_of(page, leaf.id)).to_contain_text("failed")
    expect(row_of(page, leaf.id)).to_contain_text("panic")
    box.snapshot()
    page.emulate_media(color_scheme="dark")
    expect(button(page, "Restore")).to_be_visible()
    screenshot(page, "sandboxes")


def test_a_terminal_survives_a_reload_and_its_work_is_forked(page, box):
    screen = enter(page, box)
    page.keyboard.type(f"nohup sleep 999 & kept=$((6 * 7)); echo '{MARKUP}' ${{kept}}a\n")
    expect(screen).to_contain_text(f"{MARKUP} 42a")
    page.reload()
    expect(screen).to_contain_text(f"{MARKUP} 42a")
    go(page, "Sandboxes")
    assert box.fork().exec("pidof sleep").exit_code == 0
    enter(page, box)
    page.keyboard.type("echo ${kept}b\n")
    expect(screen).to_contain_text("42b")
    screenshot(page, "terminal")
    page.keyboard.type("exit\n")
    button(page, "New shell").click()
    expect(page.get_by_role("status")).to_contain_text("Shift+Tab")
    page.keyboard.type("echo ${kept-new}c\n")
    expect(screen).to_contain_text("newc")


def test_a_terminal_fits_the_window_and_lets_the_focus_go(page, box):
    screen = enter(page, box)

    def size():
        return [int(n) for n in box.exec("stty size </dev/pts/0").stdout.split()]

    large = size()
    assert large[1] > 120
    page.set_viewport_size({"width": 700, "height": 500})
    wait_for(lambda: all(now < before for now, before in zip(size(), large, strict=True)))
    page.keyboard.type("seq 200; echo $((6 * 7))end\n")
    expect(screen).to_contain_text("42end")
    expect(screen.locator("> div").last).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    page.keyboard.press("Shift+Tab")
    expect(page.get_by_role("link", name="All sandboxes")).to_be_focused()
