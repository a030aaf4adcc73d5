// The ways to give a label: yes and no, a button for each class, or a field.

import { el } from "../dom.js";
import { state } from "../state.js";

const DIGITS = [..."1234567890"];
const LARGEST = 1e30;

/** Classes that are digits have their own keys. */
function classKeys(classes) {
  const names = classes.map(({ name }) => name);
  if (names.every((name) => DIGITS.includes(name))) return names;
  return classes.length <= DIGITS.length ? DIGITS : [];
}

/** The desk's actions that give a label. `decide` gets what is in sight, and the choice. */
export function labelActions(decide) {
  const { target, classes } = state.status;
  const giving = (choice) => (shown) => decide(shown, choice);
  if (target === "binary") {
    return [
      { key: "y", name: "Yes", tone: "yes", run: giving("yes") },
      { key: "n", name: "No", tone: "no", run: giving("no") },
    ];
  }
  const keys = classKeys(classes);
  return classes.map(({ name }, place) => ({
    key: keys[place],
    name,
    run: giving({ class: place }),
  }));
}

/** Each reader returns a choice, or else what is wrong with the text. */
function readNumber(typed) {
  const text = typed.replace("−", "-");
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return { fault: `Write ${text.replace(",", ".")} or ${text.replace(",", "")}.` };
  }
  const value = Number(text.replace(",", "."));
  const isNumber = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text);
  if (!isNumber) return { fault: "Give a number, such as 12.5." };
  return Math.abs(value) <= LARGEST ? { choice: { value } } : { fault: "That is beyond ±1e30." };
}

function readClass(text) {
  const place = state.status.classes.findIndex(
    ({ name }) => name.toLowerCase() === text.toLowerCase(),
  );
  return place < 0 ? { fault: "Give the name of a class." } : { choice: { class: place } };
}

/**
 * A field for a number, or for a class where there are too many for keys. It is null for other
 * labels. `keys` lead into it from outside, so that a number is never taken for commands.
 */
export function labelField(onchoice) {
  const { target, classes } = state.status;
  const isNumber = target === "value";
  if (target === "binary" || (!isNumber && classKeys(classes).length > 0)) return null;
  const name = isNumber ? "Number" : "Class";
  const field = el("input", {
    "aria-label": name,
    placeholder: `${name}, then Enter`,
    autocomplete: "off",
    list: !isNumber && "classes",
    oninput: () => field.setCustomValidity(""),
  });
  function onsubmit(event) {
    event.preventDefault();
    if (field.readOnly) return;
    const { choice, fault } = (isNumber ? readNumber : readClass)(field.value.trim());
    field.setCustomValidity(fault ?? "");
    if (field.reportValidity()) onchoice(choice);
  }
  function begin(text) {
    field.focus({ preventScroll: true });
    if (field.readOnly) return;
    field.value = text;
    field.setCustomValidity("");
  }
  const names = classes.map(({ name: value }) => el("option", { value }));
  const node = el(
    "form.entry",
    { onsubmit },
    field,
    el("button.primary", "Save"),
    !isNumber && el("datalist", { id: "classes" }, names),
  );
  const keys = Object.fromEntries([...DIGITS, "-", "."].map((key) => [key, () => begin(key)]));
  return { node, field, begin, keys: { ...keys, v: () => begin("") } };
}

/** The keys that give a label, for the list of keys. */
export function labelKeys() {
  const keyed = labelActions().filter(({ key }) => key);
  if (keyed.length === 0) return [["V", "Type the label, and save it with Enter"]];
  return keyed.map(({ key, name }) => [key.toUpperCase(), name]);
}
