"""The studio in Chromium: pictures a second while it plays, and how long a seek takes."""

import random
import shutil
import statistics
import tempfile
from pathlib import Path

from tests.browsers import Tab, chromium
from tests.servers import Server

_SECONDS = 8
# A bare page gives the most that this browser draws on this machine.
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


def _print_rate(tab, label):
    asked = []
    tab.page.on("response", count := lambda answer: asked.append("/frame" in answer.url))
    gaps = tab.page.evaluate(_COUNT, _SECONDS)
    tab.page.remove_listener("response", count)
    slow = statistics.quantiles(gaps, n=20)[-1]
    print(f"| {label} | {len(gaps) / _SECONDS:.0f} | {slow:.0f} | {sum(asked) / _SECONDS:.1f} |")


def _open(tab, id):
    tab.go("run", id)
    tab.region("Contents").get_by_role("button").first.wait_for()


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        chromium(shutil.which("chromium")) as browser,
    ):
        tab = Tab(browser, server)
        print("| Playing | Pictures a second | 95th percentile, ms | States a second |")
        print("|---|---|---|---|")
        _print_rate(tab, "An empty page")
        for example, speed in (("evacuation", 2), ("bicing", 60)):
            _open(tab, server.run(example))
            tab.button("Play").click()
            _print_rate(tab, f"`{example}`, replayed at {speed} times")
            _open(tab, live := server.run(example, wait=False, speed=speed))
            _print_rate(tab, f"`{example}`, live at {speed} times")
            server.post(f"runs/{live}/control", do="stop")

        print("\n| Seeking, 40 times | Median, ms | Slowest, ms |\n|---|---|---|")
        for example, days in (("apartment", 30), ("apartment", 365), ("ekobus", 30), ("bicing", 1)):
            _open(tab, server.run(example, duration=f"{days}d"))
            slider = tab.page.get_by_role("slider", name="Time")
            moments = random.Random(0).sample(range(1, days * 86_400), 40)
            ms = [slider.evaluate(_SEEK, moment) for moment in moments]
            print(f"| `{example}`, {days} d | {statistics.median(ms):.0f} | {max(ms):.0f} |")
        assert tab.faults == []


if __name__ == "__main__":
    main()
