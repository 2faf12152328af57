// The list of conversations, and the reader of one.

import { bubble, byId, call, make, request } from "../common.js";
import { CHANNELS, ENDINGS, OUTCOMES, button, counted, download, inWords, latestOnly, linkTo, query, table, when } from "./shared.js";

const PAGE = 50, MOST = 1000;
let listed = [];

const ending = (each) => ENDINGS[each.status] + (each.operation ? ", and not told how a booking came out" : "");
const verdict = (each) => ({ true: "a success, says the user", false: "a failure, says the user" })[each.success];

const since = ({ status }) => (status === "booked" ? "" : ` (since ${status})`);

// The bookings that a conversation has made, as they stand now, or else the result that it ended with.
function results({ bookings, result }) {
  return (bookings.length ? bookings : [result].filter(Boolean)).map((one) => (
    `${inWords(one)}${one.reference ? `; reference ${one.reference}` : ""}${one.status ? since(one) : ""}`));
}

const result = (each) => [each.outcome !== "completed" && OUTCOMES[each.outcome], ...results(each), verdict(each)].filter(Boolean).join("; ");

async function load(count, kept) {
  const chosen = query("period", "search");
  chosen.set("count", count);
  if (kept.length) chosen.set("before", kept.at(-1).id);
  const response = await request("GET", `operator/conversations?${chosen}`);
  const fresh = (await response.json()).filter((each) => !kept.some(({ id }) => id === each.id));
  return { all: [...kept, ...fresh], total: Number(response.headers.get("X-Total-Count")) };
}

function show({ all, total }) {
  listed = all;
  byId("total").textContent = counted(total, "conversation") + (all.length < total ? `, of which the latest ${all.length} are shown` : "");
  byId("more").hidden = all.length >= total;
  byId("conversations").replaceChildren(table(
    ["Began", "Agent", "Channel", "Label", "Turns", "Ending", "Result", ""],
    all.map((each) => {
      const isChat = each.channel !== "confirmer";
      return [
        isChat ? linkTo(each.id, when(each.began)) : when(each.began), each.agent, CHANNELS[each.channel], each.label,
        each.turns, ending(each), isChat && result(each),
        make("span", { className: "actions" },
          isChat && button("Read", () => { location.hash = `conversation=${each.id}`; }),
          button("Delete", () => remove(`this conversation: ${named(each)}`, `conversations/${each.id}`))),
      ];
    }),
    "None was found.",
  ));
}

const list = latestOnly(load, show);
export const listAnew = () => list(PAGE, []);
export const listMore = () => list(PAGE, listed);
// As many as before, so that the operator keeps their place.
export const listAgain = () => list(Math.min(Math.max(listed.length, PAGE), MOST), []);

function named(each) {
  return [when(each.began), `with ${each.agent}`, each.label && `label ${each.label}`, counted(each.turns, "turn"), `id ${each.id.slice(0, 8)}`]
    .filter(Boolean).join(", ");
}

async function remove(what, path) {
  const { deleted: count } = await call("DELETE", `operator/${path}${path.includes("?") ? "&" : "?"}dry_run=true`);
  if (!confirm(`Delete ${what}?\nThat is ${counted(count, "conversation")}. This cannot be undone. A booking that stands is kept.`)) return;
  const { deleted, left } = await call("DELETE", `operator/${path}`);
  byId("deleted").textContent = `Deleted ${counted(deleted, "conversation")}. ${left ?? ""}`;
  addEventListener("click", () => byId("deleted").replaceChildren(), { once: true, capture: true });
  byId("reader").close();
  dispatchEvent(new Event("storechange"));
}

function showReader({ about, greeting, goal, turns, labels, booking, understood, has_sender: hasSender }) {
  const wishes = Object.entries(goal?.constraints ?? {}).map(([role, value]) => `${labels[role]}: ${goal.relations[role] ?? ""}${value}`);
  const facts = {
    Began: when(about.began),
    Agent: about.agent,
    Channel: CHANNELS[about.channel],
    Label: about.label,
    Ending: [ending(about), verdict(about)].filter(Boolean).join("; "),
    [booking || about.bookings.length ? "Booked" : "Result"]: results(about).join("\n") || OUTCOMES[about.outcome],
    Goal: wishes.join("; "),
    Id: linkTo(about.id, about.id),
  };
  byId("about").replaceChildren(...Object.entries(facts).filter(([, fact]) => fact)
    .flatMap(([name, fact]) => [make("dt", {}, name), make("dd", {}, fact)]));
  byId("log").replaceChildren(bubble("agent", greeting), ...turns.flatMap((turn, place) => [
    bubble("user", turn.user || "…"),
    make("p", { className: "notice", title: turn.reason }, understood[place] ? `Understood as ${understood[place]}` : "Not understood"),
    bubble("agent", turn.text),
  ]));
  const [path, label] = [`conversations/${about.id}`, about.label];
  byId("reader-actions").replaceChildren(...[
    turns.length && button("Save as a test", () => download(`conversation-${about.id.slice(0, 8)}.yaml`, "GET", `operator/${path}/test`)),
    button("Delete", () => remove(`this conversation: ${named(about)}`, path)),
    hasSender && button("Delete all of this sender", () => remove("every conversation of this sender", `${path}?same_sender=true`)),
    label && button("Delete all with this label", () => remove(`every conversation with the label ${label}`, `conversations?${new URLSearchParams({ label })}`)),
  ].filter(Boolean));
  if (!byId("reader").open) byId("reader").showModal();
}

// The address says which conversation is open, so that each has a link.
export async function followAddress() {
  const id = new URLSearchParams(location.hash.slice(1)).get("conversation");
  if (id) showReader(await call("GET", `operator/conversations/${encodeURIComponent(id)}`));
  else byId("reader").close();
}

byId("reader").addEventListener("close", () => byId("reader").open || history.replaceState(null, "", location.pathname));
