// @ts-check
// What the program needs from the page. src/page.rs declares these functions for Rust.
// Text enters the page only as textContent, so a file or a link cannot inject HTML.

const MAX_FILE_BYTES = 256 * 2 ** 20;

/** @param {string} id @returns {HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {boolean} inTab @returns {Storage} */
const storage = (inTab) => (inTab ? sessionStorage : localStorage);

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

// Callbacks with no delay run through a MessageChannel, because browsers delay a nested setTimeout of 0 by 4 ms.
/** @type {(() => void)[]} */
const waiting = [];
const channel = new MessageChannel();
channel.port1.onmessage = () => waiting.shift()?.();

let pointerType = "";
addEventListener("pointerdown", (event) => (pointerType = event.pointerType), true);

const page = {
  /** @returns {string} */
  address: () => location.href,

  /** @returns {HTMLElement} */
  canvas: () => element("board"),

  /** @param {string} title @param {string} status @returns {void} */
  show_status(title, status) {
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

  /** @param {string} key @param {boolean} inTab @returns {string | undefined} */
  recall(key, inTab) {
    try {
      return storage(inTab).getItem(key) ?? undefined;
    } catch {
      return undefined;
    }
  },

  /** @param {string} key @param {string} value @param {boolean} inTab @returns {boolean} */
  keep(key, value, inTab) {
    try {
      storage(inTab).setItem(key, value);
      return true;
    } catch {
      return false;
    }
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
      prompt("The browser would not copy this, so copy it from here:", text);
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
addEventListener("paste", (event) => receive("", new TextEncoder().encode(event.clipboardData?.getData("text") ?? "")));
// The browser does not reload for a link that differs only in its fragment, and the fragment holds the board.
addEventListener("hashchange", () => location.reload());
// The canvas would take every key, so the browser's own shortcuts are kept from it. The paste event fires only if the
// browser handles Ctrl+V.
addEventListener(
  "keydown",
  (event) => {
    const withControl = (event.ctrlKey || event.metaKey) && ["v", "l", "r", "+", "=", "-", "0"].includes(event.key.toLowerCase());
    if (withControl || ["F5", "F11", "F12"].includes(event.key)) event.stopPropagation();
  },
  true,
);

try {
  const program = await import(new URL("teralife.js", import.meta.url).href);
  await program.default();
} catch (error) {
  page.fail(`Teralife could not start. It needs a browser with WebAssembly SIMD, and WebGPU or WebGL2.\n${error}`);
}
