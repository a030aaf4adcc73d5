// Settings. Each is saved by itself, as soon as it changes. Only the lead can change them.

import { get, post } from "../api.js";
import { el, fill, labelled, panel, select } from "../dom.js";
import { offerToMerge } from "../merging.js";
import { refresh } from "../navigation.js";
import { save, TYPING_PAUSE_MS, whenEdited } from "../saving.js";
import { absorb, basedOn, basisOf, isSearch, state } from "../state.js";
import { warnBeforeUnblinding } from "../unblinding.js";
import { itemsOf } from "../words.js";
import { addingPanel } from "./adding.js";

export const GOALS = [
  ["find", "Find the positives, or the best numbers"],
  ["learn", "Learn a model"],
];

/** The parameters of a stopping rule that are the user's target, in percent. */
const TARGETS = [
  ["recall", "Target recall, %"],
  ["confidence", "Confidence, %"],
];

/** Saves what `options` returns when its turn comes, and says so beside the panel's title. */
async function configure(control, { basis, options, onStale }) {
  const sign = control.closest(".panel").querySelector("h2 small");
  const send = (based_on) =>
    warnBeforeUnblinding((keys) => post("configure", { based_on, options: options(), ...keys }));
  fill(sign, "Saving…");
  const answer = await save({ what: "The setting", onStale, send: () => basedOn(basis, send) });
  fill(sign, answer ? "Saved" : "Not saved");
  return answer;
}

/** Saves a choice. If that fails, the view returns to what is in force. */
async function configureOrReset(control, basis, options) {
  const answer = await configure(control, { basis, options: () => options });
  if (!answer) refresh();
  return answer;
}

const group = (title, ...children) => panel([title, el("small", { role: "status" })], children);

/**
 * Fills a field by `read` from the settings, and saves it by `write` as options. If that fails,
 * what was typed stays, so that it can be mended.
 */
function typedSetting(field, answer, { read, write, join, pauseMs }) {
  const basis = basisOf(answer);
  const current = () => get("state").then((now) => ({ text: read(now.settings), asOf: now.as_of }));
  const onStale = offerToMerge({ field, basis, current, join });
  field.value = read(answer.settings);
  const options = () => write(field.value);
  whenEdited(
    field,
    () => field.reportValidity() && configure(field, { basis, options, onStale }),
    pauseMs,
  );
  return field;
}

const textArea = (rows) => el("textarea", { rows, dir: "auto", maxlength: 25_000 });

function whatIsSought(answer) {
  const keywords = (side) =>
    typedSetting(textArea(3), answer, {
      read: (settings) => settings.keywords[side].join(", "),
      write: (text) => ({ keywords: { [side]: itemsOf(text) } }),
      join: (theirs, mine) => [...new Set(itemsOf(`${theirs},${mine}`))].join(", "),
      pauseMs: TYPING_PAUSE_MS,
    });
  const criteria = typedSetting(textArea(6), answer, {
    read: (settings) => settings.criteria,
    write: (criteria) => ({ criteria }),
    pauseMs: TYPING_PAUSE_MS,
  });
  // It changes the model, so it is saved only once it is whole.
  const description = typedSetting(textArea(2), answer, {
    read: (settings) => settings.describe,
    write: (describe) => ({ describe }),
  });
  return group(
    "What you are looking for",
    labelled("Criteria", criteria, "Shown beside every record."),
    el(
      "div.pair",
      labelled(el("mark.for", "Keywords for"), keywords("include")),
      labelled(el("mark.against", "Keywords against"), keywords("exclude")),
    ),
    el(
      "small",
      "Separate keywords with commas; random* also matches randomised. They are highlighted, and the model does not see them.",
    ),
    state.session.has_text &&
      state.status.target === "binary" &&
      labelled("Description", description, "A few words that the model counts as one yes."),
  );
}

/** A menu of `{ name, description }`, with the chosen one described below it. */
function describedMenu(label, items, chosen, onchange) {
  const hint = el("span");
  const names = [...new Set([...items.map(({ name }) => name), chosen])];
  const menu = select(
    names.map((name) => [name, name]),
    chosen,
    { onchange },
  );
  const describe = () => fill(hint, items.find(({ name }) => name === menu.value)?.description);
  menu.addEventListener("change", describe);
  describe();
  return { menu, node: labelled(label, menu, hint) };
}

/** A strategy that plans by a budget is saved together with one. */
function strategyAndBudget(answer) {
  const { strategies } = state.session;
  const basis = basisOf(answer);
  let inForce = answer.settings;
  const hint = el("span", "The most records to propose.");
  const budget = el("input", {
    type: "number",
    min: 1,
    placeholder: "No limit",
    value: inForce.budget,
    onchange,
  });
  const { menu, node } = describedMenu("Strategy", strategies, inForce.strategy, onchange);

  async function onchange() {
    budget.required = strategies.some((it) => it.name === menu.value && it.needs_budget);
    const isMissing = budget.validity.valueMissing;
    fill(
      hint,
      isMissing
        ? el("mark.sought", `Give one to use ${menu.value}, which plans by it.`)
        : "The most records to propose.",
    );
    if (isMissing) return budget.focus();
    if (!budget.reportValidity()) return;
    // Naming the strategy again would reset its parameters.
    const options = {
      strategy: menu.value === inForce.strategy ? undefined : menu.value,
      budget: Number(budget.value),
    };
    inForce = (await configureOrReset(menu, basis, options))?.settings ?? inForce;
  }

  return el("div.pair", node, labelled("Budget", budget, hint));
}

function ruleAndTarget(answer) {
  const basis = basisOf(answer);
  const targets = el("div.fields");
  const { menu, node } = describedMenu(
    "Stopping rule",
    state.session.stoppers,
    answer.settings.stop.use,
    chooseRule,
  );

  async function chooseRule() {
    const saved = await configureOrReset(menu, basis, { stop: menu.value });
    if (saved) draw(saved.settings.stop);
  }

  function draw(stop) {
    function target([key, label]) {
      const value = Number((100 * stop[key]).toFixed(6));
      const field = el("input", {
        type: "number",
        required: true,
        min: 0,
        max: 100,
        step: "any",
        value,
      });
      field.addEventListener("change", () => {
        const share = Number((field.value / 100).toFixed(8));
        if (field.reportValidity())
          configureOrReset(field, basis, { stop: { use: stop.use, [key]: share } });
      });
      return labelled(label, field);
    }
    fill(targets, TARGETS.filter(([key]) => key in stop).map(target));
  }

  draw(answer.settings.stop);
  return el("div.pair", node, targets);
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

function method(answer) {
  const saving = (options) => {
    const basis = basisOf(answer);
    return ({ target }) => configureOrReset(target, basis, options(target));
  };
  const name = typedSetting(el("input", { maxlength: 100, required: true }), answer, {
    read: (settings) => settings.title,
    write: (title) => ({ title }),
  });
  const stopping = el("div", { hidden: !isSearch() }, ruleAndTarget(answer));
  const saveGoal = saving(({ value }) => ({ goal: value }));
  const goal = select(GOALS, answer.settings.goal, {
    disabled: answer.status.target === "classes",
    async onchange(event) {
      await saveGoal(event);
      stopping.hidden = !isSearch();
    },
  });
  return group(
    "The project",
    el("div.pair", labelled("Name", name), labelled("Goal", goal)),
    strategyAndBudget(answer),
    stopping,
    doubleScreening({
      checked: answer.settings.double,
      onchange: saving(({ checked }) => ({ double: checked })),
    }),
  );
}

export async function settingsView() {
  const answer = absorb(await get("state"));
  const { lead } = answer.me;
  return {
    node: el(
      "div.view.narrow.stack",
      el("h1.unseen", "Settings"),
      !lead && el("p.notice", "Only the project's lead can change these."),
      el("fieldset.stack", { disabled: !lead }, whatIsSought(answer), method(answer)),
      lead && addingPanel(),
    ),
  };
}
