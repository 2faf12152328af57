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

function showList() {
  const button = (text, handler) => make("button", { onclick: reporting(handler) }, text);
  table("conversations", ["Began", "Agent", "Channel", "Label", "Turns", "Status", "Success", "Result", "Actions"], listed.map((each) => [
    when(each.began), each.agent, each.channel, each.label, each.turns, each.status,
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
  showMeasures(await call("GET", "operator/measures"));
}

for (const button of document.querySelectorAll("[data-export]")) {
  button.addEventListener("click", reporting(async () => {
    const format = button.dataset.export;
    const href = URL.createObjectURL(await (await request("GET", `operator/export?format=${format}`)).blob());
    make("a", { href, download: `conversations.${format}` }).click();
  }));
}
byId("more").addEventListener("click", reporting(listMore));
byId("refresh").addEventListener("click", reporting(refresh));
reporting(refresh)();
