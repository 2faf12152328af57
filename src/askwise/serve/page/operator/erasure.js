// Finds all that there is of one person, shows it, and erases it.

import { byId, call, make } from "../common.js";
import { CHANNELS, button, counted, guarded, inWords, when } from "./shared.js";

const counts = ({ conversations, bookings }) => `${counted(conversations.length, "conversation")} and ${counted(bookings.length, "booking")}`;
const remarks = ({ left }) => left.map((text) => make("p", { className: "quiet" }, text));
const ticked = (id, text) => make("label", { className: "trace" }, make("input", { type: "checkbox", checked: true, value: id }), text);

async function find(event) {
  event.preventDefault();
  const person = event.target.elements.person.value;
  const found = await call("POST", "operator/erasures", { person, dry_run: true });
  const traces = [
    ...found.conversations.map((each) => ticked(each.id, `${when(each.began)}, with ${each.agent}, ${CHANNELS[each.channel]}, ${counted(each.turns, "turn")}: ${each.details.join(", ") || "no name"}`)),
    ...found.bookings.map((each) => ticked(each.id, `Booking ${each.reference} (${each.status}): ${inWords(each)}`)),
  ];
  const advice = "Untick what is somebody else's, which keeps a conversation and its bookings together. A booking that stands is cancelled. This cannot be undone.";
  byId("traces").replaceChildren(
    make("p", {}, `Found ${counts(found)}. `, traces.length > 0 && advice), ...traces, ...remarks(found),
    make("p", { className: "actions" }, traces.length > 0 && button("Erase these", () => erase(person))),
  );
}

async function erase(person) {
  const keep = [...byId("traces").querySelectorAll("input:not(:checked)")].map(({ value }) => value);
  const erased = await call("POST", "operator/erasures", { person, keep });
  byId("person").reset();
  byId("traces").replaceChildren(make("p", {}, `Erased ${counts(erased)}.`), ...remarks(erased));
  dispatchEvent(new Event("storechange"));
}

byId("person").addEventListener("submit", guarded(find));
byId("erase").addEventListener("click", () => {
  byId("person").elements.person.value = byId("search").elements.q.value;
  byId("traces").replaceChildren();
  byId("eraser").showModal();
  byId("person").elements.person.focus();
});
