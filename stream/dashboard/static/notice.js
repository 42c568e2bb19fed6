// Says what an action came to, to the eye and to a screen reader.

import { byId } from "./dom.js";

const SHOWN_MS = 5000;
let clearing;

export function notify(text) {
  byId("notice").textContent = text;
  clearTimeout(clearing);
  clearing = setTimeout(() => (byId("notice").textContent = ""), SHOWN_MS);
}

export const reported = (promise) => promise.catch((error) => notify(`That failed: ${error.message}`));
