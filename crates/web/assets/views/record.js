// One record that the user picked from a list, or whose decision they took back there.

import { get, post } from "../api.js";
import { button, el } from "../dom.js";
import { back, go, refresh } from "../navigation.js";
import { desk, lastDecision } from "../record/desk.js";
import { takenBack } from "../record/undo.js";
import { save } from "../saving.js";
import { standingChip } from "../standings.js";
import { absorb, saveDecision } from "../state.js";

/** The answer to an undo in a list, until its record is shown. */
let undoing = null;

export function showUndone(answer) {
  undoing = answer;
  go(`record/${answer.record.row}`);
}

function standing({ row, standing, duplicate_of: original }) {
  if (original === null) return el("p", standingChip(standing));
  const separate = () =>
    save({ what: "The separation", send: () => post("separate", { row }) }).then(refresh);
  const link = el("a", { href: `#record/${original}` }, `row ${original}`);
  return el(
    "p.notice.row",
    el("span", "This is a duplicate of ", link, ", and shares its decision."),
    button("", separate, "It is not a duplicate"),
  );
}

export async function recordView(row) {
  const undone = String(undoing?.record.row) === row && undoing;
  undoing = null;

  async function decide(shown, choice) {
    const answer = await saveDecision(shown, choice);
    if (!answer) return refresh();
    await place.show(answer, standing(answer.record), lastDecision(choice, shown.record));
  }

  const answer = undone || absorb(await get("record", { row }));
  const place = desk(
    decide,
    [
      { key: "s", name: "Skip", run: (shown) => decide(shown, "skip") },
      { key: "b", name: "Back", run: async () => back() },
    ],
    // The address follows, so that reloading shows the same record.
    ({ record }) => history.replaceState(null, "", `#record/${record.row}`),
  );

  await place.show(answer, undone ? takenBack(undone) : standing(answer.record));
  return place;
}
