// The rules in CodeMirror. Each file keeps the saved text that it was edited from, so a change on
// disk replaces only text that has no edits, and a save cannot replace a change that was not seen.

import { $, button, call, fill, h, redraw, toast } from "./dom.js";
import { rules } from "./language.js";
import { adopt, finding, now, on, tell } from "./shared.js";
import * as cm from "./vendor/codemirror.js";

const PAUSE_MS = 150;

/** By id: `file` as the server told it, `base` {text, version}, `state`, and the text last `sent`. */
const buffers = new Map();
let current = null;
let timer = null;
let queue = Promise.resolve();

const view = new cm.EditorView({ parent: $("editor") });
const stateOf = (buffer) => (buffer === current ? view.state : buffer.state);
const textOf = (buffer) => stateOf(buffer).doc.toString();
const isDirty = (buffer) => textOf(buffer) !== buffer.base.text;
const isStale = (buffer) => buffer.base.version !== buffer.file.version;
const inTurn = (work) => (queue = queue.then(work, work));

function newState(file) {
  return cm.EditorState.create({
    doc: file.draft ?? file.saved,
    extensions: [
      cm.lineNumbers(), cm.lintGutter(), cm.history(), cm.drawSelection(),
      cm.highlightSpecialChars(), cm.highlightActiveLine(), cm.highlightActiveLineGutter(),
      cm.highlightSelectionMatches(), cm.bracketMatching(), cm.indentUnit.of("  "),
      cm.syntaxHighlighting(cm.classHighlighter),
      file.is_rules ? [rules, cm.EditorView.lineWrapping] : [],
      cm.EditorState.readOnly.of(!file.editable),
      cm.EditorView.contentAttributes.of({ "aria-label": file.label }),
      cm.keymap.of([
        ...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap, ...cm.lintKeymap,
        cm.indentWithTab,
      ]),
      cm.EditorView.updateListener.of(updated),
    ],
  });
}

function updated(update) {
  if (update.docChanged) {
    drawFiles();
    clearTimeout(timer);
    timer = setTimeout(() => inTurn(send), PAUSE_MS);
  } else if (update.selectionSet && view.hasFocus) {
    tell("cursor", current.file.id, cursorLine());
  }
}

const cursorLine = () => view.state.doc.lineAt(view.state.selection.main.head).number;

async function send() {
  for (const buffer of buffers.values()) {
    const text = textOf(buffer);
    if (!buffer.file.editable || text === buffer.sent) continue;
    const values = { file: buffer.file.id, text, version: buffer.base.version };
    const project = await call("rules.edit", { ...values, books: now.project.books });
    buffer.sent = text;
    adopt(project);
  }
}

async function save(buffer) {
  if (!buffer.file.editable || (!isDirty(buffer) && buffer.file.version)) return;
  const text = textOf(buffer);
  const values = { file: buffer.file.id, text, version: buffer.base.version };
  const project = await call("rules.save", { ...values, books: now.project.books });
  const { version } = project.files.find((one) => one.id === buffer.file.id);
  Object.assign(buffer, { base: { text, version }, sent: text });
  adopt(project);
  toast(`Saved ${buffer.file.label} in ${project.home}`);
}

function change(buffer, spec) {
  if (buffer === current) view.dispatch(spec);
  else buffer.state = buffer.state.update(spec).state;
}

/** Replaces only what differs, so that the cursor stays where it is. */
function loadSaved(buffer) {
  const [old, text] = [textOf(buffer), buffer.file.saved];
  const most = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < most && old[from] === text[from]) from++;
  while (tail < most - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  buffer.base = { text, version: buffer.file.version };
  if (buffer.file.draft === null) buffer.sent = text;
  const insert = text.slice(from, text.length - tail);
  if (old !== text) change(buffer, { changes: { from, to: old.length - tail, insert } });
}

function open(buffer) {
  if (buffer === current) return;
  if (current) Object.assign(current, { state: view.state, scroll: view.scrollSnapshot() });
  current = buffer;
  view.setState(buffer.state);
  if (buffer.scroll) view.dispatch({ effects: buffer.scroll });
  drawFiles();
  underline();
}

function offset(line, column) {
  const { from, text } = view.state.doc.line(Math.min(Math.max(line, 1), view.state.doc.lines));
  return from + [...text].slice(0, Math.max(column - 1, 0)).join("").length;
}

function underline() {
  if (textOf(current) !== current.sent) return;
  const own = now.project.problems.filter((one) => one.file === current.file.id);
  view.dispatch(cm.setDiagnostics(view.state, own.map((one) => {
    const from = offset(one.line, one.column);
    return {
      from,
      to: Math.max(from, offset(one.end_line, one.end_column)),
      severity: one.severity === "note" ? "info" : one.severity,
      message: `${one.message} ${one.fix}`,
    };
  })));
}

function drawFiles() {
  const all = [...buffers.values()];
  const isTab = (one) => one === current || isDirty(one) || one.file.id === now.project.main;
  const isMain = (one) => /(^|\/)game\.rules$/.test(one.file.label);
  const tabbed = all.filter((one) => isTab(one) || isMain(one));
  const others = all.filter((one) => !tabbed.includes(one));
  const onchange = (event) => open(buffers.get(event.target.value));
  redraw($("files"),
    tabbed.map((one) => button(
      [one.file.label, isDirty(one) && h("span.unsaved", { title: "Not saved" }, " ●")],
      () => open(one), "file", { "aria-pressed": String(one === current), "data-key": one.file.id })),
    others.length > 0 && h("select", { onchange, "aria-label": "Other files", "data-key": "more" },
      h("option", { value: "", disabled: true, selected: true }, "Other files"),
      others.map((one) => h("option", { value: one.file.id }, one.file.label))));
  $("save").disabled = !current.file.editable || (!isDirty(current) && !!current.file.version);
  const said = note(current);
  redraw($("file-note"), said);
  $("file-note").hidden = !said;
  $("file-note").classList.toggle("bad", isStale(current));
}

function note(buffer) {
  const { file } = buffer;
  const settle = (how) => () => {
    how();
    drawFiles();
    inTurn(send);
  };
  if (isStale(buffer)) {
    const keep = () => (buffer.base = { text: file.saved, version: file.version });
    return [
      h("span", {}, "This file has changed on disk since you began to edit it."),
      button("Load it from disk", settle(() => loadSaved(buffer))),
      button("Keep my text", settle(keep)),
    ];
  }
  if (!file.is_rules) return "Edit this in your spreadsheet program. Its changes show here when you save it.";
  if (!file.editable) {
    const change = now.project.is_variant && button("Change this rule in my variant", override, "", { "data-key": "o" });
    return [h("span", {}, "This file stays as it is."), change];
  }
  return file.version ? null : `This is your variant. It will be saved in ${now.project.home}`;
}

/** Puts the lines at the end of the variant's block of changes. */
async function override() {
  const insert = await call("rules.override", { file: current.file.id, line: cursorLine() });
  open(buffers.get(now.project.main));
  const block = /^variant\b.*\n?(?:\n*[ \t]+\S.*\n?)*/m.exec(textOf(current));
  const from = block ? block.index + block[0].length : view.state.doc.length;
  const text = `${block?.[0].endsWith("\n") ? "" : "\n"}\n${insert}`;
  const selection = { anchor: from + text.length - 1 };
  view.dispatch({ changes: { from, insert: text }, selection, scrollIntoView: true });
  view.focus();
}

on("project", (project) => {
  for (const file of project.files) {
    const buffer = buffers.get(file.id);
    if (!buffer) {
      const base = { text: file.saved, version: file.draft_of ?? file.version };
      buffers.set(file.id, { file, base, state: newState(file), sent: file.draft ?? file.saved });
      continue;
    }
    buffer.file = file;
    const hasNothingToLose = !isDirty(buffer) && file.draft === null;
    if (isStale(buffer) && (hasNothingToLose || textOf(buffer) === file.saved)) loadSaved(buffer);
  }
  for (const [id, buffer] of buffers) {
    const isGone = !project.files.some((file) => file.id === id);
    if (isGone && buffer !== current && !isDirty(buffer)) buffers.delete(id);
  }
  if (!current) open(buffers.get(project.main));
  drawFiles();
  underline();
  fill($("problems"), project.problems.map((one) => finding(one)));
});

on("reveal", (place) => {
  tell("show", "rules");
  if (!buffers.has(place.file)) return;
  open(buffers.get(place.file));
  const anchor = offset(place.line, place.column ?? 0);
  view.focus();
  view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "center" }) });
});

on("append", async (text) => {
  const buffer = buffers.get(now.project.main);
  const insert = `${textOf(buffer).endsWith("\n") ? "" : "\n"}\n${text}`;
  change(buffer, { changes: { from: textOf(buffer).length, insert } });
  await inTurn(send);
  await inTurn(() => save(buffer));
});

on("save", () => inTurn(() => save(current)));
$("save").onclick = () => tell("save");
addEventListener("beforeunload", (event) => {
  if ([...buffers.values()].some(isDirty)) event.preventDefault();
});
