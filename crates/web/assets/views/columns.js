// How each column was read, with a menu to read it otherwise.

import { button, el, fill, labelled, panel, select, table } from "../dom.js";
import { count } from "../words.js";

const KINDS = ["text", "number", "category", "date", "identifier", "label"];

/** The columns that are listed at first, and that each "Show more" adds. */
const PAGE = 200;

/** The changes to the reading that make a column be read as `kind`. */
function readAs({ name, kind: now }, kind) {
  if (kind === "label") return { label: name, positive: undefined };
  const unlabel = now === "label" && {
    label: undefined,
    target: undefined,
    "no-label": true,
    positive: undefined,
  };
  return { ...unlabel, kinds: { [name]: kind } };
}

function labelUse(preview, reading, choose) {
  const { target, classes, positives, negatives, label_values: values } = preview;
  if (target === "value") return "A number";
  if (target === "classes") return el("div.clipped", `Classes: ${classes.join(", ")}`);
  const isUnused = positives + negatives === 0 && values.length > 0 && !reading.positive;
  const menu = select(
    [
      ["", isUnused ? "Which value means yes?" : "Yes is recognised"],
      ...values.map((value) => [value, `Yes is ${value}, the rest no`]),
    ],
    reading.positive ?? "",
    {
      "aria-label": "The label value that means yes",
      onchange: ({ target }) => choose({ positive: target.value || undefined }),
    },
  );
  return el(
    "div.row",
    isUnused ? el("span.chip.flag", "Not used") : "Prior labels",
    values.length > 0 && menu,
  );
}

function use({ role, learnt, left_out }) {
  const learning = learnt
    ? "Learnt from"
    : `Not learnt from${left_out ? `: ${left_out.replaceAll("-", " ")}` : ""}`;
  return [role && [el("span.chip", role), " "], el(learnt ? "span" : "span.quiet", learning)];
}

/** Menus for the columns that hold a new project's titles and abstracts, if it has any text. */
function roleMenus({ columns, columns_before }, choose) {
  if (columns_before > 0 || !columns.some(({ kind }) => kind === "text")) return null;
  const names = columns
    .filter(({ kind }) => ["text", "category", "identifier"].includes(kind))
    .map(({ name }) => [name, name]);
  function menu([role, label]) {
    const chosen = columns.find((column) => column.role === role)?.name ?? "";
    const onchange = ({ target }) => choose({ [`${role}-column`]: target.value || undefined });
    const options = [["", chosen ? "Recognise" : "None"], ...names];
    return labelled(label, select(options, chosen, { "aria-label": label, onchange }));
  }
  return el(
    "div.fields",
    [
      ["title", "Titles are in"],
      ["abstract", "Abstracts are in"],
    ].map(menu),
  );
}

/** `choose` gets changes to the reading. The search and the length of the list outlast a preview. */
export function columnsPanel(choose) {
  const list = el("div.stack");
  const finder = el("input", {
    type: "search",
    "aria-label": "Find a column",
    placeholder: "Find a column",
    oninput: draw,
  });
  const more = button("", () => {
    listed += PAGE;
    draw();
  });
  let listed = PAGE;
  let preview;
  let reading;

  function row({ column, place }) {
    const menu = select(
      KINDS.map((kind) => [kind, kind]),
      column.kind,
      {
        "aria-label": `Read ${column.name} as`,
        onchange: ({ target }) => choose(readAs(column, target.value)),
      },
    );
    return [
      el("div.clipped", column.name),
      // A project's own columns stay as they are.
      place < preview.columns_before ? column.kind : menu,
      column.kind === "label" ? labelUse(preview, reading, choose) : use(column),
      el("div.clipped.quiet", preview.sample.map((cells) => cells[place]).find(Boolean)),
    ];
  }

  function draw() {
    finder.hidden = preview.columns.length <= PAGE;
    const sought = finder.hidden ? "" : finder.value.trim().toLowerCase();
    const matching = preview.columns
      .map((column, place) => ({ column, place }))
      .filter(({ column }) => column.name.toLowerCase().includes(sought));
    // The label is often the last of many columns, and the one that most needs a look.
    const shown = matching.filter(({ column }, at) => at < listed || column.kind === "label");
    const focused = list.contains(document.activeElement) && document.activeElement.ariaLabel;
    const { scrollTop = 0, scrollLeft = 0 } = list.querySelector(".scroll") ?? {};
    fill(
      list,
      table(["Column", "Read as", "Use", "Example"], shown.map(row)),
      roleMenus(preview, choose),
    );
    list.querySelector(".scroll").scrollTo(scrollLeft, scrollTop);
    [...list.querySelectorAll("select")].find((menu) => menu.ariaLabel === focused)?.focus();
    const left = matching.length - shown.length;
    fill(more, `Show more (${count(left)} left)`).hidden = left === 0;
  }

  return {
    node: panel("How the columns were read", finder, list, more),
    show(latest, itsReading) {
      preview = latest;
      reading = itsReading;
      draw();
    },
  };
}
