// The panel beside the chat: the reason for the last action, and the task graph with each role's beliefs.

import { byId, make, percent, shown } from "./common.js";

const STATUS = { ACTIVE: "active", OPEN: "open", PASSIVE: "settled", BLOCKED: "blocked" };

export function inspect(conversation, turn) {
  const { graph, labels } = conversation;
  const roles = turn?.roles ?? conversation.roles;
  byId("reason").textContent = turn?.reason ?? "Nothing is known yet, so it opens with a greeting.";
  byId("heard").textContent = turn ? `It heard ${actText(turn.heard)}.` : "";
  byId("graph").replaceChildren(node(graph, false));

  // A branch is blocked by its own condition, even if a role in it is also on the way that is taken.
  function node({ role, all, one, when = {}, task }, isBelowBlocked) {
    const holds = ([name, values]) => values.some((value) => value.toLowerCase() === roles[name].value?.toLowerCase());
    const isClosed = isBelowBlocked || !Object.entries(when).every(holds);
    const conditions = Object.entries(when).map(([name, values]) => `if ${labels[name]} is ${values.join(" or ")}`);
    const title = [task, one && "one of", all && !task && "all of", ...conditions].filter(Boolean).join(", ");
    const below = role ? [leaf(role, isClosed)] : (all ?? one).map((child) => node(child, isClosed));
    if (!title) return below[0];
    const blocked = below.every((each) => each.classList.contains("blocked"));
    const heading = make("span", { className: "branch" }, title, blocked && " (blocked)");
    return make("li", { className: blocked ? "blocked" : "" }, heading, make("ul", {}, ...below));
  }

  function leaf(role, isClosed) {
    const { status, value: taken, beliefs: all } = isClosed ? { status: "BLOCKED", beliefs: {} } : roles[role];
    const beliefs = status === "PASSIVE" && taken ? { [taken]: all[taken] ?? 1 } : all;  // its rivals are not settled
    const word = STATUS[status];
    const head = make("div", {}, make("strong", {}, labels[role]), make("span", { className: "status" }, word));
    const bars = Object.entries(beliefs).sort((a, b) => b[1] - a[1]).map(([value, chance]) => make(
      "label", { className: "belief" },
      make("span", { title: shown(value) }, shown(value)), make("progress", { value: chance }), make("span", {}, percent(chance)),
    ));
    return make("li", { className: `role ${word}` }, head, ...bars);
  }
}

function actText({ type, request, inform, wishes, refuse, others = [] }) {
  const wish = ([slot, value]) => {
    const [, among = [], bounds = []] = wishes?.[slot] ?? [];
    return bounds.map((bound) => slot + bound.join("")).join(", ") || `${slot}=${among.join("|") || shown(value)}`;
  };
  const other = ([kind, slot, value, , relation]) => [kind, slot, relation !== "=" && relation, value].filter(Boolean).join(" ");
  const parts = [...request, ...Object.entries(inform).map(wish), ...refuse.map((pair) => pair.join("≠")), ...others.map(other)];
  return `${type}(${parts.join(", ")})`;
}
