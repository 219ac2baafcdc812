// Correcting by keyboard while listening. Without this script, the editor is one plain form.
import {
  form,
  outline,
  page,
  passageOf,
  passages,
  save,
  saveAll,
  say,
  sayState,
  turnTo,
} from "./correct-saving.js";
import { element, isModified } from "./page.js";
import { audio, clock, playFrom, playSpan } from "./player.js";

/** @typedef {import("./correct-passage.js").Passage} Passage */

/** In seconds: a word's time may be a little out, and one is easier to judge with its neighbours. */
const MARGIN = 0.25;
const CONTEXT = 1.5;
const SKIP = 3;

const stops = element("#stop", HTMLInputElement);
const choices = Object.assign(document.createElement("span"), { className: "choices" });
/** @type {Passage | undefined} */
let current;
/** @type {Element | undefined} */
let sounding;

/** @param {Passage} passage */
function play(passage, from = passage.stored.start - MARGIN) {
  const { end } = passage.stored;
  playSpan(from, stops.checked && from < end ? end + MARGIN : Infinity);
}

/** @param {Passage | undefined} passage */
function enter(passage) {
  passage?.text.focus({ preventScroll: true });
  passage?.text.setSelectionRange(0, 0);
  passage?.node.scrollIntoView({ block: "center" });
  return passage;
}

/** @param {1 | -1} way */
async function step(way) {
  const all = passages();
  const next = current ? all[all.indexOf(current) + way] : all[0];
  if (next) return enter(next);
  if (await turnTo(page() + way)) return enter(passages().at(way > 0 ? 0 : -1));
  if (await saveAll()) say(`Saved. This is the ${way > 0 ? "last" : "first"} passage`);
  return undefined;
}

/** @param {boolean} check */
async function goOn(check) {
  if (current && check) current.checked.checked = true;
  current?.show();
  const next = await step(1);
  if (next) play(next);
}

/** @param {1 | -1} way */
async function toDoubt(way) {
  const onward = (/** @type {any[]} */ list) => (way > 0 ? list : list.toReversed());
  let [from, cursor] = [current, way > 0 ? current?.text.selectionEnd : current?.text.selectionStart];
  for (;;) {
    const all = /** @type {Passage[]} */ (onward(passages()));
    for (const passage of all.slice(from ? Math.max(0, all.indexOf(from)) : 0)) {
      const isAhead = (/** @type {{ from: number, to: number }} */ word) =>
        passage !== from || (way > 0 ? word.from >= (cursor ?? 0) : word.to <= (cursor ?? 0));
      const doubts = passage.words.filter((word) => word.doubtful && isAhead(word));
      const word = doubts.at(way > 0 ? 0 : -1);
      if (!word) continue;
      enter(passage)?.select(word);
      offer();
      return playSpan(word.start - CONTEXT, word.end + CONTEXT);
    }
    const numbers = outline().flatMap(({ doubts }, at) => (doubts ? at + 1 : []));
    const number = onward(numbers).find((number) => (number - page()) * way > 0);
    if (!number) return say(`No doubtful word ${way > 0 ? "after" : "before"} this`);
    if (!(await turnTo(number))) return;
    from = cursor = undefined;
  }
}

/** Lists what else the word at the cursor may be. */
function offer() {
  const buttons = (current?.wordAtCursor?.alternatives ?? []).map((text, at) => {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "plain" });
    button.append(Object.assign(document.createElement("kbd"), { textContent: at + 1 }), ` ${text}`);
    button.ariaKeyShortcuts = `Control+${at + 1}`;
    button.addEventListener("click", () => pick(at));
    return button;
  });
  const labels = buttons.map((button) => button.textContent).join("");
  if (labels !== choices.textContent) choices.replaceChildren(...buttons);
  if (current && !current.node.contains(choices)) current.speaker.after(choices);
}

/** @param {number} at */
function pick(at) {
  const word = current?.wordAtCursor;
  const choice = word?.alternatives[at];
  if (!current || !word || !choice) return;
  current.select(word);
  current.type(choice.replace(/^\p{P}+|\p{P}+$/gu, ""));
}

async function split() {
  const passage = current;
  if (!passage) return;
  // A line break would be typed over the selection, so it goes before the word in which that starts.
  const { selectionStart, selectionEnd, value } = passage.text;
  if (selectionStart < selectionEnd) {
    const word = passage.words.find(({ to }) => to > selectionStart);
    const before = word?.from ?? value.length;
    passage.text.setSelectionRange(before, before);
  }
  passage.type("\n");
  const count = passages().length;
  await save(passage);
  if (passages().length > count && passage === current) (await step(1))?.speaker.select();
}

function playOrPause() {
  if (!audio.paused) return audio.pause();
  const resume = audio.currentTime - 1;
  const { start = 0, end = 0 } = current?.stored ?? {};
  if (!current) playFrom(resume);
  else if (stops.checked && (audio.currentTime < start || audio.currentTime >= end)) play(current);
  else play(current, resume);
}

/** @param {number} seconds */
function skip(seconds) {
  if (current) play(current, audio.currentTime + seconds);
  else playFrom(audio.currentTime + seconds);
}

/** @type {Record<string, () => unknown>} */
const WITH_CONTROL = {
  j: () => skip(-SKIP),
  l: () => skip(SKIP),
  k: () => current && play(current, (current.wordAtCursor ?? current.stored).start - MARGIN),
  ".": () => toDoubt(1),
  ",": () => toDoubt(-1),
  arrowdown: () => step(1),
  arrowup: () => step(-1),
  enter: () => goOn(true),
  e: () => current?.speaker.select(),
  s: saveAll,
};

/** @param {KeyboardEvent} event */
function commandFor({ key, code, target, ctrlKey, metaKey, shiftKey, altKey, isComposing }) {
  if (altKey || isComposing) return undefined;
  if (ctrlKey || metaKey) {
    const digit = /^Digit([1-9])$/.exec(code);
    if (shiftKey && key !== ".") return undefined;
    return digit ? () => pick(Number(digit[1]) - 1) : WITH_CONTROL[key.toLowerCase()];
  }
  if (key === "Escape") return playOrPause;
  if (key !== "Enter" || !current) return undefined;
  if (target === current.speaker) return () => current?.text.focus();
  return target === current.text ? (shiftKey ? split : () => goOn(false)) : undefined;
}

addEventListener("keydown", (event) => {
  const command = event.target instanceof Element && !event.target.closest(".aids form") && commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
});
form.addEventListener("focusin", ({ target }) => {
  const passage = passageOf(target);
  if (!passage || passage === current) return;
  current?.node.classList.remove("current");
  if (current?.node.isConnected) void save(current);
  current = passage;
  current.node.classList.add("current");
  offer();
  // A reload comes back to this place.
  history.replaceState(null, "", `?t=${passage.stored.start}`);
});
form.addEventListener("input", ({ target }) => {
  const passage = passageOf(target);
  passage?.show();
  if (passage && target === passage.checked) void save(passage);
  if (passage) sayState();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  void saveAll();
});
form.addEventListener("click", async (event) => {
  const clicked = event.target instanceof Element ? event.target.closest("a, button") : null;
  const passage = passageOf(clicked);
  if (!clicked || isModified(event)) return;
  if (clicked instanceof HTMLAnchorElement) event.preventDefault();
  if (clicked.matches("[rel]") && (await turnTo(page() + (clicked.matches("[rel=next]") ? 1 : -1)))) {
    enter(passages()[0]);
  }
  if (!passage || !clicked.matches(".time, .mine, .theirs")) return;
  passage.text.focus();
  if (clicked.matches(".time")) play(passage);
  else if (clicked.matches(".mine")) void save(passage, true);
  else {
    passage.reset();
    sayState();
  }
});
document.addEventListener("selectionchange", offer);
element("#next-doubt", HTMLElement).addEventListener("click", () => toDoubt(1));
element("#previous-doubt", HTMLElement).addEventListener("click", () => toDoubt(-1));
element("#check", HTMLElement).addEventListener("click", () => goOn(true));
element(".adding", HTMLElement).addEventListener("toggle", () => {
  element(".adding [name=t]", HTMLInputElement).value = clock(audio.currentTime);
});

/** @param {number} seconds */
const passageAt = (seconds) => passages().findLast(({ stored }) => stored.start <= seconds);

element(".waveform input", HTMLElement).addEventListener("change", async () => {
  const number = outline().findLastIndex(({ start }) => start <= audio.currentTime) + 1;
  if (await turnTo(Math.max(1, number))) enter(passageAt(audio.currentTime) ?? passages()[0]);
});

function follow() {
  const mark = passageAt(audio.currentTime + 0.05)?.markAt(audio.currentTime + 0.05);
  if (mark !== sounding) {
    sounding?.classList.remove("now");
    mark?.classList.add("now");
    sounding = mark;
  }
  if (!audio.paused) requestAnimationFrame(follow);
}

audio.addEventListener("play", follow);
document.body.classList.add("correcting");
const asked = passageOf(document.getElementById(location.hash.slice(1)));
const first = asked ?? (audio.dataset.from ? passageAt(Number(audio.dataset.from)) : undefined);
if (first) enter(first);
else passages()[0]?.text.focus({ preventScroll: true });
// Following the address's fragment takes the focus away again.
addEventListener("load", () => document.activeElement === document.body && current?.text.focus());
