// One post: its text with the suspicious words marked, and what is known of it.

import { html, link, words } from "./dom.js";
import { badge, dotted, when } from "./format.js";

const WORD = /([\p{L}\p{N}\p{M}\p{Cf}]+(?:['’][\p{L}\p{N}\p{M}\p{Cf}]+)*)/u;

export function markedText(post) {
  const suspicious = new Set(post.suspicious_words);
  const parts = suspicious.size ? post.text.split(WORD) : [post.text];
  const marked = html("bdi", { class: "words" });
  for (const part of parts) marked.append(suspicious.has(part) ? html("mark", {}, part) : part);
  marked.normalize();
  return html("p", { class: "post-text" }, marked);
}

export function byline(post, ...more) {
  const original = /^https?:/i.test(post.url ?? "") && link(post.url, "Original");
  const parts = dotted(post.author_id && words(post.author_id), when(post.created_at), ...more, original);
  return html("p", { class: "muted" }, post.disputed && [badge("disputed"), " "], post.suspect_image && [badge("image"), " "], parts);
}

export function cpsParts({ cps_components: parts }) {
  return Object.entries(parts).map(([name, value]) => `${name} ${value.toFixed(1)}`).join(", ");
}
