// The keyboard, and the preferences that this browser keeps.

import { byId } from "./dom.js";

export function keepPreferences() {
  const [theme, keys, reviewer] = ["theme", "keys-on", "reviewer"].map(byId);
  [theme.value, keys.checked, reviewer.value] = [localStorage.theme ?? "", localStorage.keys !== "off", localStorage.reviewer ?? ""];
  theme.onchange = () => (document.documentElement.dataset.theme = localStorage.theme = theme.value);
  keys.onchange = () => (localStorage.keys = keys.checked ? "on" : "off");
  reviewer.oninput = () => (localStorage.reviewer = reviewer.value.trim());
  theme.onchange();
  byId("open-help").onclick = () => byId("help").showModal();
}

export function listenForKeys(queue) {
  const anywhere = {
    "?": () => byId("help").showModal(),
    "/": () => document.querySelector(".view:not([hidden]) [type=search]")?.focus(),
  };
  const onNarratives = {
    j: () => queue.move(1),
    k: () => queue.move(-1),
    c: () => queue.page.decide("confirm"),
    d: () => queue.page.decide("dismiss"),
    u: () => queue.page.decide("undo"),
    n: () => byId("review").note.focus(),
  };
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (event.target.matches("input, select")) {
      if (event.key === "Escape" && !event.isComposing) {
        event.preventDefault();
        event.target.blur();
      }
      return;
    }
    const action = anywhere[event.key] ?? (!byId("narratives").hidden && onNarratives[event.key]);
    if (!action || !byId("keys-on").checked || (event.repeat && !"jk".includes(event.key))) return;
    event.preventDefault();
    action();
  });
}
