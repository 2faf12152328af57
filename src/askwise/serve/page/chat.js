// The chat, and at /study the same with a goal card and without the agent's thoughts.

import { bubble, byId, call, make, reporting, shown } from "./common.js";
import { inspect } from "./inspector.js";
import { holdToTalk, play } from "./microphone.js";

const study = location.pathname.endsWith("/study");
const query = new URLSearchParams(location.search);
const remembered = `conversation at ${location.pathname}${location.search}`;
const [log, message] = [byId("log"), byId("message")];
let conversation;
let queue = Promise.resolve(); // turns go one at a time, in order
let failed = null; // a turn that may or may not have arrived, whose id is used again if it is sent again

const path = (rest = "") => `conversations/${conversation.id}${rest}`;
const newTurnId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
const inTurn = (job) => (queue = queue.then(reporting(job)));

function add(element) {
  log.append(element);
  log.scrollTop = log.scrollHeight;
  return element;
}

async function begin() {
  const chosen = { study, agent: query.get("agent") || null, label: query.get("label") || null };
  open(await call("POST", "conversations", chosen));
}

function open(overview) {
  conversation = overview;
  sessionStorage[remembered] = overview.id;
  byId("title").textContent = document.title = overview.domain;
  byId("microphone").hidden = !overview.speech;
  log.replaceChildren(bubble("agent", overview.greeting));
  if (study) showCard(overview.goal);
  inspect(overview);
  offer([]);
  for (const turn of overview.turns) {
    add(bubble("user", turn.user || "…"));
    showAnswer(turn);
  }
  showStanding();
}

function showCard({ constraints, questions }) {
  const { labels } = conversation;
  const wishes = Object.entries(constraints);
  byId("wishes").replaceChildren(...wishes.map(([role, value]) => make(
    "div", {}, make("dt", {}, labels[role]), make("dd", {}, value),
  )));
  if (!wishes.length) byId("wishes").append(make("div", {}, make("dd", {}, "Anything will do.")));
  const asked = questions.map((slot) => labels[slot]).join(" and the ");
  byId("questions").textContent = asked && `Also find out the ${asked}.`;
}

function showAnswer(turn) {
  const { act, result } = turn;
  const givenUp = act?.type === "closing"; // on this page there is nobody to pass the user on to
  const answer = bubble("agent", givenUp ? "Sorry, I cannot sort this out." : turn.text);
  if (result && act?.row != null) answer.classList.add("result");
  add(answer);
  inspect(conversation, turn);
  if (act) offer(act.type === "confirm_question" ? ["Yes", "No"] : result ? ["Thank you", "Anything else?"] : act.options);
}

function offer(choices) {
  const button = (text) => make("button", { onclick: () => { say(text); message.focus(); } }, shown(text));
  byId("choices").replaceChildren(...choices.map(button));
  log.scrollTop = log.scrollHeight;
}

function showStanding() {
  const over = conversation.status !== "open";
  const judged = conversation.success !== null || conversation.status === "deleted";
  for (const control of byId("composer").elements) control.disabled = over;
  message.placeholder = over ? "This chat has ended" : "Message";
  byId("finish").hidden = !study || judged;
  byId("again").hidden = study && !judged;
  if (!over) return message.focus();
  offer([]);
  if (study && !judged) return askForVerdict();
  if (study && conversation.success !== null) add(make("p", { className: "notice" }, "Thank you. Your answer has been saved."));
  byId("again").focus();
}

function askForVerdict() {
  byId("recap").textContent = Object.values(conversation.goal.constraints).join(" · ");
  byId("verdict").returnValue = "";
  byId("verdict").showModal();
}

async function takeTurn(pending, send) {
  try {
    const turn = await send();
    pending.replaceWith(bubble("user", turn.user || "(nothing understood)"));
    showAnswer(turn);
    if (turn.done) {
      conversation.status = "closed";
      showStanding();
    }
    return turn;
  } catch (error) {
    pending.remove();
    if (error.status === 410 || error.status === 404) {
      conversation.status = error.status === 404 ? "deleted" : "expired";
      showStanding();
    }
    throw error;
  }
}

function say(text) {
  inTurn(async () => {
    if (!conversation) await begin();
    const turn = failed?.text === text ? failed : { text, turn_id: newTurnId() };
    const pending = add(bubble("user", text));
    failed = null;
    await takeTurn(pending, () => call("POST", path("/turns"), turn)).catch((error) => {
      failed = turn;
      message.value ||= text;
      throw error;
    });
  });
}

holdToTalk(byId("microphone"), (recording) => inTurn(async () => {
  const send = () => call("POST", path(`/audio?turn_id=${newTurnId()}`), recording);
  const turn = await takeTurn(add(bubble("user", "…")), send);
  await play(path(`/turns/${turn.number}/speech`));
}));

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  if (message.value.trim()) say(message.value.trim());
  message.value = "";
});
byId("again").addEventListener("click", () => inTurn(async () => {
  if (conversation?.status === "open" && log.children.length > 1) await call("POST", path("/end"), {}).catch(() => {});
  await begin();
}));
byId("finish").addEventListener("click", askForVerdict);
byId("verdict").addEventListener("close", ({ target: { returnValue } }) => {
  if (returnValue) inTurn(async () => open(await call("POST", path("/end"), { success: returnValue === "yes" })));
});
byId("inspect").addEventListener("click", ({ target }) => {
  target.setAttribute("aria-expanded", document.body.classList.toggle("inspecting"));
  log.scrollTop = log.scrollHeight;
});

document.body.classList.toggle("study", study);
byId("card").hidden = !study;
byId("inspect").hidden = byId("inspector").hidden = study;
inTurn(async () => {
  const id = sessionStorage[remembered];
  const earlier = id && await call("GET", `conversations/${id}`).catch(() => null);
  if (earlier && (earlier.status === "open" || (study && earlier.success === null))) open(earlier);
  else await begin();
});
