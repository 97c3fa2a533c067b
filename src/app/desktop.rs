//! Starting the window on a desktop.

use std::sync::Arc;

use winit::event_loop::EventLoop;

use super::shell::{Shell, Wake};
use crate::device::{self, Gpu};
use crate::engine::Resources;
use crate::error::{Error, Result};
use crate::platform::{panics, window};
use crate::{session::Waker, workbench::Workbench};

/// Runs until the window closes. `opening` is called once the adapter is known, so that the board can suit it.
pub fn run(resources: Resources, opening: impl FnOnce(&Gpu, Waker) -> Result<Workbench> + 'static) -> Result<()> {
    let no_window = |cause: winit::error::EventLoopError| {
        log::debug!("{cause}");
        Error::device("cannot open a window: there is no display, or it refused")
            .advise("set DISPLAY or WAYLAND_DISPLAY, or work without one: teralife run, bench or render")
            .caused_by(cause)
    };
    // winit panics when a library that it loads at run time is missing.
    let built = panics::quietly(|| window::prepare(&mut EventLoop::<Wake>::with_user_event()).build());
    let built = built.map_err(|cause| Error::device(format!("cannot open a window: {cause}")));
    let event_loop = built.map_err(|error| error.advise("install the library that is missing"))?.map_err(no_window)?;
    let display = Box::new(event_loop.owned_display_handle());
    let instance = device::instance(wgpu::InstanceDescriptor::new_with_display_handle(display));
    let mut shell = Shell::new(instance, resources, Box::new(opening), Arc::new(event_loop.create_proxy()));
    event_loop.run_app(&mut shell).map_err(no_window)?;
    shell.outcome
}
