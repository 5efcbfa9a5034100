// Keeps a participant's work on the server too, so that their private link brings it to any browser.

import { bases, participant, revision, takeUp, unsent } from "./saved.js";

/** So many sentences fit one request. */
const AT_ONCE = 20;
const RETRY_MILLISECONDS = 5000;

const tries = Number(document.querySelector("[data-tries]")?.getAttribute("data-tries"));
const notice = document.querySelector(".unsaved");
let queue = Promise.resolve();
let retry = 0;

/** @returns {Promise<boolean>} Whether the server answered. */
async function exchange() {
  const sent = Object.fromEntries(Object.entries(unsent()).slice(0, AT_ONCE));
  const from = Object.fromEntries(Object.entries(bases()).filter(([number]) => number in sent));
  const body = JSON.stringify({ participant, revision: revision(), states: sent, bases: from });
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const response = await fetch(`${location.pathname}/work`, options).catch(() => null);
  const answer = response?.ok ? await response.json().catch(() => null) : null;
  if (answer) takeUp(sent, answer);
  // Someone else has this browser now, or a try has been handed in elsewhere.
  const isStale = response?.status === 409 || (answer && answer.tries !== tries);
  if (isStale) document.dispatchEvent(new Event("stale"));
  return Boolean(answer);
}

async function exchangeAll() {
  let isSaved = await exchange();
  while (isSaved && Object.keys(unsent()).length) isSaved = await exchange();
  const isWaiting = !isSaved && Object.keys(unsent()).length > 0;
  notice?.toggleAttribute("hidden", !isWaiting);
  clearTimeout(retry);
  if (isWaiting) retry = window.setTimeout(sync, RETRY_MILLISECONDS);
  document.dispatchEvent(new Event("synced"));
}

/** @returns {Promise<void>} Sends what is unsent and takes up what is new. It never fails. */
export function sync() {
  if (participant && notice) queue = queue.then(exchangeAll);
  return queue;
}
