// The player's controls. Without this script, the browser shows its own.
import { element, root } from "./page.js";
import { Waveform } from "./waveform.js";

/** Seconds that an arrow key moves along the waveform. */
const KEY_STEP = 5;

export const audio = element("audio", HTMLAudioElement);
export const waveform = new Waveform(element(".waveform canvas", HTMLCanvasElement));
const play = element(".play", HTMLButtonElement);
const position = element(".waveform input", HTMLInputElement);
const problem = element(".problem", HTMLElement);
const speed = element(".speed", HTMLSelectElement);
const volume = element(".volume input", HTMLInputElement);
/** Where to take up again after a failure. */
let wanted = Number(audio.dataset.from ?? 0);
let span = { from: 0, to: Infinity };

/**
 * @param {number} from
 * @param {number} to
 */
export function playSpan(from, to) {
  playFrom(from);
  span = { from: Math.max(0, from), to };
}

/** @param {number} seconds */
export function playFrom(seconds) {
  if (audio.error) audio.load();
  wanted = Math.max(0, seconds);
  audio.currentTime = wanted;
  resume();
}

/**
 * Makes another recording the one to play.
 * @param {string} id
 * @param {string} duration
 */
export function load(id, duration) {
  if (audio.dataset.recording === id) return;
  Object.assign(audio.dataset, { recording: id, duration });
  audio.src = `${root}/recordings/${id}/audio.mp3`;
  void waveform.load(id);
}

function resume() {
  // A browser may refuse until the listener has clicked. A failure to load has its own event.
  audio.play().catch(() => {});
}

/** @param {number} seconds */
export function clock(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const shown = parts.slice(parts[0] ? 0 : 1);
  return shown.map((part, at) => `${part}`.padStart(at ? 2 : 1, "0")).join(":");
}

function show() {
  if (audio.readyState > 0 && !audio.error) wanted = audio.currentTime;
  const duration = Number(audio.dataset.duration ?? 0);
  play.ariaLabel = audio.paused || audio.error ? "Play" : "Pause";
  element(".clock", HTMLElement).textContent = `${clock(wanted)} / ${clock(duration)}`;
  waveform.show(wanted, duration);
  // A screen reader would read out every change to a slider that has the focus.
  if (document.activeElement === position && !audio.seeking) return;
  position.max = `${duration}`;
  position.value = `${wanted}`;
  position.ariaValueText = `${clock(wanted)} of ${clock(duration)}`;
}

function showFailure() {
  problem.hidden = !audio.error;
}

for (const name of ["timeupdate", "seeking", "play", "pause", "loadedmetadata", "error"]) {
  audio.addEventListener(name, show);
}
for (const name of ["error", "loadstart"]) audio.addEventListener(name, showFailure);
// Someone who seeks elsewhere wants to listen on.
audio.addEventListener("seeking", () => {
  if (Math.abs(audio.currentTime - span.from) > 0.1) span.to = Infinity;
});
audio.addEventListener("timeupdate", () => {
  if (audio.currentTime < span.to) return;
  span.to = Infinity;
  audio.pause();
});

element("button", HTMLButtonElement, problem).addEventListener("click", () => {
  playFrom(wanted);
  play.focus();
});
play.addEventListener("click", () => {
  if (audio.error) playFrom(wanted);
  else if (audio.paused) resume();
  else audio.pause();
});
for (const button of document.querySelectorAll("button")) {
  const skip = Number(button.dataset.skip);
  if (skip) button.addEventListener("click", () => (audio.currentTime += skip));
}
position.addEventListener("input", () => (audio.currentTime = position.valueAsNumber));
position.addEventListener("click", resume);
position.addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
  if (!direction || event.altKey) return;
  event.preventDefault();
  audio.currentTime += direction * KEY_STEP;
});
speed.addEventListener("change", () => {
  // The default is the one that outlasts a change of recording.
  audio.playbackRate = audio.defaultPlaybackRate = Number(speed.value);
});
volume.addEventListener("input", () => (audio.volume = volume.valueAsNumber));

audio.controls = false;
element(".transport", HTMLElement).hidden = false;
if (audio.dataset.recording) void waveform.load(audio.dataset.recording);
show();
showFailure();
