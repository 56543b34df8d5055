//! What DepQBF and IPASIR share: a small C API in a loaded library, whose functions take the solver first. Each call
//! can be recorded as the C expression that makes it. cvc5 records in the same form.

mod repro;

pub use repro::reproducer;

use super::Log;
use crate::sat::{Event, Reply};
use std::ffi::c_void;

pub type Handle = *mut c_void;

/// Declares a table of functions, each with its Rust type and its C result and parameters.
macro_rules! functions {
    ($($name:ident: fn($($parameter:ty),*) $(-> $result:ty)? = $c_result:literal $c_parameters:literal;)*) => {
        pub struct Functions {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Functions {
            /// Each function's name, and a C pointer to it. Were that exported, the library would call it as code.
            pub const IN_C: &[(&str, &str)] =
                &[$((stringify!($name), concat!("static ", $c_result, "(*", stringify!($name), ")(", $c_parameters, ");"))),*];

            /// Gives the name of a function that the library lacks.
            pub fn load(library: &$crate::harnesses::Library) -> Result<Functions, &'static str> {
                Ok(Functions {$($name: {
                    let address = library.symbol(stringify!($name)).ok_or(stringify!($name))?;
                    type Function = unsafe extern "C" fn($($parameter),*) $(-> $result)?;
                    // SAFETY: the API's header gives the function this type, and a library is never unloaded.
                    unsafe { std::mem::transmute::<std::ptr::NonNull<std::ffi::c_void>, Function>(address) }
                },)*})
            }
        }
    };
}
pub(super) use functions;

/// Records and makes a call whose arguments, after the solver, are numbers.
macro_rules! call {
    ($session:expr, $name:ident $(, $argument:ident)*) => {{
        $session.record(|| format!("{}({})", stringify!($name), ["s".to_string() $(, $argument.to_string())*].join(", ")));
        // SAFETY: the solver lives as long as its session, and the drivers keep to the API's contract.
        unsafe { ($session.functions.$name)($session.solver $(, $argument)*) }
    }};
}
pub(super) use call;

/// One solver object.
pub struct Session<'a, F> {
    pub functions: &'a F,
    pub solver: Handle,
    /// The index of the program's call that is being made.
    index: usize,
    log: &'a mut dyn Log<Event>,
}

impl<'a, F> Session<'a, F> {
    /// `create` is the function called `name`.
    pub fn new(
        functions: &'a F,
        name: &str,
        create: unsafe extern "C" fn() -> Handle,
        log: &'a mut dyn Log<Event>,
    ) -> Self {
        let mut session = Session {
            functions,
            solver: std::ptr::null_mut(),
            index: 0,
            log,
        };
        session.record(|| format!("void *s = {name}()"));
        // SAFETY: it takes no argument and may be called at any time.
        session.solver = unsafe { create() };
        session
    }

    /// Notes a C expression, before it is evaluated.
    pub fn record(&mut self, line: impl FnOnce() -> String) {
        if self.log.recording() {
            self.log.record(&(line() + "\n"));
        }
    }

    pub fn begin(&mut self, index: usize) {
        self.index = index;
        self.record(|| format!("#{index}"));
    }

    /// Notes what the last expression gave, if later calls are legal only after that answer.
    pub fn answered(&mut self, code: i32) {
        self.record(|| format!("!@ == {code}"));
    }

    /// Notes what else the solver said, as a C condition in which `@` is the last expression.
    pub fn said(&mut self, condition: impl FnOnce() -> String) {
        self.record(|| format!("?{}", condition()));
    }

    pub fn reply(&mut self, reply: Reply) {
        self.log.event(&Event {
            call: self.index,
            reply,
        });
    }
}

/// The literals before the first 0.
///
/// # Safety
/// `list` must point to such a list.
pub unsafe fn ended(list: *const i32) -> Vec<i32> {
    // SAFETY: reading stops at the 0.
    (0..)
        .map(|index| unsafe { *list.add(index) })
        .take_while(|&lit| lit != 0)
        .collect()
}
