// @ts-check
// The browser's storage. The program keeps each address's board in the tab's own storage, which ends with the tab. So
// while the tab is out of sight, which is how closing begins, unsaved work is also copied to the site's storage.

export const ADDRESS = location.href;

/** The key of what src/platform/browser/autosave.rs keeps. @param {string} part @returns {string} */
const keyOf = (part, address = ADDRESS) => `teralife/autosave-2/${part}/${address}`;
/** After this comes the time at which the page was loaded, a slash and its address. */
const CLOSED = "teralife/closed-2/";
const OWN_CLOSED_KEY = `${CLOSED}${Date.now()}/${ADDRESS}`;

/** A browser may refuse any use of its storage. @template T @param {boolean} inTab @param {(storage: Storage) => T} use */
function withStorage(inTab, use) {
  try {
    return use(inTab ? sessionStorage : localStorage);
  } catch {
    return undefined;
  }
}

/** @param {string} key @param {boolean} inTab @returns {string | undefined} */
export const recall = (key, inTab) => withStorage(inTab, (storage) => storage.getItem(key)) ?? undefined;

/** @param {string} key @returns {void} */
export const forget = (key, inTab = true) => withStorage(inTab, (storage) => storage.removeItem(key));

/** @param {string} prefix @param {boolean} inTab @returns {string[]} */
const keysFrom = (prefix, inTab) => (withStorage(inTab, Object.keys) ?? []).filter((key) => key.startsWith(prefix)).sort();

/** @param {string} address @returns {boolean} */
const hasUnsavedWork = (address) => recall(keyOf("note", address), true)?.includes(" unsaved") ?? false;

/**
 * What may be dropped to make room for `key`. Unsaved work gives way only to newer unsaved work.
 * @param {string} key @returns {string | undefined}
 */
function leastMissed(key) {
  if (key === OWN_CLOSED_KEY) return keysFrom(CLOSED, false).find((other) => other !== key);
  if (key !== keyOf("board")) return undefined;
  const others = keysFrom(keyOf("board", ""), true).filter((other) => other !== key);
  const saved = others.find((other) => !hasUnsavedWork(other.slice(keyOf("board", "").length)));
  return saved ?? (hasUnsavedWork(ADDRESS) ? others[0] : undefined);
}

/** False if the browser refused. @param {string} key @param {string} value @param {boolean} inTab @returns {boolean} */
export function keep(key, value, inTab) {
  if (withStorage(inTab, (storage) => storage.setItem(key, value) ?? true)) return true;
  const dropped = leastMissed(key);
  if (dropped === undefined) return false;
  forget(dropped, inTab);
  return keep(key, value, inTab);
}

const PARTS = ["board", "note", "view"];

/** @returns {void} */
function keepInCaseOfClosing() {
  const parts = PARTS.map((part) => recall(keyOf(part), true));
  if (!hasUnsavedWork(ADDRESS) || parts[0] === undefined) return;
  // If this turns out to be a reload, the next page finds the key here, and removes the copy.
  keep(keyOf("closed"), OWN_CLOSED_KEY, true);
  keep(OWN_CLOSED_KEY, JSON.stringify(parts), false);
}

/** @returns {void} */
const forgetClosing = () => forget(recall(keyOf("closed"), true) ?? OWN_CLOSED_KEY, false);

document.addEventListener("visibilitychange", () => (document.hidden ? keepInCaseOfClosing() : forgetClosing()));
addEventListener("pagehide", keepInCaseOfClosing);
if (recall(keyOf("board"), true) !== undefined) forgetClosing();

/**
 * The newest unsaved work that another tab left at this address, unless this tab has a board of its own.
 * @returns {{ restore: () => void, discard: () => void } | undefined}
 */
export function closedWork() {
  const key = keysFrom(CLOSED, false).reverse().find((key) => key.slice(key.indexOf("/", CLOSED.length) + 1) === ADDRESS);
  if (key === undefined || recall(keyOf("board"), true) !== undefined) return undefined;
  /** @type {(string | null)[]} */
  const parts = withStorage(false, (storage) => JSON.parse(storage.getItem(key) ?? "")) ?? [];
  const discard = () => forget(key, false);
  const restore = () => void (PARTS.every((part, index) => keep(keyOf(part), parts[index] ?? "", true)) && discard());
  return { restore, discard };
}
