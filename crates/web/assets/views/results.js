// What leaves the project: the export, the methods summary and the PRISMA counts.

import { getFile } from "../api.js";
import { button, copyButton, el, panel, tally } from "../dom.js";
import { state } from "../state.js";
import { showError } from "../trouble.js";
import { warnBeforeUnblinding } from "../unblinding.js";
import { count } from "../words.js";

const FORMATS = { csv: "CSV", xlsx: "Excel", ris: "RIS", bib: "BibTeX", parquet: "Parquet" };

function offerToSave(file, name) {
  const href = URL.createObjectURL(file);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function download(format, trigger) {
  trigger.disabled = true;
  try {
    const send = (keys) => getFile("export", { format, ...keys });
    const file = await warnBeforeUnblinding(send, [["Export only my own", { own: true }]]);
    if (file) offerToSave(file, `${state.status.title}-export.${format}`);
  } catch (error) {
    showError(error);
  }
  trigger.disabled = false;
}

export function exportPanel() {
  const offer = ([format, name]) => button("", ({ target }) => download(format, target), name);
  return panel(
    "Export",
    el(
      "p.quiet",
      state.me.lead
        ? "Every record, with its decision, note and tags, and the model's score and rank once there is a model."
        : "Every record, with your own decision, note and tags. The lead can export everyone's.",
    ),
    el("div.row", Object.entries(FORMATS).map(offer)),
  );
}

export function methodsPanel(text) {
  const paragraph = el("p.prose", text);
  return panel("Methods summary", paragraph, el("div.row", copyButton("", paragraph)));
}

export function prismaPanel(prisma) {
  const main = (name, number) => [el("strong", name), el("strong", count(number))];
  const part = (name, number) => [el("div.part", name), count(number)];
  const rows = [
    main("Records identified", prisma.identified),
    ...prisma.sources.map(({ name, rows }) => part(name, rows)),
    main("Duplicates removed", prisma.duplicates),
    ...(prisma.labelled_before > 0
      ? [
          main("Labelled beforehand", prisma.labelled_before),
          part("Included", prisma.included_before),
        ]
      : []),
    main("Records screened", prisma.screened),
    part("Included", prisma.included),
    part("Excluded", prisma.excluded),
    part("Undecided", prisma.undecided),
    main("Not screened", prisma.not_screened),
  ];
  return panel("PRISMA counts", tally(["Stage", "Records"], rows));
}
