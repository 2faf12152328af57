// What the parts of the operator's view share.

import { byId, make, request } from "../common.js";

export const CHANNELS = { api: "Web or API", rasa: "Chat widget", twilio: "Twilio", voicexml: "VoiceXML", confirmer: "Confirmer" };
export const ENDINGS = { open: "Still open", closed: "Said goodbye", left: "Left", expired: "Went idle", "handed off": "Handed off" };
export const OUTCOMES = { completed: "Completed", cancelled: "Cancelled", looked_up: "Only looked up", nothing: "No result" };

export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
// A booking has its details by name. A result that is only found has its row and its values.
export const inWords = ({ details, row, values }) => Object.entries(details ?? { ...values, ...row })
  .filter(([, value]) => value).map(([name, value]) => `${name}: ${value}`).join(", ");
export const linkTo = (id, text) => make("a", { href: `#conversation=${encodeURIComponent(id)}` }, text);

// Wraps a handler, so that what goes wrong in it is shown in view, and above any dialog.
export const guarded = (handler) => async (...parts) => {
  byId("problem").textContent = "";
  try {
    await handler(...parts);
  } catch (error) {
    (document.querySelector("dialog[id][open]") ?? document.body).append(byId("problem"));
    byId("problem").textContent = error.message;
  }
};

export const button = (text, handler) => make("button", { type: "button", onclick: guarded(handler) }, text);

// Of several requests for one part of the page, only the last is shown, whichever is answered last.
export function latestOnly(load, show) {
  let started = 0;
  return async (...parts) => {
    const own = ++started;
    const loaded = await load(...parts);
    if (own === started) show(loaded);
  };
}

// On a phone each row becomes a card, in which a cell shows its column's name.
export function table(header, rows, empty = "None.") {
  if (!rows.length) return make("p", { className: "quiet" }, empty);
  const cell = (content, place) => {
    const element = make("td", {}, content);
    element.dataset.column = header[place];
    return element;
  };
  const head = make("thead", {}, make("tr", {}, ...header.map((name) => make("th", {}, name))));
  return make("table", {}, head, make("tbody", {}, ...rows.map((cells) => make("tr", {}, ...cells.map(cell)))));
}

// The filters of these forms, as a query. Dates are whole days in the operator's own time zone.
export function query(...forms) {
  const given = new URLSearchParams(forms.flatMap((id) => [...new FormData(byId(id))]).filter(([, value]) => value));
  for (const [name, days] of [["since", 0], ["until", 1]].filter(([name]) => given.has(name))) {
    const midnight = new Date(`${given.get(name)}T00:00`);
    midnight.setDate(midnight.getDate() + days);
    given.set(name, midnight.toISOString());
  }
  return given;
}

export async function download(name, ...requested) {
  const href = URL.createObjectURL(await (await request(...requested)).blob());
  make("a", { href, download: name }).click();
}
