"""The studio in real Chromium, worked as a user works it."""

import re
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )


class Tab:
    """`faults` gathers console errors, and requests to anywhere but the server."""

    def __init__(self, browser, server, **options):
        self.server, self.faults = server, []
        self.page = page = browser.new_page(viewport={"width": 1400, "height": 860}, **options)
        page.set_default_timeout(90_000)  # the first run of a kind compiles
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("request", self._check)

    def _check(self, request):
        if not request.url.removeprefix("blob:").startswith(self.server.address):
            self.faults.append(request.url)

    def go(self, *route):
        self.page.goto(f"{self.server.address}#/{'/'.join(route)}")

    def open_scenario(self, name, text, view="plan", scripts=None):
        """The file of a new scenario, whose page it then shows."""
        file = self.server.folder / re.sub(r"[\W_]+", "-", name[-36:]).strip("-") / "scenario.yaml"
        file.parent.mkdir()
        for each, content in ({file.name: text} | (scripts or {})).items():
            file.with_name(each).write_bytes(content.encode())
        self.go("scenario", file.parent.name, view)
        self.button("Undo").wait_for()
        return file

    def saved(self, file):
        """Its text, once the edits so far are on disk."""
        self.page.keyboard.press("Control+s")
        self.page.wait_for_function("() => document.querySelector('.saved').textContent == 'Saved'")
        return file.read_bytes().decode()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def show(self, name):
        """Click a tab or a link of the top bar, and wait until its page has replaced the last."""
        self.link(name).click()
        self.link(name).and_(self.page.locator("[aria-current=page]")).wait_for()

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def pick(self, name):
        """From the list that mirrors the canvas."""
        self.region("Contents").get_by_text(name, exact=True).first.click()

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def seek(self, seconds):
        move = "(slider, to) => { slider.value = to; slider.dispatchEvent(new Event('input')) }"
        self.page.get_by_role("slider", name="Time").evaluate(move, seconds)

    @property
    def id(self):
        """Of the scenario or run that it shows."""
        return self.page.url.partition("#")[2].split("/")[2]
