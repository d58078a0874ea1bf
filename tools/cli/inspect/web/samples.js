// The values of one run or two, at each moment of the window. packing.hpp describes what the page is given.
// A moment is counted from the start of the timeline, so moment 1 is the state after the first step.

/* global Kind, textOf */
/* exported Part, Mark, Fields, Samples */

const Part = Object.freeze({ hashed: 0, unhashed: 1, input: 2, watched: 3 });

/** A field is marked for its own value, or for that of a field within it. */
const Mark = Object.freeze({ own: 1, within: 2 });

async function inflate(base64) {
  const packed = await fetch(`data:application/octet-stream;base64,${base64}`);
  return new Response(packed.body.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/** The bits that one step flips in a row of cells, in the order of the fields. */
class Flips {
  constructor(buffer, offset) {
    const count = new DataView(buffer).getUint32(offset, true);
    const bytes = new Uint8Array(buffer, offset + 4, 13 * count);
    const words = (firstByte) => {
      const all = new Uint32Array(count);
      for (let i = 0, at = firstByte * count; i < count; i++, at++) {
        all[i] = bytes[at] | (bytes[at + count] << 8) | (bytes[at + 2 * count] << 16) | (bytes[at + 3 * count] << 24);
      }
      return all;
    };
    this.fields = words(0);
    for (let i = 1; i < count; i++) this.fields[i] += this.fields[i - 1];
    this.kinds = bytes.slice(4 * count, 5 * count);
    this.lows = words(5);
    this.highs = words(9);
    this.end = offset + 4 + bytes.length;
  }

  static async readPair(base64) {
    const buffer = await inflate(base64);
    const base = new Flips(buffer, 0);
    return { base, difference: new Flips(buffer, base.end) };
  }

  /** Returns a cell as this step leaves it, or finds it. */
  flip(field, cell) {
    let [low, high] = [0, this.fields.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.fields[middle] < field) low = middle + 1;
      else high = middle;
    }
    return this.fields[low] === field ? flipped(cell, cellIn(this, low)) : cell;
  }
}

function cellIn(row, index) {
  return { kind: row.kinds[index], low: row.lows[index], high: row.highs[index] };
}

function flipped(a, b) {
  return { kind: a.kind ^ b.kind, low: (a.low ^ b.low) >>> 0, high: (a.high ^ b.high) >>> 0 };
}

/** A cell for each field. */
class CellRow {
  constructor(size) {
    this.kinds = new Uint8Array(size);
    this.lows = new Uint32Array(size);
    this.highs = new Uint32Array(size);
  }

  apply({ fields, kinds, lows, highs }) {
    for (let i = 0; i < fields.length; i++) {
      this.kinds[fields[i]] ^= kinds[i];
      this.lows[fields[i]] ^= lows[i];
      this.highs[fields[i]] ^= highs[i];
    }
  }
}

/** The names of the fields, and how they nest. A parent has a lower number than its children. */
class Fields {
  static roots = [0, 1, 2];
  #paths = [];

  constructor(table) {
    this.size = table.names.length;
    this.strings = table.strings;
    this.parts = table.parts;
    this.names = table.names.map((number) => table.strings[number]);
    this.parents = table.parents.map((distance, field) => field - distance);
    this.children = new Map();
    for (let field = Fields.roots.length; field < this.size; field++) {
      const parent = this.parents[field];
      if (!this.children.has(parent)) this.children.set(parent, []);
      this.children.get(parent).push(field);
    }
  }

  isRoot(field) {
    return this.parents[field] === field;
  }

  /** Spells a path as the command does, in which the members of the state stand alone. */
  path(field) {
    const [parent, name] = [this.parents[field], this.names[field]];
    if (this.isRoot(field) || (parent === 0 && !name.startsWith("["))) return name;
    return (this.#paths[field] ??= this.path(parent) + (name.startsWith("[") ? name : `.${name}`));
  }

  /** Spells a path with empty brackets, as a fingerprint has it. */
  generalPath(field) {
    const [parent, name] = [this.parents[field], this.names[field]];
    if (this.isRoot(field)) return field === 0 ? "" : name;
    const outer = this.generalPath(parent);
    if (name.startsWith("[")) return `${outer}[]`;
    return outer ? `${outer}.${name}` : name;
  }

  /** Returns -1 if no field has that path. */
  find(path) {
    return this.names.findIndex((name, field) => path.endsWith(name) && this.path(field) === path);
  }
}

/** All the values, with one moment as the present one. */
class Samples {
  static async load(packed) {
    const table = JSON.parse(new TextDecoder().decode(await inflate(packed.table)));
    const [center, ...steps] = await Promise.all([packed.at_center, ...packed.steps].map(Flips.readPair));
    return new Samples(packed, new Fields(table), center, steps);
  }

  constructor(packed, fields, center, steps) {
    Object.assign(this, { fields, steps, first: packed.first, last: packed.last, moments: packed.moments });
    this.runs = this.moments[0].map((_, run) => run);
    this.base = new CellRow(fields.size);
    this.difference = new CellRow(fields.size);
    this.#apply(center);
    this.now = packed.center;
    this.moveTo(this.now);
  }

  /** Returns, for each run, the parts that are known, whether its state is assumed, the input as text, and the number of the frame. */
  about(moment = this.now) {
    return this.moments[moment - this.first];
  }

  knows(run, part, moment = this.now) {
    return Boolean(this.about(moment)?.[run].known & (1 << part));
  }

  moveTo(moment) {
    while (this.now < moment) this.#apply(this.#stepTo(++this.now));
    while (this.now > moment) this.#apply(this.#stepTo(this.now--));
    this.changed = this.#markChanges();
    const { kinds, lows, highs } = this.difference;
    const differing = [];
    for (let field = 0; field < kinds.length; field++) {
      if (kinds[field] | lows[field] | highs[field]) differing.push(field);
    }
    this.differs = this.#mark(differing);
  }

  /** Returns a field's cell in each run, or null where that is not known. */
  cells(field) {
    return this.#byRun(field, this.now, cellIn(this.base, field), cellIn(this.difference, field));
  }

  texts(field) {
    return this.cells(field).map((cell) => textOf(cell, this.fields.strings));
  }

  isPresent(field) {
    return this.base.kinds[field] !== Kind.absent || this.difference.kinds[field] !== Kind.absent;
  }

  /** Returns what `cells` gives at each moment of the window. */
  history(field) {
    let [base, difference] = [cellIn(this.base, field), cellIn(this.difference, field)];
    const flipBoth = (step) => {
      base = step.base.flip(field, base);
      difference = step.difference.flip(field, difference);
    };
    for (let moment = this.now; moment > this.first; moment--) flipBoth(this.#stepTo(moment));
    return this.moments.map((_, index) => {
      if (index > 0) flipBoth(this.steps[index - 1]);
      return this.#byRun(field, this.first + index, base, difference);
    });
  }

  /** Returns the run whose change in a part is marked, or -1 if that is not known. It is the last that is known. */
  runOfChanges(part) {
    const [before, after] = [this.now - 1, this.now].map((moment) =>
      this.runs.findLastIndex((run) => this.knows(run, part, moment)),
    );
    return before === after ? after : -1;
  }

  #stepTo(moment) {
    return this.steps[moment - this.first - 1];
  }

  #apply(step) {
    this.base.apply(step.base);
    this.difference.apply(step.difference);
  }

  #byRun(field, moment, base, difference) {
    return this.runs.map((run) => {
      if (!this.knows(run, this.fields.parts[field], moment)) return null;
      return run === this.runs.length - 1 ? base : flipped(base, difference);
    });
  }

  #markChanges() {
    const isKnown = Object.values(Part).map((part) => this.runOfChanges(part) !== -1);
    const flips = this.now > this.first ? this.#stepTo(this.now).base.fields : [];
    return this.#mark(flips.filter((field) => isKnown[this.fields.parts[field]] && this.isPresent(field)));
  }

  #mark(list) {
    const { parents, size } = this.fields;
    const marks = new Uint8Array(size);
    for (const field of list) {
      marks[field] |= Mark.own;
      for (let at = field; parents[at] !== at && !(marks[parents[at]] & Mark.within); at = parents[at]) {
        marks[parents[at]] |= Mark.within;
      }
    }
    return { list, marks };
  }
}
