import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import test from "node:test";
import { chromium } from "playwright-core";
import { HOSTILE, withServer } from "./serving.mjs";

async function withPage(flags, body) {
  const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
  try {
    await withServer(flags, async (url) => {
      const page = await browser.newPage();
      const strays = [];
      page.on("request", (request) => request.url().startsWith(url) || strays.push(request.url()));
      page.on("pageerror", (error) => strays.push(error));
      await page.goto(url);
      await body(page, browser);
      assert.deepEqual(strays, []);
    });
  } finally {
    await browser.close();
  }
}

async function ask(page, fields) {
  for (const [id, word] of Object.entries(fields)) await page.fill(`#${id}`, word);
  await page.keyboard.press("Enter");
}

const barsOf = (page) => page.locator("li a").allTextContents();

test("neighbours are bars and a map, words stay text, and the URL can be shared", () =>
  withPage([], async (page, browser) => {
    await page.fill("#word", "o");
    await page.waitForSelector("#completions option[value=owl]", { state: "attached" });
    await ask(page, { word: "OWL" });
    await page.getByText("was found as “owl”").waitFor();
    assert.deepEqual(await barsOf(page), [HOSTILE, "fox", "yak", "elk", "car"]);
    assert.equal(await page.locator("svg circle").count(), 6);
    await page.locator("li a").first().click();
    await page.locator("li a", { hasText: "owl" }).waitFor();
    const friend = await browser.newPage();
    await friend.goto(page.url());
    await friend.waitForSelector("li");
    assert.equal(await friend.inputValue("#word"), HOSTILE);
    assert.deepEqual(await barsOf(friend), await barsOf(page));
    assert.equal(await friend.locator("img").count(), 0);
  }));

test("analogies, two versions side by side, errors and the vocabulary map", () =>
  withPage([], async (page) => {
    await page.click("[data-view=analogy]");
    await page.selectOption("#compare", "animals@1");
    await page.getByRole("heading", { name: "animals@1" }).waitFor();
    await ask(page, { a: "owl", b: "fox", c: "elk" });
    await page.waitForSelector("li.only");
    assert.deepEqual(await page.locator("li.only a").allTextContents(), ["yak", "emu"]);
    await ask(page, { c: "elks" });
    await page.getByText("close spellings: elk").first().waitFor();
    await page.click("[data-view=map]");
    await page.locator("svg circle").nth(11).waitFor();
  }));

test("a server with tokens asks for one", () =>
  withPage(["--token-file", "tokens"], async (page) => {
    await ask(page, { token: "sesame" });
    await page.getByRole("heading", { name: "animals@2" }).waitFor();
    assert.doesNotMatch(page.url(), /sesame/);
  }));
