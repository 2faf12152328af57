// The panel beside the chat: the reason for the last action, and the task graph with each role's beliefs.

import { byId, make, percent, shown } from "./common.js";

const STATUS = { ACTIVE: "active", OPEN: "open", PASSIVE: "settled", BLOCKED: "blocked" };

export function inspect(conversation, turn) {
  const { graph, labels } = conversation;
  const roles = turn?.roles ?? conversation.roles;
  const act = turn?.act;
  const asked = act && act.type !== "inform" ? act.request[0] ?? Object.keys(act.inform)[0] : null;
  byId("reason").textContent = turn?.reason ?? "Nothing is known yet, so it opens with a greeting.";
  byId("heard").textContent = turn ? `It heard ${actText(turn.heard)}.` : "";
  byId("graph").replaceChildren(node(graph));

  function node({ role, all, one, when = {}, task }) {
    const conditions = Object.entries(when).map(([name, values]) => `if ${labels[name]} is ${values.join(" or ")}`);
    const title = [task, one && "one of", all && !task && "all of", ...conditions].filter(Boolean).join(", ");
    const below = role ? [leaf(role)] : (all ?? one).map(node);
    if (!title) return below[0];
    const blocked = below.every((each) => each.classList.contains("blocked"));
    const heading = make("span", { className: "branch" }, title);
    return make("li", { className: blocked ? "blocked" : "" }, heading, make("ul", {}, ...below));
  }

  function leaf(role) {
    const { status, beliefs } = roles[role];
    const word = STATUS[role === asked && status === "OPEN" ? "ACTIVE" : status];
    const head = make("div", {}, make("strong", {}, labels[role]), make("span", { className: "status" }, word));
    const bars = Object.entries(beliefs).sort((a, b) => b[1] - a[1]).map(([value, chance]) => make(
      "label", { className: "belief" },
      make("span", { title: shown(value) }, shown(value)), make("progress", { value: chance }), make("span", {}, percent(chance)),
    ));
    return make("li", { className: `role ${word}` }, head, ...bars);
  }
}

export function actText({ type, request, inform }) {
  return `${type}(${[...request, ...Object.entries(inform).map(([slot, value]) => `${slot}=${shown(value)}`)].join(", ")})`;
}
