// What the views share: who is reviewing, and the project as the server last described it.

import { post, requestId } from "./api.js";
import { save } from "./saving.js";

export const state = { session: null, me: null, settings: null, status: null, asOf: null };

/** Takes the project's state from an answer, and returns the answer. */
export function absorb(answer) {
  if (answer?.status) {
    const { me, settings, status, as_of: asOf } = answer;
    Object.assign(state, { me, settings, status, asOf });
    dispatchEvent(new CustomEvent("statechange", { detail: answer }));
  }
  return answer;
}

/**
 * The state that one control shows: that of the answer it was drawn from, and then that of its own
 * last write. The server refuses a write if the same thing has changed since.
 */
export const basisOf = (answer) => ({ asOf: answer.as_of });

/** Sends a write that is based on `basis`, and moves that on. `send` gets its number. */
export async function basedOn(basis, send) {
  const answer = absorb(await send(basis.asOf));
  if (answer) basis.asOf = answer.as_of;
  return answer;
}

/**
 * Saves a change to a record, from `{ what, path, basis, edit, onStale }`. `edit` is called when
 * its turn comes. Resolves to null if the change was given up.
 */
export function saveEdit({ what, path = "edit", basis, edit, onStale }) {
  const request = requestId();
  const send = (based_on) => post(path, { request, edit: { ...edit(), based_on } });
  return save({ what, onStale, send: () => basedOn(basis, send) });
}

/** Under double screening, a disputed record takes a final decision rather than a third opinion. */
function takesFinalDecision(record) {
  const settled = record.decisions.some(({ origin }) => origin === "resolution");
  return record.standing === "conflict" || (state.settings.double && settled);
}

/** Saves a decision on `{ record, basis }`. With the path "decide", the next record comes back. */
export function saveDecision({ record, basis }, choice, path) {
  const edit = () => ({ row: record.row, choice, resolve: takesFinalDecision(record) });
  return saveEdit({ what: "Your decision", path, basis, edit });
}

/** The choice that this reviewer's buttons show as made. */
export function currentChoice(record) {
  return state.settings.double && !takesFinalDecision(record) ? record.mine : record.standing;
}

/** Whether positives are sought, so that stopping rules and PRISMA apply. */
export const isSearch = () => "stopping" in state.status;

/** Whether anyone else takes part, or is meant to. */
export const isTeam = () =>
  !state.me.lead ||
  state.status.double ||
  state.status.reviewers.some(({ name }) => name !== state.me.name);

export const unique = ({ rows, duplicates }) => rows - duplicates;
