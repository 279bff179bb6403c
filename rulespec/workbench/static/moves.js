// The moves on offer as buttons and forms. Every move can be made here, without the table.
// `act` has choose(step), back(), move(index, numbers), why(form), fill(form, answers, send).

import { ask, button, capital, fill, h, message, redraw, select } from "./dom.js";

const MOST_LISTED = 8;

const unique = (values) => [...new Set(values)];

export function drawMoves(picking, act) {
  const { forms, terms } = picking.offer;
  const candidates = picking.candidates();
  const open = unique(candidates.map((move) => move.form));
  const isEnding = (form) => ["pass", "done", "give_up"].includes(forms[form].kind);
  const isAlone = open.filter((form) => !isEnding(form)).length === 1;
  const listed = (move) => button(move.text, () => act.move(move.index), `move.${isEnding(move.form) ? "quiet" : ""}`);

  const groups = open.map((index) => {
    const [form, moves] = [forms[index], candidates.filter((move) => move.form === index)];
    const isTyped = Object.keys(form.ranges).length > 0;
    const opener = (onclick) => button([form.title, h("span.more", {}, "…")], onclick, "move");
    if (form.is_stepwise) return opener(() => inSteps(index, form, act));
    if (!isTyped && (moves.length === 1 || candidates.length <= MOST_LISTED)) return moves.map(listed);
    const at = undecided(moves, form);
    if (at === undefined) return isTyped ? amounts(form, moves, act) : moves.map(listed);
    if (!isAlone) return opener(() => act.choose({ form: index, label: form.title }));
    const items = unique(moves.flatMap((move) => move.left.filter((item) => item.at === at)));
    const pick = (item) => button(capital(item.label), () => act.choose({ item, label: item.label }), "pick");
    return [
      h("fieldset", {}, h("legend", {}, form.names[at]), items.map(pick)),
      moves.filter((move) => !move.left.some((item) => item.at === at)).slice(0, MOST_LISTED).map(listed),
    ];
  });

  const titles = new Set(open.map((index) => forms[index].title));
  const closed = forms.flatMap((form, index) => {
    if (picking.steps.length || titles.has(form.title)) return [];
    titles.add(form.title);
    return button(form.title, () => act.why(index), "pick.closed");
  });
  const trail = picking.steps.map((step) => capital(step.label)).join(" › ");
  return [
    terms.length > 0 && h("ul.terms", {}, terms.map(([name, text]) => h("li.fact", {}, h("span", {}, name), " ", h("b", {}, text)))),
    trail && h("p.trail", {}, h("span", {}, trail), button("Back", act.back, "link", { title: "Esc" })),
    groups,
    closed.length > 0 && h("details", {}, h("summary", {}, "Why not…"), closed),
  ];
}

/** The first value in which the moves differ, apart from numbers that are typed. */
function undecided(moves, form) {
  const valueAt = (move, at) => move.left.filter((item) => item.at === at).map((item) => item.index).join();
  return [...form.names.keys()].find((at) =>
    !(at in form.ranges) && moves.some((move) => valueAt(move, at) !== valueAt(moves[0], at)));
}

const number = (attributes) => h("input", { type: "number", step: 1, required: true, ...attributes });
const span = (low, high) => h("span.muted", {}, `${low.toLocaleString("en")} to ${high.toLocaleString("en")}`);

/** A bid: any number may be typed, and the rules say why one is refused. */
function amounts(form, moves, act) {
  const free = Object.entries(form.ranges);
  const usual = (move, at) => move.left.find((item) => item.at === Number(at));
  function onsubmit(event) {
    event.preventDefault();
    act.move(moves[0].index, Object.fromEntries([...new FormData(event.target)].map(([at, n]) => [at, Number(n)])));
  }
  const quick = (move) => button(free.map(([at]) => usual(move, at).label).join(", "), () => act.move(move.index), "pick", { title: move.text });
  return h("form.amounts", { onsubmit },
    free.map(([at, [low, high]]) =>
      h("label", {}, form.names[at], number({ name: at, value: usual(moves[0], at).number }), span(low, high))),
    h("button.primary", {}, form.title),
    h("div.quick", {}, moves.slice(0, MOST_LISTED).map(quick)));
}

/** A trade: all its steps on one form, which the server fills in as far as the answers allow. */
async function inSteps(index, form, act) {
  const body = h("div.fields");
  const answers = {};
  let [refusal, latest, shape] = [null, 0, ""];

  function show(filled) {
    const now = JSON.stringify(filled.fields.map(({ value, ...rest }) => rest));
    if (now !== shape) redraw(body, filled.fields.map(field));
    shape = now;
    if (refusal) fill(refusal, message(filled.refusal));
  }
  async function answer(key, value) {
    answers[key] = value;
    const mine = ++latest;
    const filled = await act.fill(index, answers, false);
    if (mine === latest) show(filled);
  }
  function field({ key, label, type, options, value, low, high }) {
    if (type === "number") {
      const oninput = ({ target }) => Number.isInteger(target.valueAsNumber) && (answers[key] = target.valueAsNumber);
      const onchange = () => answer(key, answers[key] ?? value);
      return h("label.field", {}, label, number({ value, oninput, onchange, "data-key": key }), span(low, high));
    }
    if (type === "one") {
      const onchange = ({ target }) => answer(key, target.value);
      return h("label.field.wide", {}, label, select(options.map((one) => [one, capital(one)]), value, { onchange, "data-key": key }));
    }
    const onchange = ({ currentTarget }) => answer(key, [...currentTarget.querySelectorAll(":checked")].map((box) => box.value));
    const box = (one) => h("label", {},
      h("input", { type: "checkbox", value: one, checked: value.includes(one), "data-key": `${key} ${one}` }), capital(one));
    return h("fieldset.field", { onchange }, h("legend", {}, label), options.length ? options.map(box) : h("span.muted", {}, "There are none."));
  }

  const first = await act.fill(index, answers, false);
  show(first);
  refusal = ask(form.title, body, form.title, async () => {
    const filled = await act.fill(index, answers, true);
    if (filled.fields) show(filled);
    return !filled.fields;
  });
  show(first);
}
