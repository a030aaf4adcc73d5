// Progress: whether one may stop, the found curve, the reviewers, and the results to take away.

import { get } from "../api.js";
import { el, figures, panel } from "../dom.js";
import { absorb, isSearch, unique } from "../state.js";
import { count, plural } from "../words.js";
import { curve } from "./curve.js";
import { bestPanel, classesPanel, qualityPanel } from "./quality.js";
import { exportPanel, methodsPanel, prismaPanel } from "./results.js";
import { ownProgress, reviewersPanel } from "./shares.js";

function whatIsLeft({ left, open, since_positive }) {
  if (open === 0) return null;
  const { estimate, low, high, at_most, to_read } = left;
  const among = `among the ${plural(open, "unscreened record")}`;
  const guess =
    estimate === 0
      ? "Probably none is"
      : `About ${count(estimate)} ${estimate === 1 ? "is" : "are"}`;
  const range = low < high ? `likely ${count(low)} to ${count(high)}, and ` : "";
  return el(
    "p",
    estimate === null
      ? `It is too early to say how many are left to find ${among}.`
      : `${guess} left to find ${among}: ${range}at most ${count(at_most)}.`,
    to_read > 0 && ` Expect to read about ${count(to_read)} more before the rule is met.`,
    since_positive > 1 && ` The last ${count(since_positive)} proposed were all no.`,
  );
}

function otherRule({ rule, stop, message }) {
  return el("p.quiet", el("strong", `The ${rule} rule is ${stop ? "met" : "not met"}. `), message);
}

function verdict(status) {
  const { stop, headline, message, rule, statistic } = status.stopping;
  const rounded = (figure) => Number(figure.toPrecision(3));
  const figure =
    statistic !== null &&
    `, ${["hypergeometric", "callaghan"].includes(rule) ? "p =" : "at"} ${rounded(statistic)}`;
  return el(
    stop ? "section.panel.verdict.yes" : "section.panel.verdict",
    el("h1", headline),
    el("p", message),
    whatIsLeft(status),
    status.open > 0 && status.other_rules.map(otherRule),
    el(
      "small",
      `The ${rule} rule`,
      figure,
      `, from ${plural(status.draws, "proposed record")}. Labels from files and from searches are no evidence for stopping.`,
      status.callaghan_p !== null &&
        rule !== "callaghan" &&
        ` Callaghan's uncorrected p is ${rounded(status.callaghan_p)}.`,
    ),
  );
}

export async function progressView() {
  const [{ status }, methods] = await Promise.all([get("state").then(absorb), get("methods")]);
  const finds = isSearch();
  const isBinary = status.target === "binary";
  const numbers = figures([
    !isBinary && ["Labelled", count(status.labelled), "yes"],
    isBinary && [finds ? "Found" : "Yes", count(status.positives), "yes"],
    isBinary && ["No", count(status.negatives)],
    ["Skipped", count(status.skipped)],
    status.double && ["Await a second reviewer", count(status.awaiting)],
    status.double && ["Conflicts", count(status.conflicts)],
    [`Not screened, of ${count(unique(status))}`, count(status.open)],
  ]);
  const node = el(
    "div.view.narrow.stack",
    finds && verdict(status),
    status.quality && qualityPanel(status.quality),
    !finds && !status.quality && el("h1", "Progress"),
    numbers,
    classesPanel(status),
    bestPanel(status),
    finds &&
      status.curve.at(-1)?.[0] > 0 &&
      panel(
        "The found curve",
        curve(status.curve),
        status.priors > 0 && el("small", "Labels that came with the files are left out."),
      ),
    ownProgress(),
    reviewersPanel(status),
    el(
      finds ? "div.pair" : "div",
      finds && prismaPanel(methods.prisma),
      el("div.stack", exportPanel(), methodsPanel(methods.text)),
    ),
  );
  return { node };
}
