import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const program = resolve(process.env.ULPSCOPE ?? "build/ulpscope");
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const folder = mkdtempSync(join(tmpdir(), "ulpscope-page-"));

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export const file = (name) => join(folder, name);

// Runs the program in the test's folder. The words of the line hold no spaces.
export function ulpscope(line, status = 0) {
  const run = spawnSync(program, line.split(" "), { cwd: folder, encoding: "utf8" });
  assert.ifError(run.error);
  assert.equal(run.status, status, run.stderr);
  return run.stdout;
}

// Visits a page offline, and fails on any console message, script error, dialog or request beyond the page itself.
export async function visit(name, actions, options = {}) {
  const url = pathToFileURL(file(name)).href;
  const page = await browser.newPage({ offline: true, permissions: ["clipboard-read", "clipboard-write"], ...options });
  const complaints = [];
  page.setDefaultTimeout(20_000);
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || complaints.push(request.url()));
  try {
    await page.goto(url);
    await actions(page);
  } finally {
    await page.close();
    assert.deepEqual(complaints, []);
  }
}
