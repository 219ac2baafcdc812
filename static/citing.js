// Shows a passage's citation over the recording. Without this script, it is a page of its own.
import { offerCopying } from "./copying.js";
import { addressOf, element, fetchPage, isModified, root } from "./page.js";
import { audio } from "./player.js";
import { startOf, transcript } from "./transcript.js";

const dialog = element("dialog", HTMLDialogElement);

/** @param {string} address */
async function cite(address) {
  const page = await fetchPage(address);
  if (!page) return;
  element(".excerpt", HTMLElement, dialog).replaceWith(element(".excerpt", HTMLElement, page));
  offerCopying();
  if (dialog.open) element(".span button", HTMLElement, dialog).focus();
  else dialog.showModal();
}

transcript.addEventListener("click", (event) => {
  const link = event.target;
  if (!(link instanceof HTMLAnchorElement) || !link.matches(".cite") || isModified(event)) return;
  event.preventDefault();
  void cite(link.href);
});

/** @param {HTMLInputElement} field */
const secondsIn = (field) => field.value.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);

dialog.addEventListener("input", () => {
  const from = element("[name=from]", HTMLInputElement, dialog);
  const to = element("[name=to]", HTMLInputElement, dialog);
  to.setCustomValidity(
    to.value && secondsIn(to) <= secondsIn(from) ? "The end must come after the start." : "",
  );
});

dialog.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || event.target.method === "dialog") return;
  if (event.submitter?.hasAttribute("formaction")) return;
  event.preventDefault();
  void cite(addressOf(event.target));
});

const citeNow = element(".cite-now", HTMLButtonElement);
// Pressing a button would otherwise clear the selection.
citeNow.addEventListener("mousedown", (event) => event.preventDefault());
citeNow.addEventListener("click", () => {
  const selection = getSelection();
  const words = selection?.isCollapsed === false ? [...transcript.querySelectorAll("[data-t]")] : [];
  const selected = words.filter((word) => selection?.containsNode(word, true)).map(startOf);
  const passage = transcript.querySelector(".current") ?? transcript.querySelector("p");
  const span = selected.length
    ? `from=${Math.min(...selected)}&to=${Math.max(...selected) + 0.001}`
    : `from=${Number.parseFloat(passage?.getAttribute("data-times") ?? "0")}`;
  void cite(`${root}/recordings/${audio.dataset.recording}/passage?${span}`);
});
