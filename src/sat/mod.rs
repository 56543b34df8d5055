//! SAT and QBF programs.

use crate::base::*;

#[derive(Clone, Debug, Hash)]
pub struct Sat;

impl Family for Sat {
    type Program = ();
    type Event = ();
    const NAME: &'static str = "sat";
    const EXTENSIONS: &'static [&'static str] = &["cnf", "dimacs", "qdimacs", "trace"];
    const HELLO: &'static str = "p cnf 2 2\n1 2 0\n-1 2 0\n";
    const GENERATORS: &'static [Generator<Self>] = &[];
    const MUTATORS: &'static [Mutator<Self>] = &[];
    fn parse(_: &[u8]) -> Result<Parsed<()>, InputError> { todo!() }
    fn print(_: &()) -> String { todo!() }
    fn extension(_: &()) -> &'static str { todo!() }
    fn validate(_: &(), _: &Profile) -> Result<(), String> { todo!() }
    fn check_logic(_: &str, _: &Profile) -> Result<(), String> { todo!() }
    fn adopt(_: (), _: &Context, _: &mut dyn Reference<Self>) -> Result<(), String> { todo!() }
    fn judge(_: &(), _: &[()], _: &Profile, _: &mut dyn Reference<Self>) -> Verdict { todo!() }
    fn plain(_: &()) { todo!() }
}
