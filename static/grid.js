// The grid of treebanks by runs, as the server understood a folder, with every cell open to correction.

import { find, make } from "./dom.js";

/**
 * @typedef {object} Grid Files are given by their paths. Where a list has more than one, the user must choose.
 * @property {string | null} gold
 * @property {string[]} folders
 * @property {string[]} paths
 * @property {{name: string, gold: string[], guessed?: string}[]} treebanks `guessed` is the name that it came with.
 * @property {{system: string, folder: string, outputs: string[][]}[]} runs
 */

/**
 * @param {string[]} chosen It is changed in place.
 * @param {string} folder The menu offers the files in it.
 * @param {string[]} paths
 * @param {string} label
 * @returns {HTMLElement}
 */
function fileCell(chosen, folder, paths, label) {
  const option = (/** @type {string} */ path) => new Option(path.slice(folder.length) || path.split("/").at(-1), path);
  const [only] = chosen.length === 1 ? chosen : [];
  const menu = make("select", chosen.length > 1 ? "torn" : only ? "" : "none", only ? option(only) : new Option(chosen.length ? "Choose…" : "missing", ""));
  menu.ariaLabel = label;
  // A large suite has thousands of these menus, so each is filled only when it is wanted.
  const fill = () => {
    if (menu.dataset.filled) return;
    menu.dataset.filled = "true";
    const others = new Set([...chosen, ...paths.filter((path) => path.startsWith(folder))]);
    others.delete(only ?? "");
    menu.append(...(chosen.length ? [new Option("missing", "none")] : []), ...[...others].map(option));
  };
  menu.addEventListener("focus", fill);
  menu.addEventListener("pointerdown", fill);
  menu.addEventListener("change", () => {
    const isFile = paths.includes(menu.value);
    chosen.splice(0, chosen.length, ...(isFile ? [menu.value] : []));
    menu.className = isFile ? "" : "none";
  });
  return make("td", "text", menu);
}

/**
 * @param {string} value
 * @param {string} label
 * @param {(value: string) => void} change
 * @returns {HTMLInputElement}
 */
function nameField(value, label, change) {
  const input = make("input", "");
  Object.assign(input, { value, ariaLabel: label, maxLength: 100, size: 14, spellcheck: false });
  input.addEventListener("input", () => change(input.value.trim()));
  return input;
}

/**
 * @param {HTMLElement} table
 * @param {Grid} grid It is changed in place as the user corrects it.
 */
export function drawGrid(table, grid) {
  const headings = grid.runs.map((run) =>
    make("th", "text", nameField(run.system, `The system of ${run.folder}`, (name) => (run.system = name)), make("small", "", run.folder)),
  );
  find(table, "thead", HTMLElement).replaceChildren(make("tr", "", make("th", "text", "Treebank"), ...(grid.gold ? [make("th", "text", "Gold")] : []), ...headings));
  const rows = grid.treebanks.map((treebank, index) =>
    make(
      "tr",
      "",
      // A stored suite's treebanks have their names and their gold already.
      make("th", "text", grid.gold ? nameField(treebank.name, `The name of ${treebank.name}`, (name) => (treebank.name = name)) : treebank.name),
      ...(grid.gold ? [fileCell(treebank.gold, grid.gold, grid.paths, `Gold for ${treebank.name}`)] : []),
      ...grid.runs.map((run) => fileCell(run.outputs[index] ?? [], run.folder, grid.paths, `${run.folder} for ${treebank.name}`)),
    ),
  );
  find(table, "tbody", HTMLElement).replaceChildren(...rows);
}

/**
 * The grid without the runs and treebanks that have no name, and the treebanks that have no gold.
 * @param {Grid} grid
 * @returns {Pick<Grid, "treebanks" | "runs">}
 */
export function corrected({ gold: goldFolder, treebanks, runs }) {
  const isKept = treebanks.map(({ name, gold }) => Boolean(name) && (gold.length > 0 || !goldFolder));
  return {
    treebanks: treebanks.filter((_, index) => isKept[index]),
    runs: runs.filter(({ system }) => system).map((run) => ({ ...run, outputs: run.outputs.filter((_, index) => isKept[index]) })),
  };
}


/**
 * A new guess, with the names and choices that the earlier grid had. Its gaps take what the new one found.
 * @param {Grid | undefined} earlier
 * @param {Grid} grid It is changed in place.
 * @returns {Grid}
 */
export function carryOver(earlier, grid) {
  for (const treebank of grid.treebanks) treebank.guessed = treebank.name;
  if (earlier?.gold !== grid.gold) return grid;
  const isNew = (/** @type {string} */ path) => !earlier.paths.includes(path);
  const places = grid.treebanks.map(({ name }) => earlier.treebanks.findIndex(({ guessed }) => guessed === name));
  grid.treebanks = grid.treebanks.map((treebank, index) => earlier.treebanks[places[index] ?? -1] ?? treebank);
  const unclaimed = [...earlier.runs];
  for (const run of grid.runs) {
    const place = unclaimed.findIndex(({ folder }) => folder === run.folder);
    const [before] = place < 0 ? [] : unclaimed.splice(place, 1);
    if (!before) continue;
    run.system = before.system;
    run.outputs = run.outputs.map((found, index) => {
      const chosen = before.outputs[places[index] ?? -1];
      return chosen?.length ? chosen : chosen ? found.filter(isNew) : found;
    });
  }
  return grid;
}
