// The page of one narrative, and its review.

import { get, sendFeedback } from "./api.js";
import * as cards from "./cards.js";
import { spreadChart } from "./chart.js";
import { byId, draw } from "./dom.js";
import { LiveList } from "./list.js";
import { notify, reported } from "./notice.js";

const DONE = { confirm: "Confirmed. Its claim is in the bank.", dismiss: "Dismissed. It will stay quiet.", undo: "Undone." };
const POINTLESS = { confirm: [], dismiss: ["dismissed"], undo: ["open", "deferred", "quiet"] };

export class NarrativePage {
  /** The one on screen. A decision is only ever about this. */
  shown = null;
  mayReview = false;
  #wanted = null;
  #requests = 0;
  #stance = null;
  #deciding = false;
  #drafts = new Map();

  constructor(onChange) {
    this.onChange = onChange;
    this.form = byId("review");
    const parameters = () => ({ narrative_id: this.shown.id });
    this.replies = new LiveList(byId("replies"), {
      path: "replies",
      render: cards.reply,
      key: (reply) => JSON.stringify([reply.post_id, reply.id]),
      step: 6,
      parameters: () => ({ ...parameters(), stance: this.#stance }),
    });
    this.lists = [
      new LiveList(byId("members"), { path: "posts", render: cards.member, step: 6, parameters }),
      new LiveList(byId("history"), { path: "reviews", render: cards.decision, key: JSON.stringify, step: 6, parameters }),
      this.replies,
    ];
    this.form.onsubmit = (event) => event.preventDefault();
    for (const button of this.form.querySelectorAll("button")) button.onclick = () => this.decide(button.value);
  }

  choose(id) {
    this.#wanted = id;
  }

  async refresh() {
    const request = ++this.#requests;
    const narrative = this.#wanted && (await get(`narratives/${encodeURIComponent(this.#wanted)}`).catch(ifMissing));
    if (request !== this.#requests) return;
    if (narrative?.id !== this.shown?.id) this.#turnTo(narrative);
    this.shown = narrative;
    byId("no-narrative").textContent = this.#wanted ? "Its posts are deleted or have expired." : "Choose a narrative.";
    byId("no-narrative").hidden = Boolean(narrative);
    byId("narrative").hidden = !narrative;
    this.form.hidden = !narrative || !this.mayReview;
    if (!narrative) return;
    if (narrative.id !== this.#wanted) {
      notify("That narrative was merged into this one.");
      this.#wanted = narrative.id;
      location.replace(`#/narratives/${narrative.id}`);
    }
    this.#draw(narrative);
    await Promise.all(this.lists.map((list) => list.refresh()));
  }

  async decide(decision) {
    const narrative = this.shown;
    if (this.form.hidden || this.#deciding || narrative.id !== this.#wanted) return;
    if (POINTLESS[decision].includes(narrative.state)) return;
    const [note, claim] = [this.form.note.value || null, (decision === "confirm" && this.form.claim.value) || null];
    this.#deciding = true;
    try {
      const { state } = await sendFeedback({ alert_id: narrative.alert_id, decision, note, claim });
      this.#drafts.delete(narrative.id);
      if (this.shown?.id === narrative.id) {
        this.shown.state = state;
        this.form.reset();
      }
      notify(DONE[decision]);
    } catch (error) {
      notify(`The decision was not saved: ${error.message}`);
    }
    this.#deciding = false;
    this.onChange();
  }

  /** A half-written note stays with its narrative. */
  #turnTo(narrative) {
    const { note, claim } = this.form;
    if (this.shown) this.#drafts.set(this.shown.id, [note.value, claim.value]);
    [note.value, claim.value] = this.#drafts.get(narrative?.id) ?? ["", ""];
    this.#stance = null;
    for (const list of this.lists) list.clear();
    byId("narrative").scrollTop = 0;
  }

  #draw(narrative) {
    const { reasons, matches, signals, finding, evidence_note, replies } = narrative;
    draw(byId("summary"), { ...narrative, priority: null, priority_parts: null, velocity: null }, cards.summary);
    draw(byId("spread"), narrative.spread, spreadChart);
    draw(byId("priority"), narrative, cards.priority);
    draw(byId("why"), { reasons, matches, signals }, cards.why);
    draw(byId("evidence"), { finding, evidence_note }, cards.evidence);
    draw(byId("examination"), { examination: narrative.examination }, cards.examination);
    draw(byId("stances"), { replies, chosen: this.#stance }, (data) =>
      cards.stances(data, (stance) => {
        this.#stance = stance;
        reported(this.refresh());
      }),
    );
    for (const button of this.form.querySelectorAll("button")) {
      button.setAttribute("aria-disabled", POINTLESS[button.value].includes(narrative.state));
    }
  }
}

function ifMissing(error) {
  if (error.status !== 404) throw error;
  return null;
}
