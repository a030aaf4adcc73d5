// Moving between views.

let hasMoved = false;
addEventListener("hashchange", () => {
  hasMoved = true;
});

/** Builds the current view again, from what the server says now. */
export function refresh() {
  dispatchEvent(new Event("reroute"));
}

export function go(view) {
  if (location.hash === `#${view}`) refresh();
  else location.hash = view;
}

/** Goes to the view before this one, and never out of the page. */
export function back() {
  if (hasMoved) history.back();
  else go("screen");
}
