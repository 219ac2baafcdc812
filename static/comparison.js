// Plays an error with a little of what is around it. Without this script, its link opens the recording there.
import { element, isModified } from "./page.js";
import { audio, playFrom } from "./player.js";
import { oneTabStop } from "./tab-stop.js";

const CONTEXT = 1;

const comparison = element(".comparison", HTMLElement);
let playing = { from: 0, to: Infinity };

comparison.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || isModified(event)) return;
  event.preventDefault();
  comparison.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  playing = {
    from: Math.max(0, Number(link.dataset.from) - CONTEXT),
    to: Number(link.dataset.to ?? Infinity) + CONTEXT,
  };
  playFrom(playing.from);
});

// Someone who seeks elsewhere wants to listen on.
audio.addEventListener("seeking", () => {
  if (Math.abs(audio.currentTime - playing.from) > 0.1) playing.to = Infinity;
});
audio.addEventListener("timeupdate", () => {
  if (audio.currentTime < playing.to) return;
  playing.to = Infinity;
  audio.pause();
});

oneTabStop(comparison, "a.error");
