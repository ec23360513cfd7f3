"""Drive `iristeach lab` in headless Chromium, for the slider benchmark and the browser test."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from playwright.sync_api import Locator, Page, TimeoutError, sync_playwright

BOOK = "window.jupyterapp.shell.currentWidget.content"
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
LAB = sys.executable, "-m", "iristeach", "lab", ".", "--"

# Notes the time from each key press until the next picture has been decoded, in milliseconds.
STOPWATCH = """
window.laps = [];
let pressed = null;
document.addEventListener("keydown", () => { pressed = performance.now(); }, true);
document.addEventListener("load", async (event) => {
    if (event.target.tagName !== "IMG") return;
    const start = pressed;
    pressed = null;
    await event.target.decode().catch(() => {});
    if (start !== null) window.laps.push(performance.now() - start);
}, true);
"""


def chromium() -> str | None:
    """Return the Chromium on PATH, if there is one."""
    names = "chromium", "chromium-browser", "google-chrome", "chrome"
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def browser_page(width: int = 1440, height: int = 1000, **options: Any) -> Iterator[Page]:
    """Yield an empty page of headless Chromium."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        page.set_default_timeout(120_000)
        yield page


def has_chromium() -> bool:
    """Whether there is a Chromium on PATH, or one that Playwright has installed."""
    with sync_playwright() as playwright:
        return bool(chromium()) or Path(playwright.chromium.executable_path).exists()


@contextmanager
def jupyterlab(folder: Path) -> Iterator[Page]:
    """Run the course in ``folder``, with settings of its own, and yield its start page."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, token = f"http://127.0.0.1:{port}", secrets.token_hex()
    options = f"--port={port} --ip=127.0.0.1 --port-retries=0 --no-browser --allow-root"
    private = {
        f"JUPYTER_{name}_DIR": str(folder / ".jupyter") for name in ("CONFIG", "DATA", "RUNTIME")
    }
    command = [*LAB, *options.split(), "--expose-app-in-browser"]
    environment = os.environ | private | {"JUPYTER_TOKEN": token, "PYTHONWARNINGS": ""}
    direct = build_opener(ProxyHandler({}))
    with (
        (folder / ".log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as server,
    ):
        while True:
            try:
                direct.open(f"{url}/api").close()
                break
            except OSError:
                if server.poll() is not None:
                    raise RuntimeError(f"JupyterLab did not start: see {log.name}") from None
                time.sleep(0.2)
        try:
            with browser_page() as page:
                page.add_init_script(STOPWATCH)
                page.goto(f"{url}/?token={token}")
                # The start page runs and saves itself. To close it before that would be an error.
                page.wait_for_function("document.body.textContent.includes('Saving completed')")
                yield page
        finally:
            direct.open(Request(f"{url}/api/shutdown?token={token}", method="POST")).close()


def open_notebook(page: Page, notebook: str) -> None:
    """Close what is open, then open a notebook and wait for its kernel."""
    page.wait_for_function(f"{KERNEL}?.status === 'idle'")
    page.evaluate(
        """async (path) => {
            const app = window.jupyterapp, old = app.shell.currentWidget;
            if (old.context.path === path) return;
            await old.sessionContext.shutdown();
            old.dispose();
            await app.commands.execute("docmanager:open", {path});
        }""",
        notebook,
    )
    page.wait_for_function(f"{KERNEL}?.status === 'idle'")


def run_all(page: Page, notebook: str) -> float:
    """Open a notebook, and return the seconds that Run All takes."""
    open_notebook(page, notebook)
    start = time.perf_counter()
    command(page, "notebook:run-all-cells")
    return time.perf_counter() - start


def command(page: Page, name: str) -> None:
    """Run one of JupyterLab's commands, and wait for it."""
    page.evaluate("(name) => window.jupyterapp.commands.execute(name).then(() => {})", name)


def go_to(page: Page, index: int) -> Locator:
    """Select a cell of the open notebook, scroll to it and return it."""
    page.evaluate(f"{BOOK}.activeCellIndex = {index}; {BOOK}.scrollToItem({index}, 'end')")
    panel = page.evaluate("window.jupyterapp.shell.currentWidget.id")
    return page.locator(f"#{panel} .jp-Cell.jp-mod-active")


def explorers(page: Page) -> Iterator[Locator]:
    """Scroll to each cell of the open notebook that shows a widget, and yield it."""
    for index in page.evaluate(
        f"""{BOOK}.widgets.flatMap((cell, index) => cell.model.outputs?.toJSON().some(
            (out) => out.data?.["application/vnd.jupyter.widget-view+json"]) ? [index] : [])"""
    ):
        cell = go_to(page, index)
        cell.locator(".jupyter-widgets :is(img, canvas, svg)").first.wait_for()
        yield cell


def press(page: Page, handle: Locator, key: str, patience: float = 30) -> float | None:
    """Press a key on a slider's handle, and return the milliseconds until the new picture.

    If the picture is the same after ``patience`` seconds, return None.
    """
    handle.focus()
    page.evaluate("window.laps = []")
    page.keyboard.press(key)
    try:
        page.wait_for_function("window.laps.length", polling=100, timeout=1000 * patience)
    except TimeoutError:
        return None
    return page.evaluate("window.laps[0]")
