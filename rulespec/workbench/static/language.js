// Colours a rules file, a line at a time. What a line means is the server's business.

import { StreamLanguage } from "./vendor/codemirror.js";

const words = (text) => new Set(text.split(/\s+/));

const DECLARING = words(`action aim always card define ending event example game grid kind mechanic
  menu phase piece place power ranking rule section setting setup sometimes step table track use
  variant winner`);
const OPENING = words(`for accept add ages announce artist ask at case choose deal designer do edition
  eliminate end expect fill finally given highest let lower lowest may minus minutes move must needs offer
  language otherwise pay play players plus prefer publisher raise remove repeat replace require reveal roll
  score set shuffle subtract swap take then waive when year`);
const JOINING = words(`after among and as at because before by can cannot choose each exactly for
  from holds if in is mod most not of on once or possible repeatedly rounded ruling seen some
  suggesting times to until where with written`);
const VALUES = words("yes no none you your everyone others players empty full original");

function token(stream, state) {
  if (stream.sol()) state.words = 0;
  if (stream.eatSpace()) return null;
  const isFirst = state.words++ === 0;
  const follows = state.declares && state.words === 2;
  state.declares = false;
  if (stream.match(/#.*/)) return "comment";
  if (isFirst && stream.match(/>.*/)) return "meta";
  if (stream.match(/["“][^"”]*["”]?/)) return "string";
  if (stream.match(/\d+%?/)) return "number";
  const word = stream.match(/[\p{L}_][\p{L}\p{N}\p{M}_]*/u)?.[0];
  if (!word) {
    stream.next();
    return "punctuation";
  }
  if (isFirst && stream.peek() !== "." && (DECLARING.has(word) || OPENING.has(word))) {
    state.declares = DECLARING.has(word);
    return "keyword";
  }
  if (follows) {
    stream.match(/(\.[\p{L}\p{N}_]+)*/u);
    return "def";
  }
  if (JOINING.has(word)) return "operator";
  if (VALUES.has(word)) return "atom";
  return /^\p{Lu}/u.test(word) ? "type" : null;
}

function indent(state, _, context) {
  return state.depth + (state.opens ? context.unit : 0);
}

export const rules = StreamLanguage.define({
  name: "rules",
  startState: () => ({ words: 0, declares: false, depth: 0, opens: false }),
  token(stream, state) {
    if (stream.sol()) {
      state.depth = stream.indentation();
      state.opens = /^\s*[^\s>#][^#]*:\s*(#.*)?$/.test(stream.string);
    }
    return token(stream, state);
  },
  indent,
  languageData: { commentTokens: { line: "#" } },
});
