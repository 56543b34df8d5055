//! The macros with which a harness declares its solver's functions and types.

/// Declares a solver's C functions, and makes a method of each.
///
/// ```ignore
/// foreign_functions! {
///     // Optional: a module of bindgen's output. A signature that differs from it does not compile.
///     #[header(sys)]
///     // Optional: when the solver is linked in, so that `Table::linked()` exists beside `Table::load(library)`.
///     #[linked(feature = "demo")]
///     pub struct Table;
///
///     // A library that lacks one of these does not load. `Api` implements `Caller`.
///     required impl Api<'_> {
///         fn demo_new() -> Solver;
///         // C takes the array's length in front of it.
///         fn demo_and, demo_or(solver: Solver, #[count(u32)] operands: &[Term]) -> Term;
///     }
///
///     // Optional: each function takes this field of `Api` first.
///     #[first_argument(solver: Solver)]
///     // Optional: each result is shown to this method of `Api`, which may count a reference to it.
///     #[on_result(keep)]
///     // These give `Error::Missing` if the library lacks them.
///     optional impl Api<'_> {
///         fn demo_reset();
///     }
/// }
/// ```
///
/// Parameters are of types that implement `Argument`, and results of types that implement `Output`.
macro_rules! foreign_functions {
    // Puts each optional part in brackets, so that the next rule can repeat it for every function.
    (
        $(#[header($header:ident)])?
        $(#[linked($($linked:tt)+)])?
        $visibility:vis struct $table:ident;
        $(
            $(#[first_argument($field:ident: $field_type:ty)])?
            $(#[on_result($on_result:ident)])?
            $need:ident impl $owner:ty {
                $(fn $($name:ident),+ ($($parameters:tt)*) $(-> $result:ty)?;)*
            }
        )+
    ) => {
        $crate::harnesses::ffi::foreign_functions! {
            @table [$($header)?] [$($($linked)+)?] $visibility $table
            $($need [$($field: $field_type)?] [$($on_result)?] $owner {
                $([$($name)+] ($($parameters)*) [$($result)?])*
            })+
        }
    };

    (
        @table $header:tt $linked:tt $visibility:vis $table:ident
        $($need:ident $first:tt $on_result:tt $owner:ty { $([$($name:ident)+] $parameters:tt $result:tt)* })+
    ) => {
        $visibility struct $table;

        /// Each function's position in the table.
        #[allow(non_camel_case_types, clippy::enum_variant_names)]
        enum FunctionIndex { $($($($name,)+)*)+ }

        impl $table {
            pub const DECLARATIONS: &[$crate::harnesses::ffi::Declaration] = &[$($($(
                $crate::harnesses::ffi::Declaration {
                    name: stringify!($name),
                    required: $crate::harnesses::ffi::foreign_functions!(@is_required $need),
                    signature: || $crate::harnesses::ffi::foreign_functions!(@signature $first $parameters $result),
                },
            )+)*)+];

            /// Fails with the name of a required function that the library lacks.
            #[allow(dead_code)]
            pub fn load(
                library: &'static $crate::harnesses::Library,
            ) -> ::std::result::Result<$crate::harnesses::ffi::Functions, &'static str> {
                $crate::harnesses::ffi::Functions::load(Self::DECLARATIONS, library)
            }

            $crate::harnesses::ffi::foreign_functions!(@linked $header $linked $($($($name)+)*)+);
        }

        $(impl $owner {$($(
            $crate::harnesses::ffi::foreign_functions!(@method $header $first $on_result $name $parameters $result);
        )+)*})+
    };

    (@is_required required) => { true };
    (@is_required optional) => { false };

    (@result) => { () };
    (@result $result:ty) => { $result };

    (@linked $header:tt [] $($name:ident)*) => {};
    (@linked [$header:ident] [$($linked:tt)+] $($name:ident)*) => {
        #[cfg($($linked)+)]
        pub fn linked() -> $crate::harnesses::ffi::Functions {
            $crate::harnesses::ffi::Functions::linked(Self::DECLARATIONS, &[$($header::$name as *const ()),*])
        }
    };

    (
        @signature [$($field:ident: $field_type:ty)?]
        ($($(#[count($count:ty)])? $argument:ident: $type:ty),* $(,)?) [$($result:ty)?]
    ) => {{
        #[allow(unused_imports)]
        use $crate::harnesses::ffi::{Argument, Output, Signature, foreign_functions};
        Signature {
            result: <foreign_functions!(@result $($result)?) as Output>::c_type(),
            parameters: vec![
                $(<$field_type as Argument>::c_type(),)?
                $($(<$count as Argument>::c_type(),)? <$type as Argument>::c_type()),*
            ],
        }
    }};

    (
        @method $header:tt [$($field:ident: $field_type:ty)?] [$($on_result:ident)?] $name:ident
        ($($(#[count($count:ty)])? $argument:ident: $type:ty),* $(,)?) [$($result:ty)?]
    ) => {
        #[allow(non_snake_case, clippy::too_many_arguments, clippy::unnecessary_cast)]
        pub fn $name(
            &self,
            $(mut $argument: $type),*
        ) -> $crate::harnesses::ffi::Result<$crate::harnesses::ffi::foreign_functions!(@result $($result)?)> {
            #[allow(unused_imports)]
            use $crate::harnesses::ffi::{Argument, Caller, Output, foreign_functions};
            type Returns = foreign_functions!(@result $($result)?);
            let session = Caller::session(self);
            let address = session.functions().address(FunctionIndex::$name as usize)?;
            $(let mut $field: $field_type = self.$field;)?
            let recorded = session.is_recording().then(|| {
                session.before_call::<Returns>(
                    stringify!($name),
                    &[$(&$field,)? $($(&($argument.len() as $count),)? &$argument),*],
                )
            });
            foreign_functions!(
                @compare $header $name Returns,
                $(Argument::to_raw(&mut $field),)?
                $($($argument.len() as $count,)? Argument::to_raw(&mut $argument),)*
            );
            // SAFETY: the address is that of this function, which stays loaded, and its declaration gives its types.
            // Each argument lives through the call.
            let raw = unsafe {
                let function: unsafe extern "C" fn(
                    $(<$field_type as Argument>::Raw,)? $($($count,)? <$type as Argument>::Raw),*
                ) -> <Returns as Output>::Raw = ::std::mem::transmute(address);
                function(
                    $(Argument::to_raw(&mut $field),)?
                    $($($argument.len() as $count,)? Argument::to_raw(&mut $argument)),*
                )
            };
            Caller::last_error(self)?;
            // SAFETY: the function has just returned `raw`, and reported no error.
            let result = unsafe { <Returns as Output>::receive(raw) }?;
            if let Some(call) = recorded {
                session.after_call(
                    call,
                    &[$(&$field,)? $($(&($argument.len() as $count),)? &$argument),*],
                    Output::returned(&result),
                );
            }
            $(self.$on_result(&result)?;)?
            Ok(result)
        }
    };

    (@compare [] $($rest:tt)*) => {};
    (@compare [$header:ident] $name:ident $returns:ty, $($argument:expr,)*) => {
        // SAFETY: the closure is never called. It makes the compiler compare the signature with the header's.
        let _ = || -> <$returns as $crate::harnesses::ffi::Output>::Raw { unsafe {
            $crate::harnesses::ffi::SameInC::convert($header::$name($($crate::harnesses::ffi::SameInC::convert($argument)),*))
        } };
    };
}
pub(crate) use foreign_functions;

/// Declares the types of a solver's objects: `Term(sys::DemoTerm) = "DemoTerm";` names the Rust type, the pointer that
/// it wraps, and its type in C. A function that returns a null handle gives an error.
macro_rules! handles {
    ($($(#[$attribute:meta])* $name:ident($raw:ty) = $c_type:expr;)*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub $raw);

        impl $name {
            #[allow(dead_code, clippy::zero_ptr)]
            pub const NULL: $name = $name(0 as $raw);
        }

        // SAFETY: the type is a transparent wrapper of `Raw`.
        unsafe impl $crate::harnesses::ffi::Scalar for $name {
            type Raw = $raw;
            const C_TYPE: &'static str = $c_type;

            fn from_raw(raw: $raw) -> $crate::harnesses::ffi::Result<$name> {
                if raw.is_null() {
                    return Err($crate::harnesses::ffi::Error::Solver(format!("a null {}", $c_type)));
                }
                Ok($name(raw))
            }

            fn raw(self) -> $raw {
                self.0
            }

            fn identity(self) -> $crate::harnesses::ffi::Returned {
                $crate::harnesses::ffi::Returned::Object { c_type: $c_type, address: self.0 as usize }
            }
        }
    )*};
}
pub(crate) use handles;

/// `enumerator!(sys::DEMO_AND)` is that constant of a C enum, with its name for reproducers.
macro_rules! enumerator {
    ($header:ident::$name:ident) => {
        $crate::harnesses::ffi::Enumerator {
            name: stringify!($name),
            value: $header::$name,
        }
    };
}
pub(crate) use enumerator;
