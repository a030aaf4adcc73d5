// Whether the user is writing text. While they are, no letter is a command.
//
// The focus cannot tell, as Tab, a banner or a palm on the touchpad moves it in mid-word. So typing
// begins in a text field, or with a letter that is no command, and lasts until the user ends it.

import { el } from "./dom.js";

/** Letters that are further apart than this are not one run of text. */
const PAUSE_MS = 1000;
const TEXT_FIELDS = "textarea, input:not([type=checkbox], [type=radio], [type=file])";
const CONTROLS = "a[href], button, summary, select, .check";

const hint = el(
  "p.toast",
  { role: "status", hidden: true },
  "The keys are off while you type. ",
  el("kbd", "Esc"),
  " turns them on.",
);
document.body.append(hint);

/** How the typing ends: "by hand", "after a pause", or null if there is none. */
let ends = null;
let typedAt = -Infinity;
let timer;
/** The letters for a field that is on its way, or null if none is. */
let typedAhead = null;

export const isTextField = (node) => node.matches?.(TEXT_FIELDS) ?? false;

export const isTyping = () => ends !== null;

/** Whether letters have missed their field since the focus was last moved with Tab. */
export const isAstray = () => !hint.hidden;

export function endTyping() {
  clearTimeout(timer);
  ends = null;
  typedAhead = null;
  hint.hidden = true;
}

function beginTyping() {
  endTyping();
  ends = "by hand";
}

function endAfterPause() {
  ends = "after a pause";
  clearTimeout(timer);
  const left = typedAt + PAUSE_MS - performance.now();
  if (left > 0) timer = setTimeout(endTyping, left);
  else endTyping();
}

/** Keeps what is typed from now on for the next field that gets the focus. */
export function expectText() {
  beginTyping();
  typedAhead = "";
}

/** Takes a letter that was typed outside any field, and is no command. */
export function takeStray(letter) {
  typedAt = performance.now();
  if (typedAhead !== null) typedAhead += letter;
  hint.hidden = false;
  if (ends !== "by hand") endAfterPause();
}

/** Resolves once the focus is in none of a node's text fields. */
export async function leftFieldsOf(node) {
  while (node.contains(document.activeElement) && isTextField(document.activeElement)) {
    await new Promise((resolve) => node.addEventListener("focusout", resolve, { once: true }));
    // The next element has the focus only after this event.
    await new Promise((resolve) => setTimeout(resolve));
  }
}

addEventListener("focusin", ({ target }) => {
  if (!isTextField(target)) return;
  const letters = typedAhead;
  beginTyping();
  if (!letters) return;
  target.value = letters;
  target.dispatchEvent(new Event("input"));
});

addEventListener("keydown", ({ key, target }) => {
  if (key === "Tab") hint.hidden = true;
  if (key === "Escape" || !isTextField(target)) return;
  beginTyping();
  typedAt = performance.now();
});

addEventListener("pointerdown", ({ target }) => {
  if (!isTyping() || isTextField(target)) return;
  if (target.closest(CONTROLS)) endTyping();
  else endAfterPause();
});

addEventListener("click", ({ target }) => target.closest("a[href]") && endTyping());
addEventListener("submit", endTyping);
