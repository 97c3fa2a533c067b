//! A window on a desktop.

use egui::os::OperatingSystem;
use winit::event_loop::{ActiveEventLoop, EventLoopBuilder};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Icon, Window, WindowAttributes};

use crate::error::Result;
use crate::platform::{Outside, Summary};

/// Whether the system itself holds frames to the refresh rate.
pub const PACES_FRAMES: bool = false;
/// Whether a wheel's notch comes as a long scroll, like a trackpad's.
pub const SCROLLS_WHEEL_IN_POINTS: bool = false;
/// Whether a file can be opened again by its name.
pub const CAN_REOPEN_FILES: bool = true;

/// A glider, as in `assets/teralife.svg`.
fn icon() -> Option<Icon> {
    const SIDE: u32 = 64;
    let colour = |x: u32, y: u32| {
        let cell = |at: u32| at.checked_sub(6).filter(|at| at % 18 < 16).map(|at| at / 18);
        let is_live = matches!(cell(x).zip(cell(y)), Some((1, 0) | (2, 1) | (0..=2, 2)));
        if is_live { [255; 4] } else { [16, 18, 24, 255] }
    };
    Icon::from_rgba((0..SIDE * SIDE).flat_map(|index| colour(index % SIDE, index / SIDE)).collect(), SIDE, SIDE).ok()
}

/// On macOS, winit's own menu would end the program at Cmd+Q with no event, and so with no question about unsaved work.
/// Without the menu, that key reaches the table of bindings.
pub fn prepare<T>(builder: &mut EventLoopBuilder<T>) -> &mut EventLoopBuilder<T> {
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
    builder
}

/// Does what that menu's other key did: Cmd+H hides the program.
pub fn take_system_keys(event_loop: &ActiveEventLoop, events: &[egui::Event]) {
    #[cfg(target_os = "macos")]
    for event in events {
        if matches!(event, egui::Event::Key { key: egui::Key::H, pressed: true, modifiers, .. } if modifiers.mac_cmd) {
            winit::platform::macos::ActiveEventLoopExtMacOS::hide_application(event_loop);
        }
    }
    let _ = (event_loop, events);
}

/// The system whose keys the user is used to.
pub fn system() -> OperatingSystem {
    OperatingSystem::from_target_os()
}

/// winit 0.30 reports no dropped files on Wayland.
pub fn takes_dropped_files(window: &Window) -> bool {
    !window.window_handle().is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Wayland(_)))
}

pub fn attributes() -> WindowAttributes {
    let attributes = Window::default_attributes()
        .with_title("Teralife")
        .with_window_icon(icon())
        .with_inner_size(winit::dpi::LogicalSize::new(1200, 760))
        .with_min_inner_size(winit::dpi::LogicalSize::new(320, 320));
    // The name by which a desktop matches the window to `teralife.desktop`.
    #[cfg(target_os = "linux")]
    let attributes = winit::platform::x11::WindowAttributesExtX11::with_name(attributes, "teralife", "teralife");
    attributes
}

/// Ctrl-C and SIGTERM end the program as a crash would: the autosave stays, to be offered next time.
pub fn listen(handler: impl Fn(Outside) + Send + 'static) {
    super::signals::on_stop(move || handler(Outside::Stop)).ok();
}

/// In a browser, the address that shared links are based on. A desktop has none.
pub fn page_address() -> Option<String> {
    None
}

/// Asks for a text field's new content in the system's own dialog, if the field cannot be typed in.
pub fn ask_instead_of_typing(_label: &str, _text: &str) -> Option<Option<String>> {
    None
}

/// egui's own backend reaches a desktop's clipboard.
pub fn copy(_: &str) {}

/// The clipboard's text, or `None` if that will come later, as `Outside::Paste`.
pub fn paste(input: &mut egui_winit::State) -> Option<String> {
    Some(input.clipboard_text().unwrap_or_default())
}

/// Only a page has a use for the summary.
pub fn describe(_: impl FnOnce() -> Summary) {}

/// The command line reports how the window ended.
pub fn report_end(_: &Result<()>) {}
