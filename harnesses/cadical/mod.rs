//! Drives the built-in CaDiCaL through its C++ API.

mod api;
mod backend;
mod profile;
mod repro;
pub mod target;
#[cfg(test)]
mod tests;

use super::ffi::{Session, SharedLog};
use super::{Harness, Log, ProcessTraits, Reproducer, counters, sat_driver};
use crate::base::{Failure, Limits, Profile};
use crate::sat::{Event, Program, Sat};
use backend::Backend;
use std::sync::Once;

pub struct Cadical;

/// CaDiCaL reads options and trace files from the environment, and a finding must not depend on those. Each new solver
/// also searches all of it once for every option.
fn clear_environment() {
    // SAFETY: programs run only in a runner, which has one thread. `remove_var` would wait for Rust's lock on the
    // environment, which another thread may have held at the fork.
    unsafe { libc::clearenv() };
}

impl Harness<Sat> for Cadical {
    fn probe(&self) -> Result<Profile, String> {
        Ok(profile::profile())
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        static CLEARED: Once = Once::new();
        CLEARED.call_once(clear_environment);
        let log = &SharedLog::new(log);
        let backend = Backend::new(Session::new(&api::FUNCTIONS, log));
        sat_driver::run(backend, program, profile, limits, log);
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(Some(counters::linked_counters!("cadical")))
    }

    fn stock(&self, program: &Program, _: &Profile) -> Option<super::BinaryInvocation> {
        Some(repro::stock(program))
    }

    fn reproducers(&self, program: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        repro::reproducers(program, failure, recorded)
    }
}
