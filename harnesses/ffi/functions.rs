//! The table of a solver's functions, filled by the linker or from a loaded library.

use super::{Error, Result};
use crate::harnesses::Library;

/// One function, as `foreign_functions!` declared it.
pub struct Declaration {
    pub name: &'static str,
    pub required: bool,
    pub signature: fn() -> Signature,
}

/// A function's types, as C writes them.
pub struct Signature {
    pub result: String,
    pub parameters: Vec<String>,
}

impl Signature {
    /// Declares `name` as a pointer to such a function.
    pub fn pointer(&self, name: &str) -> String {
        let parameters = match self.parameters.join(", ") {
            none if none.is_empty() => "void".into(),
            some => some,
        };
        format!("{} (*{name})({parameters})", self.result)
    }
}

/// The addresses of one solver's declared functions.
#[derive(Clone)]
pub struct Functions {
    pub declarations: &'static [Declaration],
    /// `None` if the solver is linked in.
    pub library: Option<&'static Library>,
    /// The address of each declared function that the solver has.
    addresses: Vec<Option<usize>>,
}

impl Functions {
    /// Fails with the name of a required function that the library lacks.
    pub fn load(
        declarations: &'static [Declaration],
        library: &'static Library,
    ) -> std::result::Result<Functions, &'static str> {
        let address = |declaration: &Declaration| match library.symbol(declaration.name) {
            None if declaration.required => Err(declaration.name),
            symbol => Ok(symbol.map(|symbol| symbol.as_ptr().expose_provenance())),
        };
        let addresses: std::result::Result<_, _> = declarations.iter().map(address).collect();
        Ok(Functions {
            declarations,
            library: Some(library),
            addresses: addresses?,
        })
    }

    pub fn linked(declarations: &'static [Declaration], addresses: &[*const ()]) -> Functions {
        let addresses = addresses
            .iter()
            .map(|address| Some(address.expose_provenance()));
        Functions {
            declarations,
            library: None,
            addresses: addresses.collect(),
        }
    }

    #[inline]
    pub fn address(&self, index: usize) -> Result<usize> {
        self.addresses[index].ok_or_else(|| Error::Missing(self.declarations[index].name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.addresses[self.index(name)].is_some()
    }

    /// Treats a function as missing, for a release in which it has another signature.
    pub fn remove(&mut self, name: &str) {
        let index = self.index(name);
        self.addresses[index] = None;
    }

    fn index(&self, name: &str) -> usize {
        self.declarations
            .iter()
            .position(|declaration| declaration.name == name)
            .unwrap_or_else(|| panic!("{name} is not declared"))
    }
}
