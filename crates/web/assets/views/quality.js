// How good the model is, and the labels of a project that is no search.

import { el, fill, panel, svg, tally } from "../dom.js";
import { count, plural } from "../words.js";
import { HEIGHT, MARGIN, resizing, ticks } from "./curve.js";

const MEASURES = {
  mcc: ["MCC", "An MCC of 1 is perfect, and 0 is no better than chance."],
  accuracy: ["Accuracy", "The accuracy is the share of records that get the right class."],
  rmse: ["RMSE", "The RMSE is the typical error, in the unit of the label."],
};

const rounded = (measure, value) =>
  measure === "rmse" ? String(Number(value.toPrecision(3))) : value.toFixed(2);

export function qualityInBrief({ measure, estimate }) {
  return estimate !== null && `${MEASURES[measure][0]} about ${rounded(measure, estimate)}`;
}

function draw(width, { measure, curve }) {
  const across = ticks(curve.at(-1).labels, width / 90);
  const top = measure === "rmse" ? Math.max(...curve.map(({ high }) => high)) || 1 : 1;
  const bottom = Math.min(0, ...curve.map(({ low }) => Math.floor(2 * low) / 2));
  const left = MARGIN.left + 16;
  const x = (labels) => left + ((width - left - MARGIN.right) * labels) / across.at(-1);
  const y = (value) =>
    MARGIN.top + ((HEIGHT - MARGIN.top - MARGIN.bottom) * (top - value)) / (top - bottom);
  const points = (key) => curve.map((at) => `${x(at.labels)} ${y(at[key])}`);
  const up = [0, 1, 2, 3, 4].map((step) => bottom + ((top - bottom) * step) / 4);
  const name = `${MEASURES[measure][0]} against the number of labels`;
  return svg(
    "svg",
    { class: "curve", height: HEIGHT, role: "img", "aria-label": name },
    up.map((value) => [
      svg("line", { x1: x(0), x2: x(across.at(-1)), y1: y(value), y2: y(value) }),
      svg("text", { x: x(0) - 8, y: y(value) + 4, "text-anchor": "end" }, rounded(measure, value)),
    ]),
    across.map((value) =>
      svg("text", { x: x(value), y: HEIGHT - 6, "text-anchor": "middle" }, count(value)),
    ),
    svg("path", {
      class: "area",
      d: `M${[...points("high"), ...points("low").reverse()].join("L")}Z`,
    }),
    svg("path", { class: "line", d: `M${points("estimate").join("L")}` }),
  );
}

export function qualityPanel(quality) {
  const { measure, estimate, low, high, checks, curve } = quality;
  const node = el("section.panel.verdict");
  const source = "records that were drawn at random, and predicted before the model learnt them";
  if (estimate === null) {
    return fill(
      node,
      el("h1", "It is too early to say how good the model is"),
      el("p", `That takes a few checks: ${source}. Keep labelling.`),
    );
  }
  return fill(
    node,
    el("h1", qualityInBrief(quality)),
    el(
      "p",
      `It is likely ${rounded(measure, low)} to ${rounded(measure, high)}. `,
      MEASURES[measure][1],
    ),
    curve.length > 1 && resizing((width) => draw(width, quality)),
    el("small", `From ${plural(checks, "check")}: ${source}.`),
  );
}

export function classesPanel({ classes }) {
  const rows = classes.map((it) => [it.name, count(it.count)]);
  return rows.length > 0 && panel("Classes", tally(["Class", "Records"], rows));
}

export function bestPanel({ best }) {
  const link = (row) => el("a", { href: `#record/${row}` }, `Row ${row}`);
  const rows = best.map(({ row, value }) => [link(row), String(value)]);
  return rows.length > 0 && panel("The best so far", tally(["Record", "Number"], rows));
}
