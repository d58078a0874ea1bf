// Runs the built programs in a scratch folder, and opens the pages that they write in Chromium.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after } = require("node:test");
const { pathToFileURL } = require("node:url");

const built = process.env.STEPLOG_BINARY_DIR;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "steplog-browser-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

function run(command) {
  const PATH = [path.join(built, "bin"), path.join(built, "test-bin"), process.env.PATH].join(path.delimiter);
  return execSync(command, { cwd: folder, env: { ...process.env, PATH }, encoding: "utf8", stdio: "pipe" });
}

let chromium, executablePath, browser;
try {
  ({ chromium } = require("playwright-core"));
  executablePath = run("command -v chromium").trim();
} catch {
  console.log("SKIPPED TEST: this needs chromium and playwright-core: run tools/setup browser");
  process.exit(0);
}
after(() => browser?.close());

/** Opens a page with no network. The test fails if the page has an error, or asks for anything but itself. */
async function open(test, name, { address = "", ...settings } = {}) {
  browser ??= await chromium.launch({ executablePath });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true, ...settings });
  const url = pathToFileURL(path.join(folder, name)).href;
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || troubles.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(url + address);
  await page.waitForSelector("#step:not(:empty)");
  return page;
}

let pages = 0;
/** Runs `steplog inspect`, and returns the name of the page. */
function inspect(options) {
  const name = `page-${++pages}.html`;
  run(`steplog inspect ${options} -o ${name}`);
  return name;
}

const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);
const sizeOf = (name) => fs.statSync(path.join(folder, name)).size;

module.exports = { run, open, inspect, write, sizeOf };
