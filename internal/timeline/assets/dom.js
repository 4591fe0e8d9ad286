// Small helpers for building the page. Strings only ever become text nodes, never markup.

const byId = (id) => document.getElementById(id);

/** Creates an element, skipping the children that are empty or false. */
function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function svg(tag, attributes, ...children) {
  const element = withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.append(...children);
  return element;
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
