// Plays places in several recordings without leaving the page. Without this script, each link opens its recording.
import { element, isModified } from "./page.js";
import { load, playSpan } from "./player.js";

/** Seconds of what is said on either side. */
const CONTEXT = 1.5;

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link?.matches(".hear") || isModified(event)) return;
  event.preventDefault();
  element(".player", HTMLElement).hidden = false;
  load(link.dataset.recording ?? "", link.dataset.duration ?? "");
  playSpan(Number(link.dataset.from) - CONTEXT, Number(link.dataset.to) + CONTEXT);
});
