// The labelling editor. widget.py puts geometry.js in front of this file, and answers its messages.

const CURVES = { upper_lid: "upper lid", lower_lid: "lower lid", limbus: "limbus", pupil: "pupil" };
const BRUSHES = { reflection: 4, lash: 5, eraser: 0 }; // values of iristeach.data.Label
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HINTS = {
  curves: "Drag a dot to reshape its curve, a curve to move it, or the picture to look around. " +
    "Arrow keys nudge the dot that you last touched.",
  reflection: "Paint over the reflections.",
  lash: "Paint over the eyelashes that cover the iris.",
  eraser: "Rub out what you painted.",
};
const PATIENCE = 4000; // milliseconds to wait for Python before saying so
const RADII_IN_VIEW = 5;
const APART = 2.5; // the least distance between the centres of two eyes, in iris radii
const SILENT = "Python has not answered. If the kernel was restarted, run this cell again";

const PAGE = `
  <div class="bar">
    <button data-step="-1">Previous</button>
    <select aria-label="Photograph"></select>
    <button data-step="1">Next</button>
    <button data-do="save">Save as it is</button>
    <button data-do="undo">Undo</button>
    <button data-do="restart">Start again</button>
  </div>
  <div class="bar">
    <button data-tool="curves">Curves</button>
    <button data-tool="reflection">Reflection brush</button>
    <button data-tool="lash">Lash brush</button>
    <button data-tool="eraser">Eraser</button>
    <label>Brush size <input type="range" name="brush" min="2" max="40" value="8"></label>
  </div>
  <p class="status" role="status"></p>
  <div class="warning" role="alert" hidden><p></p>
    <button data-do="keepMine">Keep this version</button>
    <button data-do="takeOther">Take the other window's</button>
  </div>
  <svg class="stage" viewBox="0 0 4 3" role="group" aria-label="The photograph and its curves">
    <image x="-0.5" y="-0.5" preserveAspectRatio="none"/><g class="tint"/><g class="curves"/>
  </svg>
  <div class="bar">
    <button data-do="closer" aria-label="Zoom in">+</button>
    <button data-do="farther" aria-label="Zoom out">−</button>
    <button data-do="nextEye">Next eye</button>
    <button data-do="addEye">Add an eye</button>
    <button data-do="removeEye">Remove this eye</button>
    <label><input type="checkbox" name="tint" checked> Show the mask</label>
    <label>Brightness <input type="range" name="light" min="1" max="4" step="0.1" value="1"></label>
  </div>
  <p><b class="limbus">●</b> limbus <b class="pupil">●</b> pupil <b class="upper_lid">●</b> eyelids.
    <span class="hint"></span></p>`;

function shape(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// Each edit is kept in the browser until Python says that it is on disk, so that a kernel which
// is busy, restarted or cut off loses nothing. Only curves are kept, and never pixels or names.
const PREFIX = "iristeach-label-";
const storage = (() => {
  try {
    localStorage[PREFIX] = "null";
    return localStorage;
  } catch {
    return (window.iristeachEdits ??= {}); // the browser has no storage for this page
  }
})();
const keptFor = (key) => JSON.parse(storage[PREFIX + key] ?? "null");
const allKept = () =>
  Object.keys(storage).filter((name) => name.startsWith(PREFIX))
    .map((name) => JSON.parse(storage[name])).filter(Boolean).sort((a, b) => a.time - b.time);

class Editor {
  constructor(model, root) {
    Object.assign(this, { model, root, id: Math.random().toString(36).slice(2) });
    this.histories = {}; // by photograph, so that Undo still works after Next and Previous
    this.refusals = {}; // by photograph, Python's answer to an edit that it did not save
    root.className = "iristeach-labeller";
    root.tabIndex = 0;
    root.innerHTML = PAGE;
    this.stage = this.part(".stage");
    this.choose("curves");

    root.addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.tool) this.choose(dataset.tool);
      if (dataset.step) this.step(Number(dataset.step));
      if (dataset.do && this.photo) this[dataset.do]();
    });
    root.addEventListener("input", () => this.draw());
    root.addEventListener("keydown", (event) => this.key(event));
    this.part("select").addEventListener("change", ({ target }) => this.open(target.selectedIndex));
    this.stage.addEventListener("pointerdown", (event) => this.press(event));
    this.stage.addEventListener("pointermove", (event) => this.drag?.(this.pointOf(event)));
    this.stage.addEventListener("lostpointercapture", () => this.release());
    this.open(null);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  say(text) {
    this.part(".status").textContent = text;
  }

  // Say what is wrong, if anything is. An edit that is not on disk comes before all else.
  warn() {
    // Another window shares the storage, and may have cleared an edit that this one still needs.
    for (const { type, key, place, drawing, time, known } of Object.values(this.refusals)) {
      storage[PREFIX + key] ??= JSON.stringify({ type, key, place, drawing, time, known });
    }
    const box = this.part(".warning"), before = box.hidden;
    const refused = this.unsaved().filter(({ key }) => key in this.refusals);
    const edit = refused.find(({ key }) => key === this.photo?.key) ?? refused[0];
    const refusal = this.refusals[edit?.key], here = edit?.key === this.photo?.key;
    let text = this.unopened;
    if (this.silent) {
      const kept = this.unsaved().length;
      text = kept ? `Not saved yet. ${SILENT}: this browser keeps your changes.` : `${SILENT}.`;
    } else if (refusal && (here || !text)) {
      const which = here ? "This photograph" : `Photograph ${edit.index + 1}`;
      text = `${which} is not saved: ${refusal.error}. This browser keeps your changes.`;
    }
    box.firstChild.textContent = text;
    box.hidden = !text;
    for (const button of box.querySelectorAll("button")) button.hidden = !(here && refusal?.other);
    if (text && before) this.unseen = true;
    if (this.unseen && !this.drag && this.root.contains(document.activeElement)) {
      box.scrollIntoView({ block: "nearest" });
      this.unseen = false;
    }
    this.list();
  }

  // ---- Talking to Python

  // The edits of this folder's photographs that are not on disk, from the oldest on.
  unsaved() {
    const places = new Map(this.menu?.map(({ place }, index) => [place, index]));
    return allKept().filter(({ place }) => places.has(place))
      .map((edit) => ({ ...edit, index: places.get(edit.place) }));
  }

  ask(message, doing) {
    this.say(doing);
    this.timer ??= setTimeout(() => this.warn((this.silent = true)), PATIENCE);
    this.model.send({ ...message, view: this.id });
  }

  open(index) {
    this.wanted = index;
    this.ask({ type: "open", index }, "Opening…");
  }

  save() {
    const { index, key } = this.photo, { drawing, known } = this;
    const time = (this.photo.time = Math.max(Date.now(), this.photo.time + 1));
    known.push(time);
    const edit = { type: "save", key, place: this.menu[index].place, drawing, time, known };
    storage[PREFIX + key] = JSON.stringify(edit);
    this.ask({ ...edit, index }, "Saving…");
  }

  receive(message, buffers) {
    const mine = message.view === this.id, first = !this.greeted, wasSilent = this.silent;
    this.menu = message.menu;
    if (mine) {
      clearTimeout(this.timer);
      Object.assign(this, { timer: null, silent: false, greeted: true });
    }
    if (message.type === "open" && mine) this.show(message, buffers[0]);
    if (message.type === "save") this.saved(message, mine);
    if (mine && (first || wasSilent)) {
      // Python is back. Save all that it missed, and start where the student stopped.
      const missed = this.unsaved();
      for (const edit of missed) this.ask(edit, "Saving…");
      if (first && missed.length) this.open(missed.at(-1).index);
    }
    this.warn();
  }

  list() {
    if (!this.menu) return;
    const select = this.part("select"), waiting = this.unsaved().map(({ index }) => index);
    const labels = this.menu.map(({ name, saved }, i) =>
      `${waiting.includes(i) ? "⚠" : saved ? "✓" : "○"} ${i + 1}. ${name}`);
    select.replaceChildren(...labels.map((label) => new Option(label)));
    select.selectedIndex = this.index;
  }

  show(photo, pixels) {
    if (this.drag) this.release();
    // A photograph that cannot be opened must not leave the last one in its place.
    Object.assign(this, { index: photo.index, unopened: photo.error, photo: null });
    this.stage.style.visibility = photo.error ? "hidden" : "";
    this.say(photo.note ?? "");
    if (photo.error) return;

    const kept = keptFor(photo.key), { drawing, time } = kept ?? photo;
    Object.assign(this, { photo: { ...photo, time }, drawing, eye: 0, touched: null });
    this.known = kept?.known ?? [time]; // the times of the versions that this view may replace
    this.history = this.histories[photo.key] ??= [];
    const image = this.part("image");
    URL.revokeObjectURL(image.getAttribute("href"));
    image.setAttribute("href", URL.createObjectURL(new Blob([pixels], { type: "image/jpeg" })));
    image.setAttribute("width", photo.width);
    image.setAttribute("height", photo.height);
    if (kept) this.save();
    this.look();
  }

  saved(reply, mine) {
    const { key, time, drawing, note, error } = reply;
    if (error && mine) this.refusals[key] = reply;
    if (!error) delete this.refusals[key];
    if (!error && keptFor(key)?.time === time) delete storage[PREFIX + key];
    if (key !== this.photo?.key || time < this.photo.time || (error && !mine)) return;
    this.say(note ?? "Not saved.");
    if (mine || keptFor(key)) return;
    // Another view of this widget made the change.
    Object.assign(this, { drawing, eye: 0 });
    this.known.push((this.photo.time = time));
    this.draw();
  }

  // ---- The buttons

  // Settle a clash with another window. Undo then brings back the version that was not chosen.
  keepMine() {
    const { drawing, time } = this.refusals[this.photo.key].other;
    this.known.push(time);
    this.history.push(drawing);
    this.save();
  }

  takeOther() {
    const { drawing, time } = this.refusals[this.photo.key].other;
    this.known.push(time);
    this.edit(() => (this.drawing = drawing));
  }

  step(by) {
    const count = this.menu?.length;
    if (count) this.open(((this.wanted ?? this.index) + by + count) % count);
  }

  choose(tool) {
    this.tool = this.stage.dataset.mode = tool;
    this.part(".hint").textContent = HINTS[tool];
    for (const button of this.root.querySelectorAll("[data-tool]")) {
      button.setAttribute("aria-pressed", button.dataset.tool === tool);
    }
  }

  edit(change) {
    this.history.push(structuredClone(this.drawing));
    change();
    this.draw();
    this.save();
  }

  undo() {
    if (!this.history.length) return;
    this.drawing = this.history.pop();
    this.draw();
    this.save();
  }

  restart() {
    this.edit(() => (this.drawing = structuredClone(this.photo.proposal)));
    this.look();
  }

  // Add an eye as large as the present one, clear of all others, and look at it.
  addEye() {
    const { rough, width, height } = this.photo, { eyes } = this.drawing;
    const [x, y, r] = eyes[this.eye]?.limbus ?? [0, 0, this.view.width / RADII_IN_VIEW];
    const room = (point) =>
      Math.min(...eyes.map(({ limbus }) => Math.hypot(...minus(point, limbus)) / limbus[2]));
    const grid = steps(8).flatMap((u) =>
      steps(8).map((v) => [(0.1 + 0.8 * u) * width, (0.1 + 0.8 * v) * height]));
    // Where the student looks, or else across the face, or else wherever there is most room.
    const centre = [this.view.centre, [width - x, y]].find((point) => room(point) > APART) ??
      grid.reduce((best, point) => (room(point) > room(best) ? point : best));
    const scale = r / rough.limbus[2], by = minus(centre, rough.limbus.map((v) => scale * v));
    const curves = Object.entries(rough).map(([name, curve]) => [name, moved(curve, by, scale)]);
    this.edit(() => (this.eye = eyes.push(Object.fromEntries(curves)) - 1));
    this.look();
  }

  removeEye() {
    this.edit(() => this.drawing.eyes.splice(this.eye, 1));
    this.look();
  }

  nextEye() {
    this.eye += 1;
    this.look();
  }

  closer(factor = 1.5) {
    this.view.width = Math.min(Math.max(this.view.width / factor, 20), 2 * this.wholeWidth());
    this.draw();
  }

  farther() {
    this.closer(1 / 1.5);
  }

  // ---- The pointer and the keys

  pointOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      this.stage.getScreenCTM().inverse(),
    );
    return [x, y];
  }

  press(event) {
    if (!this.photo || event.button || this.drag) return;
    event.preventDefault();
    this.root.focus({ preventScroll: true });
    this.stage.setPointerCapture(event.pointerId);
    this.before = structuredClone(this.drawing);
    const start = this.pointOf(event), { eye, curve, handle } = event.target.dataset;
    let follow;
    if (this.tool in BRUSHES) {
      const radius = this.part("[name=brush]").value * this.pixel();
      const stroke = { label: BRUSHES[this.tool], radius, points: [start] };
      this.drawing.strokes.push(stroke);
      follow = (point) => stroke.points.push(point);
    } else if (curve) {
      this.eye = Number(eye);
      this.touched = { curve, handle };
      follow = (point) => this.pull(this.before, minus(point, start));
    } else {
      follow = (point) => (this.view.centre = plus(this.view.centre, minus(start, point)));
    }
    this.drag = (point) => {
      follow(point);
      this.draw();
    };
    this.draw();
  }

  // Move the touched handle, or its whole curve, from where it was in the drawing `from`.
  pull(from, by) {
    const { curve, handle } = this.touched, old = from.eyes[this.eye][curve];
    const changed = handle ? reshaped(old, Number(handle), by) : moved(old, by);
    if (changed) this.drawing.eyes[this.eye][curve] = changed;
  }

  release() {
    if (!this.drag) return;
    this.drag = null;
    if (this.unseen) this.warn();
    if (JSON.stringify(this.before) === JSON.stringify(this.drawing)) return;
    this.history.push(this.before);
    this.save();
  }

  key(event) {
    const command = event.ctrlKey || event.metaKey;
    const undo = command && event.key === "z";
    // To the notebook, "b" would add a cell and "d d" would delete this one.
    if (!undo && (command || (event.key === "Enter" && event.shiftKey))) return;
    event.stopPropagation();
    if (!this.photo || this.drag || event.target.matches("select, input")) return;
    if (undo) this.undo();
    else if (event.key in ARROWS && this.touched && this.drawing.eyes.length) {
      const by = ARROWS[event.key].map((step) => step * this.pixel());
      this.edit(() => this.pull(this.drawing, by));
    } else return;
    event.preventDefault();
  }

  // ---- The picture

  wholeWidth() {
    return Math.max(this.photo.width, (this.photo.height * 4) / 3);
  }

  // One pixel of the screen, in pixels of the photograph.
  pixel() {
    const { clientWidth, clientHeight } = this.stage; // the view, at 4 to 3, just fits in these
    return this.view.width / (Math.min(clientWidth, (clientHeight * 4) / 3) || 640);
  }

  // Bring the current eye into view, or the whole photograph if it has none.
  look() {
    const { eyes } = this.drawing, { width, height } = this.photo;
    this.eye = eyes.length ? this.eye % eyes.length : 0;
    const [x, y, a, b] = eyes[this.eye]?.limbus ?? [];
    this.view = eyes.length
      ? { centre: [x, y], width: RADII_IN_VIEW * Math.max(a, b) }
      : { centre: [width / 2, height / 2], width: this.wholeWidth() };
    this.draw();
  }

  draw() {
    if (!this.photo) return;
    const { centre, width } = this.view, { eyes } = this.drawing, height = (width * 3) / 4;
    this.eye = Math.max(Math.min(this.eye, eyes.length - 1), 0);
    this.stage.setAttribute("viewBox", [...minus(centre, [width / 2, height / 2]), width, height]);
    this.part("image").style.filter = `brightness(${this.part("[name=light]").value})`;
    const tinted = this.part("[name=tint]").checked ? eyes : [];
    this.part(".tint").replaceChildren(...tinted.flatMap((eye, i) => this.tint(eye, i)));
    this.part(".curves").replaceChildren(
      ...eyes.flatMap((eye, i) => this.curves(eye, i)),
      ...eyes.flatMap((eye, i) => this.handles(eye, i)),
    );
    this.part("[data-do=nextEye]").textContent =
      eyes.length > 1 ? `Next eye (${this.eye + 1} of ${eyes.length})` : "Centre the eye";
  }

  // The usable iris and what each brush has painted, in colour. A mask shows what is white in it.
  tint(eye, index) {
    const disc = pathOf(eye.limbus), lids = [hiddenBy(eye.upper_lid, -1), hiddenBy(eye.lower_lid, 1)];
    return Object.entries(BRUSHES).flatMap(([brush, painted]) => {
      const id = `${this.id}-${index}-${brush}`, iris = brush === "eraser";
      const strokes = this.drawing.strokes.map(({ label, radius, points }) =>
        shape("path", {
          class: "stroke",
          d: line([points[0], ...points]),
          stroke: label === painted ? "white" : "black",
          "stroke-width": 2 * radius,
        }),
      );
      const ground = shape("path", { d: disc, fill: iris ? "white" : "black" });
      const holes = (iris ? [...lids, pathOf(eye.pupil)] : lids).map((d) => shape("path", { d }));
      return [
        shape("mask", { id }, ground, ...strokes, ...holes),
        shape("path", { class: iris ? "iris" : brush, d: disc, mask: `url(#${id})` }),
      ];
    });
  }

  curves(eye, index) {
    return Object.entries(CURVES).flatMap(([curve, name]) => {
      const d = pathOf(eye[curve]), data = { "data-eye": index, "data-curve": curve };
      return [
        shape("path", { d, class: `curve ${curve}` }),
        shape("path", { d, class: "grip", ...data }, shape("title", {}, name)),
      ];
    });
  }

  handles(eye, index) {
    return Object.entries(CURVES).flatMap(([curve, name]) =>
      handlesOf(eye[curve]).map(([cx, cy], handle) => {
        const data = { "data-eye": index, "data-curve": curve, "data-handle": handle };
        const place = { cx, cy, r: 5 * this.pixel() };
        return shape("circle", { class: curve, ...place, ...data }, shape("title", {}, name));
      }),
    );
  }
}

export default {
  render({ model, el }) {
    const editor = new Editor(model, el.appendChild(document.createElement("div")));
    const receive = (message, buffers) => editor.receive(message, buffers);
    model.on("msg:custom", receive);
    return () => model.off("msg:custom", receive);
  },
};
