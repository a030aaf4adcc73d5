// How files were read, before anything is stored.

import { el, figures, panel, select, table, tally } from "../dom.js";
import { count, sentence, titleOf } from "../words.js";

const KINDS = ["text", "number", "category", "date", "identifier", "label"].map((kind) => [
  kind,
  kind,
]);
const MOST_COLUMNS = 200;

function use({ kind, role, learnt, left_out }) {
  if (kind === "label") return "Prior labels";
  const learning = learnt
    ? "Learnt from"
    : `Not learnt from${left_out ? `: ${left_out.replaceAll("-", " ")}` : ""}`;
  return [role && [el("span.chip", role), " "], el(learnt ? "span" : "span.quiet", learning)];
}

function columns(preview, onkind) {
  const row = (column, place) => [
    el("div.clipped", column.name),
    select(KINDS, column.kind, {
      "aria-label": `Read ${column.name} as`,
      onchange: ({ target }) => onkind(column, target.value),
    }),
    use(column),
    el("div.clipped.quiet", preview.sample.map((cells) => cells[place]).find(Boolean)),
  ];
  const hidden = preview.columns.length - MOST_COLUMNS;
  return panel(
    "How the columns were read",
    table(["Column", "Read as", "Use", "Example"], preview.columns.slice(0, MOST_COLUMNS).map(row)),
    hidden > 0 && el("small", `And ${count(hidden)} more.`),
  );
}

function duplicates({ groups }) {
  const member = (record, place) =>
    el(place ? "div.part.quiet" : "div", titleOf(record), " ", el("small", `row ${record.row}`));
  return (
    groups.length > 0 &&
    panel(
      "Duplicates",
      el(
        "p.quiet",
        "You will see each work once, as the first of its group. Every record is kept, and exported.",
      ),
      el(
        "ul.stack.scroll",
        { tabindex: 0 },
        groups.map((group) => el("li", group.slice(0, 10).map(member))),
      ),
    )
  );
}

/** The nodes of a preview. `onkind` gets a column and the kind that the user wants for it. */
export function previewOf(preview, onkind) {
  const { rows, positives, negatives, files, notes } = preview;
  return [
    figures([
      ["Records", count(rows)],
      ["Duplicates", count(preview.duplicates)],
      ["Already yes", count(positives)],
      ["Already no", count(negatives)],
    ]),
    notes.map((note) => el("p.notice", sentence(note))),
    files.length > 1 &&
      panel(
        "Files",
        tally(
          ["File", "Records"],
          files.map((file) => [file.name, count(file.rows)]),
        ),
      ),
    columns(preview, onkind),
    duplicates(preview),
  ];
}
