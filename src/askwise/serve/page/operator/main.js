// The operator's view.

import { byId, call, make } from "../common.js";
import { followAddress, listAgain, listAnew, listMore } from "./conversations.js";
import { showDiary, showFirstPage } from "./diary.js";
import "./erasure.js";
import { showFailures } from "./failures.js";
import { showMeasures } from "./measures.js";
import { CHANNELS, ENDINGS, OUTCOMES, download, guarded } from "./shared.js";

const TYPING_PAUSE = 300;  // milliseconds

async function showProblems() {
  byId("problems").replaceChildren(...(await call("GET", "operator/problems")).map((text) => make("p", {}, text)));
}

async function showAgents() {
  const [names, { agent }] = [await call("GET", "operator/agents"), byId("period").elements];
  agent.append(...names.filter((name) => ![...agent.options].some(({ value }) => value === name)).map((name) => new Option(name, name)));
}

function exported(route) {
  const agent = byId("period").elements.agent.value;
  return agent && route.includes("?") ? `${route}&${new URLSearchParams({ agent })}` : route;
}

// A reload keeps the searches. They stay out of the address, and so out of the browser's history.
function keepSearches() {
  for (const field of document.querySelectorAll("#search [name=q], #diary [name=q]")) {
    const name = `words of ${field.form.id}`;
    field.value = sessionStorage[name] ?? "";
    field.addEventListener("input", () => { sessionStorage[name] = field.value; });
  }
}

async function refresh() {
  await listAgain();  // alone, so that a missing token is asked for before anything else is tried
  await Promise.all([showAgents(), showProblems(), showFailures(), showMeasures(), showDiary()]);
}

for (const [name, words] of Object.entries({ channel: CHANNELS, status: ENDINGS, outcome: OUTCOMES })) {
  byId("search").elements[name].append(...Object.entries(words).map(([value, text]) => new Option(text, value)));
}
for (const [id, search] of [["search", listAnew], ["diary", showFirstPage]]) {
  let typing;
  for (const [type, delay] of [["input", TYPING_PAUSE], ["submit", 0]]) {
    byId(id).addEventListener(type, (event) => {
      event.preventDefault();
      clearTimeout(typing);
      typing = setTimeout(guarded(search), delay);
    });
  }
}
byId("period").addEventListener("change", guarded(() => Promise.all([listAnew(), showFailures(), showMeasures(), showFirstPage()])));
for (const each of document.querySelectorAll("[data-export]")) {
  each.addEventListener("click", guarded(() => download(each.dataset.name, "GET", `operator/${exported(each.dataset.export)}`)));
}
for (const each of document.querySelectorAll("[data-section]")) {
  each.addEventListener("click", () => byId(each.dataset.section).scrollIntoView());
}
byId("more").addEventListener("click", guarded(listMore));
byId("refresh").addEventListener("click", guarded(refresh));
byId("problem").addEventListener("click", () => byId("problem").replaceChildren());
byId("sign-out").addEventListener("click", () => {
  sessionStorage.clear();
  location.reload();
});
addEventListener("storechange", guarded(refresh));
addEventListener("hashchange", guarded(followAddress));
keepSearches();
guarded(async () => {
  await refresh();
  await followAddress();
})();
