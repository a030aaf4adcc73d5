// Adding files to a project, after a preview.

import { button, el, fill, panel } from "../dom.js";
import { plural } from "../words.js";
import { intake } from "./intake.js";

export function addingPanel() {
  const submit = button(".primary", add);
  const files = intake({
    submit,
    footer: el("div.row", submit, el("small", "Nothing is added until you press this.")),
    onpreview: ({ rows }) => fill(submit, `Add ${plural(rows, "record")}`),
  });
  const node = panel("Add records", files.nodes);
  node.classList.add("adding");

  async function add() {
    const name = submit.textContent;
    node.inert = true;
    fill(submit, "Rebuilding the model…");
    const added = await files.send("add");
    fill(submit, name);
    node.inert = false;
    if (!added) return;
    const text = `Added ${plural(added.rows, "record")}, with ${plural(added.duplicates, "duplicate")}.`;
    files.finish(el("p.notice.yes", text), added.notes);
  }

  return node;
}
