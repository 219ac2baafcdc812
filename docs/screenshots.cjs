// The browser's half of scripts/screenshots. It takes the steps of guides/archivist.md, by the labels
// that the guide names, so it fails when the pages no longer match the guide.
const { readFileSync, readdirSync } = require("node:fs");
const { chromium } = require("playwright-core");

const [executablePath, signInLink, outFolder] = process.argv.slice(2);
const site = new URL(signInLink).origin;
const town = "docs/guides/town";
const WIDTH = 1180;
// The first job also downloads the speech model.
const JOB_TIMEOUT_MS = 30 * 60 * 1000;

const button = (page, name) => page.getByRole("button", { name, exact: true });
const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

async function picture(page, name, height, edge = "top") {
  await page.setViewportSize({ width: WIDTH, height });
  await page.waitForLoadState("load");
  await page.mouse.move(0, 0);
  // The transcript scrolls itself to the passage that is playing, so let that finish first.
  await page.waitForTimeout(1000);
  const top = edge === "top" ? 0 : await page.evaluate(() => document.body.scrollHeight);
  await page.evaluate((top) => window.scrollTo({ top, behavior: "instant" }), top);
  await page.screenshot({ path: `${outFolder}/${name}.png` });
}

async function openTab(page, title, tab) {
  await follow(page, "Recordings");
  await follow(page, title);
  await follow(page, tab);
}

async function changeTicked(page, titles, action) {
  for (const title of titles) await page.getByLabel(title, { exact: true }).check();
  await button(page, action).click();
  await page.waitForLoadState("load");
}

async function makeAccount(page) {
  await page.goto(signInLink);
  await follow(page, "Make an account");
  await page.locator("[name=name]").fill("ann");
  const password = crypto.randomUUID();
  for (const field of await page.locator("[type=password]").all()) await field.fill(password);
  await button(page, "Add the account").click();
}

async function upload(page) {
  const samples = readdirSync("samples").filter((name) => name.endsWith(".mp3"));
  const files = [...samples.map((name) => `samples/${name}`), `${town}/catalogue.csv`, `${town}/OH-001.txt`];
  await follow(page, "Upload");
  await page.locator("[type=file]").setInputFiles(files);
  await button(page, "Upload").click();
  await button(page, "Start").waitFor();
  await picture(page, "upload-check", 860);

  const mended = readFileSync(`${town}/catalogue.csv`, "utf8").replace("03/04/84", "1984-04-03");
  const catalogue = { name: "catalogue.csv", mimeType: "text/csv", buffer: Buffer.from(mended) };
  await page.locator("[type=file]").setInputFiles(catalogue);
  await button(page, "Upload and check again").click();
  await page.getByText("The catalogue and the files agree").waitFor();
  await button(page, "Start").click();
  await page.getByRole("link", { name: "See the recordings" }).click({ timeout: JOB_TIMEOUT_MS });
}

async function editRecords(page) {
  await page.getByLabel("Tick all on this page").check();
  await page.locator("[name=field]").selectOption({ label: "Rights" });
  await page.getByLabel("New value").fill("CC BY 4.0");
  await picture(page, "recordings", 1250);
  await button(page, "Set").click();
  await changeTicked(page, ["Mill work", "The new library"], "Join as one interview");
}

async function correct(page) {
  await openTab(page, "The drought", "Correct");
  await page.locator(".passage textarea").first().click();
  await page.keyboard.press("Control+e");
  await page.keyboard.type("Announcer");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Control+Enter");
  await page.locator("#checked", { hasText: "1" }).waitFor();
  await page.keyboard.press("Escape");
  await picture(page, "editor", 820);

  await follow(page, "Replace");
  await page.getByLabel("Find", { exact: true }).fill("harbour");
  await page.getByLabel("Replace with").fill("Eastport harbour");
  await button(page, "Preview").click();
  await picture(page, "replace", 680);
  await button(page, "Replace the ticked places").click();
}

async function sealAndPublish(page) {
  await openTab(page, "Mill work", "Access");
  await page.locator("[name=from]").fill("0:09");
  await page.locator("[name=to]").fill("0:12");
  await button(page, "Show what this would seal").click();
  await picture(page, "seal", 900, "bottom");
  await button(page, "Seal this passage").click();
  await follow(page, "Recordings");
  await changeTicked(page, ["Tick all on this page"], "Publish");
}

async function visit(page) {
  const hits = async (word) => (await (await page.request.get(`${site}/api/search?q=${word}`)).json()).total;
  if ((await hits("whistle")) === 0) throw new Error("A visitor missed a published word.");
  if ((await hits("loom")) > 0) throw new Error("A visitor found a sealed word.");
  await page.goto(`${site}/search?q=town+OR+farmers`);
  await picture(page, "results", 800);
  await follow(page, "Mill work");
  await picture(page, "recording", 900);
}

async function main() {
  const browser = await chromium.launch({ executablePath, chromiumSandbox: process.getuid() !== 0 });
  try {
    const staff = await browser.newPage({ colorScheme: "light" });
    for (const step of [makeAccount, upload, editRecords, correct, sealAndPublish]) await step(staff);
    await visit(await browser.newPage({ colorScheme: "light" }));
  } finally {
    await browser.close();
  }
}

main();
