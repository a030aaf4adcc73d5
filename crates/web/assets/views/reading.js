// Overrides for what is otherwise recognised from a file, and the notices that advise them.

import { button, el, labelled, select } from "../dom.js";
import { itemsOf, sentence } from "../words.js";

/** The options of `rarefind init` that a file may need, by their names there. */
const OPTIONS = new Map([
  ["label", { label: "Label column" }],
  ["positive", { label: "Value that means yes" }],
  [
    "classes",
    { label: "Classes", hint: "If there are several, with commas between", read: itemsOf },
  ],
  ["target", { label: "Number to predict", hint: "Its column, or a name for a new one" }],
  [
    "lower-is-better",
    {
      label: "Lower numbers are better",
      values: ["true"],
      names: { "": "No", true: "Yes" },
      read: Boolean,
    },
  ],
  ["title-column", { label: "Title column" }],
  ["abstract-column", { label: "Abstract column" }],
  ["sheet", { label: "Sheet" }],
  ["encoding", { label: "Encoding", hint: "Such as windows-1252" }],
  ["separator", { label: "Separator", hint: "The character between the cells", maxlength: 1 }],
  [
    "dates",
    { label: "Order of dates", hint: "For 01/02/2024", values: ["day-first", "month-first"] },
  ],
  ["decimal", { label: "Decimal mark", values: ["point", "comma"] }],
  [
    "uint8",
    { label: "Bytes of a .npy file", values: ["bits", "bits-little", "bits-big", "numbers"] },
  ],
]);

/** The options that the menu beside each column stands for. */
const BY_COLUMN = ["kind", "no-label"];

/** An option as a message names it: `--sheet`, or with a value and in backticks. */
const FLAG = /`--([a-z][a-z0-9-]*)(?: ([^`]+))?`|(?<![\w`-])--([a-z][a-z0-9-]*)/g;

const flagsIn = (message) =>
  [...message.matchAll(FLAG)].map(([, name, value, bare]) => ({ name: name ?? bare, value }));

/** The column and the kind in the value of `--kind`. */
const kindIn = (value) => value.match(/^["']?(.+)=([a-z]+)["']?$/)?.slice(1) ?? [];

/** Names the page's controls where a message names options of the command line. */
function inPageWords(message) {
  return message.replace(/\badd (?=`--)/g, "choose ").replace(FLAG, (flag, quoted, value, bare) => {
    const name = quoted ?? bare;
    if (name === "kind" && value) return `“Read as” ${kindIn(value)[1] ?? value}`;
    if (name === "goal") return "“Goal”";
    if (BY_COLUMN.includes(name)) return "“Read as”";
    if (!OPTIONS.has(name)) return `\`rarefind init ${flag.replaceAll("`", "")}\` in a terminal`;
    return `“${OPTIONS.get(name).label}”${value ? ` ${value}` : ""}`;
  });
}

/**
 * The fields for the options. `onchange` gets the changes to the reading, in which an option that
 * was cleared is undefined.
 */
export function readingOptions(onchange) {
  const fields = new Map();
  function control([name, { label, hint, values, maxlength, names, read = String }]) {
    const attributes = {
      onchange: ({ target }) => onchange({ [name]: target.value ? read(target.value) : undefined }),
    };
    const field = values
      ? select(
          ["", ...values].map((it) => [it, names?.[it] ?? (it || "Recognise")]),
          "",
          attributes,
        )
      : el("input", { ...attributes, maxlength, placeholder: "Recognise" });
    fields.set(name, field);
    return labelled(label, field, hint);
  }
  const node = el(
    "details.stack",
    { hidden: true },
    el("summary", "Change how the files are read"),
    el("div.panel", el("div.fields", [...OPTIONS].map(control))),
  );

  function reveal(name) {
    node.open = true;
    fields.get(name).focus();
  }

  /** A button that takes one piece of advice. With a value, it passes that to `take`. */
  function offer({ name, value }, take) {
    const [column, kind] = name === "kind" && value ? kindIn(value) : [];
    if (column) return button("", () => take({ kinds: { [column]: kind } }), `Read as ${kind}`);
    if (!fields.has(name)) return null;
    if (value) return button("", () => take({ [name]: value }), `Use ${value}`);
    return button("", () => reveal(name), `${OPTIONS.get(name).label}…`);
  }

  return {
    node,
    show(reading) {
      for (const [name, field] of fields) {
        if (field !== document.activeElement) field.value = reading[name] ?? "";
      }
    },
    /** A note or an error from reading, with a button for each piece of advice in it. */
    notice(message, take = onchange) {
      const offers = flagsIn(message).map((flag) => offer(flag, take));
      return el("div.notice.row", el("p", sentence(inPageWords(message))), offers);
    },
  };
}
