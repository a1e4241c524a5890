// Making elements. Text only ever goes in as text nodes, so no name can become markup.
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

// Each option is [value, label].
export function menu(options, chosen, onchange = () => {}) {
  const option = ([value, label]) => h("option", { value, selected: String(value) === String(chosen) }, label);
  return h("select", { onchange: (event) => onchange(event.target.value) }, options.map(option));
}

export const namedMenu = (name, options) => Object.assign(menu(options), { name });

export const dayFields = () => [
  field("First day", h("input", { type: "date", name: "first_day" })),
  field("Last day", h("input", { type: "date", name: "last_day" })),
];

export const empty = (title, text, ...more) => h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, text), more);

export const table = (headings, rows) =>
  h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((heading) => h("th", { scope: "col" }, heading)),
      ),
    ),
    h(
      "tbody",
      {},
      rows.map((cells) =>
        h(
          "tr",
          {},
          cells.map((cell) => h("td", {}, cell)),
        ),
      ),
    ),
  );

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
