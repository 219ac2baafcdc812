// Keeps a transcript and its recording in step.
import "./citing.js";
import { finder } from "./finder.js";
import { element, isModified } from "./page.js";
import { audio, playFrom, waveform } from "./player.js";
import { oneTabStop } from "./tab-stop.js";
import { passageAt, startOf, transcript, wordsOf } from "./transcript.js";

/** A word's time may be a little late, so a click starts this many seconds before it. */
const LEAD_IN = 0.2;
/** After scrolling by hand, the reader is left alone for this many milliseconds. */
const READING_TIME = 5000;

const player = element(".player", HTMLElement);
const following = element("#follow", HTMLInputElement);
const moveTabStop = oneTabStop(transcript, ".time");
/** @type {{ passage?: HTMLElement, word?: Element }} */
let current = {};
let scrolledAt = -Infinity;
/** A content note is not scrolled away, or talked over, before the listener has chosen to play. */
let heldByNote = document.querySelector(".content-note") !== null;

function follow() {
  const now = audio.currentTime + LEAD_IN + 0.01;
  const passage = passageAt(now);
  const word = passage && wordsOf(passage).findLast((word) => startOf(word) <= now);
  if (word === current.word) return;
  current.word?.classList.remove("now");
  word?.classList.add("now");
  if (passage !== current.passage) {
    current.passage?.classList.remove("current");
    passage?.classList.add("current");
    const time = passage?.querySelector("a");
    if (time && !transcript.contains(document.activeElement)) moveTabStop(time);
  }
  current = { passage, word };
  if (!word || heldByNote || !following.checked || performance.now() - scrolledAt < READING_TIME) return;
  const { top, bottom } = word.getBoundingClientRect();
  const floor = player.getBoundingClientRect().top;
  if (top < finder.getBoundingClientRect().bottom || bottom > floor - 40) {
    word.scrollIntoView({ block: "center" });
  }
}

function followWhilePlaying() {
  heldByNote = false;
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
  const passage = event.target.closest(".time")?.parentElement;
  const word = passage ? wordsOf(passage)[0] : event.target.closest("[data-t]");
  // Dragging over words selects them, to copy or cite.
  if (!word || (!passage && getSelection()?.isCollapsed === false)) return;
  event.preventDefault();
  playFrom(startOf(word) - LEAD_IN);
});

for (const link of document.querySelectorAll("a[data-play]")) {
  link.addEventListener("click", (event) => {
    if (!(link instanceof HTMLAnchorElement && event instanceof MouseEvent) || isModified(event)) return;
    event.preventDefault();
    const passage = document.getElementById(link.hash.slice(1));
    passage?.scrollIntoView({ block: "center" });
    passage?.querySelector("a")?.focus({ preventScroll: true });
    playFrom(Number(new URL(link.href).searchParams.get("t")));
  });
}

if (document.querySelector(".legend")) void waveform.loadLabels();
for (const control of document.querySelectorAll(".scripted")) control.removeAttribute("hidden");
if (audio.dataset.from && !heldByNote) {
  playFrom(Number(audio.dataset.from));
  follow();
}
