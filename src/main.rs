//! The `teralife` program.

use std::{env, process::ExitCode};

fn main() -> ExitCode {
    // With no desktop session, Mesa's layer for choosing a GPU prints a false error as it looks for Wayland.
    let is_layer_of_use =
        ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].map(env::var_os).iter().any(Option::is_some);
    if cfg!(target_os = "linux") && !is_layer_of_use {
        // SAFETY: no other thread exists yet, so nothing else can be reading the environment.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
    teralife::program()
}
