"""An analyst's verdict, tags and notes, and similar samples, by keyboard alone."""

from playwright.sync_api import expect

from tests.support import ROOT
from tests.support.browser import MARKUP, button, go, screenshot


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(200):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def press(page, target):
    tab_to(page, target)
    page.keyboard.press("Enter")


def test_a_job_is_reviewed_and_leads_to_its_variant(page, lab, tmp_path):
    dropper = ROOT / "examples/dropper.sh"
    (tmp_path / "variant.sh").write_text(dropper.read_text().replace("c2.", "c3."))
    lab("detonate", dropper.name, cwd=dropper.parent)
    lab("detonate", "variant.sh", cwd=tmp_path)

    def link(name):
        return page.get_by_role("link", name=name, exact=True)

    press(page, link("variant.sh"))
    press(page, link("Review"))
    tab_to(page, page.get_by_label("New note"))
    page.keyboard.type(f"A drill.\n{MARKUP}")
    press(page, link("Report"))
    press(page, link("Review"))
    press(page, button(page, "Add note"))
    expect(page.get_by_role("article")).to_contain_text(f"A drill.\n{MARKUP}")
    press(page, button(page, "Mark benign"))
    expect(page.get_by_text("by (console); the lab's: malicious")).to_be_visible()
    tab_to(page, page.get_by_label("New tags"))
    page.keyboard.type("red team, q3\n")
    expect(page.get_by_role("group")).to_have_count(2)
    assert page.locator("img").count() == 0
    screenshot(page, "review")

    press(page, link("Evidence"))
    press(page, link("iocs.csv"))
    expect(page.get_by_role("dialog")).to_contain_text(",benign,false,")
    page.keyboard.press("Escape")
    press(page, link("Similar"))
    expect(page.get_by_role("row", name="dropper.sh")).to_contain_text("malicious")
    screenshot(page, "similar")
    press(page, link("Compare"))
    expect(page.locator("iframe")).to_have_count(2)

    go(page, "Jobs")
    press(page, link("red team"))
    expect(page.get_by_role("row", name="dropper.sh")).to_have_count(0)
    expect(page.get_by_role("row", name="variant.sh")).to_contain_text("benign")
    press(page, link("variant.sh"))
    press(page, link("Notes: 1"))
    page.set_viewport_size({"width": 375, "height": 800})
    page.emulate_media(color_scheme="dark")
    screenshot(page, "review-phone")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    press(page, button(page, "Delete"))
    press(page, button(page, "Delete it"))
    expect(page.get_by_role("article")).to_have_count(0)
