// A cell is one field's value at one moment: a kind, and 64 bits in two halves. field_table.hpp defines them.

/* exported Kind, isContainer, numberOf, textOf, bitsOf, ulpsBetween */

const Kind = Object.freeze({
  absent: 0,
  unsigned: 1,
  signed: 2,
  float32: 3,
  float64: 4,
  boolean: 5,
  text: 6,
  word: 7,
  label: 8,
  structure: 9,
  list: 10,
});

function isContainer(cell) {
  return cell.kind >= Kind.structure;
}

function bytesOf(cell) {
  const bytes = new DataView(new ArrayBuffer(8));
  bytes.setUint32(0, cell.high);
  bytes.setUint32(4, cell.low);
  return bytes;
}

/** Returns the number that a plot shows for a cell, or null if it has none. A list gives its size. */
function numberOf(cell) {
  switch (cell?.kind) {
    case Kind.unsigned:
    case Kind.boolean:
    case Kind.list:
      return Number(bytesOf(cell).getBigUint64(0));
    case Kind.signed:
      return Number(bytesOf(cell).getBigInt64(0));
    case Kind.float32:
      return bytesOf(cell).getFloat32(4);
    case Kind.float64:
      return bytesOf(cell).getFloat64(0);
    case Kind.label:
      return bytesOf(cell).getInt32(4);
    default:
      return null;
  }
}

/** Returns the fewest digits that give the same float again. */
function floatText(value, isSingle) {
  if (Object.is(value, -0)) return "-0";
  for (let digits = 1; isSingle && Number.isFinite(value) && digits <= 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return String(value);
}

/** Spells a cell. A null one is of a run that is not known at that moment. */
function textOf(cell, strings) {
  switch (cell?.kind) {
    case undefined:
      return "not known";
    case Kind.absent:
      return "absent";
    case Kind.unsigned:
      return String(bytesOf(cell).getBigUint64(0));
    case Kind.signed:
      return String(bytesOf(cell).getBigInt64(0));
    case Kind.float32:
    case Kind.float64:
      return floatText(numberOf(cell), cell.kind === Kind.float32);
    case Kind.boolean:
      return String(cell.low === 1);
    case Kind.text:
      return `"${strings[cell.high]}"`;
    case Kind.structure:
      return strings[cell.high] ? `<${strings[cell.high]}>` : "{...}";
    case Kind.list:
      return cell.low === 1 ? "1 element" : `${cell.low} elements`;
    default:
      return strings[cell.high];
  }
}

function floatWidth(cell) {
  return { [Kind.float32]: 32, [Kind.float64]: 64 }[cell?.kind];
}

/** Returns the bits of a float in hexadecimal, and nothing for any other cell. */
function bitsOf(cell) {
  const width = floatWidth(cell);
  if (!width) return "";
  const digits = bytesOf(cell).getBigUint64(0).toString(16);
  return `0x${digits.padStart(width / 4, "0")}`;
}

/** Returns how many representable values apart two floats are, or null unless both are finite and of one type. */
function ulpsBetween(a, b) {
  const width = floatWidth(a);
  if (!width || a.kind !== b?.kind || ![a, b].map(numberOf).every(Number.isFinite)) return null;
  const sign = 1n << BigInt(width - 1);
  const [x, y] = [a, b].map((cell) => bytesOf(cell).getBigUint64(0)).map((bits) => (bits & sign ? sign - bits : bits));
  return x > y ? x - y : y - x;
}
