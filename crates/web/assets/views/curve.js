// The found curve: positives against records screened.

import { el, fill, svg } from "../dom.js";
import { count } from "../words.js";

export const HEIGHT = 260;
export const MARGIN = { top: 12, right: 20, bottom: 26, left: 44 };

/** Round whole numbers from 0 to at least `most`. */
export function ticks(most, wanted) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(most / wanted)));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * wanted >= most);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, n) => n * step);
}

function draw(width, points, caption) {
  const [screened, positives] = points.at(-1);
  const [across, up] = [ticks(screened, width / 90), ticks(positives, 5)];
  const span = width - MARGIN.left - MARGIN.right;
  const x = (value) => MARGIN.left + (span * value) / across.at(-1);
  const y = (value) => MARGIN.top + (HEIGHT - MARGIN.top - MARGIN.bottom) * (1 - value / up.at(-1));
  const steps = points.map(([at, found]) => `H${x(at).toFixed(1)}V${y(found).toFixed(1)}`);
  const line = `M${x(0)} ${y(0)}${steps.join("")}H${x(screened)}`;
  const dot = svg("circle", { r: 5 });

  function point(at) {
    const [, found] = points.findLast(([place]) => place <= at);
    dot.setAttribute("transform", `translate(${x(at)} ${y(found)})`);
    fill(caption, `${count(found)} found in ${count(at)} labelled`);
  }
  point(screened);

  const attributes = {
    class: "curve",
    height: HEIGHT,
    role: "img",
    "aria-label": caption.textContent,
    onpointermove: ({ offsetX }) => {
      const at = Math.round(((offsetX - MARGIN.left) / span) * across.at(-1));
      point(Math.max(0, Math.min(screened, at)));
    },
    onpointerleave: () => point(screened),
  };
  return svg(
    "svg",
    attributes,
    up.map((value) => [
      svg("line", { x1: x(0), x2: x(across.at(-1)), y1: y(value), y2: y(value) }),
      svg("text", { x: x(0) - 8, y: y(value) + 4, "text-anchor": "end" }, count(value)),
    ]),
    across.map((value) =>
      svg("text", { x: x(value), y: HEIGHT - 6, "text-anchor": "middle" }, count(value)),
    ),
    svg("path", { class: "area", d: `${line}V${y(0)}Z` }),
    svg("path", { class: "line", d: line }),
    dot,
  );
}

/** A frame for a chart, which `drawAt` draws again at each width. */
export function resizing(drawAt) {
  const frame = el("div", { style: { height: `${HEIGHT}px` } });
  const redraw = ([{ contentRect }]) => {
    if (contentRect.width > 0) fill(frame, drawAt(contentRect.width));
  };
  new ResizeObserver(redraw).observe(frame);
  return frame;
}

/** `points` are `[screened, found]`: at the start, at each positive and at the end. */
export function curve(points) {
  const caption = el("figcaption.quiet");
  return el(
    "figure",
    caption,
    resizing((width) => draw(width, points, caption)),
  );
}
