// What stands beside a record: decisions so far, the criteria, a note, tags, and the model's reasons.

import { get } from "../api.js";
import { button, el, fill, panel } from "../dom.js";
import { offerToMerge } from "../merging.js";
import { TYPING_PAUSE_MS, whenEdited } from "../saving.js";
import { standingChip } from "../standings.js";
import { basisOf, saveEdit, state } from "../state.js";
import { itemsOf, whoAndWhen } from "../words.js";
import { asWritten } from "./highlight.js";

export const tagChips = (tags) => tags.map((tag) => el("span.chip", tag));

function decisions(record) {
  const decision = (made) =>
    el("li", standingChip(made.choice), " ", el("small", whoAndWhen(made)));
  const remark = ({ reviewer, note, tags }) =>
    el("div", el("p.prose", el("strong", `${reviewer}: `), note), el("div.row", tagChips(tags)));
  const parts = [
    ...record.decisions.map(decision),
    ...record.remarks.map((it) => el("li", remark(it))),
  ];
  return parts.length > 0 && panel("So far", el("ul.stack.tight", parts));
}

function criteria() {
  const text = state.settings.criteria;
  if (!text && !state.me.lead) return null;
  const invitation = el(
    "p.quiet",
    el("a", { href: "#settings" }, "Add criteria and keywords"),
    " to keep them at hand.",
  );
  return panel("Criteria", text ? el("p.prose", { dir: "auto", tabindex: 0 }, text) : invitation);
}

function why({ proposal, row, title, abstract }) {
  if (!proposal) return null;
  const { audit, reasons, probability, predicted, strategy, arm } = proposal;
  const heaviest = Math.max(...reasons.map(({ weight }) => Math.abs(weight)));
  const inFull = (name) =>
    (name.includes("*") && asWritten(name, `${title}. ${abstract}`)?.toLowerCase()) || name;
  const bar = ({ name, weight }) => [
    el("dt.clipped", { title: name }, inFull(name)),
    el(
      weight > 0 ? "dd" : "dd.no",
      { style: { width: `${Math.max(6, (100 * Math.abs(weight)) / heaviest)}%` } },
      el("span.unseen", weight > 0 ? "speaks for it" : "speaks against it"),
    ),
  ];
  const { target, positives, goal } = state.status;
  const untrained = target === "binary" && reasons.length === 0 && positives === 0;
  const checked = goal === "learn" ? "how good the model is" : "how many are left";
  return panel(
    "Why this record",
    audit && el("p", `It was drawn at random, to check ${checked}.`),
    !audit &&
      untrained &&
      el(
        "p",
        "Until the first yes, the model has little to go on. If you know of one, ",
        el("a", { href: "#search" }, "search for it"),
        ".",
      ),
    !audit && reasons.length > 0 && el("dl.weights", reasons.map(bar)),
    el(
      "small",
      [
        `Row ${row}`,
        !audit && `${strategy}${arm && arm !== "main" ? ` (${arm})` : ""}`,
        !audit && !untrained && probability !== null && `score ${probability.toFixed(2)}`,
        predicted && state.status.labelled > 0 && `predicted ${predicted}`,
      ]
        .filter(Boolean)
        .join(" · "),
    ),
  );
}

function tagEditor(answer) {
  const { row } = answer.record;
  let { tags } = answer.record;
  let basis = basisOf(answer);
  const list = el("div.row.filters");
  const field = el("input", {
    id: "tag",
    "aria-label": "New tag",
    placeholder: "Add a tag",
    maxlength: 100,
    list: "tags",
    autocomplete: "off",
  });

  function draw() {
    const offered = [...new Set([...state.status.tags.slice(0, 8), ...tags])];
    const toggle = (tag) => {
      const on = tags.includes(tag);
      const node = button(
        "",
        () => set(on ? tags.filter((it) => it !== tag) : [...tags, tag], tag),
        tag,
      );
      node.ariaPressed = on;
      return node;
    };
    fill(list, offered.map(toggle));
  }

  async function set(wanted, clicked) {
    const before = tags;
    tags = wanted;
    draw();
    [...list.children].find((node) => node.textContent === clicked)?.focus();
    const edit = () => ({ row, tags: wanted });
    if (await saveEdit({ what: "Your change of tags", basis, edit })) return;
    const now = await get("record", { row }).catch(() => null);
    tags = now?.record.tags ?? before;
    if (now) basis = basisOf(now);
    draw();
  }

  function flush() {
    const typed = itemsOf(field.value);
    field.value = "";
    if (typed.length > 0) set([...new Set([...tags, ...typed])]);
  }

  field.addEventListener(
    "keydown",
    ({ key, isComposing }) => key === "Enter" && !isComposing && flush(),
  );
  field.addEventListener("blur", flush);
  draw();
  const known = el(
    "datalist",
    { id: "tags" },
    state.status.tags.slice(0, 200).map((value) => el("option", { value })),
  );
  return { nodes: [list, field, known], flush };
}

function noteEditor(answer) {
  const { row, note } = answer.record;
  const basis = basisOf(answer);
  const field = el(
    "textarea",
    {
      id: "note",
      rows: 2,
      dir: "auto",
      "aria-label": "Note",
      placeholder: "Write a note",
      maxlength: 25_000,
    },
    note,
  );
  const current = () =>
    get("record", { row }).then((now) => ({ text: now.record.note, asOf: now.as_of }));
  const write = {
    what: "Your note",
    basis,
    edit: () => ({ row, note: field.value }),
    onStale: offerToMerge({ field, basis, current }),
  };
  return { field, flush: whenEdited(field, () => saveEdit(write), TYPING_PAUSE_MS) };
}

/**
 * The nodes beside an answer's record, and a function that sends what has been typed but not yet
 * saved.
 */
export function aside(answer) {
  const { record } = answer;
  const note = noteEditor(answer);
  const tags = tagEditor(answer);
  return {
    nodes: [
      decisions(record),
      criteria(),
      why(record),
      panel("Note and tags", note.field, tags.nodes),
    ],
    flush() {
      note.flush();
      tags.flush();
    },
  };
}
