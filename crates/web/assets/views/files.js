// The place where files are dropped or chosen.

import { button, el, fill } from "../dom.js";

const same = (a, b) => a.name === b.name && a.size === b.size && a.lastModified === b.lastModified;

/** Calls `onchange` with all the files whenever one comes or goes. */
export function dropZone(onchange) {
  let files = [];
  const chips = el("div.row");
  const picker = el("input", { type: "file", multiple: true, hidden: true, onchange: pick });

  function set(chosen) {
    files = chosen;
    const chip = (file) => {
      const onclick = () => set(files.filter((other) => other !== file));
      return el(
        "span.chip",
        file.name,
        el("button.plain", { type: "button", "aria-label": `Remove ${file.name}`, onclick }, "×"),
      );
    };
    fill(chips, files.map(chip));
    node.classList.toggle("filled", files.length > 0);
    onchange(files);
  }

  function add(more) {
    set([...files, ...[...more].filter((file) => !files.some((other) => same(file, other)))]);
  }

  function pick() {
    add(picker.files);
    picker.value = "";
  }

  const node = el(
    "div.drop",
    {
      ondragover: () => node.classList.add("over"),
      ondragleave: () => node.classList.remove("over"),
      ondrop: ({ dataTransfer }) => {
        node.classList.remove("over");
        add(dataTransfer.files);
      },
    },
    el(
      "div.row",
      el("strong", "Drop files here, or"),
      button("", () => picker.click(), "Choose files"),
    ),
    el(
      "small",
      "Exports of references, such as RIS and PubMed; tables, such as CSV, Excel and Parquet",
    ),
    chips,
    picker,
  );
  return { node, clear: () => set([]) };
}
