/**
 * Makes many links one tab stop, within which the arrow keys move.
 * @param {HTMLElement} container
 * @param {string} selector
 */
export function oneTabStop(container, selector) {
  const links = [...container.querySelectorAll("a")].filter((link) => link.matches(selector));
  for (const link of links.slice(1)) link.tabIndex = -1;
  let stop = links[0];
  container.addEventListener("keydown", (event) => {
    if (!(event.target instanceof HTMLAnchorElement)) return;
    const at = links.indexOf(event.target);
    /** @type {Record<string, number>} */
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 };
    const to = links[moves[event.key] ?? -1];
    if (at < 0 || !stop || !to) return;
    event.preventDefault();
    stop.tabIndex = -1;
    stop = to;
    to.tabIndex = 0;
    to.focus();
  });
}
