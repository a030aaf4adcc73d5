// From dropped files to their preview, and the choices that mend how they were read. Starting a
// project and adding to one both go this way.

import { upload } from "../api.js";
import { el, fill } from "../dom.js";
import { dropZone } from "./files.js";
import { previewPanels } from "./preview.js";
import { readingOptions } from "./reading.js";

/** What was said of some files' columns may not fit others. */
const NO_COLUMN_CHOICES = {
  kinds: {},
  label: undefined,
  "no-label": false,
  positive: undefined,
  target: undefined,
  "lower-is-better": undefined,
  classes: undefined,
  "title-column": undefined,
  "abstract-column": undefined,
};

function changed(reading, changes) {
  const merged = { ...reading, ...changes, kinds: { ...reading.kinds, ...changes.kinds } };
  const label = changes.label ?? changes.target;
  if (label) {
    merged["no-label"] = false;
    delete merged.kinds[label];
  }
  if (changes.target)
    Object.assign(merged, { label: undefined, positive: undefined, classes: undefined });
  else if (changes.label || changes.classes) merged.target = undefined;
  if (!merged.target) merged["lower-is-better"] = undefined;
  return merged;
}

/**
 * `submit` is enabled while the preview in sight is that of the present files and choices, and
 * `footer` stands under the preview. `onpreview` is called with each one. `goal` gives a new
 * project's, by which its labels are read.
 */
export function intake({ submit, footer, onpreview, goal }) {
  const message = el("div.stack", { role: "status", hidden: true });
  const options = readingOptions((changes) => read(changed(reading, changes)));
  const panels = previewPanels(chooseForColumn, options.notice);
  const ready = el("div.stack", { hidden: true }, panels.node, footer);
  let reading = NO_COLUMN_CHOICES;
  let files = [];
  let reads = 0;

  function say(...notices) {
    fill(message, notices).hidden = !notices.some(Boolean);
  }

  /** Advice in the error is taken on top of `tried`, the reading that failed. */
  function complain(error, tried = reading) {
    const notice = options.notice(error.message, (advice) => read(changed(tried, advice)));
    notice.classList.add("no");
    say(notice);
    message.scrollIntoView({ block: "nearest" });
  }

  /** If `wanted` fails and there is a `fallback`, that is read instead, and the error stays. */
  async function read(wanted, fallback) {
    const mine = ++reads;
    reading = wanted;
    submit.disabled = true;
    options.node.hidden = files.length === 0;
    options.show(reading);
    say(files.length > 0 && ready.hidden && el("p.quiet", "Reading…"));
    if (files.length === 0) return;
    try {
      const preview = await upload("preview", files, { reading, options: { goal: goal?.() } });
      if (mine !== reads) return;
      say();
      panels.show(preview, reading);
      onpreview(preview);
      ready.hidden = submit.disabled = false;
    } catch (error) {
      if (mine !== reads) return;
      if (fallback) await read(fallback);
      complain(error, wanted);
    }
  }

  /** A menu cannot be emptied as a field can, so a choice that fails is taken back. */
  function chooseForColumn(changes) {
    read(changed(reading, changes), reading);
  }

  const zone = dropZone((chosen) => {
    files = chosen;
    ready.hidden = true;
    read({ ...reading, ...NO_COLUMN_CHOICES });
  });

  return {
    nodes: [zone.node, message, options.node, ready],
    reread: () => read(reading),
    /** Sends the files as they were previewed. Resolves to null, and says why, if that fails. */
    async send(path, choices) {
      try {
        return await upload(path, files, { reading, ...choices });
      } catch (error) {
        complain(error);
        return null;
      }
    },
    /** Forgets the files, and says what became of them. */
    finish(notice, notes) {
      zone.clear();
      say(notice, ...notes.map((note) => options.notice(note)));
    },
  };
}
