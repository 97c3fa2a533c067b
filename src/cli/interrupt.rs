//! What a command does when a signal asks it to stop.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use crate::error::{Error, Result};

static SIGNALS: AtomicU32 = AtomicU32::new(0);
static IS_PATIENT: AtomicBool = AtomicBool::new(false);

/// Until [`be_patient`], a signal ends the program at once: there is nothing to save, and it may be waiting for input.
pub fn install() {
    let handler = || {
        // A third signal means that the user will not wait for the save. Two can be one: a group's and a parent's.
        if SIGNALS.fetch_add(1, Ordering::SeqCst) >= 2 || !IS_PATIENT.load(Ordering::SeqCst) {
            std::process::exit(130);
        }
    };
    if let Err(error) = crate::platform::signals::on_stop(handler) {
        log::warn!("Ctrl-C will stop the program without saving: {error}");
    }
}

/// From now on a signal only makes [`check`] fail.
pub fn be_patient() {
    IS_PATIENT.store(true, Ordering::SeqCst);
}

pub fn check() -> Result<()> {
    if SIGNALS.load(Ordering::SeqCst) == 0 { Ok(()) } else { Err(Error::interrupted()) }
}
