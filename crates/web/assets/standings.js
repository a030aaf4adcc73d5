// How decisions are put into words. A class is `{ class: place }`, and a number `{ value }`.

import { el } from "./dom.js";
import { state } from "./state.js";

export const STANDINGS = {
  open: "Not screened",
  yes: "Yes",
  no: "No",
  skip: "Skipped",
  awaiting: "Awaits a second reviewer",
  conflict: "Conflict",
};

export function wordFor(standing) {
  if (typeof standing === "string") return STANDINGS[standing];
  return state.status.classes[standing.class]?.name ?? String(standing.value);
}

/** The style of a standing. A class's name is the user's text, and never one. */
export function toneOf(standing) {
  if (typeof standing !== "string") return "named";
  return standing === "conflict" ? "flag" : standing;
}

export const standingChip = (standing) => el(`span.chip.${toneOf(standing)}`, wordFor(standing));
