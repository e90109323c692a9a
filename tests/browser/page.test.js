import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { file, ulpscope, visit } from "./fixtures.js";

// Fast-math breaks isnan on any host, so this gate fails.
const suite = "exp pow isnan --backend host --type f32,f64 --mode default,fast-math --samples 2^14";
ulpscope(`run ${suite} --max-ulp 2 --json report.json --html report.html`, 1);

const stored = () => JSON.parse(readFileSync(file("report.json"), "utf8"));
const expIn = (report, type = "f32") =>
  report.results.find((result) => result.function === "exp" && result.type === type && result.mode === "default");
const tileOf = (page, name) => page.locator(`.matrix a[href^="#${name}/f32/host/default/"]`);
const rowNames = (page) => page.locator(".matrix tbody th code").allTextContents();
const labels = (page) => page.locator(".errors svg text").allTextContents();
const frame = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function open(page, tile) {
  await tile.click();
  await page.locator("#detail").waitFor();
  await frame(page);
}

async function openEach(page, check) {
  for (const tile of await page.locator(".matrix a").all()) {
    await open(page, tile);
    await check();
    await page.goBack();
  }
}

test("the verdict comes first, then every result with its figure", () =>
  visit("report.html", async (page) => {
    assert.match(await page.locator("h1 + .verdict").textContent(), /^✗/);
    assert.equal(await page.locator(".matrix .tile").count(), stored().results.length);
    assert.equal(await tileOf(page, "exp").locator("b").textContent(), `≥ ${expIn(stored()).max_ulp.toFixed(6)}`);
    assert.match(await tileOf(page, "exp").textContent(), /✓ passed/);
    assert.match(
      await page.locator('.matrix a[href^="#isnan/f32/host/fast-math"]').textContent(),
      /✗ failed.*wrong_value/,
    );
  }));

test("the matrix filters and sorts, and keeps both behind a result", () =>
  visit("report.html", async (page) => {
    await page.getByRole("button", { name: "Function" }).click();
    assert.deepEqual(await rowNames(page), ["exp", "isnan", "pow"]);
    await page.keyboard.press("Enter");
    assert.deepEqual(await rowNames(page), ["pow", "isnan", "exp"]);
    await page.getByRole("button", { name: "f32 host default" }).click();
    assert.equal((await rowNames(page)).at(-1), "isnan");
    await page.getByRole("searchbox").fill("EXP");
    await page.getByLabel("Type", { exact: true }).selectOption("f32");
    assert.equal(await page.locator(".matrix .tile").count(), 2);
    await open(page, tileOf(page, "exp"));
    await page.getByRole("link", { name: "All results" }).click();
    await page.locator("#overview").waitFor();
    assert.deepEqual(await rowNames(page), ["exp"]);
  }));

test("a plot reads out its bins, and zooms by mouse and keyboard", () =>
  visit("report.html", async (page) => {
    await open(page, tileOf(page, "exp"));
    const plot = page.getByRole("img", { name: "Signed error against input" });
    const whole = await labels(page);
    for (const label of ["−1", "1", "0.5", "−0.5"]) assert.ok(whole.includes(label), label);
    assert.notEqual(await page.locator("path.limit").getAttribute("d"), "");
    await plot.scrollIntoViewIfNeeded();
    const one = await plot.locator('text[text-anchor="middle"]').getByText("1", { exact: true }).boundingBox();
    await page.mouse.move(one.x + 10, one.y - 100);
    assert.match(
      await page.locator("figcaption").textContent(),
      /^x from 1\.\d+ to .*limit 2 ulp\n.*within −0\.\d+ and 0\.\d+ ulp/,
    );
    await page.mouse.down();
    await page.mouse.move(one.x + 90, one.y - 100);
    await page.mouse.up();
    assert.notDeepEqual(await labels(page), whole);
    await plot.press("0");
    assert.deepEqual(await labels(page), whole);
    await plot.press("+");
    assert.notDeepEqual(await labels(page), whole);
  }));

test("a copied command repeats its worst case", () =>
  visit("report.html", async (page) => {
    await open(page, tileOf(page, "exp"));
    await page.locator(".case button").first().click();
    await page.getByText("Copied").waitFor();
    const command = await page.evaluate(() => navigator.clipboard.readText());
    const { args, got } = expIn(stored()).worst[0];
    assert.ok(command.startsWith(`ulpscope eval exp ${args[0]} `), command);
    assert.ok(ulpscope(command.replace("ulpscope ", "")).includes(got));
  }));

test("two arguments get a heat map", () =>
  visit("report.html", async (page) => {
    await open(page, tileOf(page, "pow"));
    await page.getByRole("img", { name: "Largest error by input" }).first().press("ArrowUp");
    assert.match(await page.locator("figcaption").first().textContent(), /^x from .*\ny from .*\nwithin .* ulp/);
  }));

test("rules are shown by class of input", () => {
  const report = stored();
  expIn(report).consistency = [{ rule: "trichotomy", violations: 3, examples: [], by_class: { nan: 3, zero: 0 } }];
  writeFileSync(file("rules.json"), JSON.stringify(report));
  ulpscope("report rules.json --html rules.html");
  return visit("rules.html", async (page) => {
    assert.deepEqual(await page.locator(".rules tbody tr > *").allTextContents(), ["trichotomy", "✗ 3", "✓"]);
  });
});

test("every view fits a phone, in the dark", () =>
  visit(
    "report.html",
    async (page) => {
      const fits = async () => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      await fits();
      await openEach(page, fits);
    },
    { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
  ));

test("hostile labels stay text", () => {
  const hostile = `</script><!--<script><b id="injected">&amp;"'%zz #/`;
  const report = stored();
  report.results = report.results.slice(0, 2);
  report.gate.findings = report.gate.findings.slice(0, 2).map((finding) => ({ ...finding, limit: hostile }));
  report.gate.summary = hostile;
  report.command = [hostile];
  Object.assign(report.results[0], { function: hostile, subject: hostile, environment: { [hostile]: hostile } });
  Object.assign(report.results[1], { backend: hostile, status: "error", reason: hostile });
  writeFileSync(file("hostile.json"), JSON.stringify(report));
  ulpscope("report hostile.json --html hostile.html");
  return visit("hostile.html", async (page) => {
    assert.ok((await rowNames(page)).includes(hostile));
    assert.equal(await page.locator(".reason").textContent(), hostile);
    await openEach(page, async () => {
      assert.ok((await page.locator("#detail h1").textContent()).includes(hostile));
      assert.equal(await page.locator("#injected").count(), 0);
    });
  });
});

test("a comparison marks the best, regressions and unlike inputs, and overlays plots", () => {
  const report = stored();
  expIn(report).max_ulp += 1;
  expIn(report, "f64").input_set.seed = 7;
  writeFileSync(file("later.json"), JSON.stringify(report));
  ulpscope("compare report.json later.json --html compare.html");
  return visit("compare.html", async (page) => {
    const marks = (tile) => tile.locator(".badge").allTextContents();
    assert.deepEqual(await marks(tileOf(page, "exp").first()), ["★ best"]);
    assert.deepEqual(await marks(tileOf(page, "exp").last()), ["▲ regression"]);
    assert.equal(await page.locator('.matrix [data-word="unlike inputs"]').count(), 1);
    await open(page, tileOf(page, "exp").last());
    assert.equal(await page.locator(".errors path.outline").count(), 1);
    await page.getByRole("checkbox", { checked: true, disabled: false }).click();
    assert.equal(await page.locator(".errors path.outline").count(), 0);
  });
});
