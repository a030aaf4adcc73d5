// The place where one record is read and decided on.

import { el, fill, setBusy } from "../dom.js";
import { state, unique } from "../state.js";
import { count, STANDINGS, titleOf } from "../words.js";
import { article } from "./article.js";
import { aside } from "./aside.js";

/** A second click as quick as this is a double click, and would label a record unread. */
const DOUBLE_CLICK_MS = 300;

function progress() {
  const { status, settings } = state;
  const screened = `${count(unique(status) - status.open)} of ${count(unique(status))} screened`;
  const found = `${count(status.positives)} ${settings.goal === "find" ? "found" : "yes"}`;
  return [el("strong.yes", found), ` · ${screened}`];
}

export function lastDecision(choice, record) {
  return [el(`strong.${choice}`, STANDINGS[choice]), ` · ${titleOf(record)}`];
}

/**
 * Makes a desk with a button for each of `actions`: `{ key, name, run, always }`. `run` gets the
 * record in sight; an action without `always` needs one. Nothing runs while another action does,
 * so that a decision can only ever go to a record that was shown.
 */
export function desk(actions) {
  const [paper, side] = [el("article.record"), el("aside.stack")];
  const [message, counts] = [el("span.clipped", { role: "status" }), el("span")];
  let record = null;
  let flush = () => {};
  let clickedAt = -Infinity;

  async function perform({ run, always }) {
    if (node.ariaBusy === "true" || !(record || always)) return;
    setBusy(node, true);
    flush();
    await run(record).finally(() => setBusy(node, false));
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
      el("kbd", { "aria-hidden": "true" }, action.key.toUpperCase()),
    );
  });
  const node = el(
    "div.desk",
    paper,
    side,
    el("div.actions", buttons, el("p.ticker", message, counts)),
  );
  // A focused button would take the space bar, which the reader means for scrolling.
  for (const button of buttons)
    button.addEventListener("mousedown", (event) => event.preventDefault());

  return {
    node,
    keys: {
      ...Object.fromEntries(actions.map((action) => [action.key, () => perform(action)])),
      c: () => side.querySelector("#note")?.focus(),
      t: () => side.querySelector("#tag")?.focus(),
    },
    /** Shows a record under `notice`, or with no record only the notice. */
    show(shown, notice, said) {
      flush();
      // Scrolling after the change would force a layout of its own.
      scrollTo(0, 0);
      record = shown;
      const beside = record ? aside(record) : { nodes: [], flush: () => {} };
      flush = beside.flush;
      paper.dataset.row = record?.row ?? "";
      fill(paper, notice, record && article(record));
      fill(side, beside.nodes);
      fill(message, said);
      fill(counts, progress());
      for (const [place, button] of buttons.entries())
        button.disabled = !(record || actions[place].always);
    },
  };
}

/** The actions yes and no. */
export function yesAndNo(decide) {
  return [
    { key: "y", name: "Yes", tone: "yes", run: (record) => decide(record, "yes") },
    { key: "n", name: "No", tone: "no", run: (record) => decide(record, "no") },
  ];
}
