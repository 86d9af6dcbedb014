"""Draws the pictures of homes, a placement and the studio. Usage: python -m docs.picture"""

import shutil
import tempfile
from pathlib import Path

import dwellsim
from dwellsim.study.corpus.plan_sheet import plan_sheet
from tests.browsers import Tab, chromium
from tests.servers import Server

PICTURES = Path(__file__).with_name("pictures")

with tempfile.TemporaryDirectory() as folder:
    files = {
        seed: dwellsim.new(random=True, seed=seed, out=f"{folder}/{seed}")[0] for seed in range(12)
    }
    homes = {f"seed {seed}": dwellsim.load(file) for seed, file in files.items()}
    plan_sheet(homes).savefig(PICTURES / "homes.png")

with tempfile.TemporaryDirectory() as folder:
    placed = dwellsim.place("apartment", sensors=6, out=folder)
    shutil.copyfile(placed.path / "sensors.png", PICTURES / "placement.png")

with (
    tempfile.TemporaryDirectory() as folder,
    Server(Path(folder)) as server,
    chromium(shutil.which("chromium")) as browser,
):
    tab = Tab(browser, server)
    tab.page.set_viewport_size({"width": 1280, "height": 760})
    tab.go("run", server.run("apartment"))
    tab.seek(86_400 + 7.33 * 3600)
    tab.pick("ada")
    tab.page.wait_for_timeout(4000)
    tab.page.screenshot(path=PICTURES / "studio.png")
    tab.go("run", server.run("care-home", duration="4h"))
    tab.seek(3 * 3600 + 240)
    tab.page.wait_for_timeout(4000)
    tab.page.screenshot(path=PICTURES / "care-home.png")
