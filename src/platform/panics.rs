//! wgpu and winit answer some failures of the system with a panic. This turns those into errors.

use std::{cell::Cell, panic};

thread_local!(static IS_CATCHING: Cell<bool> = const { Cell::new(false) });

/// Runs `call`, and returns the message if it panics. The caller must not use again what `call` was working on.
pub fn quietly<T>(call: impl FnOnce() -> T) -> Result<T, String> {
    let was_catching = IS_CATCHING.replace(true);
    let result = panic::catch_unwind(panic::AssertUnwindSafe(call));
    IS_CATCHING.set(was_catching);
    result.map_err(|panic| panic.downcast_ref::<String>().cloned().unwrap_or_else(|| "the system refused".to_owned()))
}

/// Keeps the panics that [`quietly`] catches off the terminal. A program may call this; a library must not.
#[cfg(not(target_family = "wasm"))]
pub fn silence_caught_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_CATCHING.get() {
            usual(panic);
        }
    }));
}
