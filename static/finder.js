// Searches within a recording while it plays. Without this script, the form loads the page again.
import { addressOf, element, fetchPage, isModified } from "./page.js";
import { audio, playFrom, waveform } from "./player.js";
import { transcript } from "./transcript.js";

export const finder = element(".finder", HTMLElement);
const form = element("form", HTMLFormElement, finder);
const box = element("input", HTMLInputElement, form);
const tally = element(".tally", HTMLElement);
const steps = element(".steps", HTMLElement);
/** @type {HTMLElement[]} */
let marks = [];
let at = -1;
let [searched, summary] = ["", ""];

function collect() {
  marks = [...transcript.querySelectorAll("mark")].filter((mark) => mark.dataset.from);
  [at, searched, summary] = [-1, box.value, tally.textContent ?? ""];
  steps.hidden = marks.length === 0;
  waveform.mark(marks.map((mark) => Number(mark.dataset.from)));
}

/** @param {number} index */
function choose(index) {
  marks[at]?.removeAttribute("aria-current");
  at = (index + marks.length) % marks.length;
  const mark = marks[at];
  if (!mark) return undefined;
  mark.ariaCurrent = "true";
  tally.textContent = `${at + 1} of ${summary}${mark.title && `. ${mark.title}`}`;
  return mark;
}

/** @param {number} index */
function goTo(index) {
  const mark = choose(index);
  if (!mark) return;
  mark.scrollIntoView({ block: "center" });
  playFrom(Number(mark.dataset.from));
}

/** @param {number} by */
function step(by) {
  if (at >= 0) return goTo(at + by);
  const ahead = marks.findIndex((mark) => Number(mark.dataset.from) >= audio.currentTime);
  goTo(Math.max(0, ahead) + Math.min(0, by));
}

async function search() {
  const [address, asked] = [addressOf(form), box.value];
  const page = await fetchPage(address);
  if (!page) return;
  const marked = [...transcript.querySelectorAll("mark"), ...page.querySelectorAll(".transcript mark")];
  for (const id of new Set(marked.map((mark) => mark.closest("p")?.id))) {
    const words = `#${id} .words`;
    const fresh = page.querySelector(words);
    if (fresh) transcript.querySelector(words)?.replaceWith(fresh);
  }
  element(".matches", HTMLElement).replaceWith(element(".matches", HTMLElement, page));
  tally.textContent = element(".tally", HTMLElement, page).textContent;
  history.replaceState(null, "", address);
  collect();
  searched = asked;
  if (audio.paused) marks[0]?.scrollIntoView({ block: "center" });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (box.value === searched) step(1);
  else void search();
});
element("#previous-match", HTMLElement).addEventListener("click", () => step(-1));
element("#next-match", HTMLElement).addEventListener("click", () => step(1));
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest(".matches li a");
  if (!link || isModified(event)) return;
  event.preventDefault();
  goTo([...document.querySelectorAll(".matches li a")].indexOf(link));
});

collect();
const arrivedAt = marks.findIndex((mark) => mark.dataset.from === audio.dataset.from);
if (arrivedAt >= 0) choose(arrivedAt);
