// Starts the page, and shows the view that the address names.

import { get } from "./api.js";
import { button, el, fill, setBusy } from "./dom.js";
import { drawHeader } from "./header.js";
import { bindInView } from "./keys.js";
import { settled } from "./saving.js";
import { state } from "./state.js";
import { conflictsView } from "./views/conflicts.js";
import { progressView } from "./views/progress.js";
import { recordView } from "./views/record.js";
import { historyView, searchView } from "./views/records.js";
import { screenView } from "./views/screen.js";
import { settingsView } from "./views/settings.js";
import { startView } from "./views/start.js";
import { recogniseLead, teamView } from "./views/team.js";
import { sentence } from "./words.js";

/** Each resolves to `{ node, keys, focus, isList }`. */
const VIEWS = new Map([
  ["screen", screenView],
  ["search", searchView],
  ["history", historyView],
  ["conflicts", conflictsView],
  ["progress", progressView],
  ["team", teamView],
  ["settings", settingsView],
  ["record", recordView],
]);

const main = document.getElementById("main");
let visits = 0;

/** The list in sight, or that from which the record in sight was opened: `{ hash, view, scroll }`. */
let list = null;
history.scrollRestoration = "manual";

async function build() {
  if (!state.session?.exists) state.session = await get("session");
  if (!state.session.exists) return startView();
  await recogniseLead();
  const [name, argument] = location.hash.slice(1).split("/");
  return (VIEWS.get(name) ?? screenView)(argument);
}

function failed(error) {
  const again = button(".primary", route, "Try again");
  return {
    node: el(
      "div.empty",
      el("h1", "This cannot be shown"),
      el("p", sentence(error.message)),
      again,
    ),
  };
}

/** Coming back from a record finds its list as it was left, at the same place. */
function listToResume({ type }) {
  if (list?.view.node.isConnected) {
    const opened = document.activeElement.closest(".entries a");
    Object.assign(list, { scroll: scrollY, focus: opened ?? main });
  } else if (type === "hashchange" && list?.hash === location.hash) return list;
  if (!location.hash.startsWith("#record/")) list = null;
  return null;
}

async function route(event = {}) {
  const visit = ++visits;
  const resumed = listToResume(event);
  bindInView({});
  document.activeElement?.blur();
  setBusy(main, true);
  await settled();
  const view = resumed?.view ?? (await build().catch(failed));
  if (visit !== visits) return;
  if (view.isList) list = { hash: location.hash, view };
  drawHeader();
  fill(main, view.node);
  setBusy(main, false);
  bindInView(view.keys ?? {});
  scrollTo(0, resumed?.scroll ?? 0);
  (resumed?.focus ?? view.focus ?? main).focus({ preventScroll: true });
}

addEventListener("hashchange", route);
addEventListener("reroute", route);
// A file dropped beside its target would otherwise take the page's place.
for (const type of ["dragover", "drop"]) {
  addEventListener(
    type,
    (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
  );
}
route();
