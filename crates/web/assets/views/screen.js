// Screening: the records that the strategy proposes, one at a time.

import { post } from "../api.js";
import { button, el } from "../dom.js";
import { refresh } from "../navigation.js";
import { desk, lastDecision } from "../record/desk.js";
import { absorb, saveDecision, state } from "../state.js";
import { plural, sentence } from "../words.js";

function nothingLeft(problem) {
  const { open, awaiting, conflicts, skipped } = state.status;
  const again = button("", refresh, "Look again");
  if (problem) {
    return el(
      "div.empty",
      el("h1", "The next record cannot be chosen"),
      el("p", "All that you decided is saved. ", sentence(problem)),
      again,
    );
  }
  return el(
    "div.empty",
    el("h1", open + awaiting > 0 ? "Nothing is left for you" : "Every record is screened"),
    open > 0 &&
      el(
        "p.quiet",
        `Not screened: ${plural(open, "record")}, held by other reviewers or beyond the budget.`,
      ),
    awaiting > 0 && el("p.quiet", `Waiting for a second reviewer: ${plural(awaiting, "record")}.`),
    conflicts > 0 && el("a", { href: "#conflicts" }, `Settle ${plural(conflicts, "conflict")}`),
    skipped > 0 &&
      el("a", { href: "#history/skip" }, `Look at ${plural(skipped, "skipped record")}`),
    el("a", { href: "#progress" }, "See the results and export them"),
    open + awaiting > 0 && again,
  );
}

function mayStop() {
  const { stop, message } = state.status.stopping ?? {};
  const link = el("a", { href: "#progress" }, "See the results");
  return stop && el("p.notice.yes", el("strong", "You may stop. "), message, " ", link);
}

export async function screenView() {
  const show = (turn, said) =>
    place.show(turn, turn.record ? mayStop() : nothingLeft(turn.problem), said);

  async function decide(shown, choice) {
    const turn = await saveDecision(shown, choice, "decide");
    // A write that was given up may have been saved after all.
    if (turn) await show(turn, lastDecision(choice, shown.record));
    else refresh();
  }

  // The desk follows the target, which the first answer brings.
  const first = absorb(await post("next", {}));
  const place = desk(decide, [{ key: "s", name: "Skip", run: (shown) => decide(shown, "skip") }]);
  await show(first);
  return place;
}
