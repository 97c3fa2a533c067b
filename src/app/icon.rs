//! How the window presents itself to the system: its size, title and icon.

use winit::window::{Icon, Window, WindowAttributes};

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

#[cfg(target_family = "wasm")]
pub fn window_attributes() -> WindowAttributes {
    use winit::platform::web::WindowAttributesExtWebSys;
    Window::default_attributes().with_title("Teralife").with_canvas(Some(crate::platform::page::canvas()))
}

#[cfg(not(target_family = "wasm"))]
pub fn window_attributes() -> WindowAttributes {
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
