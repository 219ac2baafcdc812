// What every script needs of the page.

/** The path that the site is below, or nothing. */
export const root = new URL("..", import.meta.url).pathname.slice(0, -1);

/**
 * The one element that the page's template is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} within
 * @returns {T}
 */
export function element(selector, kind, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Whether a click asks for something of the browser's own, such as a new tab.
 * @param {MouseEvent} event
 */
export function isModified(event) {
  return event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
}

/**
 * Where a form would go.
 * @param {HTMLFormElement} form
 */
export function addressOf(form) {
  const address = new URL(form.action);
  address.hash = address.search = "";
  for (const [name, value] of new FormData(form)) if (value) address.searchParams.append(name, `${value}`);
  return address.href;
}

let latest = new AbortController();

/**
 * Fetches a page to show a part of, so that the sound goes on. If that fails, the browser goes there
 * itself and shows why. There is no answer then, nor when a later request has overtaken this one.
 * @param {string} address
 */
export async function fetchPage(address) {
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  try {
    const response = await fetch(address, { signal });
    if (!response.ok) throw new Error(response.statusText);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    if (!signal.aborted) location.assign(address);
    return undefined;
  }
}
