// The header: the views, the reviewer, the theme and the list of keys.

import { button, dialog, el, fill, svg } from "./dom.js";
import { bindEverywhere } from "./keys.js";
import { go } from "./navigation.js";
import { labelKeys } from "./record/choices.js";
import { isTeam, state } from "./state.js";
import { expectText } from "./typing.js";
import { count } from "./words.js";

const TABS = [
  ["screen", "Screen", "g"],
  ["search", "Search", "/"],
  ["history", "History", "h"],
  ["conflicts", "Conflicts", "x"],
  ["progress", "Progress", "p"],
  ["team", "Team", "r"],
  ["settings", "Settings", ","],
];

const KEYS = [
  ["S", "Skip"],
  ["U", "Undo your last decision, and show its record"],
  ["B", "Back, from a record that you picked"],
  ["C", "Write a note"],
  ["T", "Add tags"],
  ["Z", "Enlarge the image"],
  ["Esc", "Stop typing, so that these keys work again"],
  ...TABS.map(([, name, key]) => [key.toUpperCase(), `Go to ${name}`]),
  ["?", "This list"],
];

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  // Switching back follows the system again.
  root.dataset.theme = theme === system ? "" : theme;
  localStorage.setItem("theme", root.dataset.theme);
}

function showKeys() {
  const list = el(
    "dl.keys",
    [...(state.status ? labelKeys() : []), ...KEYS].map(([key, action]) => [
      el("dt", el("kbd", key)),
      el("dd", action),
    ]),
  );
  const box = dialog(
    "Keys",
    list,
    button("", () => box.close(), "Close"),
  );
}

function tool(name, onclick, content) {
  return el("button.plain", { type: "button", "aria-label": name, title: name, onclick }, content);
}

const themeButton = tool(
  "Switch between light and dark",
  switchTheme,
  svg(
    "svg",
    { width: 18, height: 18, viewBox: "0 0 18 18" },
    svg("circle", {
      cx: 9,
      cy: 9,
      r: 7.25,
      fill: "none",
      stroke: "currentcolor",
      "stroke-width": 1.5,
    }),
    svg("path", { d: "M9 2a7 7 0 0 1 0 14z", fill: "currentcolor" }),
  ),
);
const keysButton = tool("Show the keys", showKeys, el("kbd", "?"));
keysButton.classList.add("for-keyboards");
const logo = el("img", { src: "assets/icon.svg", alt: "", width: 24, height: 24 });

function tabs({ double, conflicts }) {
  const hidden = { conflicts: !double && conflicts === 0, team: !state.me.lead };
  const shown = TABS.filter(([view]) => !hidden[view]);
  const current = location.hash.slice(1) || "screen";
  const tab = ([view, name]) =>
    el(
      "a",
      { href: `#${view}`, "aria-current": view === current && "page" },
      name,
      view === "conflicts" && conflicts > 0 && el("span.chip.flag", count(conflicts)),
    );
  return el("nav", shown.map(tab));
}

function visit(view) {
  if (!state.status || (view === "team" && !state.me.lead)) return;
  if (view === "search") expectText();
  go(view);
}

let drawn = "";

export function drawHeader() {
  const { status } = state;
  const reviewer = status && isTeam() && state.me.name;
  // Most answers change none of this, and drawing again would take the focus away.
  const shown = JSON.stringify([
    status?.title,
    status?.double,
    status?.conflicts,
    reviewer,
    location.hash,
  ]);
  if (shown === drawn) return;
  drawn = shown;
  document.title = status ? `${status.title} · rarefind` : "rarefind";
  const who = el("span.who.clipped", { title: "You screen under this name" }, reviewer);
  fill(
    document.getElementById("header"),
    el("div.brand", logo, el("span.clipped", status?.title ?? "rarefind")),
    status && tabs(status),
    el("div.tools", reviewer && who, themeButton, status && keysButton),
  );
}

addEventListener("statechange", drawHeader);
bindEverywhere({ "?": showKeys });
for (const [view, , key] of TABS) bindEverywhere({ [key]: () => visit(view) });
