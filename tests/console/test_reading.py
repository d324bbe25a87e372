"""Finding jobs, and reading their reports and evidence."""

import json
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support import ROOT
from tests.support.browser import (
    MARKUP,
    button,
    choose_sample,
    console_link,
    go,
    open_job,
    report_of,
    screenshot,
    signed_in,
)
from tests.support.specimens import zipped

# The words, of up to 20 letters, that the browser has spread over two lines.
BROKEN_WORDS = """() => {
  const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    if (texts.currentNode.parentElement.closest("pre, svg")) continue;
    for (const word of texts.currentNode.data.matchAll(/(?<=^|\\s)[\\w.]{2,20}(?=\\s|$)/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


@pytest.fixture(scope="module")
def dropper(lab):
    words = ("dropper.sh", "--meta", "ticket=SOC-4711", "--detach")
    job = lab.line("detonate", *words, cwd=ROOT / "examples")
    lab("job", "show", "--wait", job)
    return job


@pytest.fixture(scope="module")
def writer(lab, tmp_path_factory):
    sample = tmp_path_factory.mktemp("writer") / "writer.sh"
    sample.write_text(f"#!/bin/sh\necho '{MARKUP}' >/tmp/note.txt\nprintf 'a\\0b' >/tmp/blob\n")
    job = lab.line("detonate", sample.name, "--detach", cwd=sample.parent)
    lab("job", "show", "--wait", job)
    return job


def test_a_hostile_name_and_output_stay_text(page):
    choose_sample(page, f"{MARKUP}\u202e.sh", f"#!/bin/sh\n/bin/echo '{MARKUP}'\n".encode())
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP + r"\u{202e}.sh")
    expect(report_of(page)).to_contain_text(MARKUP)
    assert report_of(page).locator("img").count() == page.locator("img").count() == 0


def test_a_search_takes_words_and_survives_back(page, dropper, writer):
    go(page, "Jobs")
    names = page.get_by_role("table").get_by_role("link")
    for text in "ticket=soc-4711", "T1105", "MALICIOUS dropper":
        page.get_by_role("searchbox").fill("nothing like it")
        expect(page.get_by_text("No job matches.")).to_be_visible()
        page.get_by_role("searchbox").fill(text)
        expect(names).to_have_text(["dropper.sh"])
    page.get_by_role("searchbox").fill("no findings writer")
    page.get_by_role("link", name="writer.sh").click()
    expect(report_of(page)).to_contain_text("note.txt")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("no findings writer")
    expect(names).to_have_text(["writer.sh"])


def test_evidence_has_the_guests_names_and_opens_in_place(page, writer):
    open_job(page, writer)
    row = report_of(page).get_by_role("row").filter(has_text="/tmp/note.txt")
    row.get_by_role("link").first.click()
    expect(page.get_by_role("dialog", name="/tmp/note.txt")).to_contain_text(MARKUP)
    button(page, "Close").click()
    page.get_by_role("link", name="Evidence").click()
    with page.expect_download() as download:
        button(page.get_by_role("row", name="report.json"), "Download").click()
    assert b'"no_findings"' in download.value.path().read_bytes()
    page.get_by_role("link", name="/tmp/blob").click()
    page.reload()
    expect(page.get_by_role("dialog")).to_contain_text("00000000 61 00 62")
    screenshot(page, "evidence")


def test_an_indicator_leads_to_its_jobs_and_two_jobs_compare(page, dropper, writer):
    open_job(page, dropper)
    page.get_by_role("link", name="Indicators").click()
    page.get_by_role("row").filter(has_text="domain").get_by_role("link").first.click()
    expect(page.get_by_role("table").get_by_role("link")).to_have_text(["dropper.sh"])
    page.get_by_role("searchbox").fill("")
    for name in "dropper.sh", "writer.sh":
        page.get_by_label(f"Compare {name}").check()
    screenshot(page, "jobs")
    page.get_by_role("link", name="Compare the two").click()
    expect(page.get_by_role("region", name="dropper.sh")).to_contain_text("domain ")
    expect(page.frame_locator("iframe >> nth=1").locator("body")).to_contain_text("note.txt")
    screenshot(page, "compare")


def test_a_member_has_an_address_a_title_and_a_way_back(page):
    members = {"first": b"#!/bin/sh\necho I am first", "second": b"#!/bin/sh\ntrue"}
    choose_sample(page, "two.zip", zipped(members))
    report_of(page).get_by_role("link", name="first").click()
    expect(report_of(page)).to_contain_text("I am first")
    page.reload()
    expect(report_of(page)).to_contain_text("I am first")
    expect(page).to_have_title("two.zip: first - blastcell")
    page.get_by_role("link", name="Back to the whole").click()
    expect(report_of(page).get_by_role("heading", name="Members")).to_be_visible()


@pytest.mark.parametrize(
    ("width", "scheme"), [(390, "dark"), (640, "light"), (900, "dark"), (1280, "light")]
)
def test_no_word_breaks_and_a_report_has_its_contents(page, dropper, width, scheme):
    page.set_viewport_size({"width": width, "height": 860})
    page.emulate_media(color_scheme=scheme)
    go(page, "Jobs")
    expect(page.get_by_role("link", name="dropper.sh")).to_be_visible()
    assert page.evaluate(BROKEN_WORDS) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    screenshot(page, f"jobs-{width}")
    open_job(page, dropper)
    report = report_of(page)
    expect(report.get_by_role("heading", name="Environment")).to_be_attached()
    assert page.evaluate(BROKEN_WORDS) == report.evaluate(BROKEN_WORDS) == []
    assert report.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    screenshot(page, f"report-{width}")
    report.get_by_label("Contents").get_by_role("link", name="Indicators").click()
    expect(report.get_by_role("heading", name="Indicators")).to_be_in_viewport()


def test_a_hundred_thousand_jobs_are_paged_and_searched(browser, copy_home):
    cli = copy_home("persona")
    cli("detonate", ROOT / "examples/dropper.sh")
    cli("stop")
    with closing(sqlite3.connect(cli.home / "store.db")) as store, store:
        [(body,)] = store.execute("SELECT body FROM records WHERE kind = 'job'")
        for n in range(100_000):
            copy = json.loads(body) | {"id": f"job_{n:012}", "label": f"hay {n}.", "log": []}
            row = copy["id"], json.dumps(copy | {"events": []})
            store.execute("INSERT INTO records (kind, id, body) VALUES ('job', ?, ?)", row)
    with console_link(cli) as link, signed_in(browser, link) as page:
        names = page.get_by_role("table").get_by_role("link")
        expect(names.first).to_have_text("hay 99999.")
        go(page, "Jobs")
        page.get_by_role("link", name="Older").click()
        page.get_by_role("link", name="hay 99899.").click()
        page.go_back()
        expect(names.first).to_have_text("hay 99899.")
        page.get_by_role("searchbox").fill('"hay 4711."')
        expect(names).to_have_text(["hay 4711."])
