//! What a command does when a signal asks it to stop.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use crate::error::{Error, Result};

static SIGNALS: AtomicU32 = AtomicU32::new(0);
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);

/// Until [`defer`], a signal ends the program at once: there is nothing to save, and it may be waiting for input.
pub fn install() {
    let handler = || {
        // The third signal exits without saving. One Ctrl-C can arrive twice: by the process group and from a parent.
        if SIGNALS.fetch_add(1, Ordering::SeqCst) >= 2 || !IS_DEFERRED.load(Ordering::SeqCst) {
            std::process::exit(130);
        }
    };
    if let Err(error) = crate::platform::signals::on_stop(handler) {
        log::warn!("Ctrl-C will stop the program without saving: {error}");
    }
}

/// From now on a signal only makes [`check`] fail.
pub fn defer() {
    IS_DEFERRED.store(true, Ordering::SeqCst);
}

pub fn check() -> Result<()> {
    if SIGNALS.load(Ordering::SeqCst) == 0 { Ok(()) } else { Err(Error::interrupted()) }
}
