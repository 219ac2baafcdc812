// Keeps a transcript and its recording in step.
import { audio, element, isModified, playFrom } from "./player.js";
import { oneTabStop } from "./tab-stop.js";
import { showWaveform } from "./waveform.js";

/** A word's time may be a little late, so a click starts this many seconds before it. */
const LEAD_IN = 0.2;
/** After scrolling by hand, the reader is left alone for this many milliseconds. */
const READING_TIME = 5000;

const transcript = element(".transcript", HTMLElement);
const player = element(".player", HTMLElement);
const words = [...transcript.querySelectorAll("[data-t]")]
  .map((node) => ({ node, start: Number(node.getAttribute("data-t")) }))
  .sort((a, b) => a.start - b.start);
/** @type {Element | undefined} */
let current;
let scrolledAt = -Infinity;

/** @param {number} seconds */
function wordAt(seconds) {
  let [low, high] = [0, words.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((words[middle]?.start ?? 0) <= seconds) low = middle + 1;
    else high = middle;
  }
  return words[low - 1]?.node;
}

function follow() {
  const word = wordAt(audio.currentTime + LEAD_IN + 0.01);
  if (word === current) return;
  current?.classList.remove("now");
  current = word;
  if (!word) return;
  word.classList.add("now");
  const { top, bottom } = word.getBoundingClientRect();
  const outOfSight = top < player.getBoundingClientRect().bottom || bottom > innerHeight - 40;
  if (outOfSight && performance.now() - scrolledAt > READING_TIME) word.scrollIntoView({ block: "center" });
}

function followWhilePlaying() {
  follow();
  if (!audio.paused) requestAnimationFrame(followWhilePlaying);
}

audio.addEventListener("play", followWhilePlaying);
audio.addEventListener("timeupdate", follow);
audio.addEventListener("seeking", () => (scrolledAt = -Infinity));
for (const gesture of ["wheel", "touchmove", "keydown"]) {
  addEventListener(gesture, () => (scrolledAt = performance.now()), { passive: true });
}

transcript.addEventListener("click", (event) => {
  if (!(event.target instanceof Element) || isModified(event)) return;
  const link = event.target.closest(".time");
  const word = link ? link.parentElement?.querySelector("[data-t]") : event.target.closest("[data-t]");
  // Dragging over words selects them, to copy.
  if (!word || (!link && getSelection()?.isCollapsed === false)) return;
  event.preventDefault();
  playFrom(Math.max(0, Number(word.getAttribute("data-t")) - LEAD_IN));
});

oneTabStop(transcript, "a");

if (audio.dataset.from) playFrom(Number(audio.dataset.from));
void showWaveform(element("canvas", HTMLCanvasElement));
