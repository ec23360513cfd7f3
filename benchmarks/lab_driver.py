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
def jupyterlab(folder: Path) -> Iterator[Page]:
    """Run the course in ``folder``, with settings of its own, and yield its first page."""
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
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium())
                page = browser.new_page(viewport={"width": 1440, "height": 1000})
                page.set_default_timeout(120_000)
                page.add_init_script(STOPWATCH)
                page.goto(f"{url}/?token={token}")
                yield page
        finally:
            direct.open(Request(f"{url}/api/shutdown?token={token}", method="POST")).close()


def run_all(page: Page, notebook: str) -> float:
    """Close what is open, then open a notebook and return the seconds that Run All takes."""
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
    start = time.perf_counter()
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
    return time.perf_counter() - start


def explorers(page: Page) -> Iterator[Locator]:
    """Scroll to each cell of the open notebook that shows a widget, and yield it."""
    for index in page.evaluate(
        f"""{BOOK}.widgets.flatMap((cell, index) => cell.model.outputs?.toJSON().some(
            (out) => out.data?.["application/vnd.jupyter.widget-view+json"]) ? [index] : [])"""
    ):
        page.evaluate(f"{BOOK}.activeCellIndex = {index}; {BOOK}.scrollToItem({index}, 'end')")
        cell = page.locator(".jp-Cell.jp-mod-active")
        cell.locator(".jupyter-widgets img").first.wait_for()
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
