// Shows an API error as the server's own pages do.

import { make } from "./dom.js";

/**
 * @typedef {object} Problem
 * @property {string} detail
 * @property {string} [advice]
 * @property {string} [file]
 * @property {string} [page_advice] The advice in the words of a page.
 * @property {string} [parameter] The field at fault.
 * @property {number} [line]
 * @property {string} [text] The faulty line.
 * @property {string[]} [readings] The columns under each plausible reading.
 * @property {Problem[]} [others] The refusals of further files.
 */

/** @type {Problem} */
export const UNREACHABLE = {
  detail: "the server did not answer",
  advice: "Check the connection, and that Parselens is still running. Then try again.",
};

/** @type {Problem} */
export const CHANGED = { detail: "this file has changed on disk", advice: "Choose it again." };

/**
 * @param {File} file
 * @returns {Promise<boolean>} It is not once the file has changed on disk.
 */
export const canBeRead = (file) => file.slice(0, 1).arrayBuffer().then(() => true, () => false);

/**
 * Why a request got no answer.
 * @param {FormData} body
 * @returns {Promise<Problem>}
 */
export async function whySilent(body) {
  for (const [, file] of body) {
    if (file instanceof File && file.name && !(await canBeRead(file))) return { ...CHANGED, file: file.name };
  }
  return UNREACHABLE;
}

/**
 * @param {Problem} problem
 * @returns {HTMLElement}
 */
export function problemBox({ detail, advice, page_advice, file, line, text }) {
  const box = make("div", "problem");
  if (file) box.append(make("p", "place", line ? `${file}, line ${line}` : file));
  box.append(make("p", "", make("strong", "", `${detail.charAt(0).toUpperCase()}${detail.slice(1)}.`)));
  if (text) box.append(make("pre", "", text));
  if (advice) box.append(make("p", "", page_advice ?? advice));
  return box;
}
