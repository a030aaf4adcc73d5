// How numbers, times and decisions are put into words, and lists are read from them.

import { el } from "./dom.js";

const numbers = new Intl.NumberFormat("en");
let times;

export const count = (number) => numbers.format(number);

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function when(time) {
  times ??= new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  return times.format(new Date(time));
}

/**
 * The nodes for one of the server's messages, which are clauses with names and values in backticks.
 * One that opens with a name, as of a file, keeps its case.
 */
export function sentence(clause) {
  const text = clause.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  const parts = (/[.?!]$/.test(text) ? text : `${text}.`).split(/`([^`]*)`/);
  return parts.map((part, place) => (place % 2 ? el("code", part) : part));
}

/** The items of a typed list, as of tags or keywords. */
export const itemsOf = (text) =>
  text
    .split(/[\n,;]/)
    .map((item) => item.trim())
    .filter(Boolean);

export function whoAndWhen({ origin, reviewer, at }) {
  if (origin === "prior") return "from the file";
  return `${origin === "resolution" ? "settled by " : ""}${reviewer}, ${when(at)}`;
}

export const titleOf = (record) => record.title || `Row ${record.row}`;
