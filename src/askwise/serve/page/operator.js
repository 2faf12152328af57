// The operator's view.

import { bubble, byId, call, make, percent, reporting, request } from "./common.js";
import { actText } from "./inspector.js";

const PAGE = 50;
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
let listed = [];

function table(id, header, rows) {
  const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const body = make("tbody", {}, ...rows.map((cells) => row("td", cells)));
  byId(id).replaceChildren(rows.length ? make("table", {}, make("thead", {}, row("th", header)), body) : "None yet.");
}

function showMeasures(agents) {
  table("completion", ["Agent", "Version since", "Task", "Chats", "Completed", "Exchanges (deviation)", "Success"],
    agents.flatMap((each) => Object.entries(each.tasks).filter(([task], _, all) => all.length > 2 || task === "all")
      .map(([task, row]) => [
        each.agent, when(1000 * each.since), task, row.calls, percent(row.completion),
        `${row.exchanges.toFixed(1)} (${row.deviation.toFixed(1)})`,
        task === "all" && each.judged ? `${percent(each.success)} of ${each.judged}` : "",
      ])));
  table("precision", ["Agent", "Version since", "Chats", "Concept", "First", "Final", "Relative change"],
    agents.flatMap((each) => Object.entries(each.precision).filter(([, row]) => row.first !== null)
      .map(([concept, row]) => [
        each.agent, when(1000 * each.since), each.with_goal, concept, ...[row.first, row.final, row.change].map(percent),
      ])));
}

function outcome({ values }) {
  return make("div", { className: "outcome" }, Object.entries(values).map((pair) => pair.join("=")).join(", "));
}

const button = (text, handler) => make("button", { onclick: reporting(handler) }, text);

// The latest, and any whose outcome is not known. The export has them all.
function showBookings(bookings) {
  const isOpen = (each) => ["unknown", "cancelling"].includes(each.status);
  const shown = bookings.reverse().filter((each, place) => place < PAGE || isOpen(each));
  table("bookings", ["Reference", "Status", "Booking", "Made", "Actions"], shown.map((each) => [
    each.reference, each.status,
    make("div", { className: "outcome" }, [...new Set([...Object.values(each.row), ...Object.values(each.values)])].filter(Boolean).join(", ")),
    when(each.made), each.status === "booked" && button("Cancel", () => cancel(each.reference)),
  ]));
}

async function cancel(reference) {
  if (!confirm(`Cancel booking ${reference}? Its caller will not be told.`)) return;
  await request("DELETE", `operator/bookings/${encodeURIComponent(reference)}`);
  await refresh();
}

function showList() {
  table("conversations", ["Began", "Agent", "Channel", "Label", "Turns", "Status", "Success", "Result", "Actions"], listed.map((each) => [
    when(each.began), each.agent, each.channel, each.label, each.turns,
    each.operation ? `${each.status}: not told how a booking came out` : each.status,
    { true: "yes", false: "no" }[each.success], each.result && outcome(each.result),
    make("span", {}, each.channel !== "confirmer" && button("Read", () => read(each.id)), " ", button("Delete", () => remove(each.id))),
  ]));
}

async function listMore() {
  const page = await call("GET", `operator/conversations?count=${PAGE}${listed.length ? `&before=${listed.at(-1).id}` : ""}`);
  listed.push(...page);
  byId("more").hidden = page.length < PAGE;
  showList();
}

async function read(id) {
  const { greeting, goal, turns, labels } = await call("GET", `operator/conversations/${id}`);
  const notice = (text) => make("p", { className: "notice" }, text);
  const wishes = Object.entries(goal?.constraints ?? {}).map(([role, value]) => `${labels[role]} ${value}`);
  byId("log").replaceChildren(
    notice(goal ? `Goal: ${wishes.join(", ")}` : "No goal was given."),
    bubble("agent", greeting),
    ...turns.flatMap((turn) => [
      bubble("user", turn.user || "…"), notice(`${actText(turn.heard)}. ${turn.reason}`), bubble("agent", turn.text),
    ]),
  );
  byId("reader").showModal();
}

async function remove(id) {
  if (!confirm("Delete this conversation for good?")) return;
  await call("DELETE", `operator/conversations/${id}`);
  await refresh();
}

async function refresh() {
  listed = [];
  await listMore();
  byId("problems").replaceChildren(...(await call("GET", "operator/problems")).map((text) => make("p", {}, text)));
  showBookings(await call("GET", "operator/bookings"));
  showMeasures(await call("GET", "operator/measures"));
}

for (const each of document.querySelectorAll("[data-export]")) {
  each.addEventListener("click", reporting(async () => {
    const href = URL.createObjectURL(await (await request("GET", `operator/${each.dataset.export}`)).blob());
    make("a", { href, download: each.dataset.name }).click();
  }));
}
byId("more").addEventListener("click", reporting(listMore));
byId("refresh").addEventListener("click", reporting(refresh));
reporting(refresh)();
