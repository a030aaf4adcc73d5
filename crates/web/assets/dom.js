// Builds elements. A string is always a text node: nothing here parses markup.

function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

/** Replaces a node's children. Lists are flattened, and `false`, `null` and "" left out. */
export function fill(node, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) fragment.append(child);
  }
  node.replaceChildren(fragment);
  return node;
}

/** An element, as in `el("p.quiet", { id: "x" }, "text")`. The attributes are optional. */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return furnish(node, attributes, rest);
}

export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(classes, onclick, ...children) {
  return el(`button${classes}`, { type: "button", onclick }, children);
}

/** A titled part of a view. */
export function panel(title, ...children) {
  return el("section.panel", el("h2", title), children);
}

/** A control under its label. */
export function labelled(label, control, hint) {
  return el("label.field", el("span", label), control, hint && el("small", hint));
}

/** A menu of `[value, text]` pairs. */
export function select(options, chosen, attributes = {}) {
  const option = ([value, text]) => el("option", { value, selected: value === chosen }, text);
  return el("select", attributes, options.map(option));
}

export function table(headings, rows) {
  const head = el(
    "tr",
    headings.map((heading) => el("th", { scope: "col" }, heading)),
  );
  const body = rows.map((cells) =>
    el(
      "tr",
      cells.map((cell) => el("td", cell)),
    ),
  );
  return el("div.scroll", { tabindex: 0 }, el("table", el("thead", head), el("tbody", body)));
}

/** A table of names and their counts. */
export function tally(headings, rows) {
  return el("div.tally", table(headings, rows));
}

/** Large numbers over their names, from `[name, value, class]`. */
export function figures(list) {
  const figure = ([name, value, tone]) =>
    el("div", { class: tone }, el("dt", name), el("dd", value));
  return el("dl.figures", list.filter(Boolean).map(figure));
}

const waits = new WeakMap();

/**
 * Marks a node as busy or not. It dims once the wait is long enough to notice. A delayed CSS
 * transition would do that too, but would make the browser repaint on every key press.
 */
export function setBusy(node, busy) {
  node.ariaBusy = busy;
  clearTimeout(waits.get(node));
  if (busy)
    waits.set(
      node,
      setTimeout(() => node.classList.add("waiting"), 400),
    );
  else node.classList.remove("waiting");
}

/** Shows a modal dialog, which is removed when it closes. */
export function dialog(title, ...children) {
  const attributes = { "aria-label": title, onclose: () => node.remove() };
  const node = el("dialog", attributes, el("h2", title), children);
  document.body.append(node);
  node.showModal();
  return node;
}

/** Asks in a dialog, with `[text, value]` pairs. Resolves to a value, or to null if it is cancelled. */
export function choose(title, question, choices, cancel = "Cancel") {
  let chosen = null;
  const offer = ([text, value]) =>
    button(
      "",
      () => {
        chosen = value;
        box.close();
      },
      text,
    );
  // The first button has the focus, so a stray Enter cancels.
  const box = dialog(
    title,
    el("p", question),
    el("div.row", [[cancel, null], ...choices].map(offer)),
  );
  return new Promise((resolve) => box.addEventListener("close", () => resolve(chosen)));
}

/** Copies a node's text. `navigator.clipboard` is missing where the page is shared over plain HTTP. */
export function copyButton(classes, node) {
  function copy({ target }) {
    getSelection().selectAllChildren(node);
    fill(target, document.execCommand("copy") ? "Copied" : "Selected");
  }
  return button(classes, copy, "Copy");
}
