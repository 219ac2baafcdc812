/** Browsers lend the clipboard only to secure sites. On others, a click on the text selects it. */
export function offerCopying() {
  for (const row of document.querySelectorAll(".copyable")) {
    const button = row.querySelector("button");
    if (!button || !navigator.clipboard) continue;
    button.hidden = false;
    button.onclick = async () => {
      await navigator.clipboard.writeText(row.querySelector("p")?.textContent ?? "");
      button.textContent = "Copied";
    };
  }
}

offerCopying();
