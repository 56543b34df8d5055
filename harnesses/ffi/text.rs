//! Turns text into an argument of a C function, or into a literal in a reproducer.

use std::ffi::CString;
use std::fmt::Write;

/// A C string, up to any NUL.
pub fn text(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// A C string literal, on one line, in which any bytes stay text.
pub fn quoted(bytes: &[u8]) -> String {
    let mut literal = String::from('"');
    for &byte in bytes {
        let _ = match byte {
            b'\n' => write!(literal, "\\n"),
            // A question mark could start a trigraph.
            b'"' | b'\\' | b'?' => write!(literal, "\\{}", byte as char),
            b' '..=b'~' => write!(literal, "{}", byte as char),
            _ => write!(literal, "\\{byte:03o}"),
        };
    }
    literal + "\""
}

#[cfg(test)]
mod tests {
    #[test]
    fn hostile_text_stays_inside_its_literal() {
        assert_eq!(
            super::quoted(b"\"); exit(1); ??/\n\\\x001\xff"),
            r#""\"); exit(1); \?\?/\n\\\0001\377""#
        );
    }
}
