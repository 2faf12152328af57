// Completion, success and precision, each with its count and its interval.

import { byId, call, make, percent } from "../common.js";
import { latestOnly, query, table, when } from "./shared.js";

const points = (share) => `${share < 0 ? "−" : "+"}${Math.abs(Math.round(100 * share))}`;

function share(row, name, total) {
  if (row[name] === null) return "–";
  const interval = make("span", { className: "quiet" }, ` (${row[`${name}_interval`].map(percent).join(" to ")})`);
  return make("span", {}, `${percent(row[name])} of ${total}`, interval);
}

function leads({ agent, lead }) {
  return ["completion", "success"].filter((name) => lead && name in lead).map((name) => {
    const [low, high] = lead[`${name}_interval`];
    const meaning = low > 0 || high < 0 ? "" : " That may be chance.";
    return make("p", {}, `In ${name}, ${agent} is at ${points(lead[name])} points against ${lead.over} (${points(low)} to ${points(high)}).${meaning}`);
  });
}

function show(agents) {
  byId("completion").replaceChildren(table(
    ["Agent", "Version since", "Task", "Completed", "Exchanges", "Success"],
    agents.flatMap((each) => Object.entries(each.tasks).filter(([task], _, all) => all.length > 2 || task === "all")
      .map(([task, row]) => [
        each.agent, when(1000 * each.since), task, share(row, "completion", row.calls),
        `${row.exchanges.toFixed(1)} ± ${row.deviation.toFixed(1)}`, share(row, "success", row.judged),
      ])),
    "No chat is over yet.",
  ));
  byId("leads").replaceChildren(...agents.flatMap(leads));
  byId("precision").replaceChildren(table(
    ["Agent", "Version since", "Concept", "First", "Final"],
    agents.flatMap((each) => Object.entries(each.precision).filter(([, row]) => row.first_values || row.final_values)
      .map(([concept, row]) => [
        each.agent, when(1000 * each.since), concept, share(row, "first", row.first_values), share(row, "final", row.final_values),
      ])),
    "No chat has had a goal card.",
  ));
}

export const showMeasures = latestOnly(() => call("GET", `operator/measures?${query("period")}`), show);
