"""The course as a student meets it: real JupyterLab, in headless Chromium."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

DRIVER = Path(__file__).parents[1] / "benchmarks" / "lab_driver.py"
driver = SimpleNamespace(**runpy.run_path(str(DRIVER)))

PIXELS = """(img) => {
    const canvas = new OffscreenCanvas(img.naturalWidth, img.naturalHeight).getContext("2d");
    canvas.drawImage(img, 0, 0);
    const {data} = canvas.getImageData(0, 0, img.naturalWidth, img.naturalHeight);
    return data.reduce((hash, value) => (hash * 31 + value) | 0);
}"""


def test_moving_tau_changes_the_picture(tmp_path):
    with sync_playwright() as playwright:
        if not (driver.chromium() or Path(playwright.chromium.executable_path).exists()):
            pytest.skip("no Chromium: put one on PATH, or run `playwright install chromium`")
    with driver.jupyterlab(tmp_path) as page:
        page.wait_for_selector(".lm-TabBar-tabLabel:has-text('01_the_problem')")
        driver.run_all(page, "12_reflections_pupil_lashes.ipynb")
        assert "ename" not in page.evaluate(f"JSON.stringify({driver.BOOK}.model.toJSON())")
        label = ".widget-html:has(b:text-is('τ'))"
        cell = next(cell for cell in driver.explorers(page) if cell.locator(label).count())
        picture = cell.locator(".jupyter-widgets img").first
        before = picture.evaluate(PIXELS)
        driver.press(page, cell.locator(f"{label} + * .noUi-handle"), "End")
        assert picture.evaluate(PIXELS) != before
        with page.expect_event("console", lambda message: message.text == "drawn"):
            picture.evaluate("(img) => { img.onload = () => console.log('drawn'); }")
            cell.get_by_role("button", name="Reset").click()
        assert picture.evaluate(PIXELS) == before
