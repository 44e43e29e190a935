"""The Write page, in a browser. One server serves all the tests, and its folder is empty at first."""

import json
import signal
import sys
import time
from zipfile import ZipFile

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

# Three in four are `well`, so the majority class is wrong 25% of the time.
TABLE = "age,smoker,state\n" + "".join(
    f"{20 + i},{'yes' if i % 3 else 'no'},{'well' if i % 4 else 'ill'}\n" for i in range(40)
)
GIVEN = "given a = 12 errors in 40\n"
PATIENCE = 60_000


@pytest.fixture(autouse=True)
def patient(page):
    page.context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)


def report(page):
    return page.frame_locator(".report iframe").locator("body")


def expect_state(page, state):
    expect(page.locator(".report")).to_have_attribute("data-state", state)


def eventually(page, condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(20)


def drop(page, name, text):
    files = page.evaluate_handle(
        "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d; }",
        [name, text],
    )
    page.wait_for_function("window.did_handshake")
    page.dispatch_event("body", "dragenter", {"dataTransfer": files})
    expect(page.locator(".drop-overlay")).to_be_visible()
    page.dispatch_event(".drop-overlay", "drop", {"dataTransfer": files})


def open_script(page, server, name, text=None, state="current"):
    if text is not None:
        (server.folder / name).write_bytes(text.encode())
    page.goto(f"{server.address}?script={name}")
    expect_state(page, state)
    return server.folder / name


def append(page, text):
    page.get_by_role("textbox", name="Script").focus()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(text)


def hold_messages(page):
    page.evaluate("() => { window.held = []; socket.emit = (...message) => held.push(message); }")


def release_messages(page):
    page.evaluate("() => { delete socket.emit; held.forEach((message) => socket.emit(...message)); }")


def download(page, label):
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as started:
        page.get_by_text(label).click()
    return started.value


def test_from_a_dropped_table_to_a_downloaded_report(page, server):
    page.goto(server.address)
    drop(page, "clinic.csv", TABLE)
    expect(report(page).locator("tr", has_text="majority").first).to_contain_text("25.0%")
    expect(page.locator(".token-keyword").first).to_have_text("title")

    page.frames[1].evaluate("scrollTo(0, 700)")
    append(page, "model knn ignore smokr\ntest loo with knn by ")
    page.keyboard.type("s")
    expect(page.get_by_role("option")).to_have_text(["smokerattribute", "stateattribute"])
    page.get_by_role("option", name="smoker").click()
    expect(page.locator(".error-mark")).to_have_text(["smokr"])
    page.locator(".error-mark").hover()
    expect(page.locator(".error-tip code").last).to_have_text("smoker")
    page.get_by_role("button", name="Did you mean smoker?").click()
    expect(page.get_by_role("textbox", name="Script")).to_be_focused()
    for key in ["ArrowRight"] * 4 + ["e"]:
        page.keyboard.press(key)
    expect(report(page)).to_contain_text("Leave-one-out")
    assert page.frames[1].evaluate("scrollY") == 700

    results = json.loads(download(page, "All results").path().read_text())["results"]
    assert [each["n"] for each in results if each.get("model") == "knn"] == [40]
    assert "clinic.tex" in ZipFile(download(page, "LaTeX").path()).namelist()
    page.reload()
    expect(report(page)).to_contain_text("Leave-one-out")
    assert (server.folder / "clinic.eval").read_text().endswith("ignore smoker\ntest loo with knn by smoker")

    drop(page, "clinic.csv", TABLE + "99,no,ill\n")
    expect(page.get_by_role("alert")).to_contain_text("clinic-2.csv")
    assert (server.folder / "clinic.csv").read_text() == TABLE
    (server.folder / "clinic.csv").write_text(TABLE + "98,no,ill\n" * 2)
    expect(report(page)).to_contain_text("42 instances")


def test_a_table_that_can_be_read_two_ways_asks_which(page, server):
    page.goto(server.address)
    drop(page, "marks.csv", "size;state\n" + "".join(f"{i}.{100 + i};{'ab'[i % 2]}\n" for i in range(1, 21)))
    page.get_by_role("button", name="With a decimal comma: it is 1101").click()
    expect(report(page)).to_contain_text("20120")


def test_an_example_opens_with_its_data_and_keeps_later_changes(page, server):
    for expected in "Why not test on the training set?", "My own note":
        page.goto(server.address)
        page.get_by_role("button", name="Why not test on the training set?").click()
        expect(report(page)).to_contain_text(expected)
        append(page, '\nnote "My own note"')
        eventually(page, lambda: "My own" in (server.folder / "examples/overfitting.eval").read_text())


def test_files_are_written_and_slow_scripts_run_only_on_request(page, server):
    (server.folder / "slow.csv").write_text(TABLE)
    script = 'data "slow.csv"; model oner; predict "slow.csv" to "labels.csv"\n'
    open_script(page, server, "slow.eval", script)
    expect(page.get_by_text("Press Run to write")).to_be_visible()
    assert not (server.folder / "labels.csv").exists()
    page.get_by_role("button", name="Run").click()
    expect(report(page)).to_contain_text("labels.csv")
    assert len((server.folder / "labels.csv").read_text().splitlines()) == 41

    append(page, "model tree; test kfold 40 repeat 10000")
    expect_state(page, "waiting")
    page.keyboard.press("Control+Enter")
    page.get_by_role("button", name="Stop").click()
    expect_state(page, "stopped")
    page.get_by_role("textbox", name="Script").fill(GIVEN)
    expect(report(page)).to_contain_text("30.0%")


def test_a_download_is_never_of_an_older_text(page, server):
    open_script(page, server, "handed.eval", GIVEN)
    # The server gets the edit and the choice of a format together, before it can check the edit.
    page.get_by_role("button", name="Download").click()
    hold_messages(page)
    page.evaluate("document.querySelector('.cm-content').focus()")
    page.keyboard.insert_text('note "My last answer"\n')
    page.get_by_text("Markdown").click()
    with page.expect_download() as started:
        release_messages(page)
    assert "My last answer" in started.value.path().read_text()

    append(page, "tset")
    expect_state(page, "errors")
    page.get_by_role("button", name="Download").click()
    page.get_by_text("Markdown").click()
    expect(page.get_by_role("dialog")).to_contain_text("The script has errors")


def test_an_underline_goes_as_soon_as_its_word_is_edited(page, server):
    open_script(page, server, "marks.eval", f"tset\n{GIVEN}tset", state="errors")
    expect(page.locator(".error-mark")).to_have_count(2)
    hold_messages(page)
    append(page, "s")
    expect(page.locator(".error-mark")).to_have_count(1)


def test_triple_quotes_come_out_as_they_were_typed(page, server):
    path = open_script(page, server, "quotes.eval", "", state="blank")
    typed = 'note """\nA "quoted" word.\n"""\nnote """Short"""\ntitle "Done"\n# end'
    page.keyboard.type(typed)
    eventually(page, lambda: "# end" in path.read_text())
    assert path.read_text() == typed


def test_edits_wait_for_a_slow_server_and_all_arrive(page, server):
    path = open_script(page, server, "queued.eval", GIVEN)
    hold_messages(page)
    for digit in "0123456789":
        append(page, f"# {digit}\n")
    assert page.evaluate("held.filter((message) => JSON.stringify(message).includes('isLoaded')).length") == 1
    release_messages(page)
    eventually(page, lambda: path.read_text() == GIVEN + "".join(f"# {digit}\n" for digit in range(10)))


def test_typing_goes_on_after_a_lost_connection(page, server):
    path = open_script(page, server, "dropped.eval", GIVEN)
    append(page, "# before")
    page.evaluate("void socket.disconnect()")
    expect(page.locator("#app")).to_have_attribute("inert", "")
    page.wait_for_function("document.activeElement === document.body")
    page.evaluate("void socket.connect()")
    expect(page.get_by_role("textbox", name="Script")).to_be_focused()
    page.keyboard.insert_text(" and after")
    eventually(page, lambda: path.read_text() == GIVEN + "# before and after")


def test_a_new_script_is_in_the_language_of_the_page(page, server):
    page.goto(server.address)
    page.get_by_role("button", name="Español", exact=True).click()
    page.get_by_role("button", name="Crear un guion vacío").click()
    expect_state(page, "blank")
    page.keyboard.insert_text(GIVEN)
    expect(report(page)).to_contain_text("La tasa de error")
    page.keyboard.insert_text("model J84")
    expect(page.locator(".messages")).to_contain_text("¿Querías decir J48?")


def test_another_tab_or_editor_loses_nothing(page, server):
    path = open_script(page, server, "shared.eval", GIVEN.replace("\n", "\r\n"))
    other = page.context.new_page()
    open_script(other, server, "shared.eval")
    append(other, "# from the other tab\n")
    expect(page.get_by_role("textbox", name="Script")).to_contain_text("from the other tab")
    assert path.read_bytes().endswith(b"40\r\n# from the other tab\r\n")
    other.close()

    # The file changes while an edit is still on its way to the server.
    hold_messages(page)
    append(page, "# mine")
    path.write_text(GIVEN + "# theirs")
    release_messages(page)
    append(page, ", continued")
    expect(page.get_by_role("alert")).to_contain_text("shared-2.eval")
    assert path.read_text().endswith("# theirs")
    assert (server.folder / "shared-2.eval").read_text().endswith("# mine, continued")
    page.reload()
    expect(page.get_by_role("textbox", name="Script")).to_contain_text("# mine, continued")


def test_text_stays_text_and_paths_stay_inside(page, server):
    markup = "<img src=x onerror=alert(1)> {{ 6 * 7 }}"
    open_script(page, server, "odd.eval", f'note "{markup}"\n{GIVEN}')
    expect(report(page)).to_contain_text(markup)
    append(page, 'note "A second report"\n')
    expect(report(page)).to_contain_text("A second report")
    page.get_by_role("button", name="Switch between light and dark").click()
    expect(report(page)).to_have_css("background-color", "rgb(23, 25, 28)")
    (server.folder.parent / "private.csv").write_text(TABLE)
    append(page, f'data "../private.csv"; show x; model "{markup}"')
    expect(page.locator(".messages")).to_contain_text("outside")
    assert page.locator("img[src=x]").count() == 0
    (server.folder.parent / "private.eval").write_text(GIVEN)
    page.goto(f"{server.address}?script=../private.eval")
    expect(page.get_by_role("dialog")).to_contain_text("outside")


@pytest.mark.skipif(sys.platform == "win32", reason="it pauses the server with a signal")
def test_typing_that_a_stopped_server_did_not_save_can_be_downloaded(page, server):
    """It stops the server, so it must be the last test."""
    open_script(page, server, "unsaved.eval", "", state="blank")
    server.process.send_signal(signal.SIGSTOP)
    append(page, GIVEN)
    server.process.kill()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the script").click()
    assert started.value.path().read_text() == GIVEN
    append(page, "lost")
    expect(page.locator(".cm-content")).not_to_contain_text("lost")
