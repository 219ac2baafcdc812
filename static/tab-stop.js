/**
 * Makes many links one tab stop, within which the arrow keys move: up and down between the links
 * that match `selector`, and right and left to others beside them.
 * @param {HTMLElement} container
 * @param {string} selector
 */
export function oneTabStop(container, selector) {
  const links = [...container.querySelectorAll("a")].filter((link) => link.matches(selector));
  for (const link of container.querySelectorAll("a")) link.tabIndex = link === links[0] ? 0 : -1;
  let stop = links[0];

  /** @param {HTMLAnchorElement} to */
  const moveStop = (to) => {
    if (stop) stop.tabIndex = -1;
    stop = to;
    to.tabIndex = 0;
  };
  container.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLAnchorElement) moveStop(target);
  });
  container.addEventListener("keydown", (event) => {
    const from = event.target;
    if (!(from instanceof HTMLAnchorElement) || event.altKey) return;
    const beside = [...(from.parentElement?.querySelectorAll("a") ?? [])];
    const at = links.indexOf(from.matches(selector) ? from : (beside[0] ?? from));
    const to = {
      ArrowDown: links[at + 1],
      ArrowUp: links[at - 1],
      Home: links[0],
      End: links.at(-1),
      ArrowRight: beside[beside.indexOf(from) + 1],
      ArrowLeft: beside[beside.indexOf(from) - 1],
    }[event.key];
    if (!to) return;
    event.preventDefault();
    to.focus();
  });
  return moveStop;
}
