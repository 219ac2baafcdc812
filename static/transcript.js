// The times of a transcript's words. A passage comes as text and a list of times, and its words become
// elements only when it is played or pointed at, which keeps a ten-hour page light.
import { element } from "./page.js";

export const transcript = element(".transcript", HTMLElement);
const passages = [...transcript.querySelectorAll("p")]
  .map((node) => ({ node, start: Number.parseFloat(node.dataset.times ?? "") }))
  .sort((a, b) => a.start - b.start);

/** @param {Element} word */
export function startOf(word) {
  return Number(word.getAttribute("data-t"));
}

/** @param {HTMLElement} passage */
export function wordsOf(passage) {
  if (!passage.querySelector("[data-t]")) {
    const times = (passage.dataset.times ?? "").split(" ");
    const walker = document.createTreeWalker(element(".words", HTMLElement, passage), NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) if (walker.currentNode instanceof Text) texts.push(walker.currentNode);
    for (const text of texts) {
      const pieces = text.data.split(/( )/).map((piece) => {
        if (piece === "" || piece === " ") return piece;
        const word = document.createElement("span");
        word.dataset.t = times.shift();
        word.textContent = piece;
        return word;
      });
      text.replaceWith(...pieces);
    }
  }
  return [...passage.querySelectorAll("[data-t]")];
}

/** @param {number} seconds */
export function passageAt(seconds) {
  return passages.findLast(({ start }) => start <= seconds)?.node;
}

transcript.addEventListener("pointerover", ({ target }) => {
  const passage = target instanceof Element && target.closest("p");
  if (passage) wordsOf(passage);
});
