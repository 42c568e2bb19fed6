// Builds elements. A string only ever becomes a text node.

const SVG = "http://www.w3.org/2000/svg";
const shown = new WeakMap();

export const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.addEventListener("click", value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => [children].flat(Infinity).filter((child) => child || child === 0);

export const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);

/** Users' words, kept from changing the direction or the layout of what is around them. */
export const words = (...children) => html("bdi", { class: "words" }, children);

export function link(address, ...children) {
  if (!/^https?:\/\//i.test(address ?? "")) return html("span", {}, children);
  return html("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, children);
}

/** Draws only if the data has changed, so that a selection or the focus is seldom disturbed. */
export function draw(element, data, render) {
  const state = JSON.stringify(data);
  if (shown.get(element) === state) return;
  shown.set(element, state);
  const focusable = () => [...element.querySelectorAll("a, button")];
  const focused = focusable().indexOf(document.activeElement);
  element.replaceChildren(...present(render(data)));
  focusable()[focused]?.focus({ preventScroll: true });
}
