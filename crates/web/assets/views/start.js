// Starting a project from dropped files.

import { el, fill, labelled, panel, select } from "../dom.js";
import { go } from "../navigation.js";
import { state } from "../state.js";
import { intake } from "./intake.js";
import { doubleScreening, GOALS } from "./settings.js";

function choices(onsubmit) {
  const form = el(
    "form",
    { id: "choices" },
    panel(
      "Your project",
      el(
        "div.pair",
        labelled(
          "Name",
          el("input", {
            name: "title",
            maxlength: 100,
            placeholder: state.session.name.replace(/\.[^.]*$/, ""),
          }),
        ),
        labelled("Goal", select(GOALS, "find", { name: "goal" })),
      ),
      labelled(
        "What are you looking for?",
        el("textarea", { name: "describe", rows: 2, maxlength: 25_000 }),
        "Optional. A few words give the model a start, before your first yes.",
      ),
      doubleScreening({ name: "double" }),
    ),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { title, goal, describe, double } = Object.fromEntries(new FormData(form));
    onsubmit({
      title: title.trim() || null,
      goal,
      describe: describe?.trim() || null,
      double: Boolean(double),
    });
  });
  return form;
}

export function startView() {
  const submit = el("button.primary", { form: "choices" }, "Start screening");

  function onpreview({ columns, target }) {
    if (target === "classes") form.elements.goal.value = "learn";
    const hasText = columns.some(({ kind, learnt }) => learnt && kind === "text");
    form.elements.describe.disabled = form.elements.describe.parentNode.hidden =
      !hasText || target !== "binary";
  }

  async function create(options) {
    node.inert = true;
    fill(submit, "Building the model…");
    if (await files.send("create", { options })) go("screen");
    fill(submit, "Start screening");
    node.inert = false;
  }

  const form = choices(create);
  const files = intake({
    submit,
    footer: [form, el("div.commit", submit)],
    onpreview,
    goal: () => form.elements.goal.value,
  });
  form.elements.goal.addEventListener("change", files.reread);
  const introduction = el(
    "p.quiet",
    `Your records will be kept in ${state.session.name}. Nothing is stored until you start.`,
  );
  const node = el(
    "div.view.narrow.stack.start",
    el("h1", "Start a project"),
    introduction,
    files.nodes,
  );
  return { node };
}
