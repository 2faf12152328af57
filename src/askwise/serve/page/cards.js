// A card for each booking of the conversation, as the ledger has it.

import { byId, make } from "./common.js";

const STATUS = {
  booked: "Booked", moved: "Moved", cancelled: "Cancelled", unknown: "Not confirmed yet", cancelling: "Being cancelled",
};
let shown;

export function showCards(bookings) {
  if (shown === (shown = JSON.stringify(bookings))) return;  // or a screen reader would read them again
  byId("booking").hidden = !bookings.length;
  byId("booking").replaceChildren(...bookings.map(({ status, text, reference }) => make(
    "p", { className: status }, make("strong", {}, STATUS[status]), reference && `, reference ${reference}`, `: ${text}`,
  )).reverse());  // the newest first, since a phone has room for only one or two
  byId("log").scrollTop = byId("log").scrollHeight;
}

// For the next chat, which has no cards for them.
export function reminder(bookings) {
  const references = bookings.filter(({ status, reference }) => status === "booked" && reference).map(({ reference }) => reference);
  return [
    references.length && `Your last chat left you with this reference: ${references.join(", ")}. Please keep it.`,
    bookings.some(({ status }) => status === "unknown") && "A booking from your last chat is not confirmed yet. Please do not book it again.",
  ].filter(Boolean).join(" ");
}
