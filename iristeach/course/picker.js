// The view of upload.Picker: it sends a file part by part, as the kernel asks for each.
const PATIENCE = 8000; // milliseconds to wait for Python before saying so

export default {
  render({ model, el }) {
    el.innerHTML = `<input type="file" accept="image/*,.heic,.heif" hidden>
      <button class="jupyter-button widget-button mod-primary">Photograph</button>
      <button class="jupyter-button widget-button">Forget it</button> <span role="status"></span>`;
    const [input, choose, forget, note] = el.children;
    let file, timer, job; // a job is one upload or one forgetting; a new one ends the last

    // Until a job ends, the class hides the explorer's picture, which is of the last photograph.
    function ask(message, parts, doing, again) {
      note.className = "iristeach-stale";
      note.textContent = doing;
      clearTimeout(timer);
      timer = setTimeout(() => {
        note.textContent = `Python has not answered. If it is busy, wait. If the connection was
          lost, ${again} again. If the kernel was restarted, first run this cell again.`;
      }, PATIENCE);
      model.send({ ...message, job }, undefined, parts);
    }

    async function send(start) {
      const [mine, { name, size }] = [job, file];
      try {
        const part = await file.slice(start, start + model.get("part")).arrayBuffer();
        const last = start + part.byteLength >= size;
        const doing = last ? "Looking for eyes…" : `Sending: ${Math.round((100 * start) / size)}%`;
        if (job === mine) ask({ name, size, start }, [part], doing, "choose the photograph");
      } catch (error) {
        clearTimeout(timer);
        note.textContent = `The file could not be read: ${error.message}`;
      }
    }

    choose.onclick = () => input.click();
    input.onchange = () => {
      if (!input.files.length) return;
      [file, job] = [input.files[0], Math.random().toString(36)];
      input.value = ""; // so that the same file can be chosen again
      send(0);
    };
    forget.onclick = () => {
      [file, job] = [null, Math.random().toString(36)];
      ask({ forget: true }, [], "Forgetting…", "press the button");
    };
    const answer = (message) => {
      if (message.job !== job) return;
      if ("next" in message) return send(message.next);
      clearTimeout(timer);
      [file, note.className, note.textContent] = [null, "", message.note];
    };
    model.on("msg:custom", answer);
    return () => model.off("msg:custom", answer);
  },
};
