"""The course as a student meets it: real JupyterLab, in headless Chromium."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

from iristeach.course import eyes, plans, progress
from iristeach.course.copies import source

DRIVER = Path(__file__).parents[2] / "benchmarks" / "lab_driver.py"
driver = SimpleNamespace(**runpy.run_path(str(DRIVER)))
expect.set_options(timeout=60_000)

FIRST, OWN = "01_the_problem.ipynb", "widgets.ipynb"
CELLS = """from iristeach.course.frontend import guard_keys
guard_keys()

import os, time
from iristeach.course import plots
from iristeach.course.explorer import Explorer, workbench
from iristeach.course.upload import Uploader

def answer(): return plots
answer()

workbench("cnn", "li2010", eyes=["synthetic"])

def view(eye, method):
    while os.path.exists("slow"):
        time.sleep(0.05)
    return [plots.picture(eye, method)]
Uploader(view, eyes=["synthetic"], method=["one", "other"])"""
PIXELS = """(img) => {
    const canvas = new OffscreenCanvas(img.naturalWidth, img.naturalHeight).getContext("2d");
    canvas.drawImage(img, 0, 0);
    const {data} = canvas.getImageData(0, 0, img.naturalWidth, img.naturalHeight);
    return data.reduce((hash, value) => (hash * 31 + value) | 0);
}"""


def cells(page):
    return page.evaluate(f"{driver.BOOK}.model.toJSON().cells")


def cell_with(page, words):
    return driver.go_to(page, next(n for n, c in enumerate(cells(page)) if words in source(c)))


def redrawn(page, action):
    page.evaluate("window.laps = []; document.dispatchEvent(new KeyboardEvent('keydown'))")
    action()
    page.wait_for_function("window.laps.length")


def test_two_days_of_a_student(tmp_path):
    """A browser is slow to start, so each visit tries several things."""
    if not driver.has_chromium():
        pytest.skip("no Chromium: put one on PATH, or run `playwright install chromium`")
    book = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS.split("\n\n"))])
    book.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(book, tmp_path / OWN)
    with driver.jupyterlab(tmp_path) as page:
        the_start_page_leads_to_a_lesson_and_follows_the_work_in_it(page, tmp_path)
        assert not page.locator(".Toastify__toast").count(), "a pop-up covers the lesson"
        a_slider_moves_and_is_reset(page)
        keys_stay_in_the_explorer(page)
        a_double_click_on_a_hint_shows_no_solution(page)
        driver.command(page, "docmanager:save")
        driver.run_all(page, OWN)
        end_goes_to_the_chosen_methods_last_step(page)
        a_large_photograph_arrives_and_is_never_saved(page, tmp_path)
        no_picture_outstays_its_controls_and_an_upload_can_be_repeated(page, tmp_path)
    with driver.jupyterlab(tmp_path) as page:
        a_returning_student_is_one_click_from_live_sliders(page)


def replace_cell(page, index, code):
    page.evaluate(
        f"(code) => {driver.BOOK}.widgets[{index}].model.sharedModel.setSource(code)", code
    )


def the_start_page_leads_to_a_lesson_and_follows_the_work_in_it(page, folder):
    start, task = page.locator(".iristeach-progress"), progress.lessons_in(folder)[0].tasks[0]
    expect(start.get_by_role("status")).to_contain_text("solved 0 of")
    start.get_by_role("status").get_by_role("link").click()
    page.wait_for_function(f"window.jupyterapp.shell.currentWidget.context.path === '{FIRST}'")
    page.wait_for_function(f"{driver.BOOK}.widgets.length > 1")
    book = cells(page)
    place = next(n for n, cell in enumerate(book) if f"\ncheck({task.name})" in source(cell))
    fold = next(cell for cell in book if cell["id"] == f"{book[place]['id']}-solution")
    solution = source(fold).split("```")[1].removeprefix("python")
    replace_cell(page, place, f"{solution}\ncheck({task.name})\nprint('after')")
    driver.run_all(page, FIRST)
    assert "ename" not in json.dumps(cells(page))
    expect(driver.go_to(page, place).get_by_text("✓ Right.")).to_have_count(1)

    page.get_by_role("tab", name=plans.START).click()  # the lesson is not saved yet
    expect(start.get_by_role("status")).to_contain_text("solved 1 of")
    expect(start.get_by_role("listitem").first).to_contain_text(f"{task.name} solved")
    page.get_by_role("tab", name=FIRST).click()


def end_goes_to_the_chosen_methods_last_step(page):
    cell = cell_with(page, "workbench(")
    for method in "li2010", "cnn", "li2010":
        redrawn(page, lambda method=method: cell.locator("select").last.select_option(method))
        last = len(eyes.flow(method, "synthetic").pictures())
        expect(cell.get_by_role("slider")).to_have_attribute("aria-valuemax", f"{last}.0")
        page.wait_for_function(f"{driver.KERNEL}.status === 'idle'")
        driver.press(page, cell.get_by_role("slider"), "Home", patience=1)
        driver.press(page, cell.get_by_role("slider"), "End")
        expect(cell.locator(".widget-readout")).to_have_text(str(last))


def a_slider_moves_and_is_reset(page):
    cell = next(driver.explorers(page))
    picture = cell.locator(".jupyter-widgets img")
    expect(cell.locator(".iristeach-asleep")).to_be_hidden()
    before = picture.evaluate(PIXELS)
    driver.press(page, cell.locator(".noUi-handle").first, "End")
    assert picture.evaluate(PIXELS) != before
    redrawn(page, cell.get_by_role("button", name="Reset").click)
    assert picture.evaluate(PIXELS) == before


def keys_stay_in_the_explorer(page):
    cell, count = next(driver.explorers(page)), len(cells(page))
    menu = cell.locator("select")
    driver.press(page, menu, "ArrowDown")
    assert menu.evaluate("menu => menu.selectedIndex") == 1
    for control in menu, cell.locator(".noUi-handle").first, cell.get_by_text("Reset"):
        control.focus()
        for key in "bddxm":
            page.keyboard.press(key)
        expect(control).to_be_focused()
        assert len(cells(page)) == count


def a_double_click_on_a_hint_shows_no_solution(page):
    hint = cell_with(page, "<summary>Hint")
    hint.locator("summary").dblclick()
    expect(hint.locator("summary")).to_be_visible()
    assert "<summary>" not in hint.inner_text()


def a_large_photograph_arrives_and_is_never_saved(page, folder):
    def saved():
        driver.command(page, "docmanager:save")
        return json.loads((folder / OWN).read_bytes())

    def pictures(notebook):
        models = next(iter(notebook["metadata"]["widgets"].values()))["state"].values()
        outputs = [cell.get("outputs") for cell in notebook["cells"]]
        return [model["buffers"] for model in models if model.get("buffers")], outputs

    driver.command(page, "@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    cell = cell_with(page, "Uploader(")
    before = pictures(saved())
    large = np.asarray(PIL.Image.fromarray(eyes.get("synthetic").image).resize((2400, 1800)))
    PIL.Image.fromarray(large).save(folder / "Ann.bmp")
    assert (folder / "Ann.bmp").stat().st_size > 12e6
    redrawn(page, lambda: cell.locator("input[type=file]").set_input_files(folder / "Ann.bmp"))
    expect(cell.get_by_role("status")).to_have_text("Read 2400 × 1800 pixels.")
    expect(cell.locator("select").first).to_have_value("your photograph")
    assert pictures(notebook := saved()) == before and "Ann.bmp" not in json.dumps(notebook)

    bad = {"name": "<b>.jpg", "mimeType": "image/jpeg", "buffer": b"not a picture"}
    cell.locator("input[type=file]").set_input_files(bad)
    expect(cell.get_by_role("alert")).to_contain_text("This file was not used. <b>.jpg")
    expect(cell.locator(".jupyter-widgets img")).to_be_hidden()
    driver.command(page, "@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    saved()


def no_picture_outstays_its_controls_and_an_upload_can_be_repeated(page, folder):
    cell, slow = cell_with(page, "Uploader("), folder / "slow"
    picture, note = cell.locator(".jupyter-widgets img"), cell.get_by_role("status")

    page.evaluate("window.send = WebSocket.prototype.send; WebSocket.prototype.send = () => {}; 0")
    cell.locator("input[type=file]").set_input_files(folder / "Ann.bmp")
    expect(note).to_contain_text("choose the photograph again")
    page.evaluate("WebSocket.prototype.send = window.send; 0")
    expect(cell.get_by_role("button", name="Photograph")).to_be_enabled()
    cell.locator("input[type=file]").set_input_files(folder / "Ann.bmp")
    expect(note).to_have_text("Read 2400 × 1800 pixels.")

    for finish in "by waiting", "by forgetting":
        expect(picture).to_be_visible()
        slow.touch()
        cell.locator("select").last.select_option("other" if finish == "by waiting" else "one")
        expect(cell.get_by_text("Working…")).to_be_visible()
        expect(picture).to_be_hidden()
        if finish == "by forgetting":
            cell.get_by_role("button", name="Forget it").click()
        slow.unlink()
    expect(note).to_have_text("Forgotten.")
    expect(cell.locator("select").first).to_have_value("synthetic")
    expect(picture).to_be_visible()


def a_returning_student_is_one_click_from_live_sliders(page):
    expect(page.locator(".iristeach-progress").get_by_role("status")).to_contain_text("go on with")
    driver.open_notebook(page, OWN)
    exercise = cell_with(page, "def answer")
    driver.command(page, "notebook:run-cell")
    expect(exercise.get_by_role("button", name="Run the lesson up to here")).to_be_visible()
    assert "NameError" not in exercise.inner_text()
    cell = cell_with(page, "workbench(")
    expect(cell.locator(".iristeach-asleep img")).to_be_visible()
    expect(cell.get_by_role("slider")).to_have_count(0)  # the dead ones of the saved state

    # A syntax error above is named, and the explorers in between come back too.
    replace_cell(page, 2, "def answer(:")
    cell = cell_with(page, "Uploader(")
    cell.get_by_role("button", name="Run the lesson up to here").click()
    expect(cell.get_by_role("alert").first).to_contain_text("def answer(: … SyntaxError")
    expect(cell.get_by_role("button", name="Forget it")).to_be_visible()
    assert driver.press(page, cell_with(page, "workbench(").get_by_role("slider"), "End")

    driver.open_notebook(page, FIRST)  # which was saved without the widgets' state
    cell = cell_with(page, "Explorer(")
    expect(cell.locator(".iristeach-asleep img")).to_be_visible()
    expect(cell).to_contain_text("model not found")
    expect(cell.get_by_text("model not found")).to_be_hidden()
