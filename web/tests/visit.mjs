// What the tests share: the built site in headless Chromium, served from a sub-path on loopback.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const DIST = join(ROOT, "web/dist");
const SHOTS = join(ROOT, "target/screenshots");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm", ".svg": "image/svg+xml" };
const NO_BACKGROUND_TRAFFIC = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"];
const FLAGS = {
  webgpu: ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"],
  webgl: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-features=WebGPUService"],
  neither: ["--disable-gpu", "--disable-3d-apis", "--disable-features=WebGPUService"],
};
export const DESKTOP = { viewport: { width: 1200, height: 760 } };
export const PHONE = { viewport: { width: 390, height: 800 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };
/** With a quarter of the pixels to draw, for long tests. */
export const COARSE_PHONE = { ...PHONE, deviceScaleFactor: 1 };

const server = createServer((request, response) => {
  const name = new URL(request.url, "http://localhost").pathname.replace("/some/where/", "") || "index.html";
  if (!readdirSync(DIST).includes(name)) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[extname(name)] }).end(readFileSync(join(DIST, name)));
});
export let site;

before(async () => {
  mkdirSync(SHOTS, { recursive: true });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  site = `http://127.0.0.1:${server.address().port}/some/where/`;
});
after(() => server.close());

export function native(args, input) {
  const state = JSON.parse(execFileSync(join(ROOT, "target/debug/teralife"), ["run", ...args.split(" "), "--json"], { input }));
  // Tests compare digests, and two missing digests would be equal.
  assert.equal(typeof state.digest, "string");
  return state;
}

export const status = (page, words) => page.locator("#status", { hasText: words }).waitFor({ state: "attached" });

/** Runs `use` on a page, which must log no error and ask no other site for anything. */
export async function visit(graphics, device, query, use, beforeLoading = () => {}) {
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
export async function board(page) {
  const download = page.waitForEvent("download");
  await page.keyboard.press("Control+s");
  // There is no pause before Enter, so both keys often arrive in one frame, which the page must handle.
  await page.keyboard.press("Enter");
  return native("- -g 0", readFileSync(await (await download).path()));
}

/** The middle of a cell of an empty square board, in CSS pixels, taking the black area of a screenshot as the board. */
export async function middleOf(page, side, column, row) {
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

export const shot = (page, name) => page.screenshot({ path: join(SHOTS, `${name}.png`) });
