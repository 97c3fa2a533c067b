// The built site in headless Chromium, served from a sub-path on loopback. scripts/test-web runs this.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const DIST = join(ROOT, "web/dist");
const SHOTS = join(ROOT, "target/screenshots");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm", ".svg": "image/svg+xml" };
const NO_BACKGROUND_TRAFFIC = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"];
const FLAGS = {
  webgpu: ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"],
  webgl: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-features=WebGPUService"],
  neither: ["--disable-gpu", "--disable-3d-apis", "--disable-features=WebGPUService"],
};
const DESKTOP = { viewport: { width: 1200, height: 760 } };
const PHONE = { viewport: { width: 380, height: 700 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };

const server = createServer((request, response) => {
  const name = new URL(request.url, "http://localhost").pathname.replace("/some/where/", "") || "index.html";
  if (!readdirSync(DIST).includes(name)) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[extname(name)] }).end(readFileSync(join(DIST, name)));
});
let site;

before(async () => {
  mkdirSync(SHOTS, { recursive: true });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  site = `http://127.0.0.1:${server.address().port}/some/where/`;
});
after(() => server.close());

function native(args, input) {
  const state = JSON.parse(execFileSync(join(ROOT, "target/debug/teralife"), ["run", ...args.split(" "), "--json"], { input }));
  // Tests compare digests, and two missing digests would be equal.
  assert.equal(typeof state.digest, "string");
  return state;
}

const status = (page, words) => page.locator("#status", { hasText: words }).waitFor({ state: "attached" });

/** Runs `use` on a page, which must log no error and ask no other site for anything. */
async function visit(graphics, device, query, use, beforeLoading = () => {}) {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  // Chromium sizes a canvas by its own scale factor, not by an emulated one.
  const scale = `--force-device-scale-factor=${device.deviceScaleFactor ?? 1}`;
  const browser = await chromium.launch({ executablePath, args: [...NO_BACKGROUND_TRAFFIC, ...FLAGS[graphics], scale] });
  try {
    const page = await (await browser.newContext({ ...device, permissions: ["clipboard-read", "clipboard-write"] })).newPage();
    const errors = [];
    page.setDefaultTimeout(60_000);
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("request", (request) => new URL(request.url()).origin === new URL(site).origin || errors.push(request.url()));
    await page.addInitScript(beforeLoading);
    await page.goto(site + query);
    try {
      await use(page);
    } catch (error) {
      console.error(errors, await page.locator("#status").textContent(), await page.locator("#message").textContent());
      throw error;
    }
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
  }
}

/** Saves the page's board as a download, and returns the native program's report on that file. */
async function board(page) {
  const download = page.waitForEvent("download");
  await page.keyboard.press("Control+s");
  // There is no pause before Enter, so both keys often arrive in one frame, which the page must handle.
  await page.keyboard.press("Enter");
  return native("- -g 0", readFileSync(await (await download).path()));
}

/** The middle of a cell of an empty square board, in CSS pixels, taking the black area of a screenshot as the board. */
async function middleOf(page, side, column, row) {
  await page.waitForTimeout(1000);
  const png = (await page.screenshot({ scale: "css" })).toString("base64");
  const [left, top, right] = await page.evaluate(async (png) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    const box = [Infinity, Infinity, 0];
    for (let i = 0; i < data.length / 4; i++) {
      if (data[4 * i] + data[4 * i + 1] + data[4 * i + 2] > 0) continue;
      const [x, y] = [i % image.width, Math.floor(i / image.width)];
      box.splice(0, 3, Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x + 1));
    }
    return box;
  }, png);
  return [left + ((column + 0.5) * (right - left)) / side, top + ((row + 0.5) * (right - left)) / side];
}

const shot = (page, name) => page.screenshot({ path: join(SHOTS, `${name}.png`) });

test("the download is at most 3 MB gzipped", () => {
  assert.ok(readdirSync(DIST).some((name) => name.endsWith(".wasm")), "web/dist holds no program");
  const bytes = readdirSync(DIST).reduce((sum, name) => sum + gzipSync(readFileSync(join(DIST, name))).length, 0);
  assert.ok(bytes <= 3e6, `${bytes} bytes`);
});

for (const [graphics, engine, expected] of [["webgpu", "gpu", "gpu"], ["webgpu", "cpu", "cpu"], ["webgl", "auto", "cpu"]]) {
  test(`100 generations on ${engine} with ${graphics} give the native program's digest`, () =>
    visit(graphics, DESKTOP, `?size=256&seed=1&engine=${engine}`, async (page) => {
      await status(page, new RegExp(`Paused at generation 0, population \\d{5}, on the ${expected} engine`));
      assert.equal((await page.locator("#status").textContent()).includes("no WebGPU"), graphics === "webgl");
      assert.ok(await page.locator("#cover").isHidden());
      for (let i = 0; i < 100; i++) await page.keyboard.press("Space");
      await status(page, "Paused at generation 100,");
      await shot(page, `${graphics}-${engine}`);
      assert.equal((await board(page)).digest, native("--size 256 --seed 1 -g 100").digest);
    }));
}

test("a click changes the right cell, which a reload and a shared link both bring back", () =>
  visit("webgpu", DESKTOP, "?size=20&soup=0&edges=dead&rule=HighLife", async (page) => {
    const isRight = async () => {
      await status(page, "population 1,");
      const { bounds, rule } = await board(page);
      assert.deepEqual([bounds, rule], [{ x: 4, y: -3, width: 1, height: 1 }, "B36/S23:P20,20"]);
    };
    await status(page, "Paused");
    await page.mouse.click(...(await middleOf(page, 20, 14, 7)));
    await status(page, "population 1,");
    await page.waitForTimeout(1000);
    await page.reload();
    await isRight();
    await page.keyboard.press("u");
    await status(page, "on the clipboard");
    await page.goto(await page.evaluate(() => navigator.clipboard.readText()));
    assert.match(page.url(), /where\/#cells=/);
    await isRight();
  }));

test("a soup's link holds its seed and generation", () =>
  visit("webgpu", DESKTOP, "?size=300x200&soup=0.3&g=50", async (page) => {
    await status(page, "Paused at generation 50,");
    const { digest } = await board(page);
    await page.keyboard.press("u");
    await status(page, "on the clipboard");
    await page.goto(await page.evaluate(() => navigator.clipboard.readText()));
    await status(page, "Paused at generation 50,");
    assert.equal((await board(page)).digest, digest);
  }));

test("on a phone one finger draws the right cell, two do not draw, and nothing scrolls sideways", () =>
  visit("webgpu", PHONE, "?size=20&soup=0", async (page) => {
    await status(page, "Paused");
    await page.touchscreen.tap(...(await middleOf(page, 20, 3, 12)));
    await status(page, "population 1,");
    await shot(page, "phone");
    const session = await page.context().newCDPSession(page);
    for (const [type, spread] of [["touchStart", 30], ["touchMove", 50], ["touchMove", 80], ["touchEnd", 0]]) {
      const touchPoints = spread ? [-1, 1].map((side, id) => ({ x: 190 + side * spread, y: 300, id })) : [];
      await session.send("Input.dispatchTouchEvent", { type, touchPoints });
      await page.waitForTimeout(300);
    }
    await shot(page, "phone-pinched");
    assert.deepEqual((await board(page)).bounds, { x: -7, y: 2, width: 1, height: 1 });
    assert.deepEqual(await page.evaluate(() => [document.documentElement.scrollWidth, document.querySelector("canvas").width]), [380, 760]);
  }));

test("on a phone a text field is filled in through the browser's prompt", () =>
  visit("webgl", PHONE, "?size=20&soup=0", async (page) => {
    await status(page, "Paused");
    page.on("dialog", (dialog) => dialog.accept(dialog.message() === "Go to generation" ? "1e3" : ""));
    await page.keyboard.press("t");
    await page.waitForTimeout(2000);
    await page.touchscreen.tap(165, 541);
    await status(page, "Paused at generation 1000,");
  }));

test("the library, HashLife, paste, a dropped file and the Compare panel work", () =>
  visit("webgpu", DESKTOP, "?pattern=gosper-glider-gun&engine=hashlife&g=2^40", async (page) => {
    await status(page, `generation ${2 ** 40}, population ${native("gosper-glider-gun -g 2^40").population},`);
    await page.evaluate(() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(["#N <b>bold</b>\nx = 2, y = 2\n2o$2o!"], "a.rle"));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    });
    await status(page, "generation 0, population 4,");
    await page.evaluate(() => navigator.clipboard.writeText("3o!"));
    await page.keyboard.press("Control+v");
    await page.waitForTimeout(1000);
    await page.mouse.click(300, 500);
    await status(page, "population 7,");
    await page.keyboard.press("c");
    await page.waitForTimeout(700);
    await page.mouse.click(940, 117);
    await status(page, "Measuring the engines");
    await page.waitForTimeout(15_000);
    await shot(page, "compare");
    await status(page, "population 7,");
    assert.equal(await page.locator("b").count(), 0);
  }));

// Firefox reports finished GPU work on a slow timer, and when something is submitted. This script imitates Firefox with
// no timer at all: a buffer mapping resolves only after an empty submission.
function reportOnlyOnSubmit() {
  const [{ mapAsync }, { submit }, finished] = [GPUBuffer.prototype, GPUQueue.prototype, []];
  GPUBuffer.prototype.mapAsync = function (...range) {
    return mapAsync.apply(this, range).then(() => new Promise((resolve) => finished.push(resolve)));
  };
  GPUQueue.prototype.submit = function (commands) {
    submit.call(this, commands);
    if (Array.from(commands).length === 0) finished.splice(0).forEach((resolve) => resolve());
  };
}

test("stepping goes on in a browser that reports finished work only after a submission", () =>
  visit(
    "webgpu",
    DESKTOP,
    "?size=256&seed=1&engine=gpu&g=500",
    (page) => status(page, `generation 500, population ${native("--size 256 --seed 1 -g 500").population}, on the gpu engine`),
    reportOnlyOnSubmit,
  ));

test("the browser accepts the shader of every shape", () =>
  visit("webgpu", DESKTOP, "?size=64", async (page) => {
    const shader = (...args) => execFileSync(join(ROOT, "target/debug/teralife"), ["shader", ...args], { encoding: "utf8" });
    const shapes = shader("--list", "--json").trim().split("\n").map((line) => JSON.parse(line).shape);
    const sources = shapes.map((shape) => shader("--shape", shape, "--edges", "dead"));
    const messages = await page.evaluate(async (sources) => {
      const device = await (await navigator.gpu.requestAdapter()).requestDevice();
      const infos = await Promise.all(sources.map((code) => device.createShaderModule({ code }).getCompilationInfo()));
      return infos.map((info) => info.messages.map(({ message }) => message).join());
    }, sources);
    assert.deepEqual(messages, shapes.map(() => ""));
  }));

test("a bad link shows a message, as text", () =>
  visit("webgl", DESKTOP, "?size=<img src=x>", async (page) => {
    await status(page, "the link's size=<img src=x>: expected a size");
    await page.goto(`${site}#cells=H4sIAAAA`);
    await status(page, /^Paused.*the link's pattern/);
    assert.ok(await page.locator("#cover").isHidden());
  }));

test("with neither WebGPU nor WebGL2 the page says so", () =>
  visit("neither", DESKTOP, "", (page) => page.locator("#message", { hasText: "needs a browser with WebGPU or WebGL2" }).waitFor()));
