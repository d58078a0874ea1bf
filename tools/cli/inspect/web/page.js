// Puts the parts of the page together, and connects them to the buttons, the keys and the address.

/* global FieldDetails, FieldTree, Mark, Part, Samples, Timeline, byId, element, runLetter */

function showHeader(facts) {
  byId("verdict").textContent = facts.label;
  byId("verdict").classList.add(`exit${facts.exit_code}`);
  byId("headline").textContent = facts.headline;
  const name = (text, run) => element("span", {}, ...(facts.runs.length === 2 ? [runLetter(run), " "] : []), text);
  byId("runs").append(...facts.runs.map(name));
  byId("notes").append(...facts.notes.map((note) => element("li", {}, note)));
  byId("report").hidden = !facts.report;
  byId("report").querySelector("pre").textContent = facts.report;
}

class Page {
  #addressTimer = 0;

  constructor(facts, samples) {
    Object.assign(this, { facts, samples });
    this.failure = facts.events.find((event) => event.kind === "failure");
    this.timeline = new Timeline(facts, samples, (moment, event) =>
      event?.kind === "failure" ? this.#showDifferenceAt(moment) : this.goTo(moment),
    );
    this.tree = new FieldTree(samples, () => this.show());
    this.details = new FieldDetails(samples, this.timeline, (moment) => this.goTo(moment));
    this.#connectControls();
    this.#connectKeys();
    addEventListener("hashchange", () => this.#followAddress());
    addEventListener("resize", () => this.show());
    // A step that the game died in has no state after it.
    const hasState = (moment) => samples.runs.some((run) => samples.knows(run, Part.hashed, moment));
    this.goTo(!hasState(samples.now) && hasState(samples.now - 1) ? samples.now - 1 : samples.now);
    this.#followAddress();
  }

  goTo(moment) {
    const { samples } = this;
    samples.moveTo(Math.min(Math.max(moment, samples.first), samples.last));
    this.suspects = this.#findSuspects();
    this.tree.suspects = new Set(this.suspects);
    for (const field of this.tree.suspects) this.tree.suspects.add(samples.fields.parents[field]);
    this.show();
  }

  show() {
    this.timeline.show();
    this.tree.show();
    this.details.show(this.tree.chosen, this.suspects.includes(this.tree.chosen));
    this.#showControls();
    this.#showGaps();
    this.#showInputsAndFrames();
    // Browsers refuse to change the address many times a second.
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => this.#writeAddress(), 100);
  }

  #hasAllStates() {
    return this.samples.runs.every((run) => this.samples.knows(run, Part.hashed));
  }

  /** Where a log has no values of the failing step, its fingerprints still tell which fields to look at. */
  #findSuspects() {
    const { samples, facts } = this;
    const { fields } = samples;
    if (this.#hasAllStates() || samples.now !== this.failure?.at) return [];
    const paths = new Set(facts.fingerprints);
    const isSuspect = (field) => samples.isPresent(field) && paths.has(fields.generalPath(field));
    // A fingerprint stands for a whole column. The cells of it that this step changed are the likeliest.
    const isUnchanged = (field) => Number(!samples.changed.marks[field]);
    return [...fields.names.keys()].filter(isSuspect).sort((a, b) => isUnchanged(a) - isUnchanged(b));
  }

  /** Returns the fields that differ now. An unhashed one comes last, since it has no part in the verdict. */
  #differences() {
    const { list } = this.samples.differs;
    const rank = (field) =>
      [Part.input, Part.hashed, Part.watched, Part.unhashed].indexOf(this.samples.fields.parts[field]);
    return [...this.suspects, ...list.toSorted((a, b) => rank(a) - rank(b))];
  }

  #showDifferenceAt(moment) {
    this.goTo(moment);
    this.#reveal(this.#differences()[0]);
  }

  #showFirstDifference() {
    if (this.failure) return this.timeline.choose(this.failure.at, this.failure);
    const { samples } = this;
    samples.moveTo(samples.first);
    while (samples.differs.list.length === 0 && samples.now < samples.last) samples.moveTo(samples.now + 1);
    this.#showDifferenceAt(samples.now);
  }

  #showNextDifference() {
    const fields = this.#differences();
    this.#reveal(fields[(fields.indexOf(this.tree.chosen) + 1) % fields.length]);
  }

  #reveal(field) {
    if (field === undefined || field === -1) return;
    const { tree } = this;
    if (tree.filter && !(this.samples[tree.filter].marks[field] & Mark.own)) tree.filter = null;
    tree.search((byId("search").value = ""));
    tree.reveal(field);
    this.show();
  }

  #showControls() {
    const { samples, tree } = this;
    byId("step").textContent = this.timeline.label(samples.now);
    Object.assign(byId("slider"), { min: samples.first, max: samples.last, value: samples.now });
    byId("slider").ariaValueText = this.timeline.label(samples.now);
    byId("back").disabled = samples.now === samples.first;
    byId("forward").disabled = samples.now === samples.last;
    byId("next-difference").disabled = samples.differs.list.length + this.suspects.length === 0;
    byId("only-changed").textContent = `${samples.changed.list.length} changed`;
    byId("only-changed").ariaPressed = tree.filter === "changed";
    const count = samples.differs.list.length;
    byId("only-differing").textContent = count !== 0 || this.#hasAllStates() ? `${count} different` : "not compared";
    byId("only-differing").ariaPressed = tree.filter === "differs";
  }

  /** Says what is not known, so that a field without a mark is not taken for one that is the same. */
  #showGaps() {
    const { samples, tree } = this;
    const unknown = samples.runs.filter((run) => !samples.knows(run, Part.hashed));
    const gaps = [];
    if (unknown.length === samples.runs.length) {
      gaps.push("The state after this step is not known.");
    } else if (unknown.length !== 0) {
      const by = this.suspects.length ? "what is marked comes from fingerprints" : "the two are not compared";
      gaps.push(
        `The state of ${"AB"[unknown[0]]} is not known here, so this is that of ${"BA"[unknown[0]]}, and ${by}.`,
      );
    }
    if (unknown.length < samples.runs.length && samples.now !== 0 && samples.runOfChanges(Part.hashed) === -1) {
      gaps.push("What this step changed is not known.");
    }
    if (samples.about().some((each) => each.is_assumed)) {
      gaps.push("The log has no hash of this step. Its values are those of a replay that matches the next hash.");
    }
    if (tree.isFlat) gaps.push(tree.size === 1 ? "1 field matches." : `${tree.size} fields match.`);
    byId("gaps").textContent = gaps.join(" ");
  }

  /** What the two runs have alike is shown once. */
  #showInputsAndFrames() {
    const { frames } = this.facts.samples;
    const about = this.samples.about();
    const distinct = (key) => {
      const isAlike = about.every((each) => each[key] === about[0][key]);
      const all = about.map((each, run) => ({ value: each[key], letter: isAlike ? [] : [runLetter(run), " "] }));
      return all.slice(0, isAlike ? 1 : 2).filter(({ value }) => value !== undefined);
    };
    const input = ({ value, letter }) => element("p", {}, ...letter, "Input: ", element("code", {}, value));
    const inputs = distinct("input").map(input);
    byId("inputs").replaceChildren(...(inputs.length ? inputs : ["There is no input before the first step."]));
    const figure = ({ value, letter }) => {
      const image = element("img", { alt: "The frame", src: `data:image/png;base64,${frames[value]}` });
      return element("figure", {}, image, element("figcaption", {}, ...letter));
    };
    const figures = distinct("frame").map(figure);
    const missing = frames.length ? [element("p", { class: "dim" }, "The page has no frame of this step.")] : [];
    byId("frames").replaceChildren(...(figures.length ? figures : missing));
  }

  #connectControls() {
    const { samples, tree } = this;
    const onClick = (id, act) => byId(id).addEventListener("click", act);
    const toggleFilter = (filter) => {
      tree.filter = tree.filter === filter ? null : filter;
      this.show();
    };
    onClick("frames", () => byId("frames").classList.toggle("large"));
    onClick("back", () => this.goTo(samples.now - 1));
    onClick("forward", () => this.goTo(samples.now + 1));
    onClick("first-difference", () => this.#showFirstDifference());
    onClick("next-difference", () => this.#showNextDifference());
    onClick("only-changed", () => toggleFilter("changed"));
    onClick("only-differing", () => toggleFilter("differs"));
    byId("slider").addEventListener("input", () => this.goTo(byId("slider").valueAsNumber));
    byId("search").addEventListener("input", () => {
      tree.search(byId("search").value);
      this.show();
    });
    for (const id of ["first-difference", "next-difference", "only-differing"])
      byId(id).hidden = samples.runs.length < 2;
    byId("first-difference").disabled =
      !this.failure && samples.steps.every((step) => !step.difference.fields.length) && !samples.differs.list.length;
  }

  #connectKeys() {
    const { samples, tree } = this;
    const stride = (press) => (press.shiftKey ? 10 : 1);
    const actions = {
      ArrowLeft: (press) => this.goTo(samples.now - stride(press)),
      ArrowRight: (press) => this.goTo(samples.now + stride(press)),
      Home: () => this.goTo(samples.first),
      End: () => this.goTo(samples.last),
      ArrowUp: (press) => tree.move(-stride(press)),
      ArrowDown: (press) => tree.move(stride(press)),
      Enter: () => {
        tree.toggle();
        this.show();
      },
      f: () => byId("first-difference").click(),
      n: () => this.#showNextDifference(),
      "/": () => byId("search").select(),
    };
    addEventListener("keydown", (press) => {
      const isForControl =
        press.target === byId("search")
          ? press.key !== "ArrowDown"
          : press.key === "Enter" && press.target.matches("button, summary");
      const key = press.key.length === 1 ? press.key.toLowerCase() : press.key;
      if (isForControl || press.ctrlKey || press.altKey || press.metaKey || !Object.hasOwn(actions, key)) return;
      press.preventDefault();
      if (["ArrowUp", "ArrowDown"].includes(key)) tree.view.focus();
      actions[key](press);
    });
  }

  #writeAddress() {
    const address = new URLSearchParams({ step: this.timeline.stepOf(this.samples.now) });
    if (this.tree.chosen !== -1) address.set("field", this.samples.fields.path(this.tree.chosen));
    history.replaceState(null, "", `#${address}`);
  }

  #followAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    const moment = this.timeline.momentOf(address.get("step"));
    if (moment !== null) this.goTo(moment);
    if (address.has("field")) this.#reveal(this.samples.fields.find(address.get("field")));
    if (moment !== null) this.timeline.choose(moment);
  }
}

const pageFacts = JSON.parse(byId("data").textContent);
const pageSamples = await Samples.load(pageFacts.samples);
showHeader(pageFacts);
new Page(pageFacts, pageSamples);
