/**
 * The one element that the page's template is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(selector, kind) {
  const found = document.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page has no ${selector}`);
  return found;
}

export const audio = element("audio", HTMLAudioElement);

/** @param {number} seconds */
export function playFrom(seconds) {
  audio.currentTime = seconds;
  // A browser may refuse until the listener has clicked, and then the controls are there.
  audio.play().catch(() => {});
}

/**
 * Whether a click asks for something of the browser's own, such as a new tab.
 * @param {MouseEvent} event
 */
export function isModified(event) {
  return event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
}
