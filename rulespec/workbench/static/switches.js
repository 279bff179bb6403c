// The number of players, the variants and the settings, which every view follows.

import { $, button, call, counted, h, redraw, select } from "./dom.js";
import { adopt, now, on } from "./shared.js";

let queue = Promise.resolve();
let drawn = "";

function change(edit) {
  async function work() {
    const { players, variants, chosen } = now.project;
    const switches = {
      players,
      variants: variants.filter((one) => one.on).map((one) => one.id),
      settings: { ...chosen },
    };
    edit(switches);
    try {
      adopt(await call("rules.switch", switches));
    } finally {
      draw(now.project);
    }
  }
  return (queue = queue.then(work, work));
}

export const setPlayers = (players) => change((switches) => (switches.players = players));

function variant({ id, title, on: checked }) {
  const onchange = ({ target }) => change((switches) => {
    switches.variants = switches.variants.filter((one) => one !== id).concat(target.checked ? [id] : []);
  });
  return h("label.toggle", {}, h("input", { type: "checkbox", role: "switch", checked, onchange, "data-key": id }), title);
}

function setting(one) {
  const set = (value) => change(({ settings }) => {
    if (value === "") delete settings[one.name];
    else settings[one.name] = value;
  });
  const shared = {
    "data-key": one.name,
    id: `setting-${one.name}`,
    onchange: ({ target }) => set(one.type === "truth" ? (target.checked ? "yes" : "no") : target.value),
  };
  const input = {
    truth: () => h("input", { ...shared, type: "checkbox", role: "switch", checked: one.value }),
    number: () => h("input", { ...shared, type: "number", value: one.value, min: one.low, max: one.high }),
    one: () => select(one.options.map((name) => [name, name.replaceAll("_", " ")]), one.value, shared),
    text: () => h("input", { ...shared, value: one.value, placeholder: one.hint }),
  }[one.type]();
  const reset = one.changed && button("reset", () => set(""), "link");
  return h(`div.setting.${one.changed ? "changed" : ""}`, {}, h("label", { for: shared.id }, one.label), reset, input);
}

function draw(project) {
  const { players, counts, variants, settings } = project;
  const onchange = ({ target }) => setPlayers(Number(target.value));
  redraw($("switches"),
    h("div", {},
      h("h3", {}, h("label", { for: "players" }, "Players")),
      select(counts, players, { id: "players", onchange, "data-key": "players" }),
      h("h3", {}, "Variants"),
      variants.length ? variants.map(variant) : h("p.muted", {}, "There are none beside this game.")),
    h("div", {},
      h("h3", {}, "Settings"),
      h("div.settings", {}, settings.length ? settings.map(setting) : h("p.muted", {}, "This game has none."))));
  const [chosen, changed] = [variants.filter((one) => one.on), Object.keys(project.chosen)];
  $("open-switches").textContent = [
    players && counted(players, "player"),
    chosen.length && counted(chosen.length, "variant"),
    changed.length ? counted(changed.length, "setting") : !chosen.length && "Variants and settings",
  ].filter(Boolean).join(" · ");
}

on("project", (project) => {
  const { players, counts, variants, settings } = project;
  const before = drawn;
  drawn = JSON.stringify([players, counts, variants, settings]);
  if (drawn !== before) draw(project);
});

$("open-switches").onclick = () => {
  $("switches").hidden = !$("switches").hidden;
  $("open-switches").setAttribute("aria-expanded", !$("switches").hidden);
};
