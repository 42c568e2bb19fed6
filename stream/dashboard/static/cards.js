// The parts of a narrative's page.

import { html, link, words } from "./dom.js";
import { badge, badges, count, counted, dotted, percent, when } from "./format.js";
import { byline, cpsParts, markedText } from "./post.js";

const STANCES = ["deny", "query", "support", "comment"];

export function summary(narrative) {
  const facts = dotted(
    counted(narrative.post_count, "post"),
    counted(narrative.authors, "author"),
    `reach ${count(narrative.reach)}`,
    narrative.first_seen && ["first seen ", when(narrative.first_seen)],
    narrative.alert_id,
  );
  return [
    html("p", { class: "badges" }, badges(narrative)),
    html("h2", {}, words(narrative.claim || "(No text is left.)")),
    html("p", { class: "muted" }, facts),
  ];
}

export function priority({ priority, priority_parts: parts, signals }) {
  const rows = [
    ["Predicted reach", percent(parts.propagation), "+", parts.propagation],
    ["Authors", count(parts.authors), "+", Math.log2(1 + parts.authors)],
    ["Velocity", `${count(Math.round(parts.velocity))} an hour`, "+", Math.log2(1 + parts.velocity)],
    ["Confidence", `model ${percent(parts.probability)}`, "×", parts.confidence],
    ["Signals", signals.join(", ") || "none", "×", parts.boost],
    ["Freshness", "halves in 2 idle hours", "×", parts.freshness],
  ];
  const line = (name, basis, figure) =>
    html("tr", {}, html("th", { scope: "row" }, name), html("td", { class: "muted" }, basis), html("td", { class: "number" }, figure));
  return html(
    "table",
    { class: "sum" },
    html("tbody", {}, rows.map(([name, basis, sign, value]) => line(name, basis, `${sign} ${value.toFixed(2)}`))),
    html("tfoot", {}, line("Priority", "", priority.toFixed(1))),
  );
}

export function why({ reasons, matches, signals }) {
  const disputed = signals.includes("disputed") && !reasons.length && "It is growing fast, and its replies dispute it.";
  const checks = matches.map((match) =>
    html(
      "blockquote",
      {},
      html("p", {}, badge(match.rating), " ", link(match.url, words(match.claim))),
      html("p", { class: "muted" }, dotted(match.publisher && words(match.publisher), match.reviewed && words(match.reviewed.slice(0, 10)), `match ${match.score.toFixed(2)}`)),
    ),
  );
  const lines = [...reasons, disputed].filter(Boolean).map((reason) => html("li", {}, words(reason)));
  return [html("ul", {}, lines), checks.length ? checks : html("p", { class: "muted" }, "No fact-check matches it.")];
}

export function evidence({ finding, evidence_note: note }) {
  if (!finding) return html("p", { class: "muted" }, note ?? "Evidence is gathered once an alert opens.");
  const sure = finding.verdict_probability && ` probability ${percent(finding.verdict_probability)}`;
  const sentences = finding.evidence.map((found) =>
    html(
      "blockquote",
      { class: found.decisive ? "decisive" : null },
      html("p", {}, words(found.text)),
      html("p", { class: "muted" }, dotted(link(found.url, words(found.title)), found.revised && ["revised ", words(found.revised.slice(0, 10))], found.decisive && "decisive")),
    ),
  );
  return [html("p", {}, badge(finding.verdict), html("span", { class: "muted" }, sure)), sentences];
}

export function examination({ examination: found }) {
  if (!found) return html("p", { class: "muted" }, "An alert's leading post is examined once it has replies or evidence.");
  const quote = (text, ...notes) => html("blockquote", {}, html("p", {}, words(text)), html("p", { class: "muted" }, dotted(...notes)));
  const fragments = found.fragments.map((fragment) => html("mark", {}, words(fragment)));
  return [
    html("p", { class: "muted" }, dotted(`${percent(found.probability)} likely false or unverified`, counted(found.comments, "comment"))),
    html("p", {}, dotted(...fragments)),
    found.viewpoints.map((own) => quote(own.text, `like ${percent(own.share)} of replies`, `weight ${percent(own.weight)}`)),
    found.evidence.slice(0, 1).map((own) => quote(own.text, link(own.url, words(own.title)), `weight ${percent(own.weight)}`)),
  ];
}

export function member(post) {
  const judged = post.probability !== null && `${percent(post.probability)} likely`;
  const scores = dotted(judged, `CPS ${post.cps.toFixed(1)}: ${cpsParts(post)}`);
  return [markedText(post), byline(post, `reach ${count(post.reach)}`), html("p", { class: "muted" }, scores)];
}

export function stances({ replies, chosen }, choose) {
  const present = STANCES.filter((stance) => replies[stance]);
  if (!present.length) return null;
  const segments = present.map((stance) => {
    const segment = html("span", { class: stance });
    segment.style.flexGrow = replies[stance];
    return segment;
  });
  const filter = (stance) =>
    html(
      "button",
      { type: "button", "aria-pressed": stance === chosen, onclick: () => choose(stance === chosen ? null : stance) },
      html("span", { class: `swatch ${stance}` }),
      `${count(replies[stance])} ${stance}`,
    );
  return [html("div", { class: "stance-bar" }, segments), html("p", { class: "badges" }, present.map(filter))];
}

export function reply(comment) {
  return [html("p", { class: "post-text" }, comment.stance && [badge(comment.stance), " "], words(comment.text)), byline(comment)];
}

export function decision(review) {
  const said = [review.note, review.claim && `Claim: ${review.claim}`].filter(Boolean);
  return [
    html("p", {}, badge(review.decision), " ", html("span", { class: "muted" }, dotted(review.reviewer && words(review.reviewer), when(review.time)))),
    said.map((text) => html("p", {}, words(text))),
  ];
}
