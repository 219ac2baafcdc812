// One passage in the editor. Its text is a plain text area, with a copy behind it that carries the marks.
import { element } from "./page.js";

/**
 * @typedef {[text: string, start: number, end: number, doubtful: boolean, alternatives: string[]]} StoredWord
 * @typedef {{ key: number, start: number, end: number, speaker: string, checked: boolean, words: StoredWord[], sealed: boolean[] }} Stored
 * @typedef {{ from: number, to: number, start: number, end: number, doubtful: boolean, sealed: boolean, alternatives: string[] }} Word
 */

/** How many stored words a typed one may be ahead, and still be taken for the same. */
const LOOK_AHEAD = 6;

export class Passage {
  /** As typed, each with its place in the text. @type {Word[]} */
  words = [];
  #marks = document.createElement("div");

  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = node;
    this.text = element("textarea", HTMLTextAreaElement, node);
    this.speaker = element("[name=speaker]", HTMLInputElement, node);
    this.checked = element("[name=checked]", HTMLInputElement, node);
    /** What the archive has. @type {Stored} */
    this.stored = JSON.parse(node.dataset.stored ?? "");
    this.#marks.ariaHidden = "true";
    this.text.before(this.#marks);
    this.show();
  }

  /** Its fields as they are now. */
  get typed() {
    return { text: this.text.value, speaker: this.speaker.value, checked: this.checked.checked };
  }

  get storedText() {
    return this.stored.words.map(([text]) => text).join(" ");
  }

  get isChanged() {
    const { text, speaker, checked } = this.typed;
    const tidy = (/** @type {string} */ typed) =>
      typed
        .normalize()
        .trim()
        .replace(/[^\S\n]+/g, " ");
    const sameText = tidy(text) === this.storedText.normalize();
    return !sameText || tidy(speaker) !== this.stored.speaker || checked !== this.stored.checked;
  }

  get hasClash() {
    return this.node.querySelector(".clash") !== null;
  }

  /** Drops what was typed. */
  reset() {
    this.text.value = this.storedText;
    this.speaker.value = this.stored.speaker;
    this.checked.checked = this.stored.checked;
    this.node.querySelector(".clash")?.remove();
    this.show();
  }

  show() {
    const [text, stored] = [this.text.value, this.stored.words];
    const typed = [...text.matchAll(/\S+/g)];
    let next = 0;
    this.words = typed.map(({ 0: word, index: from }, at) => {
      const ahead = stored.slice(next, next + LOOK_AHEAD).findIndex(([text]) => text === word);
      const fromEnd = stored.length - typed.length + at;
      const same = ahead >= 0 ? next + ahead : stored[fromEnd]?.[0] === word ? fromEnd : -1;
      const [, start, end, doubtful, alternatives] = stored[same] ?? [];
      if (same >= 0) next = same + 1;
      const near = stored[next]?.[1] ?? stored.at(-1)?.[2] ?? this.stored.start;
      const times = { start: start ?? near, end: end ?? near };
      return {
        from,
        to: from + word.length,
        ...times,
        doubtful: !!doubtful,
        sealed: !!this.stored.sealed[same],
        alternatives: alternatives ?? [],
      };
    });
    const pieces = this.words.flatMap(({ from, to, doubtful, sealed }, at) => {
      const mark = document.createElement("span");
      mark.textContent = text.slice(from, to);
      mark.classList.toggle("doubt", doubtful);
      mark.classList.toggle("sealed-word", sealed);
      return [text.slice(this.words[at - 1]?.to ?? 0, from), mark];
    });
    // The space keeps a last empty line from collapsing.
    this.#marks.replaceChildren(...pieces, `${text.slice(this.words.at(-1)?.to ?? 0)} `);
    this.node.classList.toggle("changed", this.isChanged);
  }

  /** The word that the cursor is in, or else the one before it. */
  get wordAtCursor() {
    return this.words.findLast(({ from }) => from <= this.text.selectionStart) ?? this.words[0];
  }

  /** @param {number} seconds */
  markAt(seconds) {
    return this.#marks.children[this.words.findLastIndex(({ start }) => start <= seconds)];
  }

  /**
   * Selects a word without the punctuation around it, so that typing replaces only that.
   * @param {Word} word
   */
  select({ from, to }) {
    const letters = /[\p{L}\p{N}](?:.*[\p{L}\p{M}\p{N}])?/u.exec(this.text.value.slice(from, to));
    const start = from + (letters?.index ?? 0);
    this.text.setSelectionRange(start, letters ? start + letters[0].length : to);
  }

  /**
   * Types over the selection. No newer call keeps the browser's own undo working.
   * @param {string} text
   */
  type(text) {
    this.text.focus();
    document.execCommand("insertText", false, text);
  }
}
