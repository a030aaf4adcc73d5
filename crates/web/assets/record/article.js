// A record itself: a work with its abstract, a row of a table, or an image.

import { el } from "../dom.js";
import { state } from "../state.js";
import { count, plural, titleOf } from "../words.js";
import { highlighter } from "./highlight.js";
import { picture } from "./picture.js";

const UNUSUAL = { high: "▲ unusually high", low: "▼ unusually low", rare: "◆ rare" };

/** The fields in sight beside a publication, and in a row of a table. The rest are a click away. */
const SHOWN = { beside: 6, alone: 40 };

/** The capitals that open the parts of a structured abstract, as in `METHODS:`. */
const HEADING = /(?:^|(?<=[.?!]\s)|(?<=\n))([A-Z]{3}[A-Z ,/&]{1,37}):\s/;

function paragraphs(text, mark) {
  const [opening, ...parts] = text.split(HEADING, 81);
  if (parts.length === 80) return el("p.prose", { dir: "auto" }, mark(text));
  const part = (heading, body) =>
    el("p.prose", { dir: "auto" }, heading && [el("b", `${heading}:`), " "], mark(body.trim()));
  const headed = parts.flatMap((heading, place) =>
    place % 2 ? [] : part(heading, parts[place + 1]),
  );
  return [opening.trim() && part("", opening), headed];
}

function doiLink(doi) {
  const href = `https://doi.org/${encodeURIComponent(doi).replaceAll("%2F", "/")}`;
  return el("a", { href, target: "_blank", rel: "noopener noreferrer" }, `doi:${doi}`);
}

function byline({ doi }, fields) {
  const short = ({ value }) => (value.length > 160 ? `${value.slice(0, 160)}…` : value);
  const parts = [...fields.map(short), doi && doiLink(doi)].filter(Boolean);
  return (
    parts.length > 0 &&
    el(
      "p.quiet",
      parts.map((part, place) => [place > 0 && " · ", part]),
    )
  );
}

function values(fields, mark) {
  const row = ({ name, value, unusual }) =>
    el(
      unusual ? "tr.unusual" : "tr",
      el("th", { scope: "row" }, name),
      el("td.prose", { dir: "auto" }, mark(value)),
      el("td", UNUSUAL[unusual]),
    );
  return fields.length > 0 && el("table.values", el("tbody", fields.map(row)));
}

/** When not all fit, the unusual values come first. */
function fieldTables(fields, room, isPublication, mark) {
  if (fields.length <= room) return values(fields, mark);
  const ranked = fields.toSorted((a, b) => !a.unusual - !b.unusual);
  const shown = new Set(ranked.slice(0, room).filter(({ unusual }) => unusual || !isPublication));
  const rest = fields.filter((field) => !shown.has(field));
  const more = el("details", el("summary", `${count(rest.length)} more fields`));
  more.addEventListener("toggle", () => more.append(values(rest, mark)), { once: true });
  return [values([...shown], mark), more];
}

function duplicates(record) {
  const link = (row, place) => [
    place > 0 && ", ",
    el("a", { href: `#record/${row}` }, `row ${row}`),
  ];
  const { length } = record.duplicates;
  return (
    length > 0 &&
    el(
      "small",
      `Stands for ${plural(length, "duplicate")}: `,
      record.duplicates.slice(0, 20).map(link),
    )
  );
}

/** The nodes that show a record. */
export function article(record) {
  const { include, exclude } = state.settings.keywords;
  const term = (record.proposal?.reasons ?? []).map(({ name }) => name);
  const mark = highlighter({ for: include, against: exclude, term });
  const { publication } = record;
  const inByline = ({ role }) => publication && (role === "authors" || role === "year");
  const fields = record.fields.filter((field) => !inByline(field));
  const isBare = !record.abstract && !record.image && (publication || fields.length === 0);
  return [
    el("h1", { dir: "auto" }, record.title ? mark(record.title) : titleOf(record)),
    byline(record, record.fields.filter(inByline)),
    record.image && picture(record),
    record.abstract && el("div.reading", paragraphs(record.abstract, mark)),
    isBare &&
      el(
        "p.quiet",
        el("i", publication && record.title ? "No abstract." : "This record has no values."),
      ),
    fieldTables(
      fields,
      publication ? SHOWN.beside : SHOWN.alone,
      publication,
      highlighter({ for: include, against: exclude }),
    ),
    duplicates(record),
  ];
}
