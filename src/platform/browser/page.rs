//! The page round the canvas, when the program runs in a browser. `web/page.js` is the other side.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = teralifePage)]
extern "C" {
    /// The address that the page was loaded from, with its query and fragment.
    pub fn address() -> String;
    pub fn user_agent() -> String;
    pub fn canvas() -> web_sys::HtmlCanvasElement;
    /// Takes away the loading indicator, and keeps a line of status for screen readers. With `would_lose_work`, the
    /// browser asks before it leaves the page.
    pub fn show_status(title: &str, status: &str, would_lose_work: bool);
    /// Replaces the program with a plain message.
    pub fn fail(message: &str);

    /// The browser's own storage: this tab's, which outlasts a reload, or else the site's.
    pub fn recall(key: &str, in_tab: bool) -> Option<String>;
    /// False if the browser refused.
    pub fn keep(key: &str, value: &str, in_tab: bool) -> bool;
    /// Removes something from the tab's storage.
    pub fn forget(key: &str);

    /// Whether the last press was a finger's.
    pub fn was_touched() -> bool;
    /// Asks for a line of text in the browser's own dialog.
    pub fn ask(label: &str, text: &str) -> Option<String>;

    pub fn download(name: &str, bytes: &[u8]);
    pub fn copy(text: &str);
    /// The clipboard's text arrives as if it had been pasted with the keys.
    pub fn paste();
    /// The file arrives as if it had been dropped.
    pub fn choose_file();
    /// `receive` gets each dropped file's name and bytes, and pasted text under an empty name.
    pub fn listen(receive: &Closure<dyn FnMut(String, Vec<u8>)>);
    /// Calls back once, after the page has had its turn.
    pub fn after(milliseconds: f64, callback: JsValue);
}
