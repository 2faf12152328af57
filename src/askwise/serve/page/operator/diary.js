// The desk's diary: bookings by day and resource, in order of time.

import { byId, call, make, request } from "../common.js";
import { button, counted, guarded, inWords, latestOnly, linkTo } from "./shared.js";

const PAGE = 100;
let offset = 0;

// Times are cut out of the text, so that they are the domain's and not the browser's.
const clock = (moment) => moment.slice(11, 16);
const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString([], { dateStyle: "full" });

function hours({ start, end, has_time: hasTime }) {
  if (hasTime) return end ? `${clock(start)}–${clock(end)}` : clock(start);
  return end ? counted(Math.round((new Date(end) - new Date(start)) / 86400000), "night") : "";
}

// What the headings and the time have said is not said again.
function entry(booking) {
  const isSaid = (value) => value === booking.resource || value === booking.day || (booking.has_time && value.includes(clock(booking.start)));
  const details = Object.entries(booking.details).filter(([, value]) => !isSaid(value));
  return make("li", { className: booking.status },
    make("strong", {}, hours(booking)),
    make("span", { className: "details" },
      ...details.map(([name, value]) => make("span", {}, make("span", { className: "quiet" }, `${name} `), value)),
      make("span", { className: "quiet" }, linkTo(booking.conversation, booking.reference || "conversation"),
        booking.status !== "booked" && ` ${booking.status}`)),
    booking.can_cancel && button("Cancel", () => cancel(booking)));
}

function ofDay([day, bookings]) {
  const lists = [...Map.groupBy(bookings, (each) => each.resource)].map(([resource, own]) => (
    make("div", { className: "wide" }, resource && make("h4", {}, resource), make("ul", {}, ...own.map(entry)))));
  return make("div", { className: "day" }, make("h3", {}, day ? dayName(day) : "Without a day"), make("div", { className: "resources" }, ...lists));
}

async function load() {
  const chosen = new URLSearchParams([...new FormData(byId("diary")), ["agent", byId("period").elements.agent.value]].filter(([, value]) => value));
  const [response, resources] = await Promise.all([
    request("GET", `operator/diary?${chosen}&count=${PAGE}&offset=${offset}`), call("GET", "operator/resources"),
  ]);
  const [bookings, total] = [await response.json(), Number(response.headers.get("X-Total-Count"))];
  if (bookings.length || !offset) return { bookings, total, resources, isComing: !["q", "since", "until"].some((name) => chosen.has(name)) };
  offset = Math.max(offset - PAGE, 0);  // the last of a page has just been cancelled
  return load();
}

export const showDiary = latestOnly(load, ({ bookings, total, resources, isComing }) => {
  const { resource } = byId("diary").elements;
  resource.append(...resources.filter((name) => ![...resource.options].some(({ value }) => value === name)).map((name) => new Option(name, name)));
  resource.parentElement.hidden = !resources.length;
  const shown = total > PAGE ? `, of which ${offset + 1} to ${offset + bookings.length} are shown` : "";
  byId("booked").textContent = `${counted(total, "booking")}${isComing ? " from today on" : ""}${shown}`;
  byId("bookings").replaceChildren(...[...Map.groupBy(bookings, (each) => each.day)].map(ofDay));
  byId("earlier").hidden = !offset;
  byId("later").hidden = offset + PAGE >= total;
});

export function showFirstPage() {
  offset = 0;
  return showDiary();
}

async function cancel(booking) {
  if (!confirm(`Cancel booking ${booking.reference}: ${inWords(booking)}? Its caller will not be told.`)) return;
  try {
    await request("DELETE", `operator/bookings/${encodeURIComponent(booking.reference)}?id=${booking.id}`);
  } catch (error) {
    await showDiary();
    throw error;
  }
  dispatchEvent(new Event("storechange"));
}

for (const [id, step] of [["earlier", -PAGE], ["later", PAGE]]) {
  byId(id).addEventListener("click", guarded(async () => {
    offset = Math.max(offset + step, 0);
    await showDiary();
    byId("booking-list").scrollIntoView();
  }));
}
