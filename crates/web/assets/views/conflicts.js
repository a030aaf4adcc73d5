// The records on which two reviewers differ, one at a time.

import { get, post } from "../api.js";
import { el } from "../dom.js";
import { desk, lastDecision } from "../record/desk.js";
import { settled } from "../saving.js";
import { absorb, saveDecision } from "../state.js";
import { showError } from "../trouble.js";
import { count } from "../words.js";

const NONE = "When two reviewers differ on a record, it waits here for a final decision.";

export async function conflictsView() {
  let position = 0;

  /** Past either end, the position wraps round. */
  async function atPosition() {
    const search = { standing: "conflict", offset: Math.max(position, 0), limit: 1 };
    const found = absorb(await post("search", { search }));
    position = found.total && (position + found.total) % found.total;
    return position === search.offset ? found : atPosition();
  }

  async function load(said) {
    await settled();
    await show(await atPosition(), said);
  }

  async function show({ total, records, as_of }, said) {
    const [first] = records;
    if (!first)
      return place.show(
        { record: null },
        el("div.empty", el("h1", "No conflicts"), el("p.quiet", NONE)),
        said,
      );
    const { record } = await get("record", { row: first.row });
    const heading = el("strong", `Conflict ${count(position + 1)} of ${count(total)}. `);
    // It is known to be a conflict as of the search.
    await place.show(
      { record, as_of },
      el("p.notice", heading, "Your decision here is the final one."),
      said,
    );
  }

  async function decide(shown, choice) {
    const saved = await saveDecision(shown, choice);
    await load(saved && lastDecision(choice, shown.record)).catch(showError);
  }

  function move(step) {
    position += step;
    return load().catch(showError);
  }

  const found = await atPosition();
  const place = desk(decide, [
    { key: "s", name: "Later", run: () => move(1) },
    { key: "b", name: "Previous", run: () => move(-1) },
  ]);
  await show(found);
  return place;
}
