// The narratives by priority, beside the chosen one.

import { byId, html, words } from "./dom.js";
import { badges, count, counted, dotted } from "./format.js";
import { LiveList } from "./list.js";
import { NarrativePage } from "./narrative.js";

function row(narrative) {
  const facts = dotted(counted(narrative.post_count, "post"), counted(narrative.authors, "author"), `reach ${count(narrative.reach)}`);
  return html(
    "a",
    { href: `#/narratives/${narrative.id}`, "data-id": narrative.id },
    html("span", { class: "figure", title: "Priority" }, narrative.priority.toFixed(1)),
    html("span", { class: "claim" }, words(narrative.claim)),
    html("span", { class: "muted" }, facts),
    html("span", { class: "badges" }, badges(narrative)),
  );
}

export class Queue {
  #chosen = null;
  /** Where the chosen one is, or was before a decision took it off the list. */
  #place = 0;

  constructor(onChange) {
    this.page = new NarrativePage(onChange);
    this.list = new LiveList(byId("narratives").querySelector(".queue"), {
      path: "narratives",
      render: row,
      parameters: ({ state }) => ({ state: state.split(" ") }),
    });
    this.list.onShown = () => {
      if (!this.#chosen && this.list.items.length && !byId("narratives").hidden) this.#go(this.list.items[0]);
      this.#mark();
    };
  }

  choose(id) {
    this.#chosen = id ?? this.#chosen;
    this.page.choose(this.#chosen);
    this.#mark()?.scrollIntoView({ block: "nearest" });
  }

  refresh() {
    return Promise.all([this.list.refresh(), this.page.refresh()]);
  }

  move(step) {
    const listed = this.list.items[this.#place]?.id === this.#chosen;
    const last = this.list.items.length - 1;
    const next = this.list.items[Math.min(last, this.#place + (listed || step < 0 ? step : 0))];
    if (!next) return;
    this.#go(next);
    this.#mark().focus();
    if (this.#place === last) this.list.root.querySelector(".more:not([hidden])")?.click();
  }

  #go(narrative) {
    this.choose(narrative.id);
    location.replace(`#/narratives/${narrative.id}`);
  }

  #mark() {
    let current;
    this.list.container.querySelectorAll("a").forEach((link, place) => {
      link.setAttribute("aria-current", link.dataset.id === this.#chosen);
      if (link.dataset.id === this.#chosen) [current, this.#place] = [link, place];
    });
    return current;
  }
}
