// In JupyterLab, press the start page's own button each time that the student turns to the page.
// Its commands act on the notebook that has the focus, so they wait until this one has.
setTimeout(() => {
  const panel = document.querySelector(".iristeach-progress")?.closest(".jp-NotebookPanel");
  if (!panel || panel.iristeachWatch) return;
  let fresh = false;
  panel.iristeachWatch = setInterval(() => {
    if (!panel.isConnected) return clearInterval(panel.iristeachWatch);
    const current = document.querySelector(`.jp-mod-current[data-id="${panel.id}"]`);
    // A cell that is run before its kernel is ready loses its output. Only the status bar tells.
    const ready = document.querySelector("#jp-main-statusbar")?.textContent.includes("| Idle");
    if (!current || document.hidden) fresh = false;
    else if (!fresh && ready) {
      fresh = true;
      panel.querySelector(".iristeach-refresh")?.click();
    }
  }, 250);
}, 250);
