"""Draws the pictures of homes, a placement, a mesh and the studio. Usage: python -m docs.picture"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import dwellsim
from dwellsim.study.corpus.plan_sheet import plan_sheet
from tests.browsers import Tab, chromium
from tests.servers import Server
from tests.test_docs import blocks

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

with tempfile.TemporaryDirectory() as folder, chromium(shutil.which("chromium")) as browser:
    shutil.copy(PICTURES.with_name("samples") / "office.ifczip", folder)
    for language, code in blocks("docs/tutorials/for-planners.md"):
        if language == "yaml":
            Path(folder, "day.yaml").write_text(code)
        elif language == "sh" and not Path(folder, "second").exists():
            path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
            subprocess.run(
                code, shell=True, check=True, cwd=folder, env=os.environ | {"PATH": path}
            )
    page = browser.new_page(viewport={"width": 1100, "height": 800})
    page.goto(Path(folder, "second", "report.html").as_uri())
    routes = page.locator("xpath=//h2[starts-with(., 'Routes')]/following::img[1]")
    routes.screenshot(path=PICTURES / "office-routes.png")
