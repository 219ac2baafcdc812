// Plays an error with a little of what is around it. Without this script, its link opens the recording there.
import { element, isModified } from "./page.js";
import { playSpan } from "./player.js";
import { oneTabStop } from "./tab-stop.js";

const CONTEXT = 1;

const comparison = element(".comparison", HTMLElement);

comparison.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || isModified(event)) return;
  event.preventDefault();
  comparison.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  playSpan(Number(link.dataset.from) - CONTEXT, Number(link.dataset.to ?? Infinity) + CONTEXT);
});

oneTabStop(comparison, "a.error");
