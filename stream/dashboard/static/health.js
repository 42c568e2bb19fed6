// The pipeline's health: in full on its own view, and in brief in the top bar.

import { get } from "./api.js";
import { byId, draw, html } from "./dom.js";
import { count, moment } from "./format.js";

const RATE_WINDOW_MS = 10_000;
let samples = [];

function postsASecond(scored) {
  const now = performance.now();
  samples = [...samples.filter(([time]) => now - time <= RATE_WINDOW_MS), [now, scored]];
  const [since, before] = samples[0];
  return now - since < 1000 ? "…" : count(Math.round((10_000 * (scored - before)) / (now - since)) / 10);
}

function table(title, headings, rows) {
  if (!rows.length) return null;
  const head = html("thead", {}, html("tr", {}, headings.map((heading) => html("th", {}, heading))));
  const body = html("tbody", {}, rows.map((row) => html("tr", {}, row.map((value) => html("td", {}, value)))));
  return html("section", { class: "card" }, html("h3", {}, title), html("table", {}, head, body));
}

function render(health) {
  const figures = {
    "Posts a second": health.rate,
    "Posts scored": count(health.scored),
    "Posts flagged": count(health.flagged),
    "Dead letters": count(health.dead_letters),
    "Alerts deferred": count(health.alerts_deferred),
    "Alerts awaiting evidence": count(health.alerts_awaiting_evidence),
    "Alert events not yet published": count(health.alerts_unpublished),
    Decisions: count(health.reviews),
  };
  const tiles = Object.entries(figures).map(([name, value]) => html("div", { class: "card" }, html("dt", {}, name), html("dd", {}, value)));
  const arrival = health.last_arrival ? `The latest event arrived on ${moment(health.last_arrival)}.` : "No live event has arrived.";
  return [
    html("h2", {}, health.problems.length ? "Needs attention" : "No known problem"),
    html("ul", {}, health.problems.map((problem) => html("li", {}, problem))),
    html("p", { class: "muted" }, `${arrival} ${health.evidence_note ?? ""}`),
    html("dl", { class: "tiles" }, tiles),
    table("Kafka stages", ["Stage", "Workers", "Messages behind"], health.stages.map((own) => [own.name, own.workers, count(own.lag)])),
    table("Webhooks", ["Endpoint", "Waiting", "Skipped", "State"], health.webhooks.map((own) => [own.name, count(own.waiting), own.skipped, own.failure ?? "Delivering"])),
  ];
}

export async function refreshHealth() {
  const health = await get("health");
  byId("event-time").textContent = health.event_time ? `As of ${moment(health.event_time)}` : "";
  byId("problem-count").textContent = health.problems.length;
  byId("problem-count").hidden = !health.problems.length;
  draw(byId("health").firstElementChild, { ...health, rate: postsASecond(health.scored) }, render);
}
