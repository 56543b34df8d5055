//! Names code addresses. A runner is a fork, so its addresses are this process's too.

use crate::base::Frame;
use crate::harnesses::Counters;
use addr2line::Loader;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::CStr;
use std::path::Path;
use std::rc::Rc;

/// Libraries whose frames say nothing about where a solver failed.
const RUNTIME: [&str; 6] = [
    "libc.so",
    "libm.so",
    "libstdc++",
    "libgcc_s",
    "libc++",
    "linux-vdso",
];

/// Line tables stay in memory once they are read, and every fork pays for them. They go after this many look-ups.
const LOOKUPS_KEPT: usize = 300;

thread_local! {
    static LOOKUPS: Cell<usize> = const { Cell::new(0) };
    /// By base address. Line tables are read when they are first needed.
    static MODULES: RefCell<HashMap<usize, Option<Rc<Module>>>> = RefCell::default();
}

/// Gives the functions, files and lines of one solver's edges and stacks.
pub struct Symbols {
    counters: Option<Counters>,
    frames: RefCell<HashMap<usize, Vec<Frame>>>,
}

/// The executable or a shared library.
struct Module {
    /// Its file name; empty for the executable.
    name: String,
    tables: Loader,
}

impl Symbols {
    pub fn new(counters: Option<Counters>) -> Symbols {
        Symbols {
            counters,
            frames: RefCell::default(),
        }
    }

    /// The solver's frames at an edge: inlined functions first, the function that holds it last.
    pub fn edge(&self, edge: u32) -> Vec<Frame> {
        self.counters
            .and_then(|counters| counters.address(edge))
            .map_or(Vec::new(), |address| self.resolve(address))
    }

    /// Each instrumented function's file and edges.
    pub fn functions(&self) -> impl Iterator<Item = (String, std::ops::Range<u32>)> {
        let counters = self.counters.unwrap_or_default();
        let mut starts: Vec<u32> = (0..counters.len as u32)
            .filter(|&edge| counters.starts_function(edge))
            .collect();
        starts.push(counters.len as u32);
        (1..starts.len()).map(move |next| {
            let file = counters.address(starts[next - 1]).and_then(|address| {
                let (module, offset) = self.module(address)?;
                Some(relative(module.tables.find_location(offset).ok()??.file?))
            });
            (file.unwrap_or_default(), starts[next - 1]..starts[next])
        })
    }

    /// Tells `take` the address, file and line of each run of instructions in `code`; with `inlined`, also the lines
    /// of the calls that were inlined to give it.
    pub(super) fn lines(
        &self,
        code: std::ops::Range<usize>,
        inlined: bool,
        take: &mut dyn FnMut(usize, &str, u32),
    ) {
        let Some((module, low)) = self.module(code.start) else {
            return;
        };
        let rows = module
            .tables
            .find_location_range(low, low + code.len() as u64)
            .into_iter()
            .flatten();
        for (offset, _, place) in rows.filter(|row| row.0 >= low) {
            let mut tell = |place: addr2line::Location| {
                if let (Some(file), Some(line)) = (place.file, place.line) {
                    take(code.start + (offset - low) as usize, file, line);
                }
            };
            match inlined.then(|| module.tables.find_frames(offset)) {
                Some(Ok(mut frames)) => std::iter::from_fn(|| frames.next().ok()?)
                    .filter_map(|f| f.location)
                    .for_each(tell),
                _ => tell(place),
            }
        }
    }

    /// The solver's frames among these return addresses, innermost first.
    pub(super) fn stack(&self, addresses: &[usize]) -> Vec<Frame> {
        let mut known = self.frames.borrow_mut();
        // A return address may already belong to the next line.
        let frames = |&address: &usize| {
            known
                .entry(address)
                .or_insert_with(|| self.resolve(address.saturating_sub(1)))
                .clone()
        };
        let stack = addresses.iter().flat_map(frames).collect();
        forget_tables();
        stack
    }

    fn resolve(&self, address: usize) -> Vec<Frame> {
        LOOKUPS.set(LOOKUPS.get() + 1);
        let Some((module, offset)) = self.module(address) else {
            return Vec::new();
        };
        let symbol = module.tables.find_symbol(offset);
        let mut frames = Vec::new();
        if let Ok(mut found) = module.tables.find_frames(offset) {
            while let Ok(Some(frame)) = found.next() {
                let function = frame
                    .function
                    .and_then(|name| Some(plain_name(&name.raw_name().ok()?)));
                let place = frame.location.as_ref();
                frames.push(Frame {
                    function: function.unwrap_or_default(),
                    file: place
                        .and_then(|place| place.file)
                        .unwrap_or_default()
                        .into(),
                    line: place.and_then(|place| place.line).unwrap_or(0),
                });
            }
        }
        // Line tables hold bare names; the symbol has the class too.
        match (frames.last_mut(), symbol) {
            (Some(outermost), Some(symbol)) => outermost.function = plain_name(symbol),
            (Some(_), None) => {}
            // Without tables, the executable's frames are Squall's own, or those of a runtime linked into it.
            (None, _) if module.name.is_empty() => {}
            (None, Some(symbol)) => frames.push(Frame {
                function: plain_name(symbol),
                ..Frame::default()
            }),
            (None, None) => frames.push(Frame {
                function: format!("{}+{offset:#x}", module.name),
                ..Frame::default()
            }),
        }
        frames.retain(|frame| is_solver_file(&frame.file));
        frames
            .iter_mut()
            .for_each(|frame| frame.file = relative(&frame.file));
        frames
    }

    fn module(&self, address: usize) -> Option<(Rc<Module>, u64)> {
        let (base, path) = locate(address)?;
        let load = || {
            let own = locate(locate as *const () as usize).is_some_and(|(own, _)| own == base);
            let path = if own {
                "/proc/self/exe"
            } else {
                path.to_str().ok()?
            };
            let name = if own {
                ""
            } else {
                Path::new(path).file_name()?.to_str()?
            };
            let wanted = !RUNTIME.iter().any(|runtime| name.starts_with(runtime));
            Some(Rc::new(Module {
                name: name.into(),
                tables: wanted.then(|| Loader::new(path).ok())??,
            }))
        };
        Some((
            MODULES.with_borrow_mut(|modules| modules.entry(base).or_insert_with(load).clone())?,
            (address - base) as u64,
        ))
    }
}

impl Drop for Symbols {
    fn drop(&mut self) {
        forget_tables();
    }
}

fn forget_tables() {
    if LOOKUPS.get() > LOOKUPS_KEPT {
        LOOKUPS.set(0);
        MODULES.take();
        // SAFETY: this only hands free pages back to the system.
        unsafe { libc::malloc_trim(0) };
    }
}

/// The base address and path of the file that holds `address`.
fn locate(address: usize) -> Option<(usize, &'static CStr)> {
    // SAFETY: zeroes are a valid `Dl_info`. `dladdr` takes any address, and no library is ever unloaded.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let found = libc::dladdr(address as *const libc::c_void, &mut info) != 0
            && !info.dli_fname.is_null();
        found.then(|| (info.dli_fbase as usize, CStr::from_ptr(info.dli_fname)))
    }
}

/// Whether a source file is neither Squall's nor that of the C and C++ libraries or a sanitizer.
pub(super) fn is_solver_file(path: &str) -> bool {
    let others = [
        "/include/c++/",
        "/shim/",
        "compiler-rt/",
        "libsanitizer/",
        "sysdeps/",
        "csu/",
    ];
    !path.ends_with(".rs") && !others.iter().any(|part| path.contains(part))
}

/// A path from the solver's `src` folder on, so that it is the same on every machine.
pub fn relative(path: &str) -> String {
    path.rfind("/src/")
        .map_or(path, |at| &path[at + 1..])
        .to_string()
}

/// Demangled, without parameters and template arguments.
fn plain_name(symbol: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new()
        .no_params()
        .no_return_type();
    let demangled = cpp_demangle::Symbol::new(symbol)
        .ok()
        .and_then(|symbol| symbol.demangle(&options).ok());
    without_templates(demangled.as_deref().unwrap_or(symbol))
}

pub(super) fn without_templates(name: &str) -> String {
    let (name, operator) = name.split_at(name.find("operator").unwrap_or(name.len()));
    let mut depth = 0;
    let outside = |&c: &char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0 && c != '>'
    };
    name.chars()
        .filter(outside)
        .chain(operator.chars())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_parameters_and_template_arguments() {
        assert_eq!(
            plain_name("_ZN7CaDiCaL8Internal7analyzeEv"),
            "CaDiCaL::Internal::analyze"
        );
        assert_eq!(plain_name("_ZN6vectorIiLb0EjEixEj"), "vector::operator[]");
        assert_eq!(plain_name("kitten_solve"), "kitten_solve");
    }
}
