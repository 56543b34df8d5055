//! The request to stop, which Ctrl-C or a scheduler makes and every long loop heeds.

use once_cell::race::OnceBox;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

static STOP: OnceBox<Arc<AtomicBool>> = OnceBox::new();

/// Makes SIGINT, SIGTERM and SIGHUP set the stop flag, which also cuts any run short.
pub fn stop_on_signals() -> io::Result<()> {
    // SAFETY: zeroes are a valid `sigaction`, and without a new action this only reads the present one.
    let under_nohup = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    };
    let hangup = (!under_nohup).then_some(libc::SIGHUP);
    for signal in [libc::SIGINT, libc::SIGTERM].into_iter().chain(hangup) {
        signal_hook::flag::register(signal, stop_flag())?;
    }
    Ok(())
}

pub fn stop_flag() -> Arc<AtomicBool> {
    STOP.get_or_init(Box::default).clone()
}

pub fn stopping() -> bool {
    STOP.get().is_some_and(|stop| stop.load(Ordering::Relaxed))
}
