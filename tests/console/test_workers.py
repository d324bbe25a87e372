"""The console's page of workers."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import MARKUP, console_link, screenshot, signed_in
from tests.support.cluster import Cluster
from tests.support.engines import nats_and_s3


@pytest.fixture
def cluster(tmp_path, only_loopback):
    with nats_and_s3(tmp_path) as (nats, s3):
        made = Cluster(tmp_path, nats, s3, "shown")
        try:
            made.serve()
            yield made
        finally:
            made.stop()


def test_one_worker_is_lost_and_another_is_drained(browser, cluster):
    lost, drained = cluster.worker("doomed"), cluster.worker("retiring", slots=3)
    with console_link(cluster.cli) as link, signed_in(browser, link) as page:
        page.get_by_role("link", name="Workers").click()
        first, second = (
            page.get_by_role("row").filter(has_text=one.name) for one in (lost, drained)
        )
        expect(second).to_contain_text("readyqemu-tcg (no KVM)0 of 3")
        lost.kill()
        expect(first).to_contain_text("lost")
        expect(first.get_by_role("button")).to_have_count(0)
        screenshot(page, "workers")
        second.get_by_role("button", name="Drain").click()
        page.get_by_role("button", name="Drain it").click()
        assert drained.process.wait(60) == 0
        expect(page.get_by_role("button", name="Drain")).to_have_count(0)


def test_a_workers_load_is_shown_and_its_host_stays_text(page):
    """The reply is made up, since no real host has such a name."""
    worker = {"id": "w1", "host": MARKUP, "state": "ready", "backend": "qemu-tcg", "slots": 4}
    worker |= {"jobs": ["a"], "sandboxes": 2, "free_memory_bytes": 3 << 30}
    page.route("**/v1/workers", lambda route: route.fulfill(json=[worker]))
    page.get_by_role("link", name="Workers").click()
    expect(page.get_by_role("row").filter(has_text=MARKUP)).to_contain_text("1 of 423 GiB")


def test_a_single_host_has_no_workers(page):
    page.get_by_role("link", name="Workers").click()
    expect(page.get_by_text("this server runs its guests itself")).to_be_visible()
