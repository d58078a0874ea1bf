// The fields as a tree, or as a flat list of those that a search or a filter finds. Only the rows that are in
// view have elements, so the size of the state hardly matters.

/* global Fields, Kind, Mark, Part, byId, element, isContainer, runLetter */
/* exported FieldTree */

const rowHeight = 22;

/** Returns a pattern that finds `text` in a path. Empty brackets stand for any element. */
function pathPattern(text) {
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(literal.replaceAll("\\[\\]", "\\[[^\\]]*\\]"), "i");
}

class FieldTree {
  chosen = -1;
  /** "changed", "differs" or null. */
  filter = null;
  /** The fields whose fingerprints differ, for a step of which a log has no values. */
  suspects = new Set();
  #open = new Set([0, 2]);
  #search = null;
  #rows = [];
  #depths = [];

  /** `onChoose` is called when the reader chooses a field. */
  constructor(samples, onChoose) {
    Object.assign(this, { samples, fields: samples.fields, onChoose, view: byId("tree") });
    this.view.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.view);
    this.view.addEventListener("click", (click) => {
      const row = click.target.closest(".row");
      if (!row) return;
      this.chosen = Number(row.dataset.field);
      this.toggle();
      onChoose();
    });
  }

  get isFlat() {
    return this.#search !== null || this.filter !== null;
  }

  get size() {
    return this.#rows.length;
  }

  /** Takes a part of a path, and after an equals sign the value that a field must have. */
  search(query) {
    const [, path, value] = /^(.*?)\s*(?:=\s*(.*))?$/s.exec(query.trim());
    const pattern = pathPattern(path);
    const matches = () => [...this.fields.names.keys()].filter((field) => pattern.test(this.fields.path(field)));
    this.#search = query.trim() ? { fields: matches(), value } : null;
    this.view.scrollTop = 0;
  }

  /** Opens or closes the chosen field. */
  toggle() {
    if (!this.isFlat && !this.#open.delete(this.chosen)) this.#open.add(this.chosen);
  }

  /** Chooses the field so many rows further down. */
  move(rows) {
    const row = Math.min(Math.max(this.#rows.indexOf(this.chosen) + rows, 0), this.size - 1);
    this.chosen = this.#rows[row] ?? -1;
    this.#scrollToChosen(0);
    this.onChoose();
  }

  /** Chooses a field, opens all that it is in, and brings it into view. */
  reveal(field) {
    this.chosen = field;
    for (let at = field; !this.fields.isRoot(at); at = this.fields.parents[at]) this.#open.add(this.fields.parents[at]);
    this.show();
    this.#scrollToChosen(this.view.clientHeight / 3);
  }

  show() {
    [this.#rows, this.#depths] = [[], []];
    if (this.isFlat) this.#rows = this.#matches();
    else for (const root of Fields.roots) this.#addRows(root, 0);
    byId("rows").style.height = `${this.size * rowHeight}px`;
    this.#draw();
  }

  #matches() {
    const { samples, filter } = this;
    const value = this.#search?.value;
    const hasValue = (field) => samples.texts(field).some((text) => text === value || text === `"${value}"`);
    return (this.#search?.fields ?? samples[filter].list).filter(
      (field) =>
        samples.isPresent(field) && (!filter || samples[filter].marks[field] & Mark.own) && (!value || hasValue(field)),
    );
  }

  #addRows(field, depth) {
    if (!this.samples.isPresent(field)) return;
    this.#rows.push(field);
    this.#depths.push(depth);
    if (!this.#open.has(field)) return;
    for (const child of this.fields.children.get(field) ?? []) this.#addRows(child, depth + 1);
  }

  #scrollToChosen(margin) {
    const top = this.#rows.indexOf(this.chosen) * rowHeight;
    if (top < 0) return;
    const lowest = top + rowHeight + margin - this.view.clientHeight;
    this.view.scrollTop = Math.min(Math.max(this.view.scrollTop, lowest), top - margin);
  }

  #draw() {
    const first = Math.floor(this.view.scrollTop / rowHeight);
    const end = Math.min(first + Math.ceil(this.view.clientHeight / rowHeight) + 1, this.size);
    const rows = [];
    for (let index = first; index < end; index++) rows.push(this.#row(index));
    byId("rows").replaceChildren(...rows);
    this.view.setAttribute("aria-activedescendant", `field-${this.chosen}`);
  }

  #row(index) {
    const { samples, fields } = this;
    const field = this.#rows[index];
    const depth = this.#depths[index] ?? 0;
    const row = element("div", { class: "row", id: `field-${field}`, role: "treeitem", title: fields.path(field) });
    Object.assign(row.style, { top: `${index * rowHeight}px`, paddingLeft: `${2 * depth}ch` });
    row.dataset.field = field;
    row.ariaLevel = depth + 1;
    row.ariaSelected = field === this.chosen;
    row.classList.toggle("changed", samples.changed.marks[field] !== 0);
    row.classList.toggle("differs", samples.differs.marks[field] !== 0 || this.suspects.has(field));
    row.classList.toggle("unhashed", fields.parts[field] === Part.unhashed);
    const canOpen = !this.isFlat && fields.children.has(field);
    if (canOpen) row.ariaExpanded = this.#open.has(field);
    row.append(
      element("span", { class: "twisty" }, canOpen ? (this.#open.has(field) ? "▾" : "▸") : ""),
      element("span", { class: "name" }, this.isFlat ? fields.path(field) : fields.names[field]),
      this.#value(field),
    );
    return row;
  }

  #value(field) {
    const { samples } = this;
    if (samples.differs.marks[field] & Mark.own) {
      const [a, b] = samples.texts(field);
      return element("span", { class: "value" }, runLetter(0), ` ${a}  `, runLetter(1), ` ${b}`);
    }
    const isDim = isContainer(samples.cells(field).findLast(Boolean));
    const isOpen = this.#open.has(field) && !this.isFlat;
    return element("span", { class: isDim ? "value dim" : "value" }, this.#preview(field, isOpen ? 0 : 2));
  }

  /** Spells a field in the last run that is known, with the first members of a structure down to some depth. */
  #preview(field, depth) {
    const { samples, fields } = this;
    const cells = samples.cells(field);
    const run = cells.findLastIndex(Boolean);
    const text = samples.texts(field)[run];
    if (cells[run].kind !== Kind.structure || depth === 0) return text;
    const members = (fields.children.get(field) ?? []).slice(0, 9).filter((member) => samples.isPresent(member));
    const shown = members.map((member, i) =>
      i < 8 ? `${fields.names[member]}: ${this.#preview(member, depth - 1)}` : "...",
    );
    return `${text.startsWith("<") ? `${text} ` : ""}{${shown.join(", ")}}`;
  }
}
