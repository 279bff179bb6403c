// The ways to begin and to keep a game: a new deal, an example, a record, and their forms.

import { ask, button, call, capital, counted, fill, h, select, toast } from "./dom.js";
import { token } from "./scene.js";
import { now, tell } from "./shared.js";
import { setPlayers } from "./switches.js";

let usualSeats = ["human"];

function seatRows(count) {
  const options = [["human", "A person"], ...now.project.bots.map((bot) => [bot, `${capital(bot)} bot`])];
  return Array.from({ length: count }, (_, seat) =>
    h("label.seat", {}, token(seat), h("span", {}, `Player ${seat + 1}`),
      select(options, usualSeats[seat] ?? now.project.bots[0], { name: "seat" })));
}

export function newGame() {
  const { counts, players } = now.project;
  const rows = h("div", {}, seatRows(players));
  const onchange = ({ target }) => fill(rows, seatRows(Number(target.value)));
  const body = [
    h("label.seat", {}, h("span", {}, "Number of players"), select(counts, players, { onchange })),
    rows,
    h("label.seat", {}, h("span", {}, "Seed, to repeat a deal"), h("input", { name: "seed", type: "number", min: 0, placeholder: "any" })),
  ];
  ask("New game", body, "Deal", async (form) => {
    const seats = (usualSeats = form.getAll("seat"));
    if (seats.length !== now.project.players) await setPlayers(seats.length);
    await tell("lay", "table.deal", { seats, seed: form.get("seed") ? Number(form.get("seed")) : null });
  });
}

export function playFromHere(table) {
  ask("Play from here", seatRows(table.players), "Play", (form) =>
    tell("lay", "table.sit", { seats: (usualSeats = form.getAll("seat")) }));
}

function openOne(title, names, nothing, name) {
  if (!names.length) return toast(nothing);
  const list = select(names, names[0], { name: "name", size: Math.min(Math.max(names.length, 2), 12), "aria-label": title });
  list.ondblclick = () => list.form.requestSubmit();
  return ask(title, h("div.list", {}, list), "Open", (form) => tell("lay", name, { name: form.get("name") }));
}

export const openExample = () =>
  openOne("Start from an example", now.project.examples, "This game has no examples yet.", "table.example");

export const openRecord = async () =>
  openOne("Open a record", await call("table.records"), `There are no records in ${now.project.home}`, "table.record");

export async function saveRecord() {
  toast(`Saved ${await call("table.save")} in ${now.project.home}`);
}

export function saveExample() {
  const body = [
    h("label.field", {}, "Title", h("input", { name: "title", required: true, autocomplete: "off" })),
    h("label.toggle", {}, h("input", { name: "secrets", type: "checkbox" }), "Include the cards that I cannot see"),
    h("p.muted", {}, "The example is added to the end of your rules, and they are saved."),
  ];
  ask("Save this position as an example", body, "Save example", async (form) =>
    tell("append", await call("table.transcribe", { title: form.get("title"), secrets: form.has("secrets") })));
}

export function welcome() {
  const { title, examples } = now.project;
  return h("div.cover", {}, h("div", {},
    h("h2", {}, title),
    h("p", {}, "Play with people at this screen, with bots, or both."),
    h("p", {},
      button("Deal a game", newGame, "primary.large"),
      examples.length > 0 && button(`Look at ${counted(examples.length, "example")}`, openExample, "large"))));
}
