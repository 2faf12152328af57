// The operator's view.

import { byId, call, make, request } from "../common.js";
import { followAddress, listAgain, listAnew, listMore } from "./conversations.js";
import { showFailures } from "./failures.js";
import { showMeasures } from "./measures.js";
import { CHANNELS, ENDINGS, OUTCOMES, button, download, guarded, inWords, latestOnly, table, when } from "./shared.js";

const TYPING_PAUSE = 300;  // milliseconds

const showBookings = latestOnly(() => call("GET", "operator/bookings?latest=50"), (bookings) => {
  byId("bookings").replaceChildren(table(["Reference", "Status", "Booking", "Made", ""], bookings.reverse().map((each) => [
    each.reference, each.status, inWords(each), when(each.made), each.status === "booked" && button("Cancel", () => cancel(each)),
  ])));
});

async function cancel(booking) {
  if (!confirm(`Cancel booking ${booking.reference}: ${inWords(booking)}? Its caller will not be told.`)) return;
  await request("DELETE", `operator/bookings/${encodeURIComponent(booking.reference)}`);
  await refresh();
}

async function showProblems() {
  byId("problems").replaceChildren(...(await call("GET", "operator/problems")).map((text) => make("p", {}, text)));
}

async function showAgents() {
  const [names, { agent }] = [await call("GET", "operator/agents"), byId("period").elements];
  agent.append(...names.filter((name) => ![...agent.options].some(({ value }) => value === name)).map((name) => new Option(name, name)));
}

async function refresh() {
  await listAgain();  // alone, so that a missing token is asked for before anything else is tried
  await Promise.all([showAgents(), showProblems(), showFailures(), showMeasures(), showBookings()]);
}

for (const [name, words] of Object.entries({ channel: CHANNELS, status: ENDINGS, outcome: OUTCOMES })) {
  byId("search").elements[name].append(...Object.entries(words).map(([value, text]) => new Option(text, value)));
}
let typing;
const searchIn = (delay) => (event) => {
  event.preventDefault();
  clearTimeout(typing);
  typing = setTimeout(guarded(listAnew), delay);
};
byId("search").addEventListener("input", searchIn(TYPING_PAUSE));
byId("search").addEventListener("submit", searchIn(0));
byId("period").addEventListener("change", guarded(() => Promise.all([listAnew(), showFailures(), showMeasures()])));
for (const each of document.querySelectorAll("[data-export]")) {
  each.addEventListener("click", guarded(() => download(each.dataset.name, "GET", `operator/${each.dataset.export}`)));
}
for (const each of document.querySelectorAll("[data-section]")) {
  each.addEventListener("click", () => byId(each.dataset.section).scrollIntoView());
}
byId("more").addEventListener("click", guarded(listMore));
byId("refresh").addEventListener("click", guarded(refresh));
byId("problem").addEventListener("click", () => byId("problem").replaceChildren());
byId("sign-out").addEventListener("click", () => {
  sessionStorage.removeItem("token");
  location.reload();
});
addEventListener("storechange", guarded(refresh));
addEventListener("hashchange", guarded(followAddress));
guarded(async () => {
  await refresh();
  await followAddress();
})();
