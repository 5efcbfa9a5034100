// The form that starts a suite, or adds to one: drop a folder or a zip, correct the grid, and send it.

import { find } from "./dom.js";
import { carryOver, corrected, drawGrid } from "./grid.js";
import { problemBox } from "./problem.js";
import { send } from "./send.js";

const ARCHIVE = /\.(zip|tar|tgz|tar\.gz)$/i;
/** Enough to tell which text a file has. */
const START_BYTES = 8192;
const GZIP_MARK = 0x1f;
const MOST_SENT_WHOLE = 100;
const form = find(document, "form.suite", HTMLFormElement);
const drop = find(form, ".drop", HTMLElement);
const understood = find(form, ".understood", HTMLElement);
const goldFolder = find(form, ".gold-folder", HTMLSelectElement);
const refusal = find(form, ".refusal", HTMLElement);
const progress = find(form, ".progress", HTMLElement);
const submit = find(form, "button.primary", HTMLButtonElement);
/** @type {Map<string, File>} By path. */
const files = new Map();
/** @type {import("./grid.js").Grid | undefined} */
let grid;

/** @param {import("./problem.js").Problem} problem */
function refuse(problem) {
  submit.disabled = false;
  refusal.replaceChildren(...[problem, ...(problem.others ?? [])].map(problemBox));
  refusal.scrollIntoView({ block: "nearest" });
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * What is needed of a file to pair it: an archive whole, and otherwise its first lines.
 * @param {string} path
 * @param {File} file
 * @returns {Promise<Blob>}
 */
async function start(path, file) {
  if (ARCHIVE.test(path)) return file;
  const bytes = new Uint8Array(await file.slice(0, START_BYTES).arrayBuffer().catch(() => new ArrayBuffer(0)));
  // A compressed file cannot be cut. Among many, its name must do.
  if (bytes[0] === GZIP_MARK && files.size <= MOST_SENT_WHOLE) return file;
  return new Blob([bytes.subarray(0, bytes.lastIndexOf(10) + 1)]);
}

/** @param {string} gold The folder that holds it, if that is known. */
async function guess(gold) {
  const body = new FormData();
  body.append("gold-folder", gold);
  for (const [path, file] of files) body.append("file", await start(path, file), path);
  refusal.replaceChildren();
  const { ok, reply } = await send(progress, form.dataset.grids ?? "", body, "Pairing the files…");
  progress.hidden = true;
  if (!ok) return refuse(reply);
  grid = carryOver(grid, reply);
  understood.hidden = false;
  goldFolder.closest(".fields")?.toggleAttribute("hidden", grid.folders.length === 0);
  goldFolder.replaceChildren(new Option("Choose…", ""), ...grid.folders.map((folder) => new Option(folder, folder)));
  goldFolder.value = grid.gold ?? "";
  const systems = new Set(grid.runs.map(({ system }) => system));
  const runs = grid.runs.length > systems.size ? `, with ${counted(grid.runs.length, "run")} in all` : "";
  find(understood, ".summary", HTMLElement).textContent = grid.treebanks.length
    ? `Found ${counted(grid.treebanks.length, "treebank")} and ${counted(systems.size, "system")}${runs}.`
    : "No folder is called gold. Choose the one that holds the gold files.";
  drawGrid(find(understood, "table", HTMLElement), grid);
}

/** @param {[string, File][]} chosen */
function choose(chosen) {
  // What is dropped later goes beside gold.
  const root = grid?.gold?.replace(/[^/]*\/?$/, "") ?? "";
  const added = chosen.filter(([path]) => !/(^|\/)\./.test(path));
  if ([...files, ...added].reduce((sum, [, file]) => sum + file.size, 0) > Number(form.dataset.limit)) {
    return refuse({ detail: `together the files are larger than ${Number(form.dataset.limit) / 2 ** 20} MiB` });
  }
  for (const [path, file] of added) files.set(path.startsWith(root) || files.has(path) ? path : root + path, file);
  guess(grid?.gold ?? "");
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<[string, File][]>} Every file in it, with its path.
 */
async function walk(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // Each call gives only the next hundred or so.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found;
    found.push(...(await Promise.all(batch.map(walk))).flat());
  }
}

for (const picker of drop.querySelectorAll("input")) {
  picker.addEventListener("change", () => {
    choose([...(picker.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]));
    picker.value = "";
  });
}
// The whole page takes a drop, so that a near miss does not open the file in its place.
for (const kind of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(kind, async (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    const dropped = [...event.dataTransfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
    /** @type {(item: {entry: FileSystemEntry | null, file: File | null}) => Promise<[string, File][]>} */
    const list = async ({ entry, file }) => (entry ? walk(entry) : file ? [[file.name, file]] : []);
    choose((await Promise.all(dropped.map(list))).flat());
  });
}

goldFolder.addEventListener("change", () => guess(goldFolder.value));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!grid) return refuse({ detail: "there are no files yet", advice: "Drop a folder or a zip above." });
  const body = new FormData(form);
  const chosen = corrected(grid);
  if (grid.runs.length && !chosen.runs.length) return refuse({ detail: "no column has a name", advice: "Type the system's name above its files." });
  body.append("grid", JSON.stringify(chosen));
  const used = new Set([...chosen.treebanks.flatMap(({ gold }) => gold), ...chosen.runs.flatMap(({ outputs }) => outputs.flat())]);
  for (const [path, file] of files) if (used.has(path) || ARCHIVE.test(path)) body.append("file", file, path);
  submit.disabled = true;
  refusal.replaceChildren();
  const { ok, reply } = await send(progress, form.dataset.api ?? "", body, `Reading and scoring ${counted(chosen.treebanks.length, "treebank")}…`);
  if (ok) location.assign(reply.url);
  else refuse(reply);
});

window.addEventListener("pageshow", () => {
  submit.disabled = false;
  progress.hidden = true;
});
find(form, ".plain-form", HTMLElement).remove();
drop.hidden = false;
