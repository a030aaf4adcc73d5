// The banner that says what went wrong.

import { button, el, fill } from "./dom.js";
import { leftFieldsOf } from "./typing.js";
import { sentence } from "./words.js";

const banner = document.getElementById("trouble");
const main = document.getElementById("main");
let asking = false;

/**
 * Asks a question, with `[text, value]` pairs, and resolves to a value. The view is locked until
 * then, but whoever is writing in it may finish first.
 */
export async function askAbout(title, detail, choices) {
  const answered = new Promise((resolve) => {
    draw(
      title,
      detail,
      choices.map(([text, value]) => [text, () => resolve(value)]),
    );
  });
  asking = true;
  leftFieldsOf(main).then(() => {
    if (!asking) return;
    main.inert = true;
    banner.querySelector("button").focus();
  });
  return answered.finally(clearTrouble);
}

/** Shows an error that lost nothing. It never covers a question about an unsaved write. */
export function showError(error) {
  if (!asking) draw("That did not work.", sentence(error.message), [["Close", clearTrouble]]);
}

function clearTrouble() {
  asking = false;
  main.inert = false;
  fill(banner);
}

export function isAsking() {
  return asking;
}

function draw(title, detail, choices) {
  const buttons = choices.map(([text, action]) => button("", action, text));
  fill(banner, el("p", el("strong", title), " ", detail), el("div.row", buttons));
}
