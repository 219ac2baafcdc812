// Says that files are too large before they are sent. The server checks too.
for (const chooser of document.querySelectorAll("input")) {
  const limit = Number(chooser.dataset.limitMb);
  if (!limit) continue;
  chooser.addEventListener("change", () => {
    const megabytes = [...(chooser.files ?? [])].reduce((sum, file) => sum + file.size, 0) / 1e6;
    chooser.setCustomValidity(megabytes > limit ? `One upload may be at most ${limit} MB.` : "");
    chooser.reportValidity();
  });
}
