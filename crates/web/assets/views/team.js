// The team: where the lead invites reviewers, and renames, merges and releases them.

import { get, post } from "../api.js";
import { button, choose, copyButton, dialog, el, fill, labelled, panel } from "../dom.js";
import { absorb, state } from "../state.js";
import { showError } from "../trouble.js";
import { warnBeforeUnblinding } from "../unblinding.js";
import { plural } from "../words.js";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

const nameField = (attributes) =>
  el("input", {
    required: true,
    maxlength: 100,
    pattern: ".*\\S.*",
    autocomplete: "off",
    ...attributes,
  });

function showLink({ name, token, url }) {
  // Behind a proxy, only the browser knows the address that works.
  const own = `${location.origin}${location.pathname}?token=${token}`;
  const link = el(
    "code.link",
    LOOPBACK.test(location.hostname) && state.session.shared ? url : own,
  );
  const box = dialog(
    `The link for ${name}`,
    el("p", `Whoever opens it screens as ${name}. Send it to them alone. It is shown only now.`),
    link,
    !state.session.shared &&
      el(
        "p.notice",
        "For now it works only on this machine. To let others in, start ",
        el("code", "rarefind serve"),
        " with ",
        el("code", "--listen"),
        ".",
      ),
    el(
      "div.row",
      copyButton(".primary", link),
      button("", () => box.close(), "Done"),
    ),
  );
}

/** Resolves to a new name, or to null. */
function askForName(name, others) {
  const field = nameField({ value: name, list: "names" });
  const hint =
    "Their decisions and link go with the name. Give another reviewer's name to merge the two.";
  const form = el(
    "form.stack",
    { method: "dialog" },
    labelled("New name", field, hint),
    el(
      "datalist",
      { id: "names" },
      others.map((value) => el("option", { value })),
    ),
    el(
      "div.row",
      el("button.primary", { value: "named" }, "Rename"),
      button("", () => box.close(), "Cancel"),
    ),
  );
  const box = dialog(`Rename ${name}`, form);
  field.select();
  return new Promise((resolve) =>
    box.addEventListener("close", () => resolve(box.returnValue ? field.value.trim() : null)),
  );
}

const sendRename = (body) => warnBeforeUnblinding((keys) => post("rename", { ...body, ...keys }));

// Each action resolves to the server's answer, or to null if the user thinks better of it.

async function rename({ name }, reviewers) {
  const others = reviewers.map((it) => it.name).filter((other) => other !== name);
  const to = await askForName(name, others);
  if (!to || to === name) return null;
  const merge = others.includes(to);
  const warning = `All that ${name} decided will count as decided by ${to}. Where both decided on a record, that becomes one opinion. This cannot be undone.`;
  if (merge && !(await choose(`Merge ${name} into ${to}?`, warning, [["Merge", true]])))
    return null;
  return sendRename({ name, to, merge });
}

async function invite({ name, invited }) {
  const warning = `The link that ${name} has now will stop working.`;
  if (invited && !(await choose("Make a new link?", warning, [["Make a new link", true]])))
    return null;
  const answer = await post("invite", { name });
  showLink(answer.link);
  return answer;
}

async function revoke({ name }) {
  const warning =
    "Their link stops working, and the records that they hold go to others. Their decisions stay.";
  return (
    (await choose(`Revoke the link for ${name}?`, warning, [["Revoke", true]])) &&
    post("revoke", { name })
  );
}

const release = ({ name }) => post("release", { name });

function entry(reviewer, perform) {
  const { name, invited, decisions, held } = reviewer;
  const isMe = name === state.me.name;
  const offer = (text, action) => button("", () => perform(action, reviewer), text);
  const access = isMe
    ? el("span.chip.yes", "You, the lead")
    : el("span.chip", invited ? "Has a link" : "No link");
  return el(
    "li",
    el(
      "div.stack",
      el("div.row", el("strong", { dir: "auto" }, name), access),
      el("small", plural(decisions, "decision"), held > 0 && ` · holds ${plural(held, "record")}`),
    ),
    el(
      "div.row.filters",
      { role: "group", "aria-label": name },
      held > 0 && offer("Release", release),
      offer("Rename or merge", rename),
      !isMe && offer(invited ? "New link" : "Make a link", invite),
      !isMe && invited && offer("Revoke", revoke),
    ),
  );
}

export async function teamView() {
  const list = el("ul.entries");
  let reviewers;

  function draw(answer) {
    if (!absorb(answer)) return;
    ({ reviewers } = answer);
    fill(
      list,
      reviewers.map((reviewer) => entry(reviewer, perform)),
    );
  }

  function perform(action, reviewer) {
    return action(reviewer, reviewers).then(draw).catch(showError);
  }

  const field = nameField({ "aria-label": "The reviewer's name", placeholder: "Name" });
  function onsubmit(event) {
    event.preventDefault();
    const name = field.value.trim();
    field.value = "";
    perform(invite, reviewers.find((it) => it.name === name) ?? { name });
  }

  draw(await get("reviewers"));
  const node = el(
    "div.view.narrow.stack",
    el("h1.unseen", "Team"),
    panel(
      "Invite a reviewer",
      el(
        "p.quiet",
        "Each reviewer gets a link of their own, which says who they are. Only you can change settings, add files and export what others decided.",
      ),
      el("form.row.invite", { onsubmit }, field, el("button.primary", "Make their link")),
    ),
    list,
    el(
      "small",
      "A record that a reviewer has open, or has in a batch, is held for them. Release gives it to the others.",
    ),
  );
  return { node };
}

/** In a project whose reviewers typed their names, the lead may be one of them. Asks once. */
export async function recogniseLead() {
  const key = `asked who leads ${state.session.name}`;
  if (!state.session.unnamed || localStorage.getItem(key)) return;
  const { me, reviewers } = absorb(await get("reviewers"));
  const others = reviewers.filter(({ name }) => name !== me.name);
  const to = await choose(
    "Are you one of these reviewers?",
    "You then go on under that name. You can also do this later, under Team.",
    others.map(({ name }) => [name, name]),
    "None of them",
  );
  localStorage.setItem(key, "yes");
  if (to) absorb(await sendRename({ name: me.name, to, merge: true }));
}
