// The live rulebook, in a frame that runs no script. A part's `data-at` is `LINE:FILE`.

import { $ } from "./dom.js";
import { on, tell } from "./shared.js";

const STYLE = `
  body { zoom: .94; }
  [data-at] { cursor: pointer; border-radius: 3px; }
  [data-at]:hover:not(:has([data-at]:hover)), [data-at]:focus { background: #f0b54a33; }
  .here { background: #f0b54a40; }
  .fresh { animation: fresh 3s; }
  @keyframes fresh { from { background: #f0b54acc; } }
  @media (prefers-reduced-motion) { .fresh { animation: none; background: #f0b54a40; } }`;

const frame = $("book");
const loaded = new Promise((resolve) => {
  if (frame.contentDocument?.title === "Rulebook") resolve();
  else frame.addEventListener("load", resolve, { once: true });
});
const parts = () => [...frame.contentDocument.querySelectorAll("[data-at]")];
let shown = { builds: 0, books: 0 };
let isFollowingClick = false;

function placeOf(part) {
  const [, line, file] = /^(\d+):(.*)$/s.exec(part.dataset.at);
  return { file, line: Number(line) };
}

function bringIntoView(part) {
  const { top, bottom } = part.getBoundingClientRect();
  if (top < 0 || bottom > frame.clientHeight) {
    frame.contentWindow.scrollBy(0, top - frame.clientHeight / 3);
  }
}

/** Keeps the reader's place, unless an edit has changed a sentence: then that is shown. */
function replace(html, isEdited) {
  const page = frame.contentDocument;
  const before = new Set(parts().map((part) => part.textContent));
  const marks = [...page.querySelectorAll("[id]")].map((one) => [one.id, one.getBoundingClientRect().top]);
  const wasAtTop = frame.contentWindow.scrollY === 0;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  fresh.head.append(Object.assign(fresh.createElement("style"), { textContent: STYLE }));
  page.documentElement.replaceWith(page.adoptNode(fresh.documentElement));
  const mark = marks.find(([id, top]) => top >= 0 && page.getElementById(id));
  if (mark && !wasAtTop) {
    frame.contentWindow.scrollBy(0, page.getElementById(mark[0]).getBoundingClientRect().top - mark[1]);
  }
  for (const heading of page.querySelectorAll(":is(h2, h3)[data-at]")) heading.tabIndex = 0;
  const changed = isEdited && before.size ? parts().filter((one) => !before.has(one.textContent)) : [];
  for (const part of changed) part.classList.add("fresh");
  if (changed.length) bringIntoView(changed[0]);
}

function follow(event) {
  const link = event.target.closest("a");
  const part = event.target.closest("[data-at]");
  if (link) {
    event.preventDefault();
    frame.contentDocument.getElementById(link.getAttribute("href").slice(1))?.scrollIntoView();
  } else if (part && frame.contentWindow.getSelection().isCollapsed) {
    isFollowingClick = true;
    tell("reveal", placeOf(part));
    isFollowingClick = false;
  }
}

loaded.then(() => {
  frame.contentDocument.addEventListener("click", follow);
  frame.contentDocument.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      event.preventDefault();
      follow(event);
    } else if (event.altKey || ((event.ctrlKey || event.metaKey) && event.key === "s")) {
      if (!dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
    }
  });
});

on("project", async (project) => {
  $("book-note").textContent = !project.is_broken ? "Click a sentence to go to its rule."
    : project.books ? "This is the last book without a mistake." : "It appears once the rules have no mistake.";
  frame.classList.toggle("old", project.is_broken);
  await loaded;
  if (project.book === null || project.books === shown.books) return;
  replace(project.book, project.builds !== shown.builds);
  shown = project;
});

on("cursor", (file, line) => {
  const here = parts().filter((part) => part.dataset.at === `${line}:${file}`);
  for (const part of parts()) part.classList.toggle("here", here.includes(part));
  if (here.length && !isFollowingClick) bringIntoView(here[0]);
});
