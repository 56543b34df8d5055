//! Child processes that never outlive Squall: forks of this process, and other programs.

pub mod cores;
mod exit;
mod fork;
mod program;
mod stop;
mod threads;
mod tree;

pub use exit::Exit;
pub use fork::{Child, between_forks, close_inherited, die_with_parent};
pub use program::{Finished, command, run, run_here};
pub use stop::{stop_flag, stop_on_signals, stopping};
pub use threads::{in_threads, panic_message};
pub use tree::memory_mb;
