// Search and history: lists of records, which can be relabelled in place.

import { get, post } from "../api.js";
import { button, el, fill, select } from "../dom.js";
import { refresh } from "../navigation.js";
import { tagChips } from "../record/aside.js";
import { highlighter } from "../record/highlight.js";
import { NOTHING_TO_UNDO, takeBack } from "../record/undo.js";
import { STANDINGS, standingChip } from "../standings.js";
import { absorb, basisOf, currentChoice, saveDecision, state } from "../state.js";
import { showError } from "../trouble.js";
import { plural, titleOf, whoAndWhen } from "../words.js";
import { showUndone } from "./record.js";

const PAGE = 50;

/** Each list keeps its search, from one visit to the next. */
const searches = {
  search: { words: "", standing: null, tag: null, mine: false, noted: false, decided: false },
  history: { words: "", standing: null, tag: null, mine: false, noted: false, decided: true },
};

/** How to draw each entry of the latest list again, by its row. */
let redraws = new Map();

// The list then shows what was decided on a record that was opened from it.
addEventListener("statechange", ({ detail: answer }) => {
  if (answer.record) redraws.get(answer.record.duplicate_of ?? answer.record.row)?.(answer);
});

const termsOf = (words) =>
  [...words.matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);

/** The part of a record's text around the first word sought. */
function excerpt(record, terms) {
  const text =
    record.abstract || record.fields.map(({ name, value }) => `${name}: ${value}`).join(" · ");
  const found = text.toLowerCase().indexOf(terms[0]?.toLowerCase() ?? "");
  const start = found > 60 ? text.lastIndexOf(" ", found - 30) + 1 : 0;
  return (start > 0 ? "…" : "") + text.slice(start, start + 300);
}

/** An entry for the record of an answer, and how to draw it from a later one. */
function entry(first, terms) {
  const { row } = first.record;
  const mark = highlighter({ sought: terms.map((term) => `*${term}*`) });
  const about = el("div.stack");
  // A class or a number is changed in the record's own view.
  const buttons = (state.status.target === "binary" ? ["yes", "no"] : []).map((choice) =>
    button(`.${choice}`, () => relabel(choice), STANDINGS[choice]),
  );
  const link = el("a", { href: `#record/${row}`, dir: "auto" }, mark(titleOf(first.record)));
  const text = el("small.clipped", { dir: "auto" }, mark(excerpt(first.record, terms)));
  const shown = { basis: {} };

  async function relabel(choice) {
    if (!(await saveDecision(shown, choice))) await get("record", { row }).then(absorb, showError);
  }

  function draw(answer) {
    const { record } = answer;
    shown.record = { ...record, row };
    Object.assign(shown.basis, basisOf(answer));
    const [chosen, last] = [currentChoice(record), record.decisions.at(-1)];
    const isOnButtons = record.standing === chosen && ["yes", "no"].includes(chosen);
    const facts = [
      record.standing !== "open" && !isOnButtons && standingChip(record.standing),
      tagChips(record.tags),
      last && el("small", whoAndWhen(last)),
    ];
    fill(
      about,
      link,
      text,
      record.note && el("small.clipped", el("strong", "Note: "), mark(record.note.slice(0, 300))),
      facts.flat().some(Boolean) && el("div.row", facts),
    );
    for (const node of buttons) node.ariaPressed = node.classList.contains(chosen);
  }

  draw(first);
  const choices = el(
    "div.switch",
    { role: "group", "aria-label": `Decision on row ${row}` },
    buttons,
  );
  return { node: el("li", about, buttons.length > 0 && choices), draw };
}

function filters(search, reload) {
  const { double, reviewers, tags, target, classes } = state.status;
  const standings = [
    null,
    !search.decided && "open",
    target === "binary" && "yes",
    target === "binary" && "no",
    "skip",
    double && "awaiting",
    double && "conflict",
  ];
  const pills = [];
  function pill(name, isOn, press) {
    const node = button(
      "",
      () => {
        press();
        update();
        reload();
      },
      name,
    );
    pills.push([node, isOn]);
    return node;
  }
  const toggle = (name, key) =>
    pill(
      name,
      () => search[key],
      () => Object.assign(search, { [key]: !search[key] }),
    );
  const classMenu = select(
    [["", "Any class"], ...classes.map(({ name }, place) => [place, name])],
    "",
    {
      "aria-label": "Class",
      onchange() {
        search.standing = classMenu.value ? { class: Number(classMenu.value) } : null;
        update();
        reload();
      },
    },
  );
  function update() {
    for (const [node, isOn] of pills) node.ariaPressed = isOn();
    classMenu.value = search.standing?.class ?? "";
  }
  function onchange({ target }) {
    search.tag = target.value || null;
    reload();
  }
  const node = el(
    "div.row.filters",
    standings
      .filter((it) => it !== false)
      .map((standing) =>
        pill(
          STANDINGS[standing] ?? "All",
          () => search.standing === standing,
          () => Object.assign(search, { standing }),
        ),
      ),
    classes.length > 0 && classMenu,
    toggle("With a note or tag", "noted"),
    reviewers.length > 1 && toggle("Only mine", "mine"),
    (tags.length > 0 || search.tag) &&
      select([["", "Any tag"], ...tags.map((tag) => [tag, tag])], search.tag, {
        "aria-label": "Tag",
        onchange,
      }),
  );
  update();
  return node;
}

async function listView(title, search) {
  const [list, total] = [el("ul.entries"), el("p.quiet", { role: "status" })];
  const more = button("", () => load(next).catch(showError), "Show more");
  const drawn = new Map();
  /** Where the list goes on. An offset would skip records once others have left the filter. */
  let next = null;
  let loads = 0;
  let timer;

  async function load(after) {
    const [mine, terms] = [++loads, termsOf(search.words)];
    more.disabled = true;
    const request = post("search", { search: { ...search, after, limit: PAGE } });
    const found = absorb(await request.finally(() => Object.assign(more, { disabled: false })));
    if (mine !== loads) return;
    if (after === undefined) {
      fill(list);
      drawn.clear();
    }
    for (const record of found.records) {
      const { node, draw } = entry({ ...found, record }, terms);
      list.append(node);
      drawn.set(record.row, draw);
    }
    const order = search.decided && found.total > 1 ? ", the latest decision first" : "";
    fill(total, found.total ? plural(found.total, "record") + order : "No record matches.");
    ({ next } = found);
    more.hidden = next === null;
  }

  async function undo() {
    if (undoButton.disabled) return;
    undoButton.disabled = true;
    const answer = await takeBack();
    undoButton.disabled = false;
    if (!answer) refresh();
    else if (answer.undone) showUndone(answer);
    else fill(total, NOTHING_TO_UNDO);
  }
  const undoButton = button(".plain", undo, "Undo ", el("kbd", { "aria-hidden": "true" }, "U"));

  const reload = () => load().catch(showError);
  function oninput() {
    search.words = field.value;
    clearTimeout(timer);
    timer = setTimeout(reload, 150);
  }
  const placeholder = search.decided ? "Search the history" : "Search records, notes and tags";
  const field = el("input", {
    type: "search",
    value: search.words,
    "aria-label": placeholder,
    placeholder,
    maxlength: 500,
    oninput,
  });
  await load();
  redraws = drawn;
  const node = el(
    "div.view.narrow.stack",
    el("h1.unseen", title),
    field,
    filters(search, reload),
    el("div.row.apart", total, undoButton),
    list,
    more,
  );
  return { node, isList: true, keys: { u: undo }, focus: search.decided ? undefined : field };
}

export function searchView() {
  return listView("Search", searches.search);
}

export function historyView(standing) {
  if (Object.hasOwn(STANDINGS, standing)) Object.assign(searches.history, { standing, words: "" });
  return listView("History", searches.history);
}
