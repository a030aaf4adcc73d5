// How files were read, before anything is stored.

import { el, figures, fill, panel, tally } from "../dom.js";
import { count, titleOf } from "../words.js";
import { columnsPanel } from "./columns.js";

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

function summary(preview, notice) {
  const { files, added } = preview;
  // When files are added, what counts is what they will change.
  const { rows, duplicates, labelled, positives, negatives, kept } = added ?? preview;
  const isBinary = preview.target === "binary";
  return [
    figures([
      ["Records", count(rows)],
      ["Duplicates", count(duplicates)],
      !isBinary && ["Already labelled", count(labelled)],
      isBinary && ["Already yes", count(positives)],
      isBinary && ["Already no", count(negatives)],
      kept > 0 && ["Labels not used", count(kept)],
    ]),
    [...new Set([...preview.notes, ...(added?.notes ?? [])])].map((note) => notice(note)),
    files.length > 1 &&
      panel(
        "Files",
        tally(
          ["File", "Records"],
          files.map((file) => [file.name, count(file.rows)]),
        ),
      ),
  ];
}

/** The place for previews. `choose` gets changes to the reading, and `notice` shows a note. */
export function previewPanels(choose, notice) {
  const above = el("div.stack");
  const columns = columnsPanel(choose);
  const below = el("div.stack");
  return {
    node: el("div.stack", above, columns.node, below),
    show(preview, reading) {
      fill(above, summary(preview, notice));
      columns.show(preview, reading);
      fill(below, duplicates(preview)).hidden = preview.groups.length === 0;
    },
  };
}
