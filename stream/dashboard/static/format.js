// Numbers, times and names as people read them.

import { html } from "./dom.js";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const LABELS = {
  open: "Alert",
  deferred: "Deferred",
  quiet: "No alert",
  confirmed: "Confirmed",
  dismissed: "Dismissed",
  confirm: "Confirmed",
  dismiss: "Dismissed",
  undo: "Undone",
  burst: "Burst",
  disputed: "Disputed",
  watched: "Watched",
  image: "Suspect image",
  doubted: "Doubted",
  checked: "Fact-checked",
  refuted: "Refuted",
  supported: "Supported",
  not_enough_evidence: "Not enough evidence",
};

export const count = (number) => (number < 10_000 ? number.toLocaleString("en") : compact.format(number));
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => (share === null ? "not judged" : `${Math.round(100 * share)}%`);
export const moment = (time) => dateAndTime.format(new Date(time));
export const when = (time) => time && html("time", { datetime: time }, moment(time));
export const dotted = (...parts) => parts.filter(Boolean).flatMap((part, place) => (place ? [" · ", part] : [part]));

export function badge(kind) {
  return html("span", { class: `badge ${kind}` }, LABELS[kind] ?? kind[0].toUpperCase() + kind.slice(1));
}

export function badges(narrative) {
  const kinds = [narrative.state, narrative.fact_checked && "checked", ...narrative.signals];
  return kinds.concat(narrative.verdict === "refuted" && "refuted").filter(Boolean).map(badge);
}
