"""No saved version is lost to another tab or to an outside editor, and the page restores each."""

import os
import random
import shutil

import pytest
from playwright.sync_api import expect

from tests.browsers import Tab

MAIN = "scenario.yaml"
HOME = "seed: 1\nplan: {rooms: {hall: {rect: [0, 0, 2, 2]}}}\nduration: 1h\n"
#: Tells the test of the text in the editor, in each frame in which the page says "Saved".
WATCH = """{
  let last;
  requestAnimationFrame(function look() {
    requestAnimationFrame(look);
    const editor = document.querySelector(".cm-content:not([aria-readonly])");
    if (!editor || document.querySelector(".saved").textContent != "Saved") return;
    if (editor.querySelector(".cm-gap")) return;  // some lines are not drawn yet
    const lines = [...editor.querySelectorAll(".cm-line")].map((line) => {
      const parts = [...line.childNodes].filter((part) => !part.matches?.(".code-problem"));
      return parts.map((part) => part.textContent).join("");
    });
    const seen = [editor.ariaLabel, lines.join("\\n")];
    if (`${seen}` != last) shownAsSaved(...seen);
    last = `${seen}`;
  });
}"""


@pytest.fixture
def file(tab, request):
    return tab.open_scenario(request.node.name, HOME, "text")


@pytest.fixture
def other(browser, tab, file):
    """A second tab on the same scenario."""
    opened = Tab(browser, tab.server)
    opened.page.goto(tab.page.url)
    opened.field(MAIN).wait_for()
    yield opened
    opened.page.context.close()
    assert opened.faults == []


def add_line(tab, line, where="End", name=MAIN):
    tab.field(name).press(f"Control+{where}")
    tab.page.keyboard.insert_text(f"{line}\n")


def hide(tab, hidden=True):
    """A tab that is out of sight does not follow the disk."""
    script = "(value) => Object.defineProperty(document, 'hidden', {value, configurable: true})"
    tab.page.evaluate(script, hidden)
    tab.page.evaluate("dispatchEvent(new Event('focus'))")


def alert(tab):
    return tab.page.get_by_role("alert")


def conflict(tab, other, file):
    """`other` saves a line at the start, which `tab` has not seen when it adds one at the end."""
    hide(tab)
    add_line(other, "# theirs", "Home")
    other.saved(file)
    add_line(tab, "# mine")
    expect(alert(tab)).to_contain_text("has changed on disk")


def test_a_tab_whose_saved_line_is_replaced_is_told_and_can_restore_it(tab, other, file):
    conflict(tab, other, file)
    tab.button("Keep mine").click()
    assert tab.saved(file) == f"{HOME}# mine\n"
    expect(alert(other)).to_contain_text("replaced what you had saved: “# theirs”")
    add_line(other, "# one more")
    other.saved(file)
    other.page.reload()
    other.button("Restore mine").click()
    assert other.saved(file) == f"# theirs\n{HOME}# one more\n"
    hide(tab, False)
    expect(alert(tab)).to_contain_text("replaced what you had saved: “# mine”")


def test_restoring_a_replaced_line_keeps_a_later_edit_elsewhere(tab, file):
    add_line(tab, "# mine")
    tab.saved(file)
    file.write_text(HOME)
    expect(alert(tab)).to_contain_text("“# mine”")
    add_line(tab, "# later", "Home")
    tab.button("Restore mine").click()
    assert tab.saved(file) == f"# later\n{HOME}# mine\n"


def test_edits_in_different_places_can_both_be_kept(tab, other, file):
    conflict(tab, other, file)
    tab.button("Keep both").click()
    assert tab.saved(file) == f"# theirs\n{HOME}# mine\n"
    expect(other.field(MAIN)).to_contain_text("# mine")
    expect(alert(other)).to_be_empty()


def test_an_outside_editor_that_saves_an_old_copy_gives_a_notice(tab, file):
    add_line(tab, "# mine")
    tab.saved(file)
    file.write_text(HOME.replace("seed: 1", "seed: 2"))
    expect(alert(tab)).to_contain_text("“# mine”")
    tab.link("See all versions").click()
    tab.page.get_by_role("button", name="line 4: # mine").click()
    expect(tab.region("Version")).to_contain_text("brings back 2 lines and takes out 1 line")
    tab.button("Restore").click()
    expect(tab.region("Version")).to_contain_text("is like this now")
    assert tab.saved(file) == f"{HOME}# mine\n"


def test_a_scenario_that_is_deleted_in_a_conflict_can_be_saved_again(tab, file):
    hide(tab)
    file.write_text(f"{HOME}# theirs\n")
    add_line(tab, "# mine")
    expect(alert(tab)).to_contain_text("has changed on disk")
    shutil.rmtree(file.parent)
    hide(tab, False)
    expect(alert(tab)).to_contain_text("has been deleted")
    tab.page.reload()
    tab.button("Keep mine").click()
    assert tab.saved(file) == f"{HOME}# mine\n"


def test_a_file_that_is_no_longer_utf8_is_replaced_only_when_asked(tab, file):
    file.write_bytes("# é".encode("latin-1"))
    expect(alert(tab)).to_contain_text("no longer UTF-8")
    tab.button("Keep mine").click()
    assert tab.saved(file) == HOME


def test_leaving_the_studio_asks_only_while_something_is_not_saved(tab, file):
    asked = []
    tab.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    add_line(tab, "# saved")
    tab.saved(file)
    tab.page.reload()
    assert asked == []
    tab.page.route("**/files/*", lambda call: call.request.method == "PUT" or call.continue_())
    tab.show("Forms")
    tab.field("seed").fill("7")
    tab.page.goto("about:blank")
    assert asked == ["beforeunload"]


def test_an_edit_is_saved_once_the_server_is_back_whichever_page_is_shown(tab, file):
    tab.page.route("**/api/**", lambda route: route.abort())
    add_line(tab, "# mine")
    expect(tab.page.get_by_text("are saved once the server is back")).to_be_visible()
    tab.show("Runs")
    expect(tab.button("Undo")).to_have_count(0)
    with tab.page.expect_response(lambda got: got.request.method == "PUT"):
        tab.page.unroute("**/api/**")
    assert file.read_text() == f"{HOME}# mine\n"
    tab.faults[:] = [fault for fault in tab.faults if "ERR_FAILED" not in fault]


def test_under_random_edits_every_version_shown_as_saved_can_be_restored(tab, other, file):
    """DWELLSIM_TEST_EDITS=SEED,COUNT makes it another or a longer one."""
    seed, count = map(int, os.environ.get("DWELLSIM_TEST_EDITS", "1,40").split(","))
    draw, shown = random.Random(seed), set()
    file.with_name("a.ail").write_text("roam();\n")
    copies = {MAIN: HOME, "a.ail": "roam();\n"}
    for each in (tab, other):
        each.page.expose_function("shownAsSaved", lambda *version: shown.add(version))
        each.page.add_init_script(WATCH)
        # The editor draws only the lines that are in sight.
        each.page.set_viewport_size({"width": 900, "height": 600 + 8 * count})
        each.page.reload()

    for n in range(count):
        each, name = draw.choice([tab, other]), draw.choice([MAIN, MAIN, "a.ail"])
        path, line = file.with_name(name), f"{'#' if name == MAIN else '//'} edit {n}"
        action = draw.choice([*["type"] * 6, "append", "old copy", "delete", "reload", "undo"])
        if action == "append" and path.exists():
            copies[name] = path.read_text()
            path.write_text(f"{copies[name]}{line}\n")
        elif action == "old copy":
            path.write_text(f"{copies[name]}{line}\n")
        elif action == "delete":
            path.unlink(missing_ok=True)
        elif action == "reload":
            each.page.reload()
        elif action == "undo":
            each.page.keyboard.press("Control+z")
        elif (button := each.page.get_by_role("button", name=name)).count():
            button.dispatch_event("click")
            each.page.locator(".cm-content").press(f"Control+{draw.choice(['Home', 'End'])}")
            each.page.keyboard.insert_text(f"{line}\n")
        hide(draw.choice([tab, other]), draw.random() < 0.5)
        if draw.random() < 0.7:
            settle(each, draw)

    other.page.goto("about:blank")
    settle(tab, draw)
    tab.show("History")
    assert len(shown) > count / 3
    print(f"{count} actions, {len(shown)} versions shown as saved")
    assert shown - restored(tab, file) == set()
    # The page asks for a file that has just gone or changed, and the browser logs the refusal.
    for each in (tab, other):
        each.faults[:] = [f for f in each.faults if "status of 404" not in f and "of 409" not in f]


def settle(tab, draw):
    """Saves, and answers each conflict at random."""
    done = """(choice) => {
      const buttons = document.querySelectorAll("[role=alert] button");
      const choices = [...buttons].filter((button) => /^(Keep|Take)/.test(button.textContent));
      choices[choice % choices.length]?.click();
      return document.querySelector(".saved")?.textContent == "Saved";
    }"""
    tab.page.keyboard.press("Control+s")
    tab.page.wait_for_function(done, arg=draw.randrange(6))


def restored(tab, file):
    """Restores each version in the list, oldest first, and gives all that was then on disk."""
    versions, found = tab.region("Versions").get_by_role("listitem"), set()
    expect(versions).not_to_have_count(0)
    for n in range(1, len(all_listed(tab, versions)) + 1):
        row = all_listed(tab, versions)[-n].get_by_role("button")
        path = file.with_name(row.locator("b").inner_text())
        row.click()
        tab.page.get_by_role("textbox", name=f"{path.name}, version {n}", exact=True).wait_for()
        if tab.button("Restore").count():
            listed = versions.first.element_handle()
            tab.button("Restore").click()
            tab.page.wait_for_function("(row) => row.previousSibling", arg=listed)
        found.add((path.name, tab.saved(path)))
    return found


def all_listed(tab, versions):
    while (older := tab.button("Show older versions")).count():
        count = versions.count()
        older.click()
        tab.page.wait_for_function(
            "([row, n]) => row.parentNode.children.length > n || !row.parentNode.nextSibling",
            arg=[versions.first.element_handle(), count],
        )
    return versions.all()
