// Builds the page's elements. All text goes in as text nodes, so nothing in a recording can become markup.

/* exported byId, element, drawing, runLetter */

function byId(id) {
  return document.getElementById(id);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** Makes an element of an SVG picture. */
function drawing(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Returns "A" or "B" in the color of that run. */
function runLetter(run) {
  return element("b", { class: `run-${run}` }, "AB"[run]);
}
