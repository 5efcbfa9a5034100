// Sends a form's files with a progress bar.

import { find } from "./dom.js";
import { whySilent } from "./problem.js";

/**
 * @param {HTMLElement} progress It holds the bar and a line of text, and is hidden again if the request fails.
 * @param {string} url
 * @param {FormData} body
 * @param {string} waiting What to say once everything has been sent.
 * @returns {Promise<{ok: boolean, reply: any}>} The reply is a problem unless `ok`.
 */
export function send(progress, url, body, waiting) {
  const bar = find(progress, "progress", HTMLProgressElement);
  const status = find(progress, "span", HTMLElement);
  // Unlike `fetch`, this reports an upload's progress.
  const request = new XMLHttpRequest();
  request.open("POST", url);
  request.responseType = "json";
  request.upload.addEventListener("progress", ({ loaded, total }) => {
    bar.value = loaded / total;
    status.textContent = loaded < total ? `Uploading, ${Math.floor(100 * bar.value)}%` : waiting;
    if (loaded === total) bar.removeAttribute("value");
  });
  progress.hidden = false;
  return new Promise((resolve) => {
    request.addEventListener("loadend", async () => {
      const ok = request.status >= 200 && request.status < 300;
      progress.hidden = !ok;
      resolve({ ok, reply: request.response ?? (await whySilent(body)) });
    });
    request.send(body);
  });
}
