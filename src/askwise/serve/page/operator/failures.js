// Where each agent fails, saying what a failed sentence meant, and answering a question that it could not.

import { byId, call, make, percent, request, shown } from "../common.js";
import { ENDINGS, OUTCOMES, button, counted, download, guarded, inWords, latestOnly, linkTo, query, table, when } from "./shared.js";

const lessons = {};  // by agent and kind of file
const answers = {};  // by agent
let teaching, answering;

function card(name, title, header, rows) {
  return make("div", { className: `wide ${name}` }, make("h4", {}, title), table(header, rows));
}

function ofAgent(each) {
  const times = (one) => [linkTo(one.example, one.text), one.times];
  return make("div", { className: "agent-failures" },
    make("h3", {}, each.agent, make("span", { className: "quiet" }, ` ${counted(each.chats, "chat")} over`)),
    make("div", { className: "cards" },
      card("endings", "How chats ended", ["Ending", "Chats", "Share"], each.endings.map((one) => [
        `${ENDINGS[one.status]}: ${OUTCOMES[one.outcome].toLowerCase()}`, one.chats, percent(one.chats / each.chats),
      ])),
      card("left-at", "Where people left without a result", ["The agent was", "Chats"], each.left_at.map(times)),
      card("not-understood", "Sentences that were not understood", ["Sentence", "Times", ""], each.not_understood.map((one) => [
        ...times(one), button("It meant…", () => teach(each.agent, one)),
      ])),
      card("unanswered", "Questions that nothing answered", ["Question", "Times", ""], each.unanswered.map((one) => [
        ...times(one), button("Answer it…", () => answer(each.agent, one)),
      ])),
      card("unmet", "Wishes that could not be met", ["Wish", "Times", ""], each.unmet.map((one) => [
        ...times(one), button("It meant…", () => teach(each.agent, { ...one, text: one.text.replace(/^[^:]*: /, "") })),
      ])),
      card("corrected", "Values that people corrected", ["The agent had", "Times"], each.corrected.map(times)),
      card("limited", "Callers who met the limit on bookings", ["Caller", "Times"], each.limited.map(times)),
      card("unknown", "Bookings whose outcome is not known", ["Booking", "Since", ""], each.unknown.map((one) => [
        linkTo(one.conversation, `${one.status === "cancelling" ? `To cancel ${one.reference}: ` : ""}${inWords(one)}`), when(one.made),
        make("span", { className: "actions" },
          button("It went through…", () => settle(one, true)), button("It did not…", () => settle(one, false))),
      ]))));
}

async function settle(booking, done) {
  const needsReference = done && booking.status === "unknown";
  const question = `Have you seen in your own system that this ${done ? "went" : "did not go"} through?\n${inWords(booking)}`;
  const answer = needsReference ? prompt(`${question}\nGive its reference there:`) : confirm(question);
  if (!answer) return;
  await request("POST", `operator/operations/${booking.id}`, { done, reference: needsReference ? answer : null });
  dispatchEvent(new Event("storechange"));
}

export const showFailures = latestOnly(
  () => call("GET", `operator/failures?${query("period")}`),
  (agents) => byId("failures").replaceChildren(...(agents.length ? agents.map(ofAgent) : [table([], [], "No chat is over yet.")])),
);

async function teach(agent, sentence) {
  const roles = await call("GET", `operator/roles?${new URLSearchParams({ agent })}`);
  const { text, role, value } = byId("lesson").elements;
  teaching = { agent, roles, asked: sentence.role || null };
  role.replaceChildren(...Object.entries(roles).map(([name, { label }]) => new Option(label, name, false, name === sentence.role)));
  [text.value, value.value] = [sentence.text, ""];
  listValues();
  byId("teacher").showModal();
  value.focus();
}

function listValues() {
  const values = teaching.roles[byId("lesson").elements.role.value]?.values ?? [];
  byId("values").replaceChildren(...values.map((value) => new Option(shown(value))));
}

byId("lesson").elements.role.addEventListener("change", listValues);
byId("lesson").addEventListener("submit", guarded(async (event) => {
  event.preventDefault();
  const [{ agent, asked }, format] = [teaching, event.submitter.value];
  const lesson = { ...Object.fromEntries(new FormData(event.target)), asked };
  const all = [...(lessons[`${format} ${agent}`] ?? []).filter(({ text }) => text !== lesson.text), lesson];
  await download(format === "synonyms" ? "synonyms.yaml" : "examples.csv", "POST", `operator/lessons?format=${format}`, { agent, lessons: all });
  lessons[`${format} ${agent}`] = all;
  byId("teacher").close();
}));

function answer(agent, question) {
  const { ask, answer: reply } = byId("entry").elements;
  answering = agent;
  [ask.value, reply.value] = [`${question.text}?`, ""];
  byId("answerer").showModal();
  reply.focus();
}

byId("entry").addEventListener("submit", guarded(async (event) => {
  event.preventDefault();
  const [agent, entry] = [answering, Object.fromEntries(new FormData(event.target))];
  const faq = [...(answers[agent] ?? []).filter(({ ask }) => ask !== entry.ask), entry];
  await download("faq.yaml", "POST", "operator/faq", { faq });
  answers[agent] = faq;
  byId("answerer").close();
}));
