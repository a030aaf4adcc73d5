// Taking back one's last decision. Every view then shows the record that it was about.

import { post, requestId } from "../api.js";
import { el } from "../dom.js";
import { save } from "../saving.js";
import { standingChip, wordFor } from "../standings.js";
import { absorb, state } from "../state.js";

export const NOTHING_TO_UNDO = "There is nothing to undo";

/** Resolves to the server's answer, or to null if the undo was given up. */
export function takeBack() {
  const request = requestId();
  const send = () => post("undo", { request, based_on: state.asOf }).then(absorb);
  return save({ what: "Your undo", send });
}

/** What stands over a record whose decision was taken back. */
export function takenBack({ record, undone }) {
  return el(
    "p.notice",
    el("strong", `You took back your “${wordFor(undone.choice)}” on this record. `),
    record.standing !== "open" && ["It now stands as ", standingChip(record.standing)],
  );
}
