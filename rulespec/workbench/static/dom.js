// Builds the page's elements and talks to the server. Text only ever becomes a text node.

export const $ = (id) => document.getElementById(id);

/** `h("button.primary", {onclick}, "Save")`. Children that are null or false are left out. */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const kept = children.flat(Infinity).filter((one) => one || one === 0);
  element.replaceChildren(...kept);
  return element;
}

export const button = (text, onclick, look = "", attributes = {}) =>
  h(`button.${look}`, { type: "button", onclick, ...attributes }, text);

export const select = (options, chosen, attributes = {}) =>
  h("select", attributes, options.map((option) => {
    const [value, label] = Array.isArray(option) ? option : [option, option];
    return h("option", { value, selected: value === chosen }, String(label));
  }));

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** A message, with its `quoted` words set as code. */
export const message = (text) =>
  text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

export class Refused extends Error {}

export async function call(name, values = {}) {
  const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(values) });
  if (!response.ok) throw new Refused((await response.json()).error);
  const isJson = response.headers.get("content-type") === "application/json";
  return isJson ? response.json() : response.blob();
}

let fading;
export function toast(text, isBad = false) {
  fill($("toast"), message(text)).className = `toast shown ${isBad ? "bad" : ""}`;
  clearTimeout(fading);
  fading = setTimeout(() => $("toast").classList.remove("shown"), isBad ? 8000 : 3500);
}

export function download(blob, name) {
  const address = URL.createObjectURL(blob);
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

/** A modal form. It stays open, with the reason, if `submit` is refused or gives false. */
export function ask(title, body, verb, submit) {
  const dialog = $("dialog");
  const refusal = h("div.refusal", { role: "alert" });
  const go = h("button.primary", {}, verb);
  async function onsubmit(event) {
    event.preventDefault();
    go.disabled = true;
    try {
      if ((await submit(new FormData(event.target))) !== false) dialog.close();
    } catch (problem) {
      fill(refusal, message(problem.message));
    }
    go.disabled = false;
  }
  const ends = h("footer", {}, button("Cancel", () => dialog.close()), go);
  fill(dialog, h("form", { onsubmit }, h("h2", { id: "dialog-title" }, title), body, refusal, ends));
  dialog.setAttribute("aria-labelledby", "dialog-title");
  dialog.showModal();
  return refusal;
}

/** Redraws an element, and gives the focus back to the part with the same `data-key`. */
export function redraw(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, ...children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}
