// Writes go out one at a time, in order. One that fails holds back the rest, and stays on screen
// until it is saved or given up: nothing is ever dropped in silence.

import { isSurelyUnsaved, STALE } from "./api.js";
import { askAbout } from "./trouble.js";
import { sentence } from "./words.js";

/** The pause in typing after which a note or a setting is saved. */
export const TYPING_PAUSE_MS = 500;

let last = Promise.resolve();
let unsaved = 0;

addEventListener("beforeunload", (event) => unsaved > 0 && event.preventDefault());

function askToRetry({ what, onStale }, error) {
  const title = `${what} ${isSurelyUnsaved(error) ? "was not" : "may not be"} saved.`;
  const ask = (choices, quoted) => askAbout(title, [sentence(error.message), quoted], choices);
  const retryOrNot = () =>
    ask([
      ["Try again", true],
      ["Give up", false],
    ]);
  if (error.status !== STALE) return retryOrNot();
  return onStale ? onStale(ask).catch(retryOrNot) : ask([["Continue", false]]);
}

async function persist(write) {
  for (;;) {
    try {
      return await write.send();
    } catch (error) {
      if (!(await askToRetry(write, error))) return null;
    }
  }
}

/**
 * Queues `{ what, send, onStale }`. Resolves to what `send` does once the write is on disk, or to
 * null if it was given up. If the write was based on an old state, `onStale` gets a way to ask the
 * user, and resolves to whether it should be sent again.
 */
export function save(write) {
  unsaved += 1;
  last = last.then(() => persist(write)).finally(() => unsaved--);
  return last;
}

/** Resolves once every write so far is saved or given up. */
export function settled() {
  return last;
}

/** Calls `write` when a changed field is left, and with `pauseMs` after a pause in typing too. */
export function whenEdited(field, write, pauseMs) {
  let isEdited = false;
  let timer;
  function flush() {
    if (!isEdited) return;
    clearTimeout(timer);
    isEdited = false;
    unsaved -= 1;
    write();
  }
  field.addEventListener("input", () => {
    if (!isEdited) unsaved += 1;
    isEdited = true;
    clearTimeout(timer);
    if (pauseMs) timer = setTimeout(flush, pauseMs);
  });
  field.addEventListener("blur", flush);
  field.addEventListener("change", flush);
  return flush;
}
