// Explorers that run on the frames of docs/frames.py, and formulas and drawings that fit.

const element = (tag, properties = {}, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
const least = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best));

// The frame to show when control `moved` is put at `place`, and the others stand as in `now`.
// If no frame has them all, a slider gives way before a tick box, and a tick box before a menu.
function nearest({ controls, frames }, now, moved, place) {
  const { sign, abs } = Math;
  const from = now.at[moved];
  let choice = frames.filter(({ at }) => at[moved] === place);
  if (controls[moved].kind === "slider") {
    // A slider may have fewer positions here, such as the steps of a shorter method.
    const kept = ({ at }) => controls.every((c, n) => c.kind === "slider" || at[n] === now.at[n]);
    const onward = ({ at }) => sign(at[moved] - from) === sign(place - from);
    const within = frames.filter((frame) => kept(frame) && onward(frame));
    if (!within.length) return now;
    const reached = least(within, ({ at }) => abs(at[moved] - place)).at[moved];
    choice = within.filter(({ at }) => at[moved] === reached);
  }
  const price = { slider: 1e2, box: 1e4, menu: 1e6 };
  const change = (at, n) => at[n] !== now.at[n] && price[controls[n].kind] + abs(at[n] - now.at[n]);
  return least(choice, ({ at }) => controls.reduce((sum, _, n) => sum + change(at, n), 0));
}

// A row with a slider, a tick box or a menu, whose `place` counts its positions from 0.
function control({ kind, label, words }) {
  const input = {
    slider: () => element("input", { type: "range", min: 0, max: words.length - 1 }),
    box: () => element("input", { type: "checkbox" }),
    menu: () => element("select", {}, ...words.map((word, n) => new Option(word, n))),
  }[kind]();
  const name = element("span", { innerHTML: label });
  const output = element("output", { hidden: kind !== "slider" });
  return {
    input,
    row: element("label", { className: kind }, name, input, output),
    name: name.textContent,
    get place() {
      return kind === "box" ? +input.checked : +input.value;
    },
    set place(place) {
      input[kind === "box" ? "checked" : "value"] = place;
      output.value = words[place];
      if (kind === "slider") input.ariaValueText = words[place];
    },
  };
}

const NO_FRAME = "This site has no picture of that setting, so ";
const BROUGHT = "This tick box also sets a slider, so ";

function explorer(figure) {
  const description = JSON.parse(figure.dataset.explorer);
  const { texts, frames } = description;
  const [panels, caption] = figure.children;
  const controls = description.controls.map(control);
  const reset = element("button", { type: "button" }, "Reset");
  const notice = element("p", { role: "status" });
  const foot = element("div", { className: "foot" }, reset, notice);
  figure.prepend(element("div", { className: "controls" }, ...controls.map((c) => c.row), foot));

  let now = frames[0];
  controls.forEach((each, n) => (each.place = now.at[n]));

  // The old panels stay until the new ones have arrived, so that nothing flickers.
  async function show(frame, pushed = [], why = "") {
    now = frame;
    controls.forEach((each, n) => {
      each.place = frame.at[n];
      each.row.classList.toggle("pushed", pushed.includes(n));
    });
    const said = (n) => `“${controls[n].name}” is now ${description.controls[n].words[frame.at[n]]}`;
    notice.textContent = pushed.length ? `${why}${pushed.map(said).join(" and ")}.` : "";

    const made = element("div", { innerHTML: frame.panels.map((n) => texts[n]).join("") });
    const pictures = [...made.querySelectorAll("img")];
    pictures.forEach((picture) => (picture.loading = "eager"));
    panels.ariaBusy = true;
    await Promise.allSettled(pictures.map((picture) => picture.decode()));
    if (now !== frame) return;
    panels.replaceChildren(...made.children);
    panels.style.setProperty("--across", frame.across);
    panels.ariaBusy = false;
    caption.textContent = texts[frame.credit];
  }

  controls.forEach((each, moved) => {
    each.input.oninput = () => {
      if (each.place === now.at[moved]) return;
      // As in the notebook, an improvement may bring its own value for a slider.
      const { sets } = description.controls[moved];
      const at = description.controls.map(({ name, words }, n) =>
        name in sets ? words.indexOf(sets[name][each.place]) : now.at[n],
      );
      const frame = nearest(description, { ...now, at }, moved, each.place);
      const pushed = [...controls.keys()].filter((n) => controls[n].place !== frame.at[n]);
      const brought = pushed.every((n) => description.controls[n].name in sets);
      show(frame, pushed, brought ? BROUGHT : NO_FRAME);
    };
  });
  // As in the notebook, Reset keeps the eye.
  reset.onclick = () => {
    const start = description.controls.map((c, n) => (c.name === "eye" ? now : frames[0]).at[n]);
    show(frames.find(({ at }) => at.every((place, n) => place === start[n])));
  };
}

// A drawing that would be too small to read keeps its size and scrolls. A tap shows all of it.
function drawing(box) {
  const hint = element("p", { className: "sideways" });
  box.after(hint);
  const explain = () => {
    const scrolls = box.scrollWidth > box.clientWidth + 1;
    const whole = box.classList.contains("whole");
    hint.textContent = scrolls ? "Swipe sideways, or tap to see it whole." : "Tap to enlarge.";
    hint.hidden = !scrolls && !whole;
  };
  box.onclick = () => hint.hidden || (box.classList.toggle("whole"), explain());
  new ResizeObserver(explain).observe(box);
}

// MathJax does not break lines, so a formula that is wider than its column is made smaller.
function fitFormulas() {
  for (const formula of document.querySelectorAll("mjx-container > mjx-math")) {
    formula.style.fontSize = "";
    const room = formula.closest("p, li, div, td").clientWidth;
    const width = formula.getBoundingClientRect().width;
    if (room && width > room) formula.style.fontSize = `${Math.floor((98 * room) / width)}%`;
  }
}

document.querySelectorAll("figure.explorer").forEach(explorer);
document.querySelectorAll(".drawing").forEach(drawing);
addEventListener("load", () => window.MathJax?.startup?.promise?.then(fitFormulas));
addEventListener("resize", fitFormulas);
addEventListener("toggle", fitFormulas, true);
