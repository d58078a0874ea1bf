// The timeline of the whole log, with its events and the window that the page holds.

/* global byId, element */
/* exported Timeline */

class Timeline {
  /** `onChoose` is given a moment of the window that was clicked, and the event there if one was clicked. */
  constructor(facts, samples, onChoose) {
    Object.assign(this, { facts, samples, onChoose });
    const bar = byId("timeline");
    byId("held").style.left = this.#percent(samples.first);
    byId("held").style.width = this.#percent(samples.last - samples.first);
    const holds = `this page holds ${this.label(samples.first)} to ${this.label(samples.last)}`;
    byId("scale").append(...[this.label(0), holds, this.label(facts.length)].map((text) => element("span", {}, text)));

    for (const event of facts.events) {
      const title = `${this.label(event.at)}: ${event.text}`;
      // A log can have a thousand markers, which nobody wants to tab through.
      const tabindex = event.kind === "failure" ? 0 : -1;
      const button = element("button", { class: event.kind, title, "aria-label": title, tabindex });
      button.style.left = this.#percent(event.at);
      button.addEventListener("click", () => this.choose(event.at, event));
      bar.append(button);
    }
    const follow = (pointer) => {
      if (pointer.buttons !== 1 || pointer.target.tagName === "BUTTON") return;
      const { left, width } = bar.getBoundingClientRect();
      const moment = Math.round(Math.min(Math.max((pointer.clientX - left) / width, 0), 1) * facts.length);
      // In a long log, the window is drawn wider than it is.
      const isOnWindow = pointer.target === byId("held");
      this.choose(isOnWindow ? Math.min(Math.max(moment, samples.first), samples.last) : moment);
    };
    bar.addEventListener("pointerdown", follow);
    bar.addEventListener("pointermove", follow);
  }

  /** Returns the index of the step before a moment as text, or "start". */
  stepOf(moment) {
    return moment === 0 ? "start" : String(BigInt(this.facts.origin) + BigInt(moment - 1));
  }

  /** The inverse of `stepOf`. It returns null for any other text. */
  momentOf(step) {
    if (step === "start") return 0;
    const moment = /^\d+$/.test(step) ? Number(BigInt(step) - BigInt(this.facts.origin)) + 1 : 0;
    return moment >= 1 && moment <= this.facts.length ? moment : null;
  }

  label(moment) {
    return moment === 0 ? "the start" : `step ${this.stepOf(moment)}`;
  }

  /** Goes to a moment, or says how to get a page that holds it. */
  choose(moment, event) {
    if (moment >= this.samples.first && moment <= this.samples.last) return this.onChoose(moment, event);
    const what = event ? `${this.label(moment)} (${event.text})` : this.label(moment);
    const step = this.stepOf(Math.max(moment, 1));
    const command = element("code", {}, `${this.facts.command} --step ${step} -o step-${step}.html`);
    byId("outside").replaceChildren(`This page does not hold ${what}. For one that does, run `, command);
    byId("outside").hidden = false;
  }

  show() {
    const { now } = this.samples;
    byId("outside").hidden = true;
    byId("cursor").style.left = this.#percent(now);
    const here = this.facts.events.filter((event) => event.at === now && event.kind !== "failure");
    const line = (event) => element("div", {}, element("span", { class: "dim" }, `${event.kind}: `), event.text);
    byId("events").replaceChildren(...here.map(line));
  }

  #percent(moments) {
    return `${(100 * moments) / Math.max(this.facts.length, 1)}%`;
  }
}
