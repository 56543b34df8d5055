//! The memory that a runner shares with its parent. It is anonymous, so nothing is left behind after a kill.
//!
//! The two take turns: the parent writes a request and waits, and reads only once the child has replied or died.

use crate::base::Limits;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};
use serde::{Deserialize, Serialize};
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Serialize, Deserialize)]
pub enum Request<P> {
    Probe,
    Run {
        program: P,
        limits: Limits,
        /// Whether the edges that it takes are wanted.
        edges: bool,
        /// Whether its calls are wanted, for a reproducer.
        record: bool,
    },
    /// Makes the runner crash, for the self-check.
    Abort,
}

/// The parts of the shared memory. The parent writes the first, and the runner all others.
#[derive(Clone, Copy)]
pub enum Area {
    Request,
    /// One byte, once the runner has taken the request up.
    Began,
    /// One byte, if the runner died just after an allocation failed.
    AllocationFailed,
    Events,
    /// The calls of a run for a reproducer.
    Record,
    Edges,
    /// The stack at a death or a sample.
    Stack,
    /// The stack of the last C++ `throw`.
    Thrown,
}

const AREAS: usize = Area::Thrown as usize + 1;
/// The size of the header, which holds the length of each area, and of each small area.
const PAGE: usize = 1 << 12;

/// How large the areas for a program and its replies are. A runner starts small, since a cluster
/// may limit address space, and is replaced by a larger one when a program needs that.
#[derive(Clone, Copy, PartialEq)]
pub struct Capacity(usize);

impl Capacity {
    pub const SMALLEST: Capacity = Capacity(1 << 22);
    const LARGEST: Capacity = Capacity(1 << 28);

    pub fn larger(self) -> Option<Capacity> {
        (self != Capacity::LARGEST).then_some(Capacity(self.0 * 8))
    }
}

/// A view of the mapping, which its `Mapping` must outlive.
#[derive(Clone, Copy)]
pub struct Exchange {
    base: usize,
    /// Where each area starts, from `base`, and where the last one ends.
    bounds: [usize; AREAS + 1],
}

pub struct Mapping(pub Exchange);

impl Mapping {
    /// Makes room for a hit on each of `edges`. A page costs memory only once it is written.
    pub fn new(Capacity(unit): Capacity, edges: usize) -> io::Result<Mapping> {
        let mut sizes = [PAGE; AREAS];
        sizes[Area::Request as usize] = 4 * unit;
        sizes[Area::Events as usize] = 2 * unit;
        sizes[Area::Record as usize] = unit;
        // A runner that dies after a test has written its edges twice.
        sizes[Area::Edges as usize] = 2 * edges * size_of::<super::Hit>();
        let mut bounds = [PAGE; AREAS + 1];
        for area in 0..AREAS {
            bounds[area + 1] = bounds[area] + sizes[area];
        }
        let base = shared_memory(bounds[AREAS])? as usize;
        Ok(Mapping(Exchange { base, bounds }))
    }
}

/// Zeroed memory that forks of this process share with it.
pub fn shared_memory(bytes: usize) -> io::Result<*mut std::ffi::c_void> {
    let access = ProtFlags::READ | ProtFlags::WRITE;
    let flags = MapFlags::SHARED | MapFlags::NORESERVE;
    // SAFETY: a new anonymous mapping touches no existing memory.
    Ok(unsafe { mmap_anonymous(std::ptr::null_mut(), bytes, access, flags) }?)
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `new` mapped, and slices of it are borrowed from this value's view.
        let _ = unsafe { munmap(self.0.base as *mut _, self.0.bounds[AREAS]) };
    }
}

impl Exchange {
    fn start(&self, area: Area) -> usize {
        self.base + self.bounds[area as usize]
    }

    fn capacity(&self, area: Area) -> usize {
        self.bounds[area as usize + 1] - self.bounds[area as usize]
    }

    pub fn clear_all(&mut self) {
        // SAFETY: the header holds one length for each area, and it is this process's turn.
        unsafe { (self.base as *mut usize).write_bytes(0, AREAS) };
    }

    fn length(&self, area: Area) -> &AtomicUsize {
        // SAFETY: the header page is aligned, starts zeroed, and holds one length for each area.
        unsafe { &*(self.base as *const AtomicUsize).add(area as usize) }
    }

    /// A solver that corrupts memory may have hit the header, so the length is not trusted.
    fn filled(&self, area: Area) -> usize {
        self.length(area)
            .load(Ordering::Acquire)
            .min(self.capacity(area))
    }

    pub fn read(&self, area: Area) -> &[u8] {
        // SAFETY: the range lies in the mapping, and the other process writes only past it or on its own turn.
        unsafe { std::slice::from_raw_parts(self.start(area) as *const u8, self.filled(area)) }
    }

    pub fn clear(&mut self, area: Area) {
        self.length(area).store(0, Ordering::Release);
    }

    /// Lets `write` fill the area's free space, and keeps as many bytes as it returns. False if it returns `None`.
    /// The length moves last, so a death in the middle leaves no half of anything.
    pub fn append(&mut self, area: Area, write: impl FnOnce(&mut [u8]) -> Option<usize>) -> bool {
        let filled = self.filled(area);
        let start = (self.start(area) + filled) as *mut u8;
        // SAFETY: the range lies in the mapping, past all that `read` hands out, and it is this process's turn.
        let free = unsafe { std::slice::from_raw_parts_mut(start, self.capacity(area) - filled) };
        write(free)
            .map(|written| self.length(area).store(filled + written, Ordering::Release))
            .is_some()
    }

    pub fn append_bytes(&mut self, area: Area, bytes: &[u8]) -> bool {
        self.append(area, |free| {
            free.get_mut(..bytes.len())
                .map(|room| room.copy_from_slice(bytes))
                .and(Some(bytes.len()))
        })
    }

    pub fn append_value(&mut self, area: Area, value: &impl Serialize) -> bool {
        self.append(area, |free| {
            Some(postcard::to_slice(value, free).ok()?.len())
        })
    }
}
