// The views that ask the server for long work: findings, the flow diagram, playtests and PDFs.

import { $, button, call, download, fill, h, message, redraw } from "./dom.js";
import { finding, now, on, tell } from "./shared.js";

const fileName = (part) => `${now.project.title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "game"}-${part}`;

/** Draws a job's progress, and calls `finished` once for each run of it. */
function track(name, finished) {
  let [drawn, fetched] = ["", null];
  on("jobs", async (jobs) => {
    const job = jobs[name];
    if (!job) return;
    const isOld = job.builds !== now.project.builds;
    const said = {
      running: [
        h("progress", job.of ? { value: job.done, max: job.of } : {}),
        h("span.muted", {}, job.doing),
        button("Stop", () => call("rules.stop", { job: name }), "", { "data-key": "stop" }),
      ],
      failed: h("span.wrong", { role: "alert" }, message(job.error)),
      stopped: h("span.muted", {}, "Stopped."),
      done: isOld && h("span.muted", {}, "The rules have changed since this was run."),
    }[job.status];
    const look = `${job.id} ${job.status} ${isOld}`;
    const place = $(`${name}-job`);
    if (look !== drawn) redraw(place, said);
    else if (job.status === "running") [0, 1].forEach((at) => place.children[at].replaceWith(said[at]));
    drawn = look;
    if (job.status === "done" && fetched !== job.id) {
      fetched = job.id;
      await finished();
    }
  });
}

// ---- Findings

$("check").onclick = () => call("rules.check");
track("check", async () => {
  const { summary, findings, proved } = await call("rules.findings");
  const opener = (index) => button("Open its game on the table", () => tell("lay", "table.finding", { index }));
  $("check-summary").textContent = summary;
  fill($("found"), findings.map((one, index) =>
    finding(one, h("span.muted", {}, one.about), one.has_record && opener(index))));
  fill($("proved"), proved.length > 0 && [h("h3", {}, "Proved"), h("ul", {}, proved.map((one) => h("li", {}, message(one))))]);
});

// ---- The flow of play

let flow = { builds: 0, svg: "" };
async function drawFlow() {
  if (now.view !== "flow" || flow.builds === now.project.builds) return;
  flow.builds = now.project.builds;
  flow.svg = await call("print.flow");
  $("diagram").src = `data:image/svg+xml,${encodeURIComponent(flow.svg)}`;
}
function zoom() {
  const image = $("diagram");
  const fitted = Math.min(image.naturalWidth, image.parentElement.clientWidth - 48);
  image.style.width = `${(fitted * $("zoom").value) / 100}px`;
}
$("diagram").onload = $("zoom").oninput = zoom;
$("save-flow").onclick = () => download(new Blob([flow.svg]), fileName("flow.svg"));

// ---- Playtests

const form = $("playtest-form");
form.onsubmit = (event) => {
  event.preventDefault();
  const { games, bot, seed, skill } = form.elements;
  call("rules.playtest", {
    games: games.valueAsNumber, bot: bot.value, seed: seed.valueAsNumber, skill: skill.checked,
  });
};
track("playtest", async () => {
  const report = await call("rules.report");
  $("report").srcdoc = report;
  $("report").hidden = $("save-report").hidden = false;
  $("no-report").hidden = true;
  $("save-report").onclick = () => download(new Blob([report]), fileName("playtest.html"));
});
$("report").onload = () => {
  const page = $("report").contentDocument;
  page.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link) return;
    event.preventDefault();
    page.getElementById(link.getAttribute("href").slice(1))?.scrollIntoView();
  });
};

// ---- Printing

const PARTS = {
  rules: ["Rulebook", "All the rules, with pictures, examples and a glossary."],
  aid: ["Player aid", "The order of play and the actions, a copy for each player."],
  cards: ["Print and play", "Cards, boards and score pads, ready to cut out."],
  changes: ["What changes", "What the variants do, for people who know the usual game."],
};

function printable([part, [title, about]]) {
  async function make({ currentTarget: pressed }) {
    Object.assign(pressed, { disabled: true, textContent: "Typesetting…" });
    try {
      download(await call("print.pdf", { part, paper: $("paper").value }), fileName(`${part}.pdf`));
    } finally {
      Object.assign(pressed, { disabled: false, textContent: "Download PDF" });
    }
  }
  const pressed = button("Download PDF", make, "primary", { id: `pdf-${part}`, "aria-label": `Download PDF: ${title}` });
  return h("article", {}, h(`div.thumb.of-${part}`), h("h2", {}, title), h("p.muted", {}, about), pressed);
}
fill($("parts"), Object.entries(PARTS).map(printable));

on("project", (project) => {
  $("pdf-changes").disabled = !project.has_variants;
  if (!form.elements.bot.length) fill(form.elements.bot, project.bots.map((bot) => h("option", {}, bot)));
  return drawFlow();
});
on("shown", (view) => {
  const isDue = now.jobs.check?.builds !== now.project.builds && !now.project.is_broken;
  return view === "findings" && isDue ? call("rules.check") : drawFlow();
});
