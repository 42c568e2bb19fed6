// Requests and the event stream, with the token if the server wants one.

import { byId } from "./dom.js";

const SILENCE_MS = 45_000;
const RECONNECT_MS = 1000;
let signingIn = null;

function signIn() {
  signingIn ??= new Promise((resolve) => {
    const dialog = byId("sign-in");
    const form = dialog.querySelector("form");
    byId("token-refused").hidden = !sessionStorage.token;
    dialog.onclose = () => {
      sessionStorage.token = form.token.value.trim();
      form.reset();
      signingIn = null;
      resolve();
    };
    dialog.showModal();
  });
  return signingIn;
}

async function request(path, parameters = {}, options = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value));
  for (;;) {
    const token = sessionStorage.token;
    const headers = { ...options.headers, ...(token && { authorization: `Bearer ${token}` }) };
    const response = await fetch(`api/${path}?${query}`, { ...options, headers });
    if (response.ok) return response;
    if (response.status !== 401) {
      const body = await response.json().catch(() => ({}));
      throw Object.assign(new Error(body.detail ?? response.statusText), { status: response.status });
    }
    if (token === sessionStorage.token) await signIn();
  }
}

export const get = async (path, parameters) => (await request(path, parameters)).json();

export async function sendFeedback(feedback) {
  const body = JSON.stringify({ ...feedback, reviewer: localStorage.reviewer || null });
  const options = { method: "POST", headers: { "content-type": "application/json" }, body };
  return (await request("feedback", {}, options)).json();
}

export async function download(name, parameters) {
  const address = URL.createObjectURL(await (await request(name, parameters)).blob());
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  URL.revokeObjectURL(address);
}

/** EventSource cannot send a token, so this reads the stream itself. */
export async function subscribe(onEvent, onLost) {
  let after = null;
  for (;;) {
    const abort = new AbortController();
    let silence;
    try {
      const response = await request("events", { after }, { signal: abort.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let unread = "", chunk; !(chunk = await reader.read()).done; ) {
        clearTimeout(silence);
        silence = setTimeout(() => abort.abort(), SILENCE_MS);
        const blocks = (unread + chunk.value).split("\r\n\r\n");
        unread = blocks.pop();
        for (const block of blocks) {
          const fields = Object.fromEntries(block.split("\r\n").map((line) => line.split(/: (.*)/s)));
          after = fields.id ?? after;
          if (fields.event) onEvent(fields.event, JSON.parse(fields.data));
        }
      }
    } catch {
      // However it ended, the remedy is the same.
    }
    clearTimeout(silence);
    onLost();
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}
