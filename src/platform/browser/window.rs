//! A canvas on a page. `desktop/window.rs` says what each item is for.

use egui::os::OperatingSystem;
use wasm_bindgen::closure::Closure;
use winit::event_loop::ActiveEventLoop;
use winit::platform::web::WindowAttributesExtWebSys;
use winit::window::{Window, WindowAttributes};

pub use super::page::copy;
use super::{autosave::Part, page};
use crate::error::Result;
use crate::platform::{Outside, Summary};

pub const PACES_FRAMES: bool = true;
pub const SCROLLS_WHEEL_IN_POINTS: bool = true;
pub const CAN_REOPEN_FILES: bool = false;

pub fn take_system_keys(_: &ActiveEventLoop, _: &[egui::Event]) {}

pub fn system() -> OperatingSystem {
    OperatingSystem::from_user_agent(&page::user_agent())
}

pub fn takes_dropped_files(_: &Window) -> bool {
    true
}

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

pub fn paste(_: &mut egui_winit::State) -> Option<String> {
    page::paste();
    None
}

pub fn describe(summary: impl FnOnce() -> Summary) {
    let Summary { title, description, view, would_lose_work } = summary();
    page::show_status(&title, &description, would_lose_work);
    Part::View.keep(&view);
}

pub fn report_end(outcome: &Result<()>) {
    if let Err(error) = outcome {
        let cause = error.cause();
        page::fail(&format!("Teralife cannot run here. It needs a browser with WebGPU or WebGL2 turned on.\n{cause}"));
    }
}
