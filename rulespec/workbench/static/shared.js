// What all the views know: the project as the server last told it, and a way to reach each other.

import { button, h, message } from "./dom.js";

export const now = { project: null, view: null, jobs: {} };

const listeners = {};
export const on = (name, listener) => (listeners[name] ??= []).push(listener);
export const tell = (name, ...values) =>
  Promise.all((listeners[name] ?? []).map((listener) => listener(...values)));

/** Answers can overtake each other, so an older project is dropped. */
export function adopt(project) {
  if (now.project && project.revision < now.project.revision) return;
  now.project = project;
  tell("project", project);
}

export function placeLink(place) {
  if (!place.file) return null;
  const file = now.project.files.find((one) => one.id === place.file);
  const name = file?.label ?? place.file.split(/[\\/]/).pop();
  const text = place.line ? `${name}, line ${place.line}` : name;
  return file ? button(text, () => tell("reveal", place), "link") : h("span.muted", {}, text);
}

export function finding(found, ...actions) {
  return h(`li.finding.${found.severity}`, {},
    h("span.severity", {}, found.severity),
    h("div", {},
      h("p", {}, message(found.message)),
      found.fix && h("p.muted", {}, message(found.fix)),
      found.related.map((one) => h("p.muted", {}, placeLink(one), ": ", message(one.label))),
      h("p.ends", {}, placeLink(found), actions)));
}
