//! A canvas on a page. `desktop/window.rs` says what each item is for.

use wasm_bindgen::closure::Closure;
use winit::platform::web::WindowAttributesExtWebSys;
use winit::window::{Window, WindowAttributes};

use super::page;
pub use super::page::copy;
use crate::{error::Result, platform::Outside};

pub const PACES_FRAMES: bool = true;
pub const SCROLLS_WHEEL_IN_POINTS: bool = true;
pub const CAN_REOPEN_FILES: bool = false;
pub const MOST_FIRST_SIDE: u64 = 1024;

pub fn attributes() -> WindowAttributes {
    Window::default_attributes().with_title("Teralife").with_canvas(Some(page::canvas()))
}

pub fn listen(handler: impl Fn(Outside) + 'static) {
    let receive = Closure::new(move |name: String, bytes: Vec<u8>| match name.is_empty() {
        true => handler(Outside::Paste(String::from_utf8_lossy(&bytes).into_owned())),
        false => handler(Outside::File(name, bytes)),
    });
    page::listen(&receive);
    receive.forget();
}

pub fn page_address() -> Option<String> {
    Some(page::address())
}

/// A phone opens its keyboard only for the browser's own fields.
pub fn ask_instead_of_typing(label: &str, text: &str) -> Option<Option<String>> {
    page::was_touched().then(|| page::ask(label, text))
}

pub fn describe(title_and_status: impl FnOnce() -> [String; 2]) {
    let [title, status] = title_and_status();
    page::show_status(&title, &status);
}

pub fn report_end(outcome: &Result<()>) {
    if let Err(error) = outcome {
        let cause = error.cause();
        page::fail(&format!("Teralife cannot run here. It needs a browser with WebGPU or WebGL2 turned on.\n{cause}"));
    }
}
