// The page as a whole: its tabs and keys, and the poll that notices changes on disk.

import { $, call, counted, toast } from "./dom.js";
import { adopt, now, on, tell } from "./shared.js";
import "./book.js";
import "./editor.js";
import "./panels.js";
import "./switches.js";
import "./table.js";

const POLL_MS = 250;
const tabs = [...$("tabs").children];

function show(view) {
  for (const tab of tabs) {
    const isShown = tab.dataset.view === view;
    tab.setAttribute("aria-selected", isShown);
    tab.tabIndex = isShown ? 0 : -1;
    $(tab.dataset.view).hidden = !isShown;
  }
  now.view = view;
  history.replaceState(null, "", `#${view}`);
  tell("shown", view);
}

on("show", show);
tabs.forEach((tab, at) => {
  tab.title = `Alt+${at + 1}`;
  tab.onclick = () => show(tab.dataset.view);
  tab.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = tabs.at((at + step) % tabs.length);
    next.focus();
    next.click();
  };
});

addEventListener("keydown", (event) => {
  if ($("dialog").open) return;
  // On some keyboards Alt and a digit types a sign that the rules need, such as # or [.
  const isSign = /^[#[\]{}|@]$/.test(event.key);
  const tab = event.altKey && !event.ctrlKey && !isSign && tabs[event.code.slice(5) - 1];
  if (tab && event.code.startsWith("Digit")) {
    event.preventDefault();
    tab.focus();
    tab.click();
  } else if ((event.ctrlKey || event.metaKey) && event.key === "s") {
    event.preventDefault();
    tell("save");
  }
});

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  toast(event.reason.message, true);
});

on("project", (project) => {
  $("title").textContent = project.title;
  document.title = `${project.title} · rulespec`;
  const errors = project.problems.filter((one) => one.severity === "error").length;
  $("health").textContent = project.is_broken ? counted(errors, "mistake") : "Ready to play";
  $("health").classList.toggle("bad", project.is_broken);
});
$("health").onclick = () =>
  now.project.is_broken ? tell("reveal", now.project.problems[0]) : show("table");

async function poll() {
  try {
    const { revision, jobs } = await call("rules.poll", { reading: now.view === "rules" });
    $("offline").hidden = true;
    if (revision > now.project.revision) adopt(await call("rules.read", { books: now.project.books }));
    now.jobs = jobs;
    await tell("jobs", jobs);
  } catch (problem) {
    $("offline").hidden = !(problem instanceof TypeError || problem instanceof SyntaxError);
  }
  setTimeout(poll, document.hidden ? 4 * POLL_MS : POLL_MS);
}

adopt(await call("rules.read"));
show(tabs.some((tab) => `#${tab.dataset.view}` === location.hash) ? location.hash.slice(1) : "rules");
poll();
