// Plays hits, and filters, sorts and pages the results without stopping the sound. Without this script,
// a hit's link opens its recording, and the other links load their pages.
import { addressOf, element, fetchPage, isModified, root } from "./page.js";
import { audio, load, playFrom, waveform } from "./player.js";

const playing = element(".playing", HTMLAnchorElement);
const results = () => element("#results", HTMLElement);
const hits = () => [...results().querySelectorAll("a")].filter((link) => link.matches(".hit"));
const narrow = matchMedia("(width < 52rem)");
let shown = location.search;

/**
 * @param {HTMLAnchorElement} hit
 * @param {HTMLElement} word
 */
function play(hit, word = hit) {
  const group = hit.closest("li");
  if (!group) return;
  playing.textContent = element(".title", HTMLElement, group).textContent;
  playing.href = hit.href;
  element(".player", HTMLElement).hidden = false;
  load(group.dataset.recording ?? "", group.dataset.duration ?? "");
  playFrom(Number(word.dataset.from));
  showPlaying();
}

function showPlaying() {
  const own = hits().filter((hit) => hit.closest("li")?.dataset.recording === audio.dataset.recording);
  waveform.mark(own.map((hit) => Number(hit.dataset.from)));
  for (const hit of hits()) hit.ariaCurrent = hit.href === playing.href ? "true" : null;
}

/**
 * Goes on to the neighbouring page after the last hit of this one.
 * @param {number} by
 */
async function step(by) {
  let hit = hits()[hits().findIndex((hit) => hit.ariaCurrent) + by];
  const page = results().querySelector(by > 0 ? "[rel=next]" : "[rel=prev]");
  if (!hit && page instanceof HTMLAnchorElement && (await show(page.href))) hit = hits().at(Math.min(0, by));
  if (!hit) return;
  play(hit);
  hit.scrollIntoView({ block: "nearest" });
}

/**
 * @param {string} address
 * @param {boolean} isNew
 */
async function show(address, isNew = true) {
  results().ariaBusy = "true";
  const page = await fetchPage(address);
  if (!page) return false;
  const keepsFocus = document.activeElement?.closest(".player, .masthead");
  if (isNew) history.pushState(null, "", address);
  shown = location.search;
  document.title = page.title;
  results().replaceWith(element("#results", HTMLElement, page));
  const box = ".masthead input";
  element(box, HTMLInputElement).value = element(box, HTMLInputElement, page).value;
  element(".carried", HTMLElement).replaceWith(element(".carried", HTMLElement, page));
  element("#announcer", HTMLElement).textContent = element("#summary", HTMLElement).textContent;
  if (!keepsFocus) element("h1", HTMLElement).focus({ preventScroll: true });
  if (isNew) scrollTo(0, 0);
  foldFilters();
  showPlaying();
  return true;
}

function foldFilters() {
  element(".filters > details", HTMLDetailsElement).open = !narrow.matches;
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!(link instanceof HTMLAnchorElement) || isModified(event)) return;
  if (link.matches(".hit")) {
    event.preventDefault();
    play(link, (event.target instanceof Element && event.target.closest("mark")) || link);
  } else if (link.pathname === `${root}/search` && !link.hash) {
    event.preventDefault();
    void show(link.href);
  }
});
document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || event.target.method !== "get") return;
  event.preventDefault();
  void show(addressOf(event.target));
});
addEventListener("popstate", () => {
  if (location.search !== shown) void show(location.href, false);
});
// The browser may keep this page while it shows why a search was refused.
addEventListener("pageshow", () => (results().ariaBusy = null));
element("#previous-hit", HTMLElement).addEventListener("click", () => step(-1));
element("#next-hit", HTMLElement).addEventListener("click", () => step(1));
narrow.addEventListener("change", foldFilters);
foldFilters();
