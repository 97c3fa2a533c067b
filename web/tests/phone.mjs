// A phone of 390×800, driven only by real touch events.

import { readFileSync } from "node:fs";
import { native } from "./visit.mjs";

// The canvas has no elements to find, so these are the places of its buttons, in CSS pixels.
const BAR = { Run: 46, Step: 114, Tool: 168, Library: 228, Menu: 290 };
const TOOLS = ["Draw", "Soup", "Select", "Pencil", "Eraser", "Hand"];
const MENU = {
  247: ["Undo", "Redo", "Paste"],
  296: ["Select all", "Randomise", "Clear"],
  356: ["Fit", "Fit the cells", "Follow"],
  405: ["Go to (0, 0)", "Go to a cell", "Zoom in"],
  514: ["Board", "View", "Time"],
  672: ["Open", "Save", "Save picture"],
};
const SELECTION = ["Copy", "Cut", "Empty", "Invert", "Fill with soup", "Turn left", "Turn right"];

/** The middle of a cell of a fitted 20×20 board, counted from its top-left. Cells are 18 or 18.5 wide, by the screen's density. */
export const cell = (column, row) => [195 + (column - 9.5) * 18.25, 396 + (row - 9.5) * 18.25];

export async function phone(page) {
  const session = await page.context().newCDPSession(page);
  const frames = async (count) => {
    for (let i = 0; i < count; i++) await page.evaluate(() => new Promise(requestAnimationFrame));
  };
  const self = {
    /** Each of `points` is where a finger is, and its place in the list says which finger. */
    async touch(type, ...points) {
      await session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
      await frames(2);
    },
    async drag(first, ...others) {
      await self.touch("touchStart", first);
      for (const point of others) await self.touch("touchMove", point);
      await self.touch("touchEnd");
      await frames(3);
    },
    async tap(point) {
      await page.touchscreen.tap(...point);
      await frames(5);
    },
    bar: (name) => self.tap([BAR[name], 772]),
    async tool(name) {
      await self.bar("Tool");
      await self.tap([BAR.Tool, 476 + 49 * TOOLS.indexOf(name)]);
    },
    async menu(name) {
      const [y, row] = Object.entries(MENU).find(([, row]) => row.includes(name));
      await self.bar("Menu");
      await self.tap([97 + 115 * row.indexOf(name), Number(y)]);
      // The camera may be gliding.
      await page.waitForTimeout(250);
      await frames(2);
    },
    async selection(name) {
      await self.tap([40, 85]);
      await self.tap([50, 136 + 49 * SELECTION.indexOf(name)]);
    },
    /** Saves the board as RLE, and returns the native program's report on that file after `generations` more. */
    async board(generations = 0) {
      const download = page.waitForEvent("download");
      await self.menu("Save");
      await self.tap([180, 314]);
      return native(`- -g ${generations}`, readFileSync(await (await download).path()));
    },
  };
  return self;
}
