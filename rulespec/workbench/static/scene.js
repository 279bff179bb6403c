// Draws a scene: boards, loops, piles and tracks, with no knowledge of any game.
// Each part that can be pointed at is in `parts`, with the ids that a click on it may mean.

import { capital, h } from "./dom.js";

export const parts = new WeakMap();

const MOST_CARDS = 13;
const MOST_DETAILED = 6;

const paint = (data) => (data?.fill ? `--paint:${data.fill};--on:${data.ink};` : "");
const seatLook = (seat) => `seat-${seat % 6}`;
const major = (facts, ...sorts) => facts.filter((one) => !one.minor && sorts.includes(one.sort));
const total = (pile) => pile.items.reduce((sum, item) => sum + item.count, 0);

function part(element, data, ids = data.ids) {
  parts.set(element, { ids, data });
  element.classList.add("part");
  element.tabIndex = -1;
  element.dataset.label = data.label ?? data.name ?? data.title;
  element.setAttribute("aria-label", element.dataset.label);
  return element;
}

export const token = (seat, name = "") =>
  h(`span.token.${seatLook(seat)}`, { title: `Player ${seat + 1} ${name}` }, `P${seat + 1}`);

function fact({ name, text, swatches }) {
  const value = swatches?.map((one) => h("span.swatch", { style: paint(one) }, one.text)) ?? text;
  return h(`div.fact.${name ? "" : "wording"}`, {}, name && h("span", {}, name), text && h("b", {}, value));
}

const tracks = (facts) => facts.length > 0 && h("div.tracks", {}, facts.map(fact));

/** `within` is the name of their place, which need not be said twice. */
function pieces(item, home, within = "") {
  const isOwned = item.seat !== null && item.seat !== home;
  const count = (item.count > 1 || !isOwned) && h("b", {}, item.count.toLocaleString("en"));
  return part(h("span.pieces", { style: paint(item) },
    isOwned ? token(item.seat, item.label) : item.fill && h("i"), count,
    within.includes(item.label) && !isOwned ? null : item.label), item);
}

function chip(item, isDescribed = false) {
  const [first] = isDescribed ? major(item.facts, "field") : [];
  const state = [
    ...(first?.name ? [first.text] : []),
    ...major(item.facts, "track").map((one) => `${one.name} ${one.text}`.trim()),
    ...item.piles.flatMap((pile) => pile.items).map((one) => (one.is_piece ? `${one.count} ` : "") + one.label),
  ];
  return part(h("span.chip", { style: paint(item) },
    capital(item.label), item.count > 1 && ` ×${item.count}`,
    state.length > 0 && h("em", {}, state.join(", "))), item);
}

function card(item, look = "") {
  const facts = major(item.facts, "field", "track");
  const held = item.piles.flatMap((pile) => pile.items);
  const isPlain = !held.length && facts.length < 2 && facts.every((one) => one.is_number);
  const [, words, number] = (isPlain && /^(.+) (\d+)$/.exec(item.label)) || [null, item.label];
  return part(h(`div.card.${isPlain ? "plain" : ""}.${look}`, { style: paint(item) },
    h("header", {}, capital(words), number && h("big", {}, number), item.count > 1 && h("span.count", {}, `×${item.count}`)),
    facts.map(fact),
    held.length > 0 && h("div.held", {}, held.map((one) => (one.is_piece ? pieces(one) : chip(one, true))))), item);
}

const back = (count, look = "") => h(`div.card.back.${look}`, {}, count && h("b", {}, String(count)));

/** A thing that has places of its own, such as a toy with its pile. */
function mat(item) {
  return part(h("div.mat", { style: paint(item) },
    h("header", {}, capital(item.label)),
    tracks(major(item.facts, "field", "track", "value")),
    item.piles.map((one) => pile(one, null, item.piles.length === 1))),
  item, [...item.ids, ...(item.piles.length === 1 ? item.piles[0].ids : [])]);
}

function contents(place, home, isTight) {
  const [first] = place.items;
  if (!first) return place.has_cards ? h("div.card.slot") : h("span.none", {}, "none");
  const isWordy = place.items.some((item) => major(item.facts, "field").length > 4);
  if (place.is_stack) {
    const look = total(place) > 1 ? "stacked" : "";
    if (!first.ids.length) return back(total(place), look);
    return isTight && isWordy ? chip(first) : card(first, look);
  }
  const isCrowded = place.items.length > (isWordy ? MOST_DETAILED : MOST_CARDS);
  return place.items.map((item) => {
    if (item.is_piece) return pieces(item, home, place.name);
    if (!item.ids.length) {
      if (item.count > MOST_CARDS) return back(item.count, "stacked");
      return h("div.fan", { role: "img", "aria-label": `${item.count} unseen ${item.label}` },
        Array.from({ length: item.count }, () => back(null)));
    }
    if (item.is_card && item.piles.some((one) => one.has_cards) && !major(item.facts, "field").length) return mat(item);
    return isCrowded || (isTight && isWordy) ? chip(item) : card(item);
  });
}

function pile(place, home = null, isNameless = false, isTight = false) {
  const count = place.has_cards && total(place) > 1 && h("span", {}, ` ${total(place)}`);
  const isBare = !place.items.length && !isNameless;
  return part(h(`div.pile.${place.has_cards && !isBare ? "" : "inline"}.${isBare ? "bare" : ""}`, {},
    !isNameless && h("h4", {}, capital(place.name), count),
    h("div.row", {}, isBare ? h("span.none", {}, "none") : contents(place, home, isTight))), place);
}

function piles(places, home, isTight) {
  const isInline = (one) => !one.has_cards || !one.items.length;
  const row = (some, look) => some.length > 0 && h(`div.piles.${look}`, {}, some.map((one) => pile(one, home, false, isTight)));
  return [row(places.filter(isInline), "small"), row(places.filter((one) => !isInline(one)), "")];
}

// ---- Grids

function standing(item) {
  if (!item.is_piece || item.seat === null) return item.is_piece ? pieces(item) : chip(item);
  return part(h("span.standing", {}, token(item.seat, item.label), item.count > 1 && `×${item.count}`), item);
}

function tile(cell) {
  const sides = Object.entries(cell.sides).map(([name, side]) =>
    part(h(`div.face.${name}`, { style: paint(side) }, h("span", {}, side.label), side.items.map(standing)), side));
  return [sides, cell.items.map((item) => part(h("div.hub", {}, item.label), item))];
}

function board(data) {
  const hasEdges = data.edges.length > 0;
  const line = (at) => (hasEdges ? at + 2 : (at + 3) / 2);
  const at = (x, y) => `grid-column:${line(x)};grid-row:${line(2 * data.rows.length - y)};`;
  const sizes = (count, cell) =>
    hasEdges ? `var(--street) repeat(${count}, ${cell} var(--street))` : `repeat(${count}, ${cell})`;
  const cells = data.cells.map((cell) => {
    const isTile = Object.keys(cell.sides).length > 0;
    const shade = (cell.x + cell.y) % 4 === 2 ? "dark" : "";
    const inside = isTile ? tile(cell) : [
      cell.items.map((item) => (item.is_piece ? standing(item) : card(item))),
      tracks(major(cell.facts, "field", "track")),
    ];
    const element = h(`div.cell.${isTile ? "tile" : shade}`, { style: at(cell.x, cell.y) }, inside);
    return part(element, cell, [...cell.ids, ...cell.items.filter((one) => one.is_card).flatMap((one) => one.ids)]);
  });
  const edges = data.edges.map((edge) =>
    part(h(`div.edge.${edge.x % 2 ? "" : "upright"}`, { style: at(edge.x, edge.y) }, edge.items.map(standing)), edge));
  const labels = [
    data.columns.map((name, x) => h("span.axis", { style: `grid-row:1;grid-column:${line(2 * x + 1)}` }, name)),
    data.rows.map((name, y) => h("span.axis", { style: `grid-column:1;grid-row:${line(2 * (data.rows.length - y) - 1)}` }, name)),
  ];
  const rows = sizes(data.rows.length, "minmax(var(--tall), auto)");
  const style = `grid-template: auto ${rows} / auto ${sizes(data.columns.length, "var(--cell)")}`;
  const look = data.is_plain ? "plain" : hasEdges ? "edged" : "";
  return h("section.zone", {}, h("h3", {}, capital(data.name)), h(`div.board.${look}`, { style }, labels, cells, edges));
}

// ---- Loops and trails

function space(stop, position = "") {
  const shown = stop.card ?? stop;
  const price = major(shown.facts, "field").find((one) => one.is_number && /[1-9]/.test(one.text));
  const built = stop.card?.piles.flatMap((one) => one.items) ?? [];
  const state = major(shown.facts, "track").map((one) => `${one.name} ${one.text}`);
  const look = `${stop.card ? "" : "bare"}.${stop.holder === null ? "" : `held.${seatLook(stop.holder)}`}`;
  return part(h(`div.stop.${look}`, { style: `${position}${paint(stop.card)}` },
    stop.card && h("header", {}, stop.holder !== null && h("b", {}, `P${stop.holder + 1}`)),
    h("span.name", {}, capital(stop.label)),
    h("span.price", {}, [...state, ...built.map((one) => `${one.count} ${one.label}`)].join(", ") || price?.text),
    h("div.visitors", {}, stop.seats.map((seat) => token(seat)), stop.items.map(standing))),
  shown, [...stop.ids, ...(stop.card?.ids ?? [])]);
}

/** From end to end, in rows that read like lines of text. */
const trail = (stops, below) => [h("div.way", {}, stops.map((stop) => space(stop))), below];

/** Clockwise from the bottom right corner of a rectangle that is as square as may be. */
function ring(stops, middle) {
  const half = Math.max(Math.ceil(stops.length / 2), 4);
  const [across, down] = [Math.ceil(half / 2), Math.floor(half / 2)];
  const where = (n) => {
    if (n < across) return [across - n, down];
    if (n < half) return [0, half - n];
    return n < half + across ? [n - half, 0] : [across, n - half - across];
  };
  const spaces = stops.map((stop, n) => {
    const [x, y] = where(n);
    return space(stop, `grid-column:${x + 1};grid-row:${y + 1};`);
  });
  const style = `grid-template: repeat(${down + 1}, minmax(64px, auto)) / repeat(${across + 1}, minmax(0, 1fr))`;
  const centre = h("div.centre", { style: `grid-area: 2 / 2 / ${down + 1} / ${across + 1}` }, middle);
  return h("div.ring", { style }, spaces, centre);
}

// ---- The whole

function player(area, table, isTight) {
  const { seat } = area;
  const who = table.seats?.[seat];
  const role = [
    area.is_out && "out",
    table.winners.includes(seat) && "winner",
    who && who !== "human" ? `${who} bot` : seat === table.shown && "you",
  ];
  const look = `${seatLook(seat)}.${table.to_act === seat ? "acting" : ""}.${area.is_out ? "out" : ""}`;
  return h(`section.player.${look}`, {},
    part(h("h3", {}, token(seat), area.title, h("span.role", {}, role.filter(Boolean).join(" · "))), area),
    tracks(major(area.facts, "track", "value")),
    piles(area.piles, seat, isTight));
}

export function draw(table) {
  const { boards, loops, shared, things, players } = table.scene;
  const facts = major(shared.facts, "track", "value");
  const common = (facts.length > 0 || shared.piles.length > 0 || things.length > 0) &&
    h("section.zone.common", {}, tracks(facts), h("div.mats", {}, things.map(mat)), piles(shared.piles, null, true));
  // A hand that is played onto a board lies just below it.
  const holds = (area) => area.piles.some((one) => one.items.filter((item) => item.is_card).length > 1);
  const near = boards.length > 0 && players.find((area) => area.seat === table.shown && holds(area));
  const far = players.filter((area) => area !== near);
  const seats = h("div.players", {}, far.map((area) => player(area, table, loops.length > 0)));
  const grids = boards.length > 0 && h("div.grids", {}, boards.map(board), near && player(near, table, false));
  const course = ({ shape, stops }, at) => (shape === "trail" ? trail : ring)(stops, at ? null : common);
  const middle = loops.length ? loops.map(course) : common;
  return h(`div.scene.${loops.length ? "round" : ""}`, {}, h("div.middle", {}, grids, middle), seats);
}

/** All that is known of a part, for a closer look. */
export function closely(data) {
  const places = (data.piles ?? (data.is_stack ? [data] : [])).filter((one) => one.items.length);
  const named = (item) => (item.ids.length ? (item.count > 1 ? `${item.count} ` : "") + item.label : `${item.count} unseen`);
  const facts = [
    ...(data.facts ?? []).filter((one) => one.sort !== "value" || !one.minor),
    ...places.map((one) => ({ name: one.is_stack ? "from the top" : one.name, text: one.items.map(named).join(", ") })),
  ];
  return facts.length > 0 && !data.title && [h("header", { style: paint(data) }, capital(data.label ?? data.name)), facts.map(fact)];
}
