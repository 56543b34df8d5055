//! Tells which of some source lines ever run. Counters cannot: the compiler leaves them out of many blocks.
//!
//! A runner puts a breakpoint on each line that has not run yet, and takes it away when it is hit, so a line costs
//! nothing once it is reached. Hits go to memory that all forks share.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// x86's `int3`.
const BREAKPOINT: u8 = 0xcc;

/// Set only in a runner.
static ARMED: OnceLock<(Arc<Tripwires>, File)> = OnceLock::new();

pub struct Tripwires {
    /// By address. An inlined instruction belongs to several lines.
    wires: Vec<Wire>,
    tripped: &'static [AtomicBool],
}

struct Wire {
    address: usize,
    line: usize,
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

impl Tripwires {
    /// `sites` are addresses of instructions, each with the number of its line, which is below `lines`. `None` on a
    /// machine where breakpoints cannot be set.
    pub fn new(mut sites: Vec<(usize, usize)>, lines: usize) -> Option<Tripwires> {
        let memory = own_memory().filter(|_| cfg!(target_arch = "x86_64"))?;
        sites.sort_unstable();
        let wire = |(address, line): (usize, usize)| {
            let mut original = [0];
            memory.read_exact_at(&mut original, address as u64).ok()?;
            Some(Wire {
                address,
                line,
                original: original[0],
            })
        };
        let wires: Vec<Wire> = sites.into_iter().map(wire).collect::<Option<_>>()?;
        wires
            .iter()
            .take(1)
            .try_for_each(|wire| memory.write_all_at(&[wire.original], wire.address as u64))
            .ok()?;
        let (access, flags) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_SHARED | libc::MAP_ANONYMOUS,
        );
        // SAFETY: the new mapping is zeroed, which is `false` for each line, and is never unmapped.
        let tripped = unsafe {
            let start = libc::mmap(std::ptr::null_mut(), lines.max(1), access, flags, -1, 0);
            (start != libc::MAP_FAILED).then(|| std::slice::from_raw_parts(start.cast(), lines))?
        };
        Some(Tripwires { wires, tripped })
    }

    pub fn reached(&self, line: usize) -> bool {
        self.tripped[line].load(Relaxed)
    }

    pub fn mark(&self, line: usize) {
        self.tripped[line].store(true, Relaxed);
    }

    /// Only for a runner, once it handles SIGTRAP.
    pub(super) fn arm(self: &Arc<Self>) {
        let Some(memory) = own_memory() else { return };
        let (_, memory) = ARMED.get_or_init(|| (self.clone(), memory));
        for wire in self.wires.iter().filter(|wire| !self.reached(wire.line)) {
            let _ = memory.write_all_at(&[BREAKPOINT], wire.address as u64);
        }
    }
}

/// For the handler of SIGTRAP: if the breakpoint is ours, notes its lines and makes the thread go on as if it had
/// never been there.
pub(super) fn caught(context: &mut libc::ucontext_t) -> bool {
    let (Some((armed, memory)), Some(next)) = (ARMED.get(), next_instruction(context)) else {
        return false;
    };
    let address = *next as usize - 1;
    let from = &armed.wires[armed.wires.partition_point(|wire| wire.address < address)..];
    let hit = &from[..from.partition_point(|wire| wire.address == address)];
    let Some(first) = hit.first() else {
        return false;
    };
    hit.iter().for_each(|wire| armed.mark(wire.line));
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
