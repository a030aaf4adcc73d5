// The records on which two reviewers differ, one at a time.

import { get, post } from "../api.js";
import { el } from "../dom.js";
import { desk, lastDecision, yesAndNo } from "../record/desk.js";
import { settled } from "../saving.js";
import { absorb, change, state } from "../state.js";
import { showError } from "../trouble.js";
import { count } from "../words.js";

const NONE = "When two reviewers differ on a record, it waits here for a final decision.";

export async function conflictsView() {
  const { reviewer } = state;
  let position = 0;

  /** Past either end, the position wraps round. */
  async function atPosition() {
    const search = { standing: "conflict", offset: Math.max(position, 0), limit: 1 };
    const found = absorb(await post("search", { reviewer, search }));
    position = found.total && (position + found.total) % found.total;
    return position === search.offset ? found : atPosition();
  }

  async function load(said) {
    await settled();
    const { total, records } = await atPosition();
    const [first] = records;
    if (!first)
      return place.show(null, el("div.empty", el("h1", "No conflicts"), el("p.quiet", NONE)), said);
    const { record } = await get("record", { reviewer, row: first.row });
    const heading = el("strong", `Conflict ${count(position + 1)} of ${count(total)}. `);
    place.show(record, el("p.notice", heading, "Your decision here is the final one."), said);
  }

  async function decide({ row, title }, choice) {
    const saved = await change("Your decision", "edit", { edit: { row, choice, resolve: true } });
    await load(saved && lastDecision(choice, { row, title })).catch(showError);
  }

  function move(step) {
    position += step;
    return load().catch(showError);
  }

  const place = desk([
    ...yesAndNo(decide),
    { key: "s", name: "Later", run: () => move(1) },
    { key: "b", name: "Previous", run: () => move(-1) },
  ]);
  await load();
  return place;
}
