// A record's image, and the viewer that enlarges it.

import { address, getFile } from "../api.js";
import { button, dialog, el, fill } from "../dom.js";
import { sentence } from "../words.js";

const ZOOM_STEP = 1.5;
const MOST_ZOOM = 64;

/** Magnified this much, an image shows its pixels rather than a blur. */
const SHARP_FROM = 3;

/** The least size of an image's longer side on the desk, in CSS pixels. */
const LEAST_SIDE = 320;

function scaleTo(image, { naturalWidth, naturalHeight }, scale) {
  image.style.width = `${naturalWidth * scale}px`;
  image.style.aspectRatio = naturalWidth / naturalHeight;
  image.classList.toggle("pixels", scale >= SHARP_FROM);
}

const zoomButton = (name, sign, onclick) =>
  el("button", { type: "button", "aria-label": name, title: name, onclick }, sign);

function enlarge(original) {
  const { naturalWidth, naturalHeight } = original;
  const image = el("img", { src: original.src, alt: original.alt });
  const frame = el("div.frame", { tabindex: 0, autofocus: true }, image);
  const percent = el("span.quiet", { role: "status" });
  let scale;

  const fitting = () =>
    Math.min(frame.clientWidth / naturalWidth, frame.clientHeight / naturalHeight);

  /** What is in the middle of the frame stays there. */
  function zoomTo(wanted) {
    const across = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
    const down = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
    scale = Math.max(Math.min(wanted, MOST_ZOOM), Math.min(fitting(), 1));
    scaleTo(image, original, scale);
    fill(percent, `${Math.round(100 * scale)}%`);
    frame.scrollTo(
      across * frame.scrollWidth - frame.clientWidth / 2,
      down * frame.scrollHeight - frame.clientHeight / 2,
    );
  }

  const larger = () => zoomTo(scale * ZOOM_STEP);
  const smaller = () => zoomTo(scale / ZOOM_STEP);
  const close = () => box.close();
  const box = dialog(
    original.alt,
    el(
      "div.row",
      percent,
      zoomButton("Smaller", "−", smaller),
      zoomButton("Larger", "+", larger),
      button("", () => zoomTo(fitting()), "Fit"),
      button("", close, "Close"),
    ),
    frame,
  );
  box.classList.add("viewer");
  const keys = { "+": larger, "=": larger, "-": smaller, z: close };
  box.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.repeat || !Object.hasOwn(keys, event.key)) return;
    event.stopPropagation();
    keys[event.key]();
  });
  // A tall image is no larger for fitting the window, so it opens at its own size and scrolls.
  zoomTo(Math.max(fitting(), Math.min(frame.clientWidth / naturalWidth, 1)));
  frame.scrollTo(0, 0);
}

export function picture({ row, image: name }) {
  // An image's error does not say why, so the server is asked.
  async function explain() {
    const why = await getFile("image", { row }).then(
      () => "the file is damaged",
      (error) => error.message,
    );
    node.replaceWith(el("p.notice", `The image ${name} cannot be shown. `, sentence(why)));
  }
  function onload() {
    const scale = LEAST_SIDE / Math.max(image.naturalWidth, image.naturalHeight);
    if (scale > 1) scaleTo(image, image, scale);
  }
  const open = () => image.naturalWidth > 0 && enlarge(image);
  const source = address("image", { row });
  const image = el("img", { src: source, alt: name, onerror: explain, onload, onclick: open });
  const offer = button(".plain", open, "Enlarge ", el("kbd", { "aria-hidden": "true" }, "Z"));
  offer.id = "enlarge";
  const node = el("figure", image, offer);
  return node;
}
