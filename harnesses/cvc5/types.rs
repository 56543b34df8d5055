//! What crosses cvc5's C API: how each type is passed or returned, and how a reproducer writes it.

use crate::harnesses::c_text::quoted;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};

/// Any of the API's objects, or an array of them.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Handle(pub *const c_void);

/// A `Cvc5Kind`, and its name.
#[derive(Clone, Copy)]
pub struct Kind(pub i32, pub &'static str);

/// Room for a `Cvc5OptionInfo`, whose layout differs between releases. It is only ever handed back to cvc5.
pub struct OptionInfo([Cell<u64>; 256]);

impl Default for OptionInfo {
    fn default() -> OptionInfo {
        OptionInfo([const { Cell::new(0) }; 256])
    }
}

/// What reproducers call each object.
pub type Names = FxHashMap<Handle, String>;

pub trait Argument {
    type Raw;
    const IN_C: &'static str;
    fn raw(&self) -> Self::Raw;
    fn text(&self, names: &Names) -> String;
}

macro_rules! arguments {
    ($($type:ty: $c:literal, $raw:ty, |$value:pat_param, $names:pat_param| $pass:expr, $text:expr;)*) => {$(
        impl Argument for $type {
            type Raw = $raw;
            const IN_C: &'static str = $c;
            fn raw(&self) -> $raw {
                let $value = *self;
                $pass
            }
            fn text(&self, $names: &Names) -> String {
                let $value = *self;
                $text
            }
        }
    )*};
}

arguments! {
    bool: "_Bool", bool, |value, _| value, u8::from(value).to_string();
    u8: "unsigned char", u8, |value, _| value, value.to_string();
    u32: "unsigned", u32, |value, _| value, value.to_string();
    usize: "size_t", usize, |value, _| value, value.to_string();
    Kind: "int", i32, |kind, _| kind.0, format!("kind(\"{}\")", kind.1);
    Handle: "void *", Handle, |handle, names| handle, names.get(&handle).cloned().unwrap_or_default();
    &CStr: "const char *", *const c_char, |text, _| text.as_ptr(), c_string(&text.to_string_lossy());
    &[u32]: "unsigned *", *const u32, |items, _| items.as_ptr(), array("unsigned", items.iter().map(u32::to_string));
    &[Handle]: "void **", *const Handle, |items, names| items.as_ptr(), array("void *", items.iter().map(|h| h.text(names)));
    &Cell<usize>: "size_t *", *mut usize, |_size, _| _size.as_ptr(), "&size".into();
    &OptionInfo: "void *", *const Cell<u64>, |_info, _| _info.0.as_ptr(), String::new();
}

fn array(of: &str, items: impl Iterator<Item = String>) -> String {
    let items = Vec::from_iter(items).join(", ");
    format!(
        "({of}[]){{{}}}",
        if items.is_empty() { "0" } else { &items }
    )
}

/// A C literal. A record gives `@` a meaning of its own.
pub fn c_string(text: &str) -> String {
    quoted(text.as_bytes()).replace('@', "\\100")
}

pub trait Returned {
    type Raw;
    const IN_C: &'static str;
    /// # Safety
    /// `raw` must be what a call returned without an error.
    unsafe fn take(raw: Self::Raw) -> Self;
    fn handle(&self) -> Option<Handle> {
        None
    }
}

macro_rules! returned_as_it_is {
    ($($type:ty: $c:literal $(, $handle:expr)?;)*) => {$(
        impl Returned for $type {
            type Raw = $type;
            const IN_C: &'static str = $c;
            unsafe fn take(raw: $type) -> $type {
                raw
            }
            $(fn handle(&self) -> Option<Handle> {
                $handle(*self)
            })?
        }
    )*};
}

returned_as_it_is! { (): "void "; i64: "long long "; Handle: "void *", Some; }

impl Returned for String {
    type Raw = *const c_char;
    const IN_C: &'static str = "const char *";
    unsafe fn take(raw: *const c_char) -> String {
        // SAFETY: cvc5's strings last until its next call.
        unsafe {
            raw.as_ref().map_or(String::new(), |start| {
                CStr::from_ptr(start).to_string_lossy().into_owned()
            })
        }
    }
}
