//! The signals that ask the program to stop.

use std::io;

/// Calls `handler` on another thread for Ctrl-C, a hangup, and the warnings that job schedulers send before they kill.
///
/// A signal that the program was started ignoring, as under `nohup`, stays ignored.
#[cfg(unix)]
pub fn on_stop(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

    // Catching SIGXFSZ turns a file that passes `ulimit -f` into an ordinary failed write.
    let wanted = [SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2, SIGXFSZ];
    let mut signals = signal_hook::iterator::Signals::new(wanted.into_iter().filter(|&signal| !is_ignored(signal)))?;
    let listen = move || {
        // SIGXCPU repeats every second, which is not a user who has lost patience.
        let mut is_over_time = false;
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            if signal != SIGXCPU || !std::mem::replace(&mut is_over_time, true) {
                handler();
            }
        }
    };
    std::thread::Builder::new().name("signals".into()).spawn(listen).map(drop)
}

/// Asks a program that is still running to end, in a way that lets it put the terminal back as it was.
pub fn ask_to_stop(process: &mut std::process::Child) {
    #[cfg(unix)]
    if let Ok(None) = process.try_wait() {
        // SAFETY: it takes two integers. The child has not been waited for, so its number is still its own.
        unsafe { libc::kill(process.id() as libc::pid_t, libc::SIGTERM) };
    }
    #[cfg(not(unix))]
    process.kill().ok();
}

#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: `sigaction` is plain data, for which zeros are valid. With a null new action the call changes nothing,
    // and only fills in the present one through a pointer to that local.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
pub fn on_stop(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    ctrlc::set_handler(handler).map_err(io::Error::other)
}
