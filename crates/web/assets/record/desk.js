// The place where one record is read and decided on.

import { el, fill, setBusy } from "../dom.js";
import { refresh } from "../navigation.js";
import { toneOf, wordFor } from "../standings.js";
import { basisOf, isTeam, state, unique } from "../state.js";
import { isTextField, leftFieldsOf, takeStray } from "../typing.js";
import { qualityInBrief } from "../views/quality.js";
import { count, titleOf } from "../words.js";
import { article } from "./article.js";
import { aside } from "./aside.js";
import { labelActions, labelField } from "./choices.js";
import { NOTHING_TO_UNDO, takeBack, takenBack } from "./undo.js";

/** A second click as quick as this is a double click, and would label a record unread. */
const DOUBLE_CLICK_MS = 300;

function achieved({ target, goal, positives, labelled, best }) {
  if (target === "binary") return `${count(positives)} ${goal === "find" ? "found" : "yes"}`;
  return best.length > 0 ? `best ${best[0].value}` : `${count(labelled)} labelled`;
}

function progress() {
  const { status, me } = state;
  const screened = `${count(unique(status) - status.open)} of ${count(unique(status))} screened`;
  const quality = status.quality && qualityInBrief(status.quality);
  const own = isTeam() && el("span.for-wide-screens", ` · ${count(me.labelled + me.skip)} by you`);
  return [el("strong.yes", achieved(status)), quality && ` · ${quality}`, ` · ${screened}`, own];
}

export function lastDecision(choice, record) {
  return [el(`strong.${toneOf(choice)}`, wordFor(choice)), ` · ${titleOf(record)}`];
}

/**
 * Makes a desk with the labels, Undo and a button for each of `offered`: `{ key, name, run }`.
 * `run` gets what is in sight, as `{ record, basis }`, and `decide` that and a label.
 * Nothing runs while another action does, so that a decision
 * can only ever go to a record that was shown. `onUndo` gets the answer to an undo.
 */
export function desk(decide, offered, onUndo) {
  const entry = labelField((choice) => perform({ run: (it) => decide(it, choice) }));
  const actions = [
    ...labelActions(decide),
    ...offered,
    { key: "u", name: "Undo", run: undo, always: true },
  ];
  const [paper, side] = [el("article.record"), el("aside.stack")];
  const [message, counts] = [el("span.clipped", { role: "status" }), el("span")];
  let shown = null;
  let flush = () => {};
  let clickedAt = -Infinity;

  async function perform({ run, always }) {
    // A click leaves the focus where it was. The label's field keeps it, and so swallows the keys.
    const focused = document.activeElement;
    if (isTextField(focused) && focused !== entry?.field) focused.blur();
    if (node.ariaBusy === "true" || !(shown || always)) return;
    setBusy(node, true);
    if (entry) entry.field.readOnly = true;
    flush();
    await run(shown).finally(() => {
      setBusy(node, false);
      if (entry) entry.field.readOnly = !shown;
    });
  }

  async function undo() {
    const answer = await takeBack();
    if (!answer) return refresh();
    if (!answer.undone) return fill(message, NOTHING_TO_UNDO);
    if (node.isConnected) onUndo?.(answer);
    await show(answer, takenBack(answer));
  }

  const buttons = actions.map((action) => {
    function onclick({ timeStamp, detail }) {
      if (detail > 1 && timeStamp - clickedAt < DOUBLE_CLICK_MS) return;
      clickedAt = timeStamp;
      perform(action);
    }
    const attributes = {
      type: "button",
      class: action.tone,
      "aria-keyshortcuts": action.key,
      onclick,
    };
    return el(
      "button",
      attributes,
      action.name,
      action.key && el("kbd", { "aria-hidden": "true" }, action.key.toUpperCase()),
    );
  });
  const node = el(
    "div.desk",
    paper,
    side,
    el(
      state.status.target === "binary" ? "div.actions" : "div.actions.any-label",
      entry?.node,
      buttons,
      el("p.ticker", message, counts),
    ),
  );
  // A focused button would take the space bar, which the reader means for scrolling.
  for (const button of buttons)
    button.addEventListener("mousedown", (event) => event.preventDefault());

  function write(id) {
    const field = side.querySelector(id);
    if (!field) return takeStray("");
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }

  /**
   * Shows an answer's record under `notice`, or with no record only the notice. A note that is
   * being written is about the record in sight, which stays until the note is left.
   */
  async function show(answer, notice, said) {
    if (side.contains(document.activeElement) && isTextField(document.activeElement)) {
      fill(message, el("strong", "Leave the field to go on (Esc)"));
      await leftFieldsOf(side);
    }
    flush();
    // Scrolling after the change would force a layout of its own.
    scrollTo(0, 0);
    const { record } = answer;
    shown = record && { record, basis: basisOf(answer) };
    const beside = record ? aside(answer) : { nodes: [], flush: () => {} };
    flush = beside.flush;
    paper.dataset.row = record?.row ?? "";
    fill(paper, notice, record && article(record));
    fill(side, beside.nodes);
    fill(message, said);
    fill(counts, progress());
    for (const [place, button] of buttons.entries())
      button.disabled = !(record || actions[place].always);
    if (!entry) return;
    entry.field.readOnly = !record;
    entry.node.hidden = !record;
    entry.begin("");
  }

  const keys = {
    ...entry?.keys,
    ...Object.fromEntries(
      actions.filter(({ key }) => key).map((action) => [action.key, () => perform(action)]),
    ),
    c: () => write("#note"),
    t: () => write("#tag"),
    z: () => paper.querySelector("#enlarge")?.click(),
  };
  return { node, keys, show, focus: entry?.field };
}
