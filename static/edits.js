// The state of the tree editor: its form's fields, their history, and the address that they make.

/** @typedef {HTMLInputElement | HTMLSelectElement} Field */

export class Edits {
  /** @type {string[][]} */
  #history;
  #place = 0;
  #fields;
  #form;

  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.#form = form;
    this.#fields = /** @type {Field[]} */ ([...form.querySelectorAll("[data-start]")]);
    this.#history = [this.#values()];
  }

  /** @returns {string[]} */
  #values() {
    return this.#fields.map(({ value }) => value.trim());
  }

  /**
   * @param {"h" | "l"} kind The head or the label.
   * @param {number} word
   * @returns {Field | undefined} Nothing where the task does not let it be changed.
   */
  field(kind, word) {
    return this.#fields.find(({ name, disabled }) => name === `${kind}${word}` && !disabled);
  }

  /** Notes the fields as they now are, unless that is how they were. */
  record() {
    const values = this.#values();
    if (values.every((value, index) => value === this.#history[this.#place]?.[index])) return;
    this.#history.splice(++this.#place, Infinity, values);
  }

  /**
   * @param {number} step -1 to undo, and 1 to redo.
   * @returns {boolean}
   */
  canStep(step) {
    return this.#place + step in this.#history;
  }

  /** @param {number} step */
  step(step) {
    if (!this.canStep(step)) return;
    this.#place += step;
    this.#fields.forEach((field, index) => (field.value = this.#history[this.#place]?.[index] ?? ""));
  }

  /** @param {URLSearchParams} changes The arcs that differ from the starting tree's. */
  load(changes) {
    for (const field of this.#fields) {
      const value = changes.get(field.name) ?? field.dataset.start ?? "";
      field.value = value === "_" && field instanceof HTMLInputElement ? "" : value;
    }
  }

  /**
   * @param {string} purpose
   * @returns {boolean} Whether every word has what is asked for. Where errors are to be found, one change will do.
   */
  isFinished(purpose) {
    const fields = this.#fields.filter(({ disabled }) => !disabled);
    if (purpose === "find-error") return fields.some(({ value, dataset }) => value.trim() !== dataset.start);
    return fields.every(({ value }) => !["", "_"].includes(value.trim()));
  }

  /** @returns {string} The form's query string, naming only the arcs that have changed. */
  query() {
    const query = new URLSearchParams([...new FormData(this.#form)].map(([name, value]) => [name, String(value)]));
    query.delete("words");
    query.delete("before");
    for (const { name, value, dataset } of this.#fields) {
      if (value.trim() === dataset.start) query.delete(name);
      else query.set(name, value.trim() || "_");
    }
    return `${query.size ? "?" : ""}${query}`;
  }
}
