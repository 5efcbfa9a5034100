// The upload form: one drop zone, a row for each file, gold marked by a click, and refusals that keep every choice.

import { find, instantiate, make } from "./dom.js";
import { goldness, proposedName } from "./names.js";
import { previewBox } from "./preview.js";
import { CHANGED, UNREACHABLE, problemBox } from "./problem.js";
import { send } from "./send.js";
import { dropped, droppedFolders, refresh, start } from "./sources.js";

/** @typedef {import("./sources.js").Source} Source */

/**
 * @typedef {object} Row A file, or one member of an archive.
 * @property {Source} source
 * @property {string} name The source's, or `ARCHIVE/PATH`.
 * @property {HTMLElement} element
 * @property {HTMLInputElement} gold
 * @property {HTMLInputElement} text Checked if the file is running text, for the built-in parser.
 * @property {string} kind What its preview found it to hold. Each kind may have one gold file.
 * @property {string[]} words Its first few.
 * @property {import("./preview.js").Choices} choices
 */

const form = find(document, "form.upload", HTMLFormElement);
const drop = find(form, ".drop", HTMLElement);
const picker = find(drop, "input", HTMLInputElement);
const refusal = find(form, ".refusal", HTMLElement);
const progress = find(form, ".progress", HTMLElement);
const submit = find(form, "button.primary", HTMLButtonElement);
const onMismatch = find(form, ".on-mismatch select", HTMLSelectElement);
const needsGold = form.hasAttribute("data-needs-gold");
const takesText = form.hasAttribute("data-takes-text");
/** @type {Row[]} */
let rows = [];
/** @type {Set<string>} The members of archives that the user has removed. */
const skipped = new Set();
/** The kinds for which the user has said which file is gold, or that none is. */
const settled = new Set();
let proposal = "";

const sources = () => [...new Set(rows.map(({ source }) => source))];
const rowsOf = (/** @type {Source} */ source) => rows.filter((row) => row.source === source);
const isMember = (/** @type {Row} */ row) => row.name !== row.source.name;
const isAtFault = (/** @type {Row} */ row) => row.element.matches(".refused, :has(.problem)");

/**
 * @param {FormData} body
 * @param {Source} source
 * @param {Blob} content
 */
function addParts(body, source, content) {
  const sourceRows = rowsOf(source);
  const whole = sourceRows.find((row) => !isMember(row));
  if (whole?.text.checked) return body.append("text", content, source.name);
  const goldPart = whole?.kind === "dependencies" ? "gold" : `gold-${whole?.kind}`;
  body.append(whole?.gold.checked ? goldPart : "system", content, source.name);
  for (const row of sourceRows) {
    if (isMember(row)) body.append("member", `${row.gold.checked ? "gold" : "system"}=${row.name}`);
    for (const [name, value] of Object.entries(row.choices)) if (value) body.append(name, `${row.name}=${value}`);
  }
  for (const name of skipped) if (name.startsWith(`${source.name}/`)) body.append("member", `skip=${name}`);
}

/**
 * Gives a source a row for each file that it turned out to hold.
 * @param {Source} source
 * @param {import("./preview.js").Preview[]} items
 */
function showPreviews(source, items) {
  const before = rowsOf(source);
  for (const item of items) {
    const row = before.find(({ name }) => name === item.file) ?? newRow(source, item.file);
    const column = item.layout?.columns.indexOf("form") ?? -1;
    Object.assign(row, { kind: item.kind, words: item.rows.flatMap((cells) => cells[column] ?? []) });
    const box = previewBox(form, item, row.choices, (changed) => {
      Object.assign(row.choices, changed);
      refusal.replaceChildren();
      preview(source);
    });
    find(row.element, ".previews", HTMLElement).replaceChildren(box);
    if (takesText && item.is_text && !isMember(row) && !row.text.dataset.chosen) row.text.click();
  }
  before.filter(({ name }) => items.every(({ file }) => file !== name)).forEach(discard);
  guessGold();
}

/** @param {Source} source */
async function preview(source) {
  source.request += 1;
  const request = source.request;
  const body = new FormData();
  const say = (/** @type {HTMLElement} */ box) => rowsOf(source)[0]?.element.querySelector(".previews")?.replaceChildren(box);
  if (rowsOf(source)[0]?.text.checked) return say(make("p", "note", "The built-in parser will find its sentences, words and trees."));
  let reply;
  try {
    // Gold's words help to tell a system's possible readings apart.
    const gold = rows.find((row) => row.gold.checked && row.kind === "dependencies" && row.source !== source && !isMember(row));
    if (gold) addParts(body, gold.source, await start(gold.source));
    addParts(body, source, await start(source));
    body.append("on-mismatch", onMismatch.value);
    reply = await (await fetch(form.dataset.previews ?? "", { method: "POST", body })).json();
  } catch {
    reply = (await refresh(source)) ? UNREACHABLE : CHANGED;
  }
  if (request !== source.request || rowsOf(source).length === 0) return;
  /** @type {import("./preview.js").Preview[] | undefined} */
  const items = reply.items;
  if (items) showPreviews(source, items.filter(({ file }) => file.split("/")[0] === source.name && !skipped.has(file)));
  else say(problemBox(reply));
}

function proposeName() {
  const field = form.querySelector("input[name=name]");
  const gold = rows.find((row) => row.gold.checked && row.kind === "dependencies") ?? rows.find((row) => row.gold.checked);
  if (!(field instanceof HTMLInputElement) || field.value !== proposal) return;
  field.value = proposal = gold ? proposedName(gold.name, gold.words) : "";
}

function guessGold() {
  for (const kind of new Set(rows.map((row) => row.kind))) {
    if (!needsGold || settled.has(kind)) continue;
    const candidates = rows.filter((row) => row.kind === kind && !row.text.checked);
    // An archive is not gold, though one of its members may be.
    const score = (/** @type {Row} */ { name }) => (/\.(zip|tar|tgz|tar\.gz)$/i.test(name) ? 0 : goldness(name));
    const [best, next] = candidates.sort((a, b) => score(b) - score(a));
    const isClear = best && score(best) > 0 && (rows.length > 1 || takesText) && !(next && score(next) === score(best));
    for (const row of candidates) row.gold.checked = Boolean(isClear) && row === best;
  }
  form.querySelector(".no-gold")?.toggleAttribute("hidden", rows.length === 0 || rows.some(({ gold }) => gold.checked));
  proposeName();
}

/** @param {Row} row */
function discard(row) {
  rows = rows.filter((other) => other !== row);
  if (row.gold.checked) settled.delete(row.kind);
  row.element.remove();
}

/** @param {Row} row */
function watch(row) {
  const changed = () => {
    guessGold();
    refusal.replaceChildren();
    sources().forEach(preview);
  };
  find(row.element, ".remove", HTMLElement).addEventListener("click", () => {
    if (isMember(row)) skipped.add(row.name);
    discard(row);
    changed();
  });
  row.gold.addEventListener("change", () => {
    settled.add(row.kind);
    for (const other of rows) if (other !== row && other.kind === row.kind) other.gold.checked = false;
    changed();
  });
  row.text.addEventListener("change", () => {
    row.text.dataset.chosen = "true";
    row.gold.checked = false;
    find(row.element, ".is-gold", HTMLElement).hidden = row.text.checked;
    changed();
  });
}

/**
 * @param {Source} source
 * @param {string} name
 * @returns {Row}
 */
function newRow(source, name) {
  const element = instantiate(form, "template.file");
  const gold = find(element, ".is-gold input", HTMLInputElement);
  const text = find(element, ".is-text input", HTMLInputElement);
  const row = { source, name, kind: "dependencies", element, gold, text, words: [], choices: {} };
  find(element, ".name", HTMLElement).textContent = name;
  find(element, ".is-gold", HTMLElement).hidden = !needsGold;
  find(element, ".is-text", HTMLElement).hidden = !takesText || isMember(row) || !/\.txt(\.gz)?$/i.test(name);
  gold.ariaLabel = `${name} is gold`;
  text.ariaLabel = `${name} is running text`;
  watch(row);
  rows.push(row);
  find(form, ".chosen", HTMLElement).append(element);
  return row;
}

/**
 * A namesake of a file that is there gets a number.
 * @param {Pick<Source, "file" | "entry">} given
 * @returns {Source}
 */
function newSource({ file, entry }) {
  let name = file.name;
  for (let number = 2; sources().some((other) => other.name === name); number++) name = file.name.replace(/(\.|$)/, `-${number}$1`);
  return newRow({ file, entry, name, request: 0 }, name).source;
}

/**
 * Puts a file in the place of its namesake. Unless that was at fault, it may be another run, and so can be kept too.
 * @param {Source} source
 * @param {Pick<Source, "file" | "entry">} given
 * @returns {Source}
 */
function replace(source, given) {
  const earlier = { file: source.file, entry: source.entry };
  const sourceRows = rowsOf(source);
  const note = make("span", "replaced", "replaces the earlier file of this name ");
  if (!sourceRows.some(isAtFault)) {
    const keep = Object.assign(make("button", "plain", "Keep both"), { type: "button" });
    keep.addEventListener("click", () => {
      note.remove();
      [Object.assign(source, earlier), newSource(given)].forEach(preview);
    });
    note.append(keep);
  }
  for (const row of sourceRows) {
    row.element.classList.remove("refused");
    row.element.querySelector(".replaced")?.remove();
  }
  sourceRows[0]?.element.querySelector(".name")?.after(note);
  return Object.assign(source, given);
}

/**
 * Takes out an archive's faulty member, when its namesake comes to mend it.
 * @param {Pick<Source, "file" | "entry">} given
 * @returns {Source}
 */
function addAfterMending(given) {
  const faulty = rows.find((row) => isMember(row) && row.name.endsWith(`/${given.file.name}`) && isAtFault(row));
  const source = newSource(given);
  if (!faulty) return source;
  skipped.add(faulty.name);
  rows = rows.filter((row) => row !== faulty);
  for (const row of rowsOf(source)) {
    row.gold.checked = faulty.gold.checked;
    faulty.element.replaceWith(row.element);
  }
  return source;
}

/** @param {Pick<Source, "file" | "entry">[]} files */
function add(files) {
  const earlier = new Map(sources().map((source) => [source.name, source]));
  const added = files.map((given) => {
    const namesake = earlier.get(given.file.name);
    earlier.delete(given.file.name);
    for (const name of skipped) if (!namesake && name.startsWith(`${given.file.name}/`)) skipped.delete(name);
    return namesake ? replace(namesake, given) : addAfterMending(given);
  });
  guessGold();
  refusal.replaceChildren();
  added.forEach(preview);
}

/** @param {import("./problem.js").Problem[]} problems */
function refuse(problems) {
  submit.disabled = false;
  progress.hidden = true;
  for (const { element, name, source } of rows) element.classList.toggle("refused", problems.some(({ file }) => file === name || file === source.name));
  refusal.replaceChildren(...problems.map(problemBox));
  if (problems.some(({ parameter }) => parameter === "any-language")) {
    const anyway = make("button", "", "Parse it anyway");
    Object.assign(anyway, { name: "any-language", value: "true" });
    refusal.append(anyway);
  }
  refusal.scrollIntoView({ block: "nearest" });
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  submit.disabled = true;
  const body = new FormData(form, event.submitter);
  const changed = [];
  for (const source of sources()) {
    if (await refresh(source)) addParts(body, source, source.file);
    else changed.push({ ...CHANGED, file: source.name, advice: "Choose it again. It will take the place of its row, with your choices." });
  }
  if (changed.length) return refuse(changed);
  if (sources().reduce((sum, { file }) => sum + file.size, 0) > Number(form.dataset.limit)) {
    return refuse([{ detail: `together the files are larger than ${Number(form.dataset.limit) / 2 ** 20} MiB` }]);
  }
  const { ok, reply } = await send(progress, form.dataset.api ?? "", body, body.has("text") ? "Parsing…" : "Reading and scoring…");
  if (ok) location.assign(reply.url + (form.dataset.settings ?? ""));
  else refuse([reply, ...(reply.others ?? [])]);
});

onMismatch.addEventListener("change", () => {
  refusal.replaceChildren();
  sources().forEach(preview);
});
picker.addEventListener("change", () => {
  add([...(picker.files ?? [])].map((file) => ({ file, entry: null })));
  picker.value = "";
});
// The whole page takes a drop, so that a near miss does not open the file in its place.
for (const kind of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    add(dropped(event.dataTransfer));
    const advice = "Drop the files that are in it, or a zip of it. For many treebanks, make a suite.";
    const folders = droppedFolders(event.dataTransfer);
    if (folders.length) refuse(folders.map((file) => ({ file, detail: "this is a folder", advice })));
  });
}
// After Back the browser would fill in the last upload's name, as if the user had typed it.
form.querySelector("input[name=name]")?.setAttribute("autocomplete", "off");
window.addEventListener("pageshow", ({ persisted }) => {
  const name = form.querySelector("input[name=name]");
  if (persisted && name instanceof HTMLInputElement) proposal = name.value;
  submit.disabled = false;
  progress.hidden = true;
});
find(form, ".plain-form", HTMLElement).remove();
drop.hidden = false;
