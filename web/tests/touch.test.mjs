// Gestures and controls on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { cell, phone } from "./phone.mjs";
import { COARSE_PHONE, PHONE, native, shot, status, visit } from "./visit.mjs";

const paused = (page, population) => status(page, new RegExp(`^Paused.*population ${population},`));

/** The column at the middle of the screen, and the pixels for a cell's side, as the page keeps them for a reload. */
async function view(page) {
  const text = await page.evaluate(() => sessionStorage.getItem(`teralife/autosave-2/view/${location.href}`));
  const [column, , fraction, , scale] = text.split(" ").map(Number);
  return { x: column + fraction, scale };
}

/** Runs `use` on an empty 20×20 torus under this rule. */
const onPhone = (rule, use, beforeLoading) =>
  visit(
    "webgl",
    PHONE,
    `?size=20&soup=0&engine=cpu&rule=${rule}`,
    async (page) => {
      await paused(page, 0);
      await use(page, await phone(page));
    },
    beforeLoading,
  );

for (const isRunning of [false, true]) {
  const state = isRunning ? "running" : "paused";

  test(`two fingers pan and zoom a ${state} board, and edit nothing with any tool or a pattern in hand`, () =>
    visit("webgl", COARSE_PHONE, "?size=20&seed=3&soup=0.4&engine=cpu", async (page) => {
      await status(page, "Paused");
      const fingers = await phone(page);
      if (isRunning) await fingers.bar("Run");
      await page.evaluate(() => navigator.clipboard.writeText("3o!"));
      for (const tool of ["Draw", "Soup", "Pencil", "Eraser", "Hand", "Select", "selected", "in hand"]) {
        await (tool === "selected" ? fingers.menu("Select all") : tool === "in hand" ? fingers.menu("Paste") : fingers.tool(tool));
        await fingers.menu("Fit");
        // The first finger is down for a while, and has crossed several cells, before the second lands.
        await fingers.touch("touchStart", [200, 350]);
        await fingers.touch("touchMove", [150, 400]);
        await page.waitForTimeout(400);
        await fingers.touch("touchStart", [150, 400], [250, 400]);
        const before = await view(page);
        await fingers.touch("touchMove", [100, 450], [300, 450]);
        await fingers.touch("touchEnd");
        await fingers.menu("Go to (0, 0)");
        assert.ok(Math.abs((await view(page)).scale / before.scale - 2) < 0.01, `the zoom with ${tool}`);
        assert.equal(await page.title(), "Teralife", `a pinch with ${tool} is an edit`);
      }
      if (isRunning) await fingers.bar("Run");
      await status(page, "Paused");
      const { digest, generation } = await fingers.board();
      assert.equal(generation > 0, isRunning);
      assert.equal(digest, native(`--size 20 --seed 3 --soup 0.4 -g ${generation}`).digest);
    }));

  // Under this rule no cell is born or dies, so a running board shows exactly what was drawn.
  test(`one finger does what each tool should on a ${state} board`, () =>
    onPhone("B/S012345678", async (page, fingers) => {
      const has = (population) => status(page, new RegExp(`^${isRunning ? "Running" : "Paused"}.*population ${population},`));
      if (isRunning) await fingers.bar("Run");
      await fingers.tap(cell(3, 12));
      await has(1);
      await fingers.tool("Pencil");
      await fingers.drag(cell(2, 2), cell(9, 2), cell(17, 2));
      await has(17);
      await fingers.tool("Eraser");
      await fingers.tap(cell(17, 2));
      await has(14);
      await fingers.tool("Select");
      await fingers.drag(cell(2, 1), cell(14, 3));
      await fingers.drag(cell(5, 2), cell(5, 7), cell(5, 9));
      await fingers.selection("Copy");
      await fingers.menu("Paste");
      await fingers.drag(cell(10, 5), cell(10, 17));
      await has(27);
      await shot(page, `phone-${state}`);
      assert.deepEqual((await fingers.board()).bounds, { x: -8, y: -1, width: 15, height: 9 });

      await fingers.tool("Hand");
      await fingers.drag(cell(10, 10), cell(6, 10));
      assert.equal(Math.round((await view(page)).x), 4);
      await has(27);
      await fingers.tool("Soup");
      await fingers.tap(cell(6, 10));
      await has("\\d{3}");
      assert.deepEqual(await page.evaluate(() => [document.documentElement.scrollWidth, document.querySelector("canvas").width]), [390, 780]);
    }));
}

test("a text field is filled in through the browser's prompt, and a panel scrolls under a finger", () =>
  onPhone("Life", async (page, fingers) => {
    page.on("dialog", (dialog) => dialog.accept(dialog.message() === "Go to generation" ? "1e3" : ""));
    await fingers.menu("Time");
    await fingers.tap([165, 591]);
    await status(page, "Paused at generation 1000,");
    // The drag starts on the graph. It brings up "Keep speeding up", which is the last control.
    for (let i = 0; i < 2; i++) await fingers.drag([200, 700], [200, 650], [200, 460]);
    await page.waitForTimeout(1000);
    await shot(page, "phone-scrolled");
    await fingers.tap([60, 692]);
    await page.waitForFunction(() => localStorage.getItem("teralife/settings.json")?.includes("unlimited"));
  }));

function refuseClipboard() {
  navigator.clipboard.readText = navigator.clipboard.writeText = () => Promise.reject(new Error("refused"));
}

test("where the browser refuses the clipboard, Copy and Paste go through a text box", () =>
  onPhone(
    "Life",
    async (page, fingers) => {
      await fingers.drag(cell(3, 3), cell(5, 3));
      await fingers.menu("Select all");
      await fingers.selection("Copy");
      await page.getByRole("button", { name: "Close" }).tap();
      await fingers.menu("Paste");
      assert.equal(await page.getByLabel("paste the pattern here").inputValue(), "x = 3, y = 1, rule = B3/S23\n3o!\n");
      await shot(page, "phone-paste");
      await page.getByRole("button", { name: "Paste" }).tap();
      await page.waitForTimeout(500);
      await fingers.tap(cell(10, 10));
      await paused(page, 6);
    },
    refuseClipboard,
  ));
