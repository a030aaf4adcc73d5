// Settings. Each is saved by itself, as soon as it changes.

import { get, upload } from "../api.js";
import { button, el, fill, labelled, panel, select } from "../dom.js";
import { refresh } from "../navigation.js";
import { saveWhileTyping } from "../saving.js";
import { absorb, change, state } from "../state.js";
import { itemsOf, plural, sentence } from "../words.js";
import { dropZone } from "./files.js";
import { readingError, readingOptions } from "./reading.js";

/** Saves options, and says so beside their panel's title. */
async function configure(control, options) {
  const sign = control.closest(".panel").querySelector("h2 small");
  fill(sign, "Saving…");
  if (await change("The setting", "configure", { options })) fill(sign, "Saved");
  // What was typed stays, so that it can be mended. A menu returns to what is in force.
  else if (control.matches("textarea")) fill(sign, "Not saved");
  else refresh();
}

const group = (title, ...children) => panel([title, el("small", { role: "status" })], children);

function textArea(text, rows, toOptions) {
  const field = el("textarea", { rows, dir: "auto", maxlength: 25_000 }, text);
  saveWhileTyping(field, (typed) => configure(field, toOptions(typed)));
  return field;
}

function whatIsSought({ criteria, keywords }) {
  const both = () => ({
    keywords: { include: itemsOf(include.value), exclude: itemsOf(exclude.value) },
  });
  const [include, exclude] = [keywords.include, keywords.exclude].map((words) =>
    textArea(words.join(", "), 3, both),
  );
  return group(
    "What you are looking for",
    labelled(
      "Criteria",
      textArea(criteria, 6, (text) => ({ criteria: text })),
      "Shown beside every record.",
    ),
    el(
      "div.pair",
      labelled(el("mark.for", "Keywords for"), include),
      labelled(el("mark.against", "Keywords against"), exclude),
    ),
    el(
      "small",
      "Separate keywords with commas; random* also matches randomised. They are highlighted, and the model does not see them.",
    ),
  );
}

/** A menu of `{ name, description }`, with the chosen one described below it. */
function menu(label, items, chosen, toOptions) {
  const hint = el("span");
  const describe = (name) => fill(hint, items.find((item) => item.name === name)?.description);
  const names = [...new Set([...items.map(({ name }) => name), chosen])];
  function onchange({ target }) {
    describe(target.value);
    configure(target, toOptions(target.value));
  }
  describe(chosen);
  return labelled(
    label,
    select(
      names.map((name) => [name, name]),
      chosen,
      { onchange },
    ),
    hint,
  );
}

export function doubleScreening(attributes) {
  const hint = "Each record goes to two reviewers, who do not see each other's decision.";
  return el(
    "label.check",
    el("input", { type: "checkbox", ...attributes }),
    "Double screening",
    el("small", hint),
  );
}

function method(settings) {
  const { strategies, stoppers } = state.session;
  const rename = ({ target }) => target.value.trim() && configure(target, { title: target.value });
  return group(
    "The project",
    labelled("Name", el("input", { value: settings.title, maxlength: 100, onchange: rename })),
    el(
      "div.pair",
      menu("Strategy", strategies, settings.strategy, (strategy) => ({ strategy })),
      menu("Stopping rule", stoppers, settings.stop.use, (stop) => ({ stop })),
    ),
    doubleScreening({
      checked: settings.double,
      onchange: ({ target }) => configure(target, { double: target.checked }),
    }),
  );
}

function moreRecords() {
  const reading = {};
  const outcome = el("div.stack", { role: "status" });
  const advanced = readingOptions((name, value) => Object.assign(reading, { [name]: value }));
  const submit = button(".primary", add);
  const offer = el("div", { hidden: true }, submit);
  let files = [];

  async function add() {
    submit.disabled = true;
    fill(outcome, el("p.quiet", "Reading the files and rebuilding the model…"));
    try {
      const { rows, duplicates, notes } = await upload("add", files, { reading });
      zone.clear();
      const added = `Added ${plural(rows, "record")}, with ${plural(duplicates, "duplicate")}.`;
      fill(
        outcome,
        el("p.notice.yes", added),
        notes.map((note) => el("p.notice", sentence(note))),
      );
    } catch (error) {
      fill(outcome, readingError(error, advanced));
    }
    submit.disabled = false;
  }

  const zone = dropZone((chosen) => {
    files = chosen;
    offer.hidden = advanced.hidden = files.length === 0;
    fill(submit, `Add ${plural(files.length, "file")}`);
    fill(outcome);
  });
  zone.node.classList.add("small");
  return panel("Add records", zone.node, advanced, offer, outcome);
}

export async function settingsView() {
  const { settings } = absorb(await get("state"));
  return {
    node: el(
      "div.view.narrow.stack",
      el("h1.unseen", "Settings"),
      whatIsSought(settings),
      method(settings),
      moreRecords(),
    ),
  };
}
