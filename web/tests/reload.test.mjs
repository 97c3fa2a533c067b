// What a reload brings back.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { cell, phone } from "./phone.mjs";
import { COARSE_PHONE, DESKTOP, ROOT, board, native, site, status, visit } from "./visit.mjs";

/** The generation and the population on screen, once the board is at rest. */
async function counts(page, expected = /./) {
  await status(page, new RegExp(`^Paused.*${expected.source}`));
  return (await page.locator("#status").textContent()).match(/generation \d+, population \d+/)[0];
}

const generationOf = (page) => page.locator("#status").textContent().then((text) => Number(text.match(/\d+/)[0]));

const drop = (page, text) =>
  page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "a.rle"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, text);

test("on a phone, a reload after each kind of change gives the board that was on screen", () =>
  visit("webgpu", COARSE_PHONE, "?size=20&soup=0", async (page) => {
    const fingers = await phone(page);
    const line = async (row) => fingers.drag(cell(5, row), cell(9, row));
    // Each change is given with what it leaves on screen, and with whether that is unsaved work.
    const changes = {
      Draw: [() => line(5), /generation 0, population 5,/, true],
      Save: [() => line(12).then(() => fingers.board()), /generation 0, population 10,/, false],
      Step: [() => fingers.bar("Step"), /generation 1, population 18,/, false],
      Undo: [() => line(17).then(() => status(page, "population 23,")).then(() => fingers.menu("Undo")), /population 18,/, false],
      Turn: [() => fingers.menu("Select all").then(() => fingers.selection("Turn right")), /population 18,/, true],
      Back: [() => fingers.bar("Step").then(() => fingers.menu("Time")).then(() => fingers.tap([89, 473])), /generation 1,/, true],
      Clear: [() => fingers.menu("Clear"), /generation 0, population 0,/, true],
      Randomise: [() => fingers.menu("Randomise"), /population \d{3},/, true],
      Open: [() => fingers.board().then(() => drop(page, "#CXRLE Gen=7\nx = 2, y = 2, rule = B36/S23\n2o$2o!")), /generation 7, population 4,/, false],
    };
    await counts(page);
    for (const [name, [change, expected, isUnsaved]] of Object.entries(changes)) {
      await change();
      const before = await counts(page, expected);
      await page.reload();
      assert.equal(await counts(page), before, name);
      assert.equal((await page.title()).startsWith("*"), isUnsaved, name);
      assert.doesNotMatch(await page.locator("#status").textContent(), /could not/, name);
      if (name === "Back") {
        // Counts cannot tell whether the cells were turned, so here a copy of the tab's storage is read as a file.
        const kept = await page.evaluate(() => sessionStorage.getItem(`teralife/autosave-2/board/${location.href}`));
        assert.deepEqual(native("- -g 0", Buffer.from(kept, "base64url")).bounds, { x: -7, y: -3, width: 10, height: 3 });
        await fingers.menu("Fit");
      }
    }
    assert.equal((await fingers.board()).rule, "B36/S23");
  }));

test("a reload of a running board gives the generation on screen, and the same view", () =>
  visit("webgpu", DESKTOP, "?size=256&seed=1", async (page) => {
    await counts(page);
    const view = () => page.evaluate(() => sessionStorage.getItem(`teralife/autosave-2/view/${location.href}`));
    for (const key of ["]", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
    await status(page, /^Running at generation \d{3}/);
    const [seen, before] = [await generationOf(page), await view()];
    await page.reload();
    await counts(page);
    const { generation, digest } = await board(page);
    assert.ok(generation >= seen, `${generation} is before ${seen}`);
    assert.deepEqual([digest, await view()], [native(`--size 256 --seed 1 -g ${generation}`).digest, before]);
  }));

test("a soup too large to keep comes back by its seed, but once edited is said to be lost, and no older board returns", () =>
  visit("webgl", DESKTOP, "?size=4096&soup=0", async (page) => {
    await counts(page);
    for (const key of ["r", "Space"]) await page.keyboard.press(key);
    const soup = await counts(page, /generation 1,/);
    await page.reload();
    assert.equal(await counts(page, /generation 1,/), soup);

    for (const key of ["Backspace", "p"]) await page.keyboard.press(key);
    await counts(page, /generation 0,/);
    await page.mouse.click(600, 400);
    await status(page, "too large to keep across a reload");
    const asked = [];
    page.on("dialog", (dialog) => asked.push(dialog.type()) && dialog.accept());
    await page.reload();
    await status(page, /population 0,.*the board from before the reload could not be kept/);
    assert.deepEqual(asked, ["beforeunload"]);
  }));

test("each link keeps its own work, a bad link and one whose engine no longer suits included", () =>
  visit("webgl", DESKTOP, "?size=nonsense", async (page) => {
    const links = { "?size=nonsense": 3, "?pattern=glider&engine=hashlife": 4 };
    for (const [query, cells] of Object.entries(links)) {
      await page.goto(site + query);
      await counts(page);
      await drop(page, `x = ${cells}, y = 1, rule = B3/S23:T9,9\n${cells}o!`);
      await counts(page, new RegExp(`population ${cells},`));
    }
    for (const [query, cells] of Object.entries(links)) {
      await page.goto(site + query);
      assert.equal(await counts(page), `generation 0, population ${cells}`);
    }
  }));

test("a drawing on a link that says run comes back paused, and after its tab is closed it is offered to the next", () =>
  visit("webgl", DESKTOP, "?size=32&soup=0&run", async (page) => {
    await status(page, "Running");
    for (const key of ["Enter", "Home"]) await page.keyboard.press(key);
    await counts(page, /generation 0,/);
    await page.mouse.click(600, 400);
    const drawn = await counts(page, /population 1,/);
    const copies = (page) => page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes("closed")).length);
    await page.reload();
    assert.deepEqual([await counts(page), await copies(page)], [drawn, 0]);

    const [address, next] = [page.url(), await page.context().newPage()];
    await Promise.all([page.waitForEvent("close"), page.close({ runBeforeUnload: true })]);
    await next.goto(address);
    await next.getByRole("button", { name: "Restore it" }).click();
    assert.deepEqual([await counts(next), await next.title(), await copies(next)], [drawn, "* Teralife", 0]);
  }));

test("when the tab's storage is full, an earlier link's board makes room, and that link then says so", () =>
  visit("webgl", DESKTOP, "?size=3000&seed=1", async (page) => {
    for (const seed of [1, 2, 3, 4]) {
      await page.goto(`${site}?size=3000&seed=${seed}`);
      await counts(page);
      await page.mouse.click(600, 400);
      await page.waitForFunction(() => /^\d+ unsaved/.test(sessionStorage.getItem(`teralife/autosave-2/note/${location.href}`)));
    }
    const last = await counts(page);
    await page.reload();
    assert.equal(await counts(page), last);
    await page.goto(`${site}?size=3000&seed=1`);
    await status(page, "the board from before the reload could not be kept");
  }));

test("links in the forms of the first release open whole", () =>
  visit("webgl", DESKTOP, "?size=unbounded&pattern=xq4_153&run=false&g=4", async (page) => {
    await counts(page, /generation 4, population 5,/);
    for (const [index, name] of ["bounded-1.pbm", "plane-1.mc", "plane-1.rle"].entries()) {
      const packed = gzipSync(readFileSync(`${ROOT}/tests/fixtures/${name}`)).toString("base64url");
      await page.goto(`${site}?v=${index}#cells=${packed}`);
      await counts(page, /generation 12345678901234567890153, population 68,/);
      assert.equal((await board(page)).digest, "259de3ab81776510");
    }
  }));

test("an autosave of version 1 opens as unsaved work, on this reload and the next", () =>
  visit("webgl", DESKTOP, "?size=20&soup=0", async (page) => {
    await counts(page);
    const packed = gzipSync("#CXRLE Pos=1,2 Gen=9\nx = 3, y = 1, rule = B3/S23:T20,20\n3o!\n").toString("base64url");
    await page.evaluate((packed) => sessionStorage.setItem("teralife/autosave-1", `${location.href}&v=1\n${packed}`), packed);
    for (const load of [() => page.goto(`${page.url()}&v=1`), () => page.reload()]) {
      await load();
      assert.deepEqual([await counts(page), await page.title()], ["generation 9, population 3", "* Teralife"]);
    }
  }));
