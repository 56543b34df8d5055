//! Keeps the DRAT proof that Kissat writes in memory.

use super::api::sys;
use crate::harnesses::ffi::{Helper, Named};
use std::ffi::c_char;

/// A reproducer writes the proof to a file, where any DRAT checker can read it.
pub const HELPERS: &[Helper] = &[
    Helper {
        name: "proof_file",
        code: "static file proof_file;",
    },
    Helper {
        name: "open_proof",
        code: r#"static file *open_proof(void) {
  if (proof_file.file) fclose(proof_file.file);
  kissat_write_already_open_file(&proof_file, fopen("proof.drat", "w+"), "proof.drat");
  return &proof_file;
}"#,
    },
    Helper {
        name: "proof_digest",
        code: "// Tells the proof that Squall refused from any other. A DRAT checker shows what is wrong with proof.drat.
static unsigned proof_digest(void) {
  unsigned digest = 0;
  rewind(proof_file.file);
  for (int byte; (byte = getc(proof_file.file)) != EOF;) digest = digest * 31 + byte;
  return digest;
}",
    },
];

/// What the helper `proof_digest` gives for this proof.
pub fn digest(proof: &[u8]) -> u32 {
    let step = |digest: u32, &byte: &u8| digest.wrapping_mul(31).wrapping_add(byte.into());
    proof.iter().fold(0, step)
}

/// All that C code writes to while a proof is open.
struct Stream {
    file: sys::file,
    start: *mut c_char,
    length: usize,
}

/// A file in memory, in the form that Kissat takes. It owns its `Stream` through a raw pointer, since C keeps
/// pointers to the fields.
pub struct ProofFile(*mut Stream);

impl ProofFile {
    pub fn open() -> ProofFile {
        // SAFETY: zeroes are a valid `Stream`, which stays at one address until `drop` has closed the file.
        unsafe {
            let stream = Box::into_raw(Box::new(std::mem::zeroed::<Stream>()));
            let file = libc::open_memstream(&raw mut (*stream).start, &raw mut (*stream).length);
            assert!(!file.is_null(), "there is no memory for a proof");
            let name = c"<memory>".as_ptr();
            sys::kissat_write_already_open_file(&raw mut (*stream).file, file.cast(), name);
            ProofFile(stream)
        }
    }

    pub fn as_argument(&self) -> Named<*mut sys::file> {
        Named {
            // SAFETY: the stream lives as long as this value.
            value: unsafe { &raw mut (*self.0).file },
            in_c: "open_proof()",
        }
    }

    /// All that Kissat has written so far.
    pub fn bytes(&self) -> Vec<u8> {
        // SAFETY: the file is open, and after a flush `start` points to `length` bytes.
        unsafe {
            libc::fflush((*self.0).file.file.cast());
            std::slice::from_raw_parts((*self.0).start.cast(), (*self.0).length).to_vec()
        }
    }
}

impl Drop for ProofFile {
    fn drop(&mut self) {
        // SAFETY: `open` made the file and the box. Once the file is closed, its buffer is the caller's to free.
        unsafe {
            libc::fclose((*self.0).file.file.cast());
            libc::free(Box::from_raw(self.0).start.cast());
        }
    }
}
