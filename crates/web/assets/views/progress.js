// Progress: whether one may stop, the found curve, the reviewers, and the results to take away.

import { get } from "../api.js";
import { el, figures, panel } from "../dom.js";
import { absorb, state, unique } from "../state.js";
import { count, plural } from "../words.js";
import { curve } from "./curve.js";
import { exportPanel, methodsPanel, prismaPanel } from "./results.js";
import { ownProgress, reviewersPanel } from "./shares.js";

function whatIsLeft({ left, open, since_positive }) {
  if (open === 0) return null;
  const { estimate, at_most } = left;
  const among = `among the ${plural(open, "unscreened record")}`;
  const guess =
    estimate === 0
      ? "Probably none is"
      : `About ${count(estimate)} ${estimate === 1 ? "is" : "are"}`;
  return el(
    "p",
    estimate === null
      ? `It is too early to say how many are left to find ${among}.`
      : `${guess} left to find ${among}; with 95% confidence, at most ${count(at_most)}.`,
    since_positive > 1 && ` The last ${count(since_positive)} proposed were all no.`,
  );
}

function verdict(status) {
  const { stop, message, rule, statistic } = status.stopping;
  const figure =
    statistic !== null &&
    `, ${rule === "hypergeometric" ? "p =" : "at"} ${Number(statistic.toPrecision(3))}`;
  return el(
    stop ? "section.panel.verdict.yes" : "section.panel.verdict",
    el("h1", stop ? "You may stop" : "Keep going"),
    el("p", message),
    whatIsLeft(status),
    el(
      "small",
      `The ${rule} rule`,
      figure,
      `, from ${plural(status.draws, "proposed record")}. Labels from files and from searches are no evidence for stopping.`,
    ),
  );
}

export async function progressView() {
  const [{ status }, methods] = await Promise.all([get("state").then(absorb), get("methods")]);
  const finds = state.settings.goal === "find";
  const numbers = figures([
    [finds ? "Found" : "Yes", count(status.positives), "yes"],
    ["No", count(status.negatives)],
    ["Skipped", count(status.skipped)],
    status.double && ["Await a second reviewer", count(status.awaiting)],
    status.double && ["Conflicts", count(status.conflicts)],
    [`Not screened, of ${count(unique(status))}`, count(status.open)],
  ]);
  const node = el(
    "div.view.narrow.stack",
    finds ? verdict(status) : el("h1", "Progress"),
    numbers,
    status.curve.at(-1)?.[0] > 0 &&
      panel(
        "The found curve",
        curve(status.curve),
        status.priors > 0 && el("small", "Labels that came with the files are left out."),
      ),
    ownProgress(),
    reviewersPanel(status),
    el(
      "div.pair",
      prismaPanel(methods.prisma),
      el("div.stack", exportPanel(), methodsPanel(methods.text)),
    ),
  );
  return { node };
}
