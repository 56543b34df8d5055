//! Tells which of some source lines ever run. Counters cannot: the compiler leaves them out of many blocks.
//!
//! A runner puts a breakpoint on each line that has not run yet, and takes it away when it is hit, so a line costs
//! nothing once it is reached. Hits go to memory that all forks share.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// The breakpoint instruction of x86.
const INT3: u8 = 0xcc;

/// Set only in a runner.
static INSERTED: OnceLock<(Arc<Breakpoints>, File)> = OnceLock::new();

pub struct Breakpoints {
    /// By address. An inlined instruction belongs to several lines.
    points: Vec<Breakpoint>,
    /// Whether each line has run, in memory that all forks share.
    reached: &'static [AtomicBool],
}

struct Breakpoint {
    address: usize,
    line: usize,
    /// The byte of code that the breakpoint replaces.
    original: u8,
}

/// Code can be written through this, though its pages cannot.
fn own_memory() -> Option<File> {
    File::options()
        .read(true)
        .write(true)
        .open("/proc/self/mem")
        .ok()
}

impl Breakpoints {
    /// `sites` are addresses of instructions, each with the number of its line, which is below `lines`. `None` on a
    /// machine where breakpoints cannot be set.
    pub fn new(mut sites: Vec<(usize, usize)>, lines: usize) -> Option<Breakpoints> {
        let memory = own_memory().filter(|_| cfg!(target_arch = "x86_64"))?;
        sites.sort_unstable();
        let point = |(address, line): (usize, usize)| {
            let mut original = [0];
            memory.read_exact_at(&mut original, address as u64).ok()?;
            Some(Breakpoint {
                address,
                line,
                original: original[0],
            })
        };
        let points: Vec<Breakpoint> = sites.into_iter().map(point).collect::<Option<_>>()?;
        points
            .iter()
            .take(1)
            .try_for_each(|point| memory.write_all_at(&[point.original], point.address as u64))
            .ok()?;
        let start = super::exchange::shared_memory(lines.max(1)).ok()?;
        // SAFETY: the new mapping is zeroed, which is `false` for each line, and is never unmapped.
        let reached = unsafe { std::slice::from_raw_parts(start.cast(), lines) };
        Some(Breakpoints { points, reached })
    }

    pub fn reached(&self, line: usize) -> bool {
        self.reached[line].load(Relaxed)
    }

    pub fn mark(&self, line: usize) {
        self.reached[line].store(true, Relaxed);
    }

    /// Only for a runner, once it handles SIGTRAP.
    pub(super) fn insert(self: &Arc<Self>) {
        let Some(memory) = own_memory() else { return };
        let (_, memory) = INSERTED.get_or_init(|| (self.clone(), memory));
        for point in self.points.iter().filter(|point| !self.reached(point.line)) {
            let _ = memory.write_all_at(&[INT3], point.address as u64);
        }
    }
}

/// For the handler of SIGTRAP: if the breakpoint is ours, notes its lines and makes the thread go on as if it had
/// never been there.
pub(super) fn caught(context: &mut libc::ucontext_t) -> bool {
    let (Some((inserted, memory)), Some(next)) = (INSERTED.get(), next_instruction(context)) else {
        return false;
    };
    let address = *next as usize - 1;
    let from = &inserted.points[inserted
        .points
        .partition_point(|point| point.address < address)..];
    let hit = &from[..from.partition_point(|point| point.address == address)];
    let Some(first) = hit.first() else {
        return false;
    };
    hit.iter().for_each(|point| inserted.mark(point.line));
    *next -= 1;
    memory
        .write_all_at(&[first.original], address as u64)
        .is_ok()
}

#[cfg(target_arch = "x86_64")]
fn next_instruction(context: &mut libc::ucontext_t) -> Option<&mut i64> {
    context.uc_mcontext.gregs.get_mut(libc::REG_RIP as usize)
}

#[cfg(not(target_arch = "x86_64"))]
fn next_instruction(_: &mut libc::ucontext_t) -> Option<&mut i64> {
    None
}
