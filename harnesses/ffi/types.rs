//! The types that cross a C API: how each is passed or received, and how a trace holds it.

use super::{Result, Value, Variables};
use std::ffi::{CStr, c_char};

/// What a trace keeps of a result.
pub enum Returned {
    Nothing,
    /// A number or a text, which a reproducer can compare.
    Value(Value),
    /// A pointer, which a reproducer knows by the variable that holds it.
    Object {
        c_type: &'static str,
        address: usize,
    },
}

/// A number or a pointer. It can be an argument, a result, or an item of an array.
///
/// # Safety
/// The type must have the layout of `Raw`.
pub unsafe trait Scalar: Copy {
    type Raw;
    const C_TYPE: &'static str;

    fn from_raw(raw: Self::Raw) -> Result<Self>;
    fn raw(self) -> Self::Raw;
    fn identity(self) -> Returned;

    fn value(self, variables: &Variables) -> Value {
        variables.value_of(self.identity())
    }
}

/// The part of an argument that a trace needs.
pub trait Traced {
    fn before_call(&self, variables: &mut Variables) -> Value;

    /// Notes what the solver wrote to the argument. `passed` is what `before_call` gave.
    fn after_call(&self, _variables: &mut Variables, _passed: &Value) {}
}

/// A Rust type that a foreign function may take.
pub trait Argument: Traced {
    type Raw;

    fn c_type() -> String;
    fn to_raw(&mut self) -> Self::Raw;
}

/// A Rust type that a foreign function may return.
pub trait Output: Sized {
    type Raw;

    fn c_type() -> String;

    /// # Safety
    /// A function that is declared with this result must just have returned `raw`.
    unsafe fn receive(raw: Self::Raw) -> Result<Self>;
    fn returned(&self) -> Returned;
}

/// Holds between a declared type and the header's if they are the same, but for `const` on what a pointer points to.
#[allow(dead_code, reason = "only the compiler's type check uses it")]
pub trait SameInC<T>: Sized {
    fn convert(self) -> T {
        unreachable!("only the compiler's type check uses it")
    }
}

impl<T> SameInC<T> for T {}
impl<T> SameInC<*mut T> for *const T {}
impl<T> SameInC<*const T> for *mut T {}

macro_rules! unwrapped_scalars {
    ($($(<$target:ident>)? [$type:ty] = $c_type:literal, $identity:expr;)*) => {$(
        // SAFETY: `Raw` is the type itself.
        unsafe impl$(<$target>)? Scalar for $type {
            type Raw = $type;
            const C_TYPE: &'static str = $c_type;

            fn from_raw(raw: $type) -> Result<$type> {
                Ok(raw)
            }

            fn raw(self) -> $type {
                self
            }

            fn identity(self) -> Returned {
                $identity(self)
            }
        }
    )*};
}

unwrapped_scalars! {
    [bool] = "bool", |truth| Returned::Value(Value::Bool(truth));
    [u8] = "uint8_t", integer;
    [i32] = "int", integer;
    [u32] = "unsigned", integer;
    [i64] = "int64_t", integer;
    [u64] = "uint64_t", integer;
    [usize] = "size_t", |size| integer(size as u64);
    [f64] = "double", |number| Returned::Value(Value::Code(format!("{number:?}")));
    <T> [*mut T] = "void *", |target: *mut T| pointer(target.addr());
    <T> [*const T] = "void *", |target: *const T| pointer(target.addr());
}

fn integer(number: impl Into<i128>) -> Returned {
    Returned::Value(Value::Integer(number.into()))
}

fn pointer(address: usize) -> Returned {
    Returned::Object {
        c_type: "void *",
        address,
    }
}

impl<S: Scalar> Traced for S {
    fn before_call(&self, variables: &mut Variables) -> Value {
        self.value(variables)
    }
}

impl<S: Scalar> Argument for S {
    type Raw = S::Raw;

    fn c_type() -> String {
        S::C_TYPE.into()
    }

    fn to_raw(&mut self) -> S::Raw {
        self.raw()
    }
}

impl<S: Scalar> Output for S {
    type Raw = S::Raw;

    fn c_type() -> String {
        S::C_TYPE.into()
    }

    unsafe fn receive(raw: S::Raw) -> Result<S> {
        S::from_raw(raw)
    }

    fn returned(&self) -> Returned {
        self.identity()
    }
}

fn array<S: Scalar>(items: &[S], variables: &Variables) -> Value {
    Value::Array {
        c_type: S::C_TYPE.into(),
        items: items.iter().map(|item| item.value(variables)).collect(),
    }
}

impl<S: Scalar> Traced for &[S] {
    fn before_call(&self, variables: &mut Variables) -> Value {
        array(self, variables)
    }
}

impl<S: Scalar> Argument for &[S] {
    type Raw = *const S::Raw;

    fn c_type() -> String {
        format!("{} *", S::C_TYPE)
    }

    fn to_raw(&mut self) -> Self::Raw {
        self.as_ptr().cast()
    }
}

/// An array that the solver may write to. One of length 1 serves as an output parameter.
impl<S: Scalar> Traced for &mut [S] {
    fn before_call(&self, variables: &mut Variables) -> Value {
        let items = array(self, variables);
        variables.declare(S::C_TYPE, items)
    }

    fn after_call(&self, variables: &mut Variables, passed: &Value) {
        for (index, item) in self.iter().enumerate() {
            variables.bind(item.identity(), Value::Code(format!("{passed}[{index}]")));
        }
    }
}

impl<S: Scalar> Argument for &mut [S] {
    type Raw = *mut S::Raw;

    fn c_type() -> String {
        format!("{} *", S::C_TYPE)
    }

    fn to_raw(&mut self) -> Self::Raw {
        self.as_mut_ptr().cast()
    }
}

/// Characters that may include NUL, so that the function needs their count too.
pub struct Bytes<'a>(pub &'a [u8]);

impl Bytes<'_> {
    pub fn len(&self) -> usize {
        self.0.len()
    }
}

macro_rules! text_arguments {
    ($($type:ty, |$text:ident| $bytes:expr;)*) => {$(
        impl Traced for $type {
            fn before_call(&self, _: &mut Variables) -> Value {
                let $text = self;
                Value::Text($bytes.into())
            }
        }

        impl Argument for $type {
            type Raw = *const c_char;

            fn c_type() -> String {
                "const char *".into()
            }

            fn to_raw(&mut self) -> *const c_char {
                let $text = self;
                $bytes.as_ptr().cast()
            }
        }
    )*};
}

text_arguments! {
    &CStr, |text| text.to_bytes();
    Bytes<'_>, |text| text.0;
}

/// A constant of a C enum. `enumerator!` makes one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Enumerator {
    pub name: &'static str,
    pub value: u32,
}

impl Traced for Enumerator {
    fn before_call(&self, _: &mut Variables) -> Value {
        Value::Enumerator {
            name: self.name.into(),
            value: self.value,
        }
    }
}

impl Argument for Enumerator {
    type Raw = u32;

    fn c_type() -> String {
        u32::C_TYPE.into()
    }

    fn to_raw(&mut self) -> u32 {
        self.value
    }
}

/// A pointer into Squall, such as a callback or its state, with the C expression that stands for it in a reproducer.
#[derive(Clone, Copy)]
pub struct Named<T> {
    pub value: T,
    pub in_c: &'static str,
}

impl<T> Traced for Named<T> {
    fn before_call(&self, _: &mut Variables) -> Value {
        Value::Code(self.in_c.into())
    }
}

impl<T: Copy> Argument for Named<T> {
    type Raw = T;

    fn c_type() -> String {
        "void *".into()
    }

    fn to_raw(&mut self) -> T {
        self.value
    }
}

impl Output for () {
    type Raw = ();

    fn c_type() -> String {
        "void".into()
    }

    unsafe fn receive(_: ()) -> Result<()> {
        Ok(())
    }

    fn returned(&self) -> Returned {
        Returned::Nothing
    }
}

/// A copy of a C string that the solver owns, or `None` for a null pointer.
impl Output for Option<String> {
    type Raw = *const c_char;

    fn c_type() -> String {
        "const char *".into()
    }

    unsafe fn receive(raw: *const c_char) -> Result<Option<String>> {
        // SAFETY: a string that a solver returns lasts at least until its next call.
        let text = (!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) });
        Ok(text.map(|text| text.to_string_lossy().into_owned()))
    }

    fn returned(&self) -> Returned {
        self.as_ref()
            .map_or(Returned::Value(Value::Null), String::returned)
    }
}

/// A copy of a C string that the solver owns. A null pointer gives the empty string.
impl Output for String {
    type Raw = *const c_char;

    fn c_type() -> String {
        "const char *".into()
    }

    unsafe fn receive(raw: *const c_char) -> Result<String> {
        // SAFETY: the caller makes the same promise.
        unsafe { <Option<String>>::receive(raw) }.map(Option::unwrap_or_default)
    }

    fn returned(&self) -> Returned {
        Returned::Value(Value::Text(self.as_bytes().into()))
    }
}

/// The numbers before the first 0.
///
/// # Safety
/// `list` must point to numbers among which is a 0.
pub unsafe fn zero_terminated(list: *const i32) -> Vec<i32> {
    (0..)
        // SAFETY: reading stops at the 0.
        .map(|index| unsafe { *list.add(index) })
        .take_while(|&number| number != 0)
        .collect()
}
