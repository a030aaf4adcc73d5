// Keys that work wherever the user is not typing.

import { isAsking } from "./trouble.js";
import { endTyping, isAstray, isTextField, isTyping, takeStray } from "./typing.js";

/** Where the buttons that decide are. */
const DECIDING = ".actions, .switch";

const everywhere = {};
let inView = {};

export function bindEverywhere(keys) {
  Object.assign(everywhere, keys);
}

/** Replaces the keys of the previous view. */
export function bindInView(keys) {
  inView = keys;
}

/** On a layout without Latin letters, a key counts by its place. */
function nameOf({ key, code }) {
  const foreign = /^\p{L}$/u.test(key) && !/\p{Script=Latin}/u.test(key);
  return (foreign ? code.replace("Key", "") : key).toLowerCase();
}

function leaveText(event) {
  endTyping();
  if (!isTextField(event.target)) return;
  // The browser would empty a search field.
  event.preventDefault();
  const next = isAsking() ? "#trouble button" : "#main";
  document.querySelector(next).focus({ preventScroll: true });
}

function takeLetter(event) {
  // A menu finds its items by their first letters.
  if (event.target.matches("select") && !isTyping()) return;
  event.preventDefault();
  const action = inView[nameOf(event)] ?? everywhere[nameOf(event)];
  if (isTyping() || !action) takeStray(event.key);
  // A key that is held down must not label records unread.
  else if (!event.repeat && !isAsking()) action();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!key || event.isComposing) return;
  if (document.querySelector("dialog[open]")) {
    if (key === "Escape") endTyping();
    return;
  }
  if (key === "Escape") return leaveText(event);
  if (isTextField(target) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === " " || key === "Enter") {
    // In a run of text, they must not press the button that happens to have the focus.
    if (!isAstray() && !(isTyping() && target.closest(DECIDING))) return;
    event.preventDefault();
    takeStray(" ");
  } else if ([...key].length === 1) takeLetter(event);
});
