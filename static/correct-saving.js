// The editor's page of passages: saving them one at a time, and turning to another page.
import { Passage } from "./correct-passage.js";
import { element } from "./page.js";
import { clock } from "./player.js";

const NOTES = ".seal-note, .clash";

export const form = element(".editor", HTMLFormElement);
const token = element("[name=form_token]", HTMLInputElement, form);
const state = element(".state", HTMLElement, form);
const checkedCount = element("#checked", HTMLElement, form);
const sheet = () => element(".sheet", HTMLElement, form);
/** @type {WeakMap<Element, Passage>} */
const known = new WeakMap();
let saving = Promise.resolve();

/** @param {EventTarget | null} target */
export function passageOf(target) {
  const node = target instanceof Element && target.closest(".passage");
  if (!(node instanceof HTMLElement)) return undefined;
  if (!known.has(node)) known.set(node, new Passage(node));
  return known.get(node);
}

export const passages = () =>
  [...sheet().querySelectorAll(".passage")].flatMap((node) => passageOf(node) ?? []);
export const unsaved = () => passages().filter((passage) => passage.isChanged || passage.hasClash);
export const page = () => Number(sheet().dataset.page);
/** @returns {{ start: number, doubts: boolean }[]} */
export const outline = () => JSON.parse(sheet().dataset.outline ?? "");

/** @param {string} message */
export function say(message, isProblem = false) {
  if (state.textContent !== message) state.textContent = message;
  state.classList.toggle("trouble", isProblem);
}

export function sayState() {
  const clash = unsaved().find((passage) => passage.hasClash);
  if (clash) say(`Not saved: someone else changed the passage at ${clock(clash.stored.start)}`, true);
  else say(unsaved().length > 0 ? "Unsaved changes" : "Saved");
}

/**
 * A refusal's page says why.
 * @param {string} address
 * @param {RequestInit} [request]
 */
async function ask(address, request) {
  const response = await fetch(address, request).catch(() => {
    throw new Error("The archive cannot be reached.");
  });
  const answer = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.ok || response.status === 409) return answer;
  if (response.status === 404) throw new Error("Sign in again in another tab, then save.");
  const reason = answer.querySelector("main h1 + p")?.textContent ?? response.statusText;
  throw new Error(reason, { cause: response.status });
}

/** @param {Record<string, string>} fields */
async function post(fields) {
  const send = () =>
    ask(form.action, { method: "POST", body: new URLSearchParams({ ...fields, form_token: token.value }) });
  return send().catch(async (error) => {
    if (error.cause !== 403) throw error;
    // The editor has signed in again since this page came.
    const { value } = element("[name=form_token]", HTMLInputElement, await ask(form.action));
    for (const field of document.querySelectorAll("[name=form_token]")) field.setAttribute("value", value);
    return send();
  });
}

/** @param {Passage} passage */
async function send(passage) {
  const sent = passage.typed;
  const key = `${passage.stored.key}`;
  const answer = await post({ rows: "1", ...sent, passage: key, checked: sent.checked ? key : "" });
  const [first, ...more] = [...answer.querySelectorAll(".passage")].flatMap((node) => passageOf(node) ?? []);
  if (!first) return passage.node.remove();
  const wasChecked = passage.stored.checked;
  // Typing that began on words which have just turned out to be stale must clash with the new ones.
  const isStale =
    sent.text === passage.storedText && ![passage.typed.text, first.storedText].includes(sent.text);
  passage.stored = isStale ? { ...first.stored, key: passage.stored.key } : first.stored;
  for (const note of passage.node.querySelectorAll(NOTES)) note.remove();
  passage.node.append(...first.node.querySelectorAll(NOTES));
  // Whatever was typed while this was on its way stays, to be saved next.
  const [now, back] = [passage.typed, first.typed];
  if (now.text === sent.text && now.text.trim() !== back.text) {
    const { selectionStart, selectionEnd } = passage.text;
    passage.text.value = back.text;
    passage.text.setSelectionRange(selectionStart, selectionEnd);
  }
  if (now.speaker === sent.speaker) passage.speaker.value = back.speaker;
  if (now.checked === sent.checked) passage.checked.checked = back.checked;
  passage.show();
  const added = more.filter(({ node }) => !document.getElementById(node.id));
  passage.node.after(...added.map(({ node }) => node));
  const checked = [passage, ...added].filter(({ stored }) => stored.checked).length - Number(wasChecked);
  checkedCount.textContent = `${Number(checkedCount.textContent) + checked}`;
  const names = element("#speakers", HTMLDataListElement);
  const { speaker } = passage.stored;
  if (speaker && ![...names.options].some(({ value }) => value === speaker))
    names.append(new Option("", speaker));
}

/**
 * Only the editor's own choice saves over someone else's change.
 * @param {Passage} passage
 */
export function save(passage, overClash = false) {
  saving = saving.then(async () => {
    if (passage.hasClash ? !overClash : !passage.isChanged) return;
    // Typing in a passage that is being split would put its second half back.
    passage.text.readOnly = passage.text.value.trim().includes("\n");
    try {
      await send(passage);
      sayState();
    } catch (error) {
      say(`Not saved. ${error instanceof Error ? error.message : ""}`, true);
    }
    passage.text.readOnly = false;
  });
  return saving;
}

/** Whether nothing is left unsaved. */
export async function saveAll() {
  await Promise.all([saving, ...unsaved().map((passage) => save(passage))]);
  return unsaved().length === 0;
}

/**
 * Shows another page while the sound goes on, unless that would lose work.
 * @param {number} number
 */
export async function turnTo(number) {
  if (number === page()) return true;
  if (!outline()[number - 1]) return false;
  const address = `${location.pathname}?page=${number}`;
  const answer = (await saveAll()) && (await ask(address).catch(({ message }) => say(message, true)));
  if (!answer || unsaved().length > 0) {
    unsaved()[0]?.text.focus();
    return false;
  }
  sheet().replaceWith(element(".sheet", HTMLElement, answer));
  history.replaceState(null, "", address);
  return true;
}

addEventListener("beforeunload", (event) => {
  if (unsaved().length > 0) event.preventDefault();
});
