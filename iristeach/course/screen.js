// The view of screen.Screen: it shows the picture or the refusal of the latest message.
export default {
  render({ model, el }) {
    const picture = Object.assign(new Image(), { alt: model.get("alt"), hidden: true });
    const refusal = Object.assign(document.createElement("p"), { role: "alert", hidden: true });
    picture.style.width = "100%";
    refusal.style.cssText =
      "border: 3px solid #d55e00; background: #d55e0022; padding: 2em; font-size: 1.3em";
    el.append(picture, refusal);

    const show = (message, buffers) => {
      picture.hidden = "refusal" in message;
      refusal.hidden = !message.refusal;
      refusal.textContent = message.refusal ?? "";
      URL.revokeObjectURL(picture.src);
      if (!picture.hidden) {
        picture.src = URL.createObjectURL(new Blob(buffers, { type: "image/jpeg" }));
      }
    };
    model.on("msg:custom", show);
    model.send({});
    return () => model.off("msg:custom", show);
  },
};
