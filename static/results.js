// Plays a hit without leaving the results. Without this script, its link opens the recording there.
import { audio, element, isModified, playFrom } from "./player.js";

const playing = element(".playing", HTMLAnchorElement);

document.addEventListener("click", (event) => {
  if (!(event.target instanceof HTMLElement) || isModified(event)) return;
  const hit = event.target.closest(".hit");
  const timed = event.target.closest("[data-from]");
  if (!(hit instanceof HTMLAnchorElement) || !(timed instanceof HTMLElement)) return;
  event.preventDefault();

  document.querySelector(".hit[aria-current]")?.removeAttribute("aria-current");
  hit.setAttribute("aria-current", "true");
  playing.textContent = hit.dataset.title ?? "";
  playing.href = hit.href;
  element(".player", HTMLElement).hidden = false;
  if (audio.getAttribute("src") !== hit.dataset.audio) audio.src = hit.dataset.audio ?? "";
  playFrom(Number(timed.dataset.from));
});
