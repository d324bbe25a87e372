"""What a guest serves or writes cannot act as the console."""

from blastcell import Sandbox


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
