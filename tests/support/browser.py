"""The console in a browser. Screenshots go to build/screenshots/."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support import BUILD

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)

MARKUP = "<img src=x onerror=alert(1)>"


@contextmanager
def console_link(cli):
    with cli.spawn("ui", "--no-browser") as ui:
        yield ui.stdout.readline().strip()


@contextmanager
def signed_in(browser, link, **settings):
    """A script error, a dialog, a CSP violation, an outside request or a key in a URL fails."""
    faults = []
    origin = link.partition("#")[0]
    with browser.new_context(viewport={"width": 1280, "height": 860}, **settings) as context:
        context.set_default_timeout(PATIENCE_MS)
        opened = context.new_page()
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        opened.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        opened.on("request", lambda asked: origin in asked.url or faults.append(asked.url))
        opened.on("request", lambda asked: "bck_" in asked.url and faults.append(asked.url))
        opened.on("websocket", lambda socket: "bck_" in socket.url and faults.append(socket.url))
        opened.goto(link)
        expect(opened.get_by_role("heading", name="Overview")).to_be_visible()
        yield opened
    assert faults == []


def screenshot(page, name):
    page.screenshot(path=BUILD / "screenshots" / f"{name}.png")


def go(page, section):
    page.get_by_label("Sections").get_by_role("link", name=section).click()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def choose_sample(page, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.get_by_label("Choose samples").set_input_files(file)


def report_of(page):
    return page.frame_locator("iframe").locator("body")


def open_job(page, job):
    page.goto(f"{page.url.partition('#')[0]}#/jobs/{job}")
