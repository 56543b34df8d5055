//! Z3's global parameters, which outlive contexts. `Z3_global_param_reset_all` is of no use here: see
//! `shim/parameters.cpp`. So each parameter is put back by itself.

use super::{Api, Characters, Result, text};
use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The first value of each parameter that may have changed.
#[derive(Default)]
pub struct OriginalParameters(Mutex<BTreeMap<CString, CString>>);

impl Api<'_> {
    fn originals(&self) -> MutexGuard<'_, BTreeMap<CString, CString>> {
        self.originals
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Sets a global parameter until the next `restore`.
    pub fn set(&self, name: &str, value: &str) -> Result<()> {
        self.will_set(name)?;
        self.Z3_global_param_set(&text(name), &text(value))
    }

    /// Saves a parameter's value for `restore`. Call it before a script sets the parameter.
    pub fn will_set(&self, name: &str) -> Result<()> {
        let name = text(name);
        let mut value = [Characters::NULL];
        if !self.originals().contains_key(&name)
            && self
                .session
                .unrecorded(|| self.Z3_global_param_get(&name, &mut value))?
        {
            // SAFETY: on success Z3 has pointed it at a C string, which lasts until the next such call.
            self.originals()
                .insert(name, unsafe { CStr::from_ptr(value[0].0) }.into());
        }
        Ok(())
    }

    /// Gives each parameter that was set its first value again.
    pub fn restore(&self) -> Result<()> {
        let originals = std::mem::take(&mut *self.originals());
        originals
            .iter()
            .try_for_each(|(name, value)| self.Z3_global_param_set(name, value))
    }

    /// Like `restore`, but the linked Z3 also forgets that anything was set. No context may be alive.
    pub fn start_afresh(&self) -> Result<()> {
        self.restore()?;
        let _ = self.session.unrecorded(|| self.squall_reset_parameters());
        Ok(())
    }
}
