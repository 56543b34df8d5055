//! Writes calls down as C statements, one a line.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Journal {
    /// Lines that the log is yet to get.
    pub pending: String,
    /// The variable that each handle was last put in, by C type and address.
    names: FxHashMap<(&'static str, usize), String>,
    variables: u32,
    pub muted: bool,
}

impl Journal {
    pub fn line(&mut self, line: &str) {
        self.pending.extend([line, "\n"]);
    }

    pub fn variable(&mut self) -> String {
        self.variables += 1;
        self.last()
    }

    pub fn last(&self) -> String {
        format!("v{}", self.variables)
    }

    /// Writes a call whose result has this C type, and returns the variable that gets it.
    pub fn call(&mut self, result: &str, function: &str, arguments: &[String]) -> String {
        let call = format!("{function}({});", arguments.join(", "));
        if result == "void" {
            self.line(&call);
            return String::new();
        }
        let variable = self.variable();
        self.line(&format!("{result} {variable} = {call}"));
        variable
    }

    pub fn bind(&mut self, kind: &'static str, address: usize, variable: String) {
        self.names.insert((kind, address), variable);
    }

    pub fn name(&self, kind: &'static str, address: usize) -> String {
        self.names
            .get(&(kind, address))
            .filter(|_| address != 0)
            .map_or("NULL".into(), String::clone)
    }
}
