// A list from the API that is refreshed in place, with its filters, paging and export.

import { download, get } from "./api.js";
import { draw, html } from "./dom.js";
import { reported } from "./notice.js";

const LARGEST_PAGE = 500;
const TYPING_MS = 200;

export class LiveList {
  items = [];
  #rows = new Map();
  #requests = 0;

  constructor(root, { path, render, key = (item) => item.id, step = 50, parameters = () => ({}) }) {
    Object.assign(this, { root, path, render, key, step, wanted: step, parameters });
    this.form = root.querySelector("form.filters");
    this.container = root.querySelector(".items");
    root.querySelector(".more").onclick = () => {
      this.wanted += Math.max(step, 25);
      reported(this.refresh());
    };
    if (!this.form) return;
    let typing;
    this.form.onsubmit = (event) => event.preventDefault();
    this.form.oninput = () => {
      clearTimeout(typing);
      this.wanted = step;
      typing = setTimeout(() => reported(this.refresh()), TYPING_MS);
    };
    this.form.querySelector(".export").onclick = () => reported(download(`${path}.csv`, this.#query()));
  }

  clear() {
    this.#requests++;
    this.wanted = this.step;
    this.#show([], false);
    this.root.querySelector(".empty").hidden = true;
  }

  async refresh() {
    const request = ++this.#requests;
    const items = [];
    let cursor = null;
    do {
      const limit = Math.min(LARGEST_PAGE, this.wanted - items.length);
      const page = await get(this.path, { ...this.#query(), limit, cursor });
      items.push(...page.items);
      cursor = page.next;
    } while (cursor && items.length < this.wanted);
    if (request === this.#requests) this.#show(items, Boolean(cursor));
  }

  #query() {
    const filters = this.form ? Object.fromEntries(new FormData(this.form)) : {};
    return { ...filters, ...this.parameters(filters) };
  }

  #show(items, more) {
    const tag = this.container.tagName === "TBODY" ? "tr" : "li";
    const focused = document.activeElement;
    const rows = new Map(items.map((item) => [this.key(item), this.#rows.get(this.key(item)) ?? html(tag, {})]));
    for (const [key, row] of this.#rows) if (!rows.has(key)) row.remove();
    [...rows.values()].forEach((row, place) => {
      if (this.container.children[place] !== row) this.container.insertBefore(row, this.container.children[place]);
    });
    // Moving a row takes the focus from it.
    if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
    for (const item of items) draw(rows.get(this.key(item)), item, this.render);
    [this.items, this.#rows] = [items, rows];
    this.root.querySelector(".empty").hidden = items.length > 0;
    this.root.querySelector(".more").hidden = !more;
    this.onShown?.();
  }
}
