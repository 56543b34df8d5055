//! The memory that a runner shares with its parent. It is anonymous, so nothing is left behind after a kill.
//!
//! The two take turns: the parent writes a request and waits, and reads only once the child has replied or died.

use crate::base::Limits;
use serde::{Deserialize, Serialize};
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Serialize, Deserialize)]
pub enum Request<P> {
    Probe,
    Run {
        program: P,
        limits: Limits,
        edges: bool,
        record: bool,
    },
    Abort,
}

#[derive(Clone, Copy)]
pub enum Area {
    Request,
    /// One byte, once the child has taken the request up.
    Began,
    Events,
    Record,
    Edges,
    Stack,
    /// The stack of the last C++ `throw`.
    Thrown,
}

pub const REPLY_AREAS: [Area; 6] = [
    Area::Began,
    Area::Events,
    Area::Record,
    Area::Edges,
    Area::Stack,
    Area::Thrown,
];

/// Address space only: a page costs memory once it is written.
const CAPACITIES: [usize; 7] = [
    1 << 30,
    1 << 12,
    1 << 29,
    1 << 28,
    1 << 26,
    1 << 12,
    1 << 12,
];
const HEADER: usize = 1 << 12;

/// A view of the mapping, which its `Mapping` must outlive.
#[derive(Clone, Copy)]
pub struct Exchange(usize);

pub struct Mapping(pub Exchange);

impl Mapping {
    pub fn new() -> io::Result<Mapping> {
        let (access, flags) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE,
        );
        // SAFETY: a new anonymous mapping touches no existing memory.
        let base = unsafe {
            libc::mmap(
                std::ptr::null_mut(),
                offset(CAPACITIES.len()),
                access,
                flags,
                -1,
                0,
            )
        };
        if base == libc::MAP_FAILED {
            Err(io::Error::last_os_error())
        } else {
            Ok(Mapping(Exchange(base as usize)))
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `new` mapped, and slices of it are borrowed from this value's view.
        unsafe { libc::munmap(self.0.0 as *mut libc::c_void, offset(CAPACITIES.len())) };
    }
}

fn offset(area: usize) -> usize {
    HEADER + CAPACITIES[..area].iter().sum::<usize>()
}

impl Exchange {
    fn length(&self, area: Area) -> &AtomicUsize {
        // SAFETY: the header page is aligned, starts zeroed, and holds one length for each area.
        unsafe { &*(self.0 as *const AtomicUsize).add(area as usize) }
    }

    /// A solver that scribbles over memory may have hit the header, so the length is not trusted.
    fn filled(&self, area: Area) -> usize {
        self.length(area)
            .load(Ordering::Acquire)
            .min(CAPACITIES[area as usize])
    }

    pub fn read(&self, area: Area) -> &[u8] {
        // SAFETY: the range lies in the mapping, and the other process writes only past it or on its own turn.
        unsafe {
            std::slice::from_raw_parts(
                (self.0 + offset(area as usize)) as *const u8,
                self.filled(area),
            )
        }
    }

    pub fn clear(&mut self, area: Area) {
        self.length(area).store(0, Ordering::Release);
    }

    /// Lets `write` fill the area's free space, and keeps as many bytes as it returns. False if it returns `None`.
    /// The length moves last, so a death in the middle leaves no half of anything.
    pub fn append(&mut self, area: Area, write: impl FnOnce(&mut [u8]) -> Option<usize>) -> bool {
        let filled = self.filled(area);
        let start = (self.0 + offset(area as usize) + filled) as *mut u8;
        // SAFETY: the range lies in the mapping, past all that `read` hands out, and it is this process's turn.
        let free =
            unsafe { std::slice::from_raw_parts_mut(start, CAPACITIES[area as usize] - filled) };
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
