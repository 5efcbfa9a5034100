// The files that a user has chosen, which may change on disk while the page is open.

import { canBeRead } from "./problem.js";

/**
 * @typedef {object} Source
 * @property {File} file
 * @property {string} name Distinct among the sources.
 * @property {FileSystemFileEntry | null} entry A dropped file has one, through which it can be read afresh.
 * @property {number} request Counts previews, so that a late reply cannot replace a newer one.
 */

const PREVIEWED_BYTES = 1 << 20;

/**
 * Takes up a file that was changed on disk, where the browser allows it.
 * @param {Source} source
 * @returns {Promise<boolean>} Whether it can be read now.
 */
export async function refresh(source) {
  const { entry } = source;
  if (entry) source.file = await new Promise((resolve) => entry.file(resolve, () => resolve(source.file)));
  return canBeRead(source.file);
}

/**
 * The first lines of a large text file. Anything packed, or in UTF-16, cannot be cut.
 * @param {Source} source
 * @returns {Promise<Blob>}
 */
export async function start(source) {
  await refresh(source);
  const { file } = source;
  const bytes = new Uint8Array(await file.slice(0, PREVIEWED_BYTES).arrayBuffer());
  const end = bytes.lastIndexOf(10) + 1;
  return file.size > PREVIEWED_BYTES && end > 0 && !bytes.includes(0) ? file.slice(0, end) : file;
}

/**
 * @param {DataTransfer} transfer
 * @returns {Pick<Source, "file" | "entry">[]}
 */
export function dropped(transfer) {
  return [...transfer.items].flatMap((item) => {
    const file = item.getAsFile();
    const entry = item.webkitGetAsEntry();
    return file && !entry?.isDirectory ? [{ file, entry: entry?.isFile ? /** @type {FileSystemFileEntry} */ (entry) : null }] : [];
  });
}


/**
 * @param {DataTransfer} transfer
 * @returns {string[]} The names of the folders among what was dropped.
 */
export function droppedFolders(transfer) {
  return [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []).filter((entry) => entry.isDirectory).map((entry) => entry.name);
}
