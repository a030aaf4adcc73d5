// What happens to a typed text when someone else has changed it meanwhile: the user chooses.

import { el } from "./dom.js";

const joinLines = (theirs, mine) => {
  const known = new Set(theirs.split("\n"));
  return [theirs, ...mine.split("\n").filter((line) => !known.has(line))].join("\n").trim();
};

/**
 * An `onStale` for the text in `field`. `current` resolves to the stored `{ text, asOf }`, and
 * `join` makes one text of that and the user's.
 */
export function offerToMerge({ field, basis, current, join = joinLines }) {
  return async (ask) => {
    const { text, asOf } = await current();
    const chosen = await ask(
      [
        field.matches("textarea") && ["Keep both", () => join(text, field.value)],
        ["Keep theirs", () => text],
        ["Keep mine", () => field.value],
      ].filter(Boolean),
      [" It now reads:", el("q.prose", { dir: "auto" }, text)],
    );
    field.value = chosen();
    basis.asOf = asOf;
    return true;
  };
}
