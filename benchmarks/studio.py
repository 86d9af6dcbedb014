"""The studio in Chromium: pictures a second while it plays, and how long a seek takes."""

import random
import statistics
import tempfile
from pathlib import Path

from benchmarks.needs import program
from benchmarks.table import Row, at_least, at_most
from tests.browsers import Tab, chromium
from tests.servers import Server

_SECONDS = 6
_COUNT = """seconds => new Promise(done => {
    const times = [];
    requestAnimationFrame(function tick(now) {
        times.push(now);
        if (now - times[0] < 1000 * seconds) requestAnimationFrame(tick);
        else done(times.slice(1).map((time, n) => time - times[n]));
    });
})"""
# From moving the slider, through the answer with that moment's frame, to the picture after it.
_SEEK = """(slider, to) => new Promise(done => {
    const began = performance.now();
    const watcher = new PerformanceObserver(seen => {
        if (!seen.getEntries().some(each => each.name.endsWith(`frame?at=${to}`))) return;
        watcher.disconnect();
        requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now() - began)));
    });
    watcher.observe({type: "resource"});
    slider.value = to;
    slider.dispatchEvent(new Event("input"));
})"""


def _rate(tab, title):
    asked = []
    tab.page.on("response", count := lambda answer: asked.append("/frame" in answer.url))
    gaps = tab.page.evaluate(_COUNT, _SECONDS)
    tab.page.remove_listener("response", count)
    pictures = at_least(30, len(gaps) / _SECONDS, "pictures/s")
    return Row(title, f"{sum(asked) / _SECONDS:.1f} states/s", pictures)


def _open(tab, id):
    tab.go("run", id)
    tab.region("Contents").get_by_role("button").first.wait_for()


def rows():
    with (
        chromium(program("chromium", "apt-get install chromium")) as browser,
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
    ):
        tab = Tab(browser, server)
        for example, speed in (("evacuation", 2), ("bicing", 60)):
            _open(tab, server.run(example))
            tab.button("Play").click()
            yield _rate(tab, f"Studio: `{example}` replayed")
            _open(tab, live := server.run(example, wait=False, speed=speed))
            yield _rate(tab, f"Studio: `{example}` live")
            server.post(f"runs/{live}/control", do="stop")
        for example in ("apartment", "ekobus"):
            _open(tab, server.run(example, duration="30d"))
            slider = tab.page.get_by_role("slider", name="Time")
            moments = random.Random(0).sample(range(1, 30 * 86_400), 40)
            ms = [slider.evaluate(_SEEK, moment) for moment in moments]
            yield Row(
                f"Studio: seeking in 30 days of `{example}`",
                f"median {statistics.median(ms):.0f} ms",
                at_most(300, max(ms), "ms at worst"),
            )
        assert tab.faults == []
