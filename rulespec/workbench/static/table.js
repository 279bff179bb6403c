// The table: draws what the server says the shown seat sees, and turns clicks and keys into moves.

import { $, Refused, button, call, fill, h, message, redraw, select } from "./dom.js";
import { drawMoves } from "./moves.js";
import { Picking } from "./picking.js";
import { closely, draw, parts, token } from "./scene.js";
import { finding, now, on, tell } from "./shared.js";
import * as starting from "./starting.js";

const BOT_PAUSE_MS = matchMedia("(prefers-reduced-motion)").matches ? 0 : 450;
const NO_RECORD = "A record begins at the setup, and this game began at an example. Save its position as an example instead.";
const felt = $("felt");

let table = null;
let picking = null;
let onTable = new Set();
let botTimer = null;
let isBusy = false;
let queue = Promise.resolve();
/** For each seat, how long its log was at its last move. What came after is marked as news. */
let read = {};

const refuse = (...reasons) => fill($("refusal"), reasons.map((one) => h("p", {}, message(one))));
const allParts = () => [...felt.querySelectorAll(".part")];

/** Calls go one at a time, so that answers are drawn in the order in which they were made. */
function request(name, values) {
  async function work() {
    const answer = await call(name, values);
    if (!answer?.fields) show(answer);
    return answer;
  }
  return (queue = queue.then(work, work));
}

async function play(name, values) {
  const { turn, shown, log_length: length } = table;
  const before = read[shown];
  read[shown] = length;
  try {
    return await request(name, { turn, ...values });
  } finally {
    if (table.turn === turn) read[shown] = before;
  }
}

const act = {
  choose(step) {
    picking.steps.push(step);
    const move = picking.settled(step.ids ? onTable : new Set());
    if (move) return act.move(move.index);
    return drawChoices(true);
  },
  back() {
    picking.steps.pop();
    drawChoices(true);
  },
  async move(index, numbers = null) {
    if (isBusy) return;
    isBusy = true;
    try {
      await play("table.move", { index, numbers });
    } catch (problem) {
      if (!(problem instanceof Refused)) throw problem;
      if (!numbers) await request("table.look");
      refuse(problem.message);
    } finally {
      isBusy = false;
    }
  },
  why: async (form) => refuse(...(await call("table.why", { turn: table.turn, form, clicks: [] }))),
  fill: (form, answers, send) => play("table.fill", { form, answers, send }),
};

// ---- Drawing

function show(data) {
  const hadFocus = $("table").contains(document.activeElement) || document.activeElement === document.body;
  const isScrubbing = $("table-bar").contains(document.activeElement);
  table = data;
  picking = table?.offer ? new Picking(table.offer) : null;
  $("table").dataset.turn = table?.turn ?? "";
  $("side").hidden = !table;
  $("closer").hidden = true;
  drawBar();
  drawNote();
  if (!table) return void fill(felt, starting.welcome());
  const scene = draw(table);
  scene.inert = table.cover !== null;
  fill(felt, scene, table.cover !== null && cover());
  onTable = new Set(allParts().flatMap((part) => parts.get(part).ids));
  fill($("prompt"), table.to_act !== null && token(table.to_act), table.prompt);
  drawChoices(false);
  drawLog();
  if (table.cover !== null) felt.querySelector(".cover button").focus();
  else if (hadFocus && !isScrubbing && now.view === "table") $("prompt").focus();
  clearTimeout(botTimer);
  if (table.waits_for_bot) botTimer = setTimeout(() => request("table.bot", { turn: table.turn }), BOT_PAUSE_MS);
}

function cover() {
  const name = `player ${table.cover + 1}`;
  return h("div.cover", {}, h("div", {}, token(table.cover),
    h("h2", {}, `Pass to ${name}`),
    h("p", {}, "Everyone else, look away."),
    button(`I am ${name}`, () => request("table.uncover"), "primary.large")));
}

function drawChoices(keepsFocus) {
  const hadFocus = keepsFocus && $("moves").contains(document.activeElement);
  refuse();
  fill($("moves"), picking ? drawMoves(picking, act) : standing());
  if (hadFocus) ($("moves").querySelector(".move, .pick, input") ?? $("prompt")).focus();
  const live = picking?.live(onTable) ?? new Set();
  for (const part of allParts()) {
    const { ids } = parts.get(part);
    const isInside = part.parentElement.closest(".live");
    const isLive = ids.some((id) => live.has(id)) && !(isInside && ids.every((id) => parts.get(isInside).ids.includes(id)));
    const isChosen = picking?.steps.some((step) => step.part === part || ids.includes(step.item?.id));
    part.classList.toggle("live", isLive);
    part.classList.toggle("chosen", !!isChosen);
    part.tabIndex = isLive ? 0 : -1;
    part.setAttribute("role", isLive ? "button" : "group");
  }
}

/** What there is to say when nobody at the screen has a move. */
function standing() {
  if (table.is_over) {
    const score = (points, seat) => h("li", {}, token(seat), `Player ${seat + 1}`, h("b", {}, points.toLocaleString("en")));
    return [table.scores && h("ul.scores", { "aria-label": "Scores" }, table.scores.map(score)), button("Play again", starting.newGame, "move")];
  }
  if (table.waits_for_bot) return h("p.muted", {}, "The bot is thinking…");
  return !table.seats && button("Play from here…", () => starting.playFromHere(table), "primary");
}

function drawLog() {
  const { log, log_length: length, shown } = table;
  const first = length - log.length;
  const isNews = (at) => table.seats && first + at >= (read[shown] ?? Infinity);
  const isMove = (line) => /^(You|Player \d+)(:| declines?) /.test(line);
  fill($("log"),
    first > 0 && h("li.muted", {}, `${first.toLocaleString("en")} earlier lines`),
    log.map((line, at) => h(`li.${isMove(line) ? "decided" : ""}.${isNews(at) ? "news" : ""}`, {}, line)));
  $("log").scrollTop = $("log").scrollHeight;
}

function drawBar() {
  const tool = (text, onclick, disabled = false, more = {}) => button(text, onclick, "", { disabled, "data-key": text, ...more });
  const seats = Array.from({ length: table?.players ?? 0 }, (_, seat) => [seat, `Player ${seat + 1}`]);
  const watch = ({ target }) => request("table.watch", { seat: target.value === "" ? null : Number(target.value) });
  const seek = (at) => request("table.seek", { at });
  const stepper = () => h("span.stepper", {},
    tool("◀", () => seek(table.at - 1), false, { "aria-label": "Step back" }),
    h("input", {
      type: "range", min: 0, max: table.length - 1, value: table.at, "aria-label": "Position", "data-key": "at",
      onchange: ({ target }) => seek(target.valueAsNumber),
    }),
    tool("▶", () => seek(table.at + 1), false, { "aria-label": "Step forward" }),
    h("span.muted", {}, `${table.at} of ${table.length - 1}`));
  redraw($("table-bar"),
    tool("New game", starting.newGame),
    tool("Examples", starting.openExample),
    tool("Records", starting.openRecord),
    table && [
      h("span.gap"),
      table.seats
        ? [tool("Undo", () => request("table.undo"), !table.can_undo, { title: "U" }), tool("Step through", () => request("table.review"))]
        : stepper(),
      !table.seats?.includes("human") &&
        h("label", {}, "Seen by", select([["", "A spectator"], ...seats], table.shown ?? "", { onchange: watch, "data-key": "seat" })),
      h("span.end"),
      tool("Save game", starting.saveRecord, !table.has_record, table.has_record ? {} : { title: NO_RECORD }),
      tool("Save as example", starting.saveExample),
    ]);
}

function drawNote() {
  const isOld = table && table.builds !== now.project.builds;
  const again = () => (table.example ? request("table.example", { name: table.example }) : request("table.renew"));
  redraw($("table-note"),
    table?.title && h("p.banner.calm", {}, table.title),
    isOld && h("p.banner", {},
      h("span", {}, "The rules have changed since this game began."),
      button(table.example ? "Open the example again" : "Replay it by the new rules", again, "", { "data-key": "again" })),
    table?.fault && h("ul.findings", {}, finding(table.fault)));
}

// ---- Pointing

async function press(target) {
  if (!picking || isBusy) return;
  const chain = [];
  for (let part = target.closest(".part"); part; part = part.parentElement.closest(".part")) chain.push(part);
  const steps = chain.map((part) => ({ part, ids: parts.get(part).ids, label: part.dataset.label }));
  const fitting = steps.filter((step) => picking.fits(step));
  const step = fitting.find(({ part }) => part.classList.contains("live")) ?? fitting[0];
  if (step) return void act.choose(step);
  const again = picking.steps.findIndex((one) => chain.includes(one.part));
  if (again >= 0) {
    picking.steps.splice(again, 1);
    return void drawChoices(false);
  }
  // A click on another card of the same hand is a change of mind, not a second choice.
  const earlier = picking.steps.slice(0, -1);
  const instead = picking.clicks.length && steps.find((one) => picking.candidates([...earlier, one]).length);
  const { turn } = table;
  for (const one of steps) {
    const reasons = await call("table.why", { turn, form: picking.form, clicks: [...picking.clicks, one.ids] });
    if (turn !== table.turn) return;
    if (reasons.length) return void refuse(...reasons);
    if (one === instead) {
      picking.steps = earlier;
      return void act.choose(one);
    }
  }
  if (steps.length) refuse("No move uses that now.");
}

function lookCloser({ target }) {
  const part = target.closest(".part");
  const said = part && closely(parts.get(part).data);
  const closer = fill($("closer"), said);
  closer.hidden = !said;
  if (!said) return;
  const box = part.getBoundingClientRect();
  const fitsRight = box.right + closer.offsetWidth + 16 < felt.getBoundingClientRect().right;
  closer.style.left = `${Math.max(8, fitsRight ? box.right + 8 : box.left - closer.offsetWidth - 8)}px`;
  closer.style.top = `${Math.max(8, Math.min(box.top, innerHeight - closer.offsetHeight - 8))}px`;
}

/** The nearest part that way, where straight ahead counts as nearer than off to the side. */
function neighbour(from, [dx, dy]) {
  const centre = (part) => {
    const { x, y, width, height } = part.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [x, y] = centre(from);
  const scored = allParts().filter((part) => part.matches(".live, :not(.pile, :has(.live))")).map((part) => {
    const [px, py] = centre(part);
    const [ahead, aside] = [(px - x) * dx + (py - y) * dy, Math.abs((px - x) * dy + (py - y) * dx)];
    return [ahead > 2 ? ahead + 3 * aside : Infinity, part];
  });
  return scored.reduce((best, one) => (one[0] < best[0] ? one : best), [Infinity, from])[1];
}

felt.addEventListener("click", (event) => press(event.target));
felt.addEventListener("mouseover", lookCloser);
felt.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && lookCloser(event));
for (const name of ["mouseleave", "focusout", "scroll"]) felt.addEventListener(name, () => ($("closer").hidden = true));

$("table").addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!table || event.altKey || event.ctrlKey || event.metaKey || target.matches("input, select")) return;
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
  if (parts.has(target) && way) neighbour(target, way).focus();
  else if (parts.has(target) && (key === "Enter" || key === " ")) press(target);
  else if (way?.[0] && !table.seats) request("table.seek", { at: table.at + way[0] });
  else if (key === "Escape" && picking?.steps.length) act.back();
  else if (key === "u" && table.can_undo) request("table.undo");
  else if (key === "t") (felt.querySelector(".live") ?? allParts()[0])?.focus();
  else if (key === "m") $("moves").querySelector("button, input")?.focus();
  else return;
  event.preventDefault();
});

on("lay", async (name, values) => {
  read = {};
  await request(name, values);
  if ($("dialog").open) $("dialog").close();
  tell("show", "table");
  (felt.querySelector(".cover button") ?? $("prompt")).focus();
});

let isFirst = true;
on("project", () => {
  if (isFirst) request("table.look");
  else if (table) drawNote();
  else show(null);
  isFirst = false;
});
