// Who has done what: the reviewer's own progress, and how well the team agrees.

import { el, figures, panel, tally } from "../dom.js";
import { isTeam, state } from "../state.js";
import { count, plural } from "../words.js";

export function ownProgress() {
  const { name, yes, no, labelled, skip, awaiting, to_second } = state.me;
  const { double, target } = state.status;
  const numbers = figures([
    target !== "binary" && ["Labelled", count(labelled), "yes"],
    target === "binary" && ["Yes", count(yes), "yes"],
    target === "binary" && ["No", count(no)],
    ["Skipped", count(skip)],
    double && ["Await another's opinion", count(awaiting)],
    double && ["Await your opinion", count(to_second)],
  ]);
  return isTeam() && panel(["Your progress", el("small", name)], numbers);
}

export function reviewersPanel({ reviewers, agreement }) {
  if (reviewers.length < 2) return null;
  const kappa =
    agreement?.kappa == null ? "is not defined yet" : `is ${agreement.kappa.toFixed(2)}`;
  return panel(
    "Reviewers",
    tally(
      ["Name", "Decisions"],
      reviewers.map(({ name, decisions }) => [name, count(decisions)]),
    ),
    agreement && [
      el(
        "p",
        `They agreed on ${count(agreement.agreed)} of the ${plural(agreement.pairs, "record")} that two of them screened. `,
        state.status.target !== "value" && el("strong", `Cohen's kappa ${kappa}.`),
      ),
      el("small", "This counts first, blind opinions, with a skip as an answer of its own."),
    ],
  );
}
