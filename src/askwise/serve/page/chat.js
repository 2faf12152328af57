// The chat, and at /study the same with a goal card and without the agent's thoughts.

import { reminder, showCards } from "./cards.js";
import { bubble, byId, call, make, reporting } from "./common.js";
import { inspect } from "./inspector.js";
import { holdToTalk, play } from "./microphone.js";

const study = location.pathname.endsWith("/study");
const query = new URLSearchParams(location.search);
const remembered = `conversation at ${location.pathname}${location.search}`;
const lastChat = `before the ${remembered}`;
const [log, message] = [byId("log"), byId("message")];
let conversation;
let queue = Promise.resolve(); // turns go one at a time, in order
let failed = null; // a turn that may or may not have arrived, whose id is used again if it is sent again
let seen = { turns: 0, promptId: 0, bookings: [] }; // what the page shows
let leaving = new AbortController(); // ends the requests of a chat that the user has left

const WATCH_MS = 4000, TURN_MS = 30000, END_MS = 3000;
const RELATIONS = { "<": "under", "<=": "at most", ">": "over", ">=": "at least" };
const IN_TIME = { "<": "before", "<=": "no later than", ">": "after", ">=": "no earlier than" };

const path = (rest = "") => `conversations/${conversation.id}${rest}`;
const newTurnId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
const within = (ms) => AbortSignal.any([leaving.signal, AbortSignal.timeout(ms)]);

function inTurn(job, { signal } = leaving) {
  queue = queue.then(reporting(() => signal.aborted || job().catch((error) => { if (!signal.aborted) throw error; })));
}

function add(element) {
  log.append(element);
  log.scrollTop = log.scrollHeight;
  return element;
}

async function begin() {
  const chosen = { study, agent: query.get("agent") || null, label: query.get("label") || null };
  open(await call("POST", "conversations", chosen));
}

// Only a conversation that the server does not have is replaced. After any other failure it can be tried again.
async function resume() {
  const id = sessionStorage[remembered];
  const earlier = id && await call("GET", `conversations/${id}`).catch((error) => {
    if (error.status === 404) return null;
    byId("choices").replaceChildren(make("button", { onclick: () => inTurn(resume) }, "Try again"));
    throw error;
  });
  const isSpent = earlier && (study ? earlier.success !== null : earlier.status !== "open" && !earlier.turns.length);
  if (earlier && !isSpent) open(earlier);
  else await begin();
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
  seen = { turns: overview.turns.length, promptId: overview.prompt_id };
  showBookings(overview.bookings);
  showStanding();
  remind();
}

// Shows what has happened elsewhere, or in a turn whose answer was lost. Returns whether there were such turns.
async function catchUp() {
  const before = seen;
  const { turns, bookings } = await call("GET", path("/bookings"), undefined, within(END_MS));
  const overview = turns > seen.turns && await call("GET", path(), undefined, within(TURN_MS));
  if (before !== seen) return false;  // the page has gone on meanwhile
  if (!overview) showBookings(bookings);
  else {
    if (message.value === failed?.text) message.value = "";
    failed = null;
    open(overview);
  }
  return Boolean(overview);
}

function watch() {
  const isWorthIt = conversation?.status === "open" ? seen.turns || failed : seen.bookings.length;
  if (isWorthIt && !document.hidden && !isWaiting()) catchUp().catch(() => {});
}

function wishesOf({ constraints, relations }) {
  return Object.entries(constraints).map(([role, value]) => {
    const words = /^\W?[\d.,]+\W?$/.test(value) ? RELATIONS : IN_TIME;
    return [role, relations[role] ? `${words[relations[role]]} ${value}` : value];
  });
}

function showCard(goal) {
  const { labels } = conversation;
  const { questions } = goal;
  const wishes = wishesOf(goal);
  byId("wishes").replaceChildren(...wishes.map(([role, value]) => make(
    "div", {}, make("dt", {}, labels[role]), make("dd", {}, value),
  )));
  if (!wishes.length) byId("wishes").append(make("div", {}, make("dd", {}, "Anything will do.")));
  const asked = questions.map((slot) => labels[slot]).join(" and the ");
  byId("questions").textContent = asked && `Also find out the ${asked}.`;
}

function showAnswer(turn) {
  add(bubble("agent", turn.text));
  inspect(conversation, turn);
  offer(turn.choices, turn.expects === "choice");
}

function showBookings(bookings) {
  seen.bookings = bookings;
  showCards(bookings);
}

function offer(choices, areRows = false) {
  // The second half of a double click may land on the next turn's buttons.
  const choose = (event, { text }) => {
    if (event.detail > 1 || isWaiting()) return;
    say(text);
    message.focus();
  };
  const buttons = choices.map((each) => make("button", { onclick: (event) => choose(event, each) }, each.label));
  byId("choices").replaceChildren(...buttons);
  byId("choices").classList.toggle("rows", areRows);
  log.scrollTop = log.scrollHeight;
}

const isWaiting = () => byId("talk").getAttribute("aria-busy") === "true";

function showWaiting(waiting) {
  byId("talk").setAttribute("aria-busy", waiting);
  for (const button of byId("choices").children) button.disabled = waiting;
  log.querySelector(".waiting")?.remove();
  if (waiting) add(make("p", { className: "notice waiting", role: "status" }, "Waiting for the answer…"));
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
  byId("recap").textContent = wishesOf(conversation.goal).map(([, value]) => value).join(" · ");
  byId("verdict").returnValue = "";
  byId("verdict").showModal();
}

// Returns nothing if the answer was lost, and the page has been brought up to date in its place.
async function takeTurn(pending, send) {
  const { signal } = leaving;
  try {
    showWaiting(true);
    const turn = await send().finally(() => showWaiting(false));
    const hasGap = turn.number !== seen.turns + 1;
    pending.replaceWith(bubble("user", turn.user || "(nothing understood)"));
    showAnswer(turn);
    seen = { ...seen, turns: hasGap ? -1 : turn.number, promptId: turn.prompt_id };
    if (turn.done) {
      conversation.status = "closed";
      showStanding();
    }
    if (hasGap || turn.booking || seen.bookings.length || turn.acts.some(({ type }) => type === "unknown")) await catchUp().catch(() => {});
    return turn;
  } catch (error) {
    pending.remove();
    if (signal.aborted) throw error;
    if (error.status === 410 || error.status === 404) {
      conversation.status = error.status === 404 ? "deleted" : "expired";
      showStanding();
    }
    if (await catchUp().catch(() => false) && error.status !== 410) return null;
    throw error;
  }
}

// A turn answers the prompt that the page showed when it was given, whatever has come since.
function say(text) {
  const { promptId } = seen;
  inTurn(async () => {
    try {
      if (!conversation) await resume();
      if (failed && failed.text !== text && await catchUp()) throw new Error("Your last message did arrive. Please read the answer first.");
    } catch (error) {
      message.value ||= text;
      throw error;
    }
    const turn = failed?.text === text ? failed : { text, turn_id: newTurnId(), prompt_id: promptId };
    const { signal } = leaving;
    failed = null;
    await takeTurn(add(bubble("user", text)), () => call("POST", path("/turns"), turn, within(TURN_MS))).catch((error) => {
      if (!signal.aborted) [failed, message.value] = [turn, message.value || text];
      throw error;
    });
  });
}

holdToTalk(byId("microphone"), () => {
  const address = `/audio?turn_id=${newTurnId()}&prompt_id=${seen.promptId}`;
  return (recording) => inTurn(async () => {
    await takeTurn(add(bubble("user", "…")), () => call("POST", path(address), recording, leaving.signal));
    await play(path(`/turns/${seen.turns}/speech`));
  });
});

async function beginAgain(wasWaiting) {
  if (conversation && (seen.turns || failed || wasWaiting)) {
    if (!study) sessionStorage[lastChat] = conversation.id;
    if (conversation.status === "open") await call("POST", path("/end"), {}, within(END_MS)).catch(() => {});
  }
  failed = null;
  await begin();
}

// Until the new chat has a turn, and also after a reload. It is fetched, since a last yes may have gone unanswered.
async function remind() {
  const id = !seen.turns && sessionStorage[lastChat];
  const words = id && await call("GET", `conversations/${id}/bookings`, undefined, within(TURN_MS)).then(
    ({ bookings }) => reminder(bookings),
    ({ status }) => status !== 404 && "If you agreed to a booking in your last chat, it may have been made. Reload this page to see.",
  );
  if (words && !log.querySelector(".reminder")) add(make("p", { className: "notice reminder", role: "status" }, words));
}

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  if (message.value.trim()) say(message.value.trim());
  message.value = "";
});
byId("again").addEventListener("click", () => {
  const wasWaiting = isWaiting();
  leaving.abort();
  [leaving, queue] = [new AbortController(), Promise.resolve()];
  inTurn(() => beginAgain(wasWaiting));
});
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
inTurn(resume);
setInterval(watch, WATCH_MS);
document.addEventListener("visibilitychange", watch);
