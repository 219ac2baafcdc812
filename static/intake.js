// Upload progress, jobs that keep themselves up to date, and ticking a whole page of recordings.

/** @param {string} html */
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

/** @param {number} bytes */
const size = (bytes) => (bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(2)} GB`);

/** @param {HTMLFormElement} form */
function sendWithProgress(form) {
  const chooser = /** @type {HTMLInputElement} */ (form.querySelector("[type=file]"));
  const [bar, button] = [form.querySelector("progress"), form.querySelector("button")];
  const status = form.querySelector("[role=status]");
  if (!bar || !button || !status) return;
  const { limitGb, limitFiles } = chooser.dataset;
  chooser.addEventListener("change", () => {
    const files = [...(chooser.files ?? [])];
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    const fits = bytes <= Number(limitGb) * 1e9 && files.length <= Number(limitFiles);
    chooser.setCustomValidity(fits ? "" : `One upload may hold ${limitGb} GB, in ${limitFiles} files.`);
    status.textContent = files.length > 0 ? `${size(bytes)} to send` : "";
  });
  addEventListener("beforeunload", (event) => {
    if (button.disabled) event.preventDefault();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const request = new XMLHttpRequest();
    request.upload.addEventListener("progress", ({ loaded, total }) => {
      [bar.max, bar.value] = [total, loaded];
      status.textContent = loaded < total ? `${size(loaded)} of ${size(total)}` : "Checking";
    });
    request.addEventListener("loadend", () => {
      [button.disabled, bar.hidden] = [false, true];
      if (request.status === 200) return location.assign(request.responseURL);
      const why = parsed(request.responseText).querySelector("main p")?.textContent;
      status.textContent = `Nothing was kept. ${why ?? "The connection broke."}`;
    });
    request.open("POST", form.action);
    request.send(new FormData(form));
    [button.disabled, bar.hidden] = [true, false];
  });
}

async function followJobs() {
  const live = document.querySelectorAll("[data-live]");
  if (live.length === 0) return;
  // A server that is restarting will answer later.
  const answer = await fetch(location.href).catch(() => null);
  const page = parsed((await answer?.text()) ?? "");
  for (const shown of live) {
    const now = page.getElementById(shown.id);
    const inUse = shown.contains(document.activeElement) && now?.hasAttribute("data-live");
    if (now && !inUse && !now.isEqualNode(shown)) shown.replaceWith(now);
  }
  setTimeout(followJobs, 1500);
}

for (const form of document.forms) if (form.matches(".sends-files")) sendWithProgress(form);
setTimeout(followJobs, 500);

const all = document.querySelector(".tick-all");
if (all instanceof HTMLInputElement) {
  all.hidden = false;
  all.addEventListener("change", () => {
    for (const box of document.querySelectorAll("input")) if (box.name === "id") box.checked = all.checked;
  });
}
