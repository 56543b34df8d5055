//! The terminator and the learner that an IPASIR solver calls, here and in a reproducer.

use super::api::{Learner, Terminator};
use crate::harnesses::ffi::{Helper, Named, zero_terminated};
use crate::sat::Lit;
use std::ffi::c_void;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

pub const TERMINATE_CALLBACK: Named<Terminator> = Named {
    value: stop,
    in_c: "stop",
};

pub const LEARN_CALLBACK: Named<Learner> = Named {
    value: learn,
    in_c: "learn",
};

/// The same callbacks in C, for reproducers.
pub const HELPERS: &[Helper] = &[
    Helper {
        name: "stop",
        code: "static long long polls;\nstatic int stop(void *state) { return --polls < 0; }",
    },
    Helper {
        name: "learn",
        code: r#"// Prints each learned clause, and folds it into one number.
static unsigned digest;
static void learn(void *state, int *lit) {
  do printf(*lit ? "%d " : "%d\n", *lit), digest = 31 * digest + *lit;
  while (*lit++);
}"#,
    },
];

/// Folds literals into a digest, as the reproducer's learner does.
pub fn fold(digest: u32, lits: &[Lit]) -> u32 {
    let step = |digest: u32, &lit| digest.wrapping_mul(31).wrapping_add_signed(lit);
    lits.iter().fold(digest, step)
}

/// What the callbacks share with the backend. A parallel solver calls them from its own threads.
#[derive(Default)]
pub struct CallbackState {
    /// How many more times the terminator lets the solver go on. It is negative once it has stopped the solver.
    pub polls: AtomicI64,
    /// Clauses, each ended by 0.
    learned: Mutex<Vec<Lit>>,
}

impl CallbackState {
    /// The argument for the callbacks. The solver must be released before `self` is dropped.
    pub fn as_argument(&self) -> Named<*mut c_void> {
        Named {
            value: std::ptr::from_ref(self).cast_mut().cast(),
            in_c: "NULL",
        }
    }

    pub fn take_learned(&self) -> Vec<Lit> {
        let learned = self.learned.lock();
        learned.map_or(Vec::new(), |mut learned| std::mem::take(&mut *learned))
    }
}

unsafe extern "C" fn stop(state: *mut c_void) -> i32 {
    // SAFETY: the solver hands back the `CallbackState` that it was given, which outlives it.
    let state = unsafe { &*state.cast::<CallbackState>() };
    i32::from(state.polls.fetch_sub(1, Relaxed) <= 0)
}

unsafe extern "C" fn learn(state: *mut c_void, clause: *const i32) {
    // SAFETY: the solver hands back the `CallbackState` that it was given, which outlives it.
    let state = unsafe { &*state.cast::<CallbackState>() };
    // SAFETY: IPASIR ends the clause with 0.
    let clause = unsafe { zero_terminated(clause) };
    if let Ok(mut learned) = state.learned.lock() {
        learned.extend(clause.into_iter().chain([0]));
    }
}
