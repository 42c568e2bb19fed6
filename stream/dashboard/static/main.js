// Starts the page, follows its address, and keeps the view on screen current.

import { get, subscribe } from "./api.js";
import { byId } from "./dom.js";
import { refreshHealth } from "./health.js";
import { keepPreferences, listenForKeys } from "./keys.js";
import { Queue } from "./queue.js";
import { auditLog, postTable } from "./tables.js";

// Alerts are pushed. Growth and other people's decisions are fetched this often.
const POLL_MS = 2000;
const PAUSE_MS = 200;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function showTrouble(error) {
  byId("trouble").hidden = !error;
  byId("trouble").textContent = error ? `What you see may be out of date: ${error.message}` : "";
}

function showConnection(live) {
  const text = live ? "Live" : "Reconnecting";
  if (byId("connection").textContent !== text) byId("connection").textContent = text;
  byId("connection").className = live ? "live" : "";
}

keepPreferences();
let caller;
while (!(caller = await get("caller").catch(showTrouble))) await pause(POLL_MS);
byId("reviewer").parentElement.hidden = Boolean(caller.name);

const queue = new Queue(refreshSoon);
queue.page.mayReview = caller.role === "review";
const views = { narratives: queue, posts: postTable(queue.page.mayReview), reviews: auditLog(), health: null };
let [current, refreshing, outdated] = ["narratives", false, false];

/** However many ask, one refresh runs at a time and one more follows it. */
async function refreshSoon() {
  outdated = true;
  if (refreshing || document.hidden) return;
  for (refreshing = true; outdated; await pause(PAUSE_MS)) {
    outdated = false;
    await Promise.all([views[current]?.refresh(), refreshHealth()]).then(() => showTrouble(null), showTrouble);
  }
  refreshing = false;
}

function follow() {
  const [, name, id] = location.hash.split("/");
  current = Object.hasOwn(views, name) ? name : "narratives";
  for (const view of Object.keys(views)) {
    byId(view).hidden = view !== current;
    document.querySelector(`nav [href="#/${view}"]`).setAttribute("aria-current", view === current && "page");
  }
  if (current === "narratives") {
    queue.choose(id);
    queue.page.refresh().catch(showTrouble);
  }
  refreshSoon();
}

addEventListener("hashchange", follow);
document.addEventListener("visibilitychange", refreshSoon);
listenForKeys(queue);
follow();
setInterval(refreshSoon, POLL_MS);
subscribe(
  (kind) => {
    showConnection(true);
    if (kind !== "ranking") refreshSoon();
  },
  () => showConnection(false),
);
