// The views that are one table: posts by CPS, and the audit log.

import { download, sendFeedback } from "./api.js";
import { byId, html, words } from "./dom.js";
import { badge, count, percent, when } from "./format.js";
import { LiveList } from "./list.js";
import { reported } from "./notice.js";
import { byline, cpsParts, markedText } from "./post.js";

const cell = (...children) => html("td", {}, children);
const figure = (...children) => html("td", { class: "number" }, children);
const narrativeLink = (id) => html("a", { href: `#/narratives/${id}` }, "Open");

async function confirmMissed(post) {
  const narrative = await sendFeedback({ post_id: post.id, decision: "confirm" });
  location.hash = `#/narratives/${narrative.id}`;
}

export function postTable(mayReview) {
  const confirming = (post) => html("button", { type: "button", onclick: () => reported(confirmMissed(post)) }, "Confirm as false");
  const render = (post) => [
    figure(html("b", {}, post.cps.toFixed(1))),
    cell(markedText(post), byline(post, cpsParts(post))),
    figure(percent(post.probability)),
    figure(percent(post.propagation)),
    figure(count(post.reach)),
    cell(post.narrative_id ? narrativeLink(post.narrative_id) : mayReview && confirming(post)),
  ];
  return new LiveList(byId("posts"), { path: "posts", render });
}

export function auditLog() {
  byId("export-training").onclick = () => reported(download("training.jsonl"));
  const render = (review) => [
    cell(when(review.time)),
    cell(badge(review.decision)),
    cell(words(review.reviewer)),
    cell(words(review.note), review.claim && html("p", { class: "muted" }, "Claim: ", words(review.claim))),
    cell(narrativeLink(review.narrative_id)),
  ];
  return new LiveList(byId("reviews"), { path: "reviews", render, key: JSON.stringify });
}
