"""The course as a student meets it: real JupyterLab, in headless Chromium."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

from iristeach.course import eyes
from iristeach.course.copies import source

DRIVER = Path(__file__).parents[2] / "benchmarks" / "lab_driver.py"
driver = SimpleNamespace(**runpy.run_path(str(DRIVER)))
expect.set_options(timeout=60_000)

FIRST, PHOTOGRAPH = "01_the_problem.ipynb", "20_your_photograph.ipynb"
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
    with driver.jupyterlab(tmp_path) as page:
        page.wait_for_selector(".lm-TabBar-tabLabel:has-text('01_the_problem')")
        driver.run_all(page, FIRST)
        assert "ename" not in json.dumps(cells(page))
        assert not page.locator(".Toastify__toast").count(), "a pop-up covers the lesson"
        a_slider_moves_and_is_reset(page)
        keys_stay_in_the_explorer(page)
        a_double_click_on_a_hint_shows_no_solution(page)
        driver.command(page, "docmanager:save")
        driver.run_all(page, PHOTOGRAPH)
        a_large_photograph_arrives_and_is_never_saved(page, tmp_path)
    with driver.jupyterlab(tmp_path) as page:
        a_returning_student_is_one_click_from_live_sliders(page)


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
    expect(menu).to_have_value("blue")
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
    assert "in_pupil" not in page.locator(".jp-Notebook").inner_text()


def a_large_photograph_arrives_and_is_never_saved(page, folder):
    def saved():
        driver.command(page, "docmanager:save")
        return json.loads((folder / PHOTOGRAPH).read_bytes())

    def pictures(notebook):
        models = next(iter(notebook["metadata"]["widgets"].values()))["state"].values()
        outputs = [cell.get("outputs") for cell in notebook["cells"]]
        return [model["buffers"] for model in models if model.get("buffers")], outputs

    driver.command(page, "@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    cell = next(driver.explorers(page))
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


def a_returning_student_is_one_click_from_live_sliders(page):
    page.wait_for_function(f"{driver.KERNEL}?.status === 'idle'")
    assert page.evaluate("window.jupyterapp.shell.currentWidget.context.path") == PHOTOGRAPH
    exercise = cell_with(page, "check(farthest)")
    driver.command(page, "notebook:run-cell")
    expect(exercise.get_by_role("button", name="Run the lesson up to here")).to_be_visible()
    assert "NameError" not in exercise.inner_text()
    cell = cell_with(page, "# Explorer: spoil")
    expect(cell.locator(".iristeach-asleep img")).to_be_visible()
    expect(cell.get_by_role("slider")).to_have_count(0)  # the dead ones of the saved state
    cell.get_by_role("button", name="Run the lesson up to here").click()
    handle = cell.get_by_role("slider").first
    expect(handle).to_be_in_viewport()
    assert driver.press(page, handle, "Home")

    driver.open_notebook(page, FIRST)  # which was saved without the widgets' state
    cell = cell_with(page, "# Explorer")
    expect(cell.locator(".iristeach-asleep img")).to_be_visible()
    expect(cell).to_contain_text("model not found")
    expect(cell.get_by_text("model not found")).to_be_hidden()
