// The chosen field: its value in each run, and a plot of it over the window.

/* global Mark, Part, bitsOf, byId, drawing, element, numberOf, runLetter, textOf, ulpsBetween */
/* exported FieldDetails */

class FieldDetails {
  static #plotLeft = 72;
  #width = 0;

  /** `onScrub` is given the moment that the reader points to in a plot. */
  constructor(samples, timeline, onScrub) {
    Object.assign(this, { samples, timeline, panel: byId("details") });
    const scrub = (pointer) => {
      const plot = pointer.target.closest("svg");
      if (pointer.buttons !== 1 || !plot) return;
      const left = plot.getBoundingClientRect().left + FieldDetails.#plotLeft;
      const fraction = (pointer.clientX - left) / (this.#width - FieldDetails.#plotLeft);
      onScrub(samples.first + Math.round(fraction * (samples.last - samples.first)));
    };
    this.panel.addEventListener("pointerdown", scrub);
    this.panel.addEventListener("pointermove", scrub);
  }

  show(field, isSuspect) {
    const { samples } = this;
    if (field === -1) {
      return this.panel.replaceChildren(element("p", { class: "dim" }, "Click a number to plot it over these steps."));
    }
    const history = samples.history(field);
    const remarks = this.#remarks(field, isSuspect).map((text) => element("p", { class: "dim" }, text));
    this.#width = this.panel.clientWidth - 26;
    this.panel.replaceChildren(
      element("h2", {}, samples.fields.path(field)),
      this.#values(field, history[samples.now - samples.first - 1]),
      ...remarks,
      ...this.#plots(history.map((cells) => cells.map(numberOf))),
    );
  }

  #values(field, cellsBefore) {
    const { samples } = this;
    const rows = samples.cells(field).map((cell, run) => {
      const [text, before] = [cell, cellsBefore?.[run]].map((each) => textOf(each, samples.fields.strings));
      const was = cell && cellsBefore?.[run] && before !== text ? `was ${before}` : "";
      return element(
        "tr",
        {},
        ...(samples.runs.length === 2 ? [element("th", {}, runLetter(run))] : []),
        element("td", { class: "value" }, text),
        element("td", { class: "dim" }, [bitsOf(cell), was].filter(Boolean).join(", ")),
      );
    });
    return element("table", {}, ...rows);
  }

  #remarks(field, isSuspect) {
    const { samples } = this;
    const remarks = [];
    if (samples.differs.marks[field] & Mark.own) {
      const [a, b] = samples.texts(field);
      const ulps = ulpsBetween(...samples.cells(field));
      if (ulps !== null) remarks.push(`The two are ${ulps} ULP apart.`);
      if (a === b) remarks.push("The two differ in a part that is not shown.");
    }
    if (isSuspect) remarks.push("By the log's fingerprints, this field differs here or in another element.");
    if (samples.fields.parts[field] === Part.unhashed) remarks.push("The game saves this field, but does not hash it.");
    return remarks;
  }

  /** A difference of one bit does not show between two lines, so the gap gets a plot of its own. */
  #plots(numbers) {
    const { runs } = this.samples;
    if (numbers.flat().every((number) => number === null)) return [];
    const lines = runs.map((run) => ({
      values: numbers.map((each) => each[run]),
      style: runs.length === 2 && run === 0 ? "run-0 wide" : `run-${run}`,
    }));
    const gaps = numbers.map(([a, b]) => (a === null || b === null ? null : b - a));
    const plots = [this.#plot(lines, 130, "")];
    if (runs.length === 2 && gaps.some(Boolean)) plots.push(this.#plot([{ values: gaps, style: "gap" }], 80, "B − A"));
    return plots;
  }

  #plot(lines, height, name) {
    const { first, last, now } = this.samples;
    const [left, right, top, bottom] = [FieldDetails.#plotLeft, this.#width - 2, 8, height - 20];
    const finite = lines.flatMap((line) => line.values).filter(Number.isFinite);
    const low = finite.reduce((a, b) => Math.min(a, b), finite[0] ?? 0);
    const high = finite.reduce((a, b) => Math.max(a, b), low);
    const x = (index) => left + ((right - left) * index) / Math.max(last - first, 1);
    const y = (value) => bottom - (bottom - top) * (high > low ? (value - low) / (high - low) : 0.5);
    // A value that is missing or not finite breaks the line, and one that stands alone is a dot.
    const trace = (values) =>
      values.map((value, i) => {
        if (!Number.isFinite(value)) return "";
        return Number.isFinite(values[i - 1]) ? `L${x(i)} ${y(value)}` : `M${x(i)} ${y(value)}h0`;
      });
    const brief = (value) =>
      [String(value), value.toPrecision(4)].find((each) => each.length <= 9) ?? value.toExponential(2);
    const text = (atX, atY, anchor, words) => drawing("text", { x: atX, y: atY, "text-anchor": anchor }, words);
    return drawing(
      "svg",
      { height, role: "img", "aria-label": `A plot of ${name || "the field"}, from ${low} to ${high}` },
      drawing("path", { class: "axis", d: `M${left} ${top}V${bottom}H${right}` }),
      drawing("path", { class: "now", d: `M${x(now - first)} ${top}V${bottom}` }),
      ...lines.map((line) => drawing("path", { class: line.style, d: trace(line.values).join("") })),
      ...[...new Set([low, high])].map((value) => text(left - 6, y(value) + 4, "end", brief(value))),
      text(left, height - 4, "start", this.timeline.stepOf(first)),
      text((left + right) / 2, height - 4, "middle", name),
      text(right, height - 4, "end", this.timeline.stepOf(last)),
    );
  }
}
