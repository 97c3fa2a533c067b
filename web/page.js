// @ts-check
// What the program needs from the page. src/platform/browser/page.rs declares these functions for Rust.
// Text enters the page only as textContent, so a file or a link cannot inject HTML.

import { ADDRESS, closedWork, forget, keep, recall } from "./storage.js";

const MAX_FILE_BYTES = 256 * 2 ** 20;
/** With Ctrl or Cmd, these are the browser's. */
const BROWSER_KEYS = [..."bdfhijlmnqrtvw+=-0[],"];

/** @param {string} id @returns {HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(name: string, bytes: Uint8Array) => void} */
let receive = () => {};

/** @param {File | undefined} file @returns {Promise<void>} */
async function openFile(file) {
  if (!file) return;
  try {
    if (file.size > MAX_FILE_BYTES) throw new Error("it is over the limit of 256 MiB; use the desktop program");
    receive(file.name, new Uint8Array(await file.arrayBuffer()));
  } catch (error) {
    alert(`Cannot open ${file.name}: ${/** @type {Error} */ (error).message}`);
  }
}

/** @param {string} text @returns {void} */
const receiveText = (text) => receive("", new TextEncoder().encode(text));

// A phone's own Copy and Paste work only in a real text field, and the field of `prompt` loses line breaks.
const clipboardDialog = /** @type {HTMLDialogElement} */ (element("clipboard"));
const clipboardField = /** @type {HTMLTextAreaElement} */ (element("clipboard-text"));

/** @param {string} label @param {string} text @param {boolean} isForPasting @returns {void} */
function showClipboardDialog(label, text, isForPasting) {
  element("clipboard-label").textContent = label;
  element("clipboard-use").hidden = !isForPasting;
  clipboardField.value = text;
  clipboardDialog.returnValue = "";
  clipboardDialog.showModal();
  clipboardField.select();
}
clipboardDialog.onclose = () => {
  element("board").focus();
  if (clipboardDialog.returnValue === "use") receiveText(clipboardField.value);
};

// Callbacks with no delay run through a MessageChannel, because browsers delay a nested setTimeout of 0 by 4 ms.
/** @type {(() => void)[]} */
const waiting = [];
const channel = new MessageChannel();
channel.port1.onmessage = () => waiting.shift()?.();

let pointerType = "";
addEventListener("pointerdown", (event) => (pointerType = event.pointerType), true);

const page = {
  recall,
  keep,
  forget,

  /** @returns {string} */
  address: () => ADDRESS,

  /** @returns {string} */
  user_agent: () => navigator.userAgent,

  /** @returns {HTMLElement} */
  canvas: () => element("board"),

  /** @param {string} title @param {string} status @param {boolean} wouldLoseWork @returns {void} */
  show_status(title, status, wouldLoseWork) {
    onbeforeunload = wouldLoseWork ? (event) => event.preventDefault() : null;
    if (!element("cover").hidden && !element("loading").hidden) {
      element("cover").hidden = true;
      element("board").focus();
    }
    if (document.title !== title) document.title = title;
    element("status").textContent = status;
  },

  /** @param {string} message @returns {void} */
  fail(message) {
    element("message").textContent = message;
    element("loading").hidden = true;
    element("cover").hidden = false;
  },

  /** @returns {boolean} */
  was_touched: () => pointerType === "touch",

  /** @param {string} label @param {string} text @returns {string | undefined} */
  ask: (label, text) => prompt(label, text) ?? undefined,

  /** @param {string} name @param {Uint8Array} bytes @returns {void} */
  download(name, bytes) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytes.slice()]));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  },

  /** @param {string} text @returns {Promise<void>} */
  async copy(text) {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      showClipboardDialog("The browser would not copy this, so copy it from here:", text, false);
    }
  },

  /** @returns {Promise<void>} */
  async paste() {
    try {
      receiveText(await navigator.clipboard.readText());
    } catch {
      showClipboardDialog("The browser would not read the clipboard, so paste the pattern here:", clipboardField.value, true);
    }
  },

  /** @returns {void} */
  choose_file() {
    const input = document.createElement("input");
    input.type = "file";
    input.onchange = () => openFile(input.files?.[0]);
    input.click();
  },

  /** @param {(name: string, bytes: Uint8Array) => void} receiver @returns {void} */
  listen(receiver) {
    receive = receiver;
  },

  /** @param {number} milliseconds @param {() => void} callback @returns {void} */
  after(milliseconds, callback) {
    if (milliseconds > 0) {
      setTimeout(callback, Math.ceil(milliseconds));
    } else {
      waiting.push(callback);
      channel.port2.postMessage(null);
    }
  },
};
Object.assign(globalThis, { teralifePage: page });

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  openFile(event.dataTransfer?.files[0]);
});
addEventListener("paste", (event) => clipboardDialog.open || receiveText(event.clipboardData?.getData("text") ?? ""));
// The browser does not reload for a link that differs only in its fragment, and the fragment holds the board.
addEventListener("hashchange", () => location.reload());
// The canvas would take every key, so the browser's own shortcuts are kept from it. The paste event fires only if the
// browser handles Ctrl+V. On a keyboard with no Latin letters, a browser goes by where the key is.
addEventListener(
  "keydown",
  (event) => {
    const key = (/^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
    const withControl = (event.ctrlKey || event.metaKey) && BROWSER_KEYS.includes(key);
    const isHistory = event.altKey && ["arrowleft", "arrowright"].includes(key);
    if (withControl || isHistory || ["f5", "f11", "f12"].includes(key)) event.stopPropagation();
  },
  true,
);

/** Asks about unsaved work from a tab that was closed. Esc leaves it for another time. @returns {Promise<void>} */
async function offerClosedWork() {
  const work = closedWork();
  if (!work) return;
  const dialog = /** @type {HTMLDialogElement} */ (element("closed"));
  dialog.showModal();
  await new Promise((closed) => (dialog.onclose = closed));
  if (dialog.returnValue === "restore") work.restore();
  if (dialog.returnValue === "delete") work.discard();
}

try {
  await offerClosedWork();
  const program = await import(new URL("teralife.js", import.meta.url).href);
  await program.default();
} catch (error) {
  page.fail(`Teralife could not start. It needs a browser with WebAssembly SIMD, and WebGPU or WebGL2.\n${error}`);
}
