use super::Program;
use crate::base::Profile;

pub fn validate(_: &Program, _: &Profile) -> Result<(), String> { todo!() }
