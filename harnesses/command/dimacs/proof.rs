//! Takes the DRAT proof of a binary whose command names a file for one, as in `cmd:kissat {input} {proof}`.

use crate::base::{Answer, Family, NoReference, Profile};
use crate::harnesses::command::binary::{Binary, Input, Language, PROOF, Timeouts};
use crate::sat::{Event, Program, Reply, Sat};
use std::fs::File;
use std::io::{ErrorKind, Read};

/// What the last process wrote. A missing file is a proof without steps.
pub fn read(binary: &Binary) -> Result<Reply, String> {
    let path = binary.proof_path();
    let mut proof = Vec::new();
    let limit = Reply::MAX_DRAT_BYTES as u64 + 1;
    match File::open(&path).and_then(|file| file.take(limit).read_to_end(&mut proof)) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(format!("cannot read {}: {error}", path.display()))
        }
        _ => Ok(Reply::drat(proof)),
    }
}

/// Refuses a command that writes another format or none, since each of its `unsat` answers would be a finding.
pub fn probe(binary: &Binary, language: Language) -> Result<(), String> {
    if language != Language::Dimacs {
        return Err(format!("{PROOF} is for DRAT, which proves no QBF"));
    }
    // Unit propagation alone does not refute all eight clauses over three variables.
    let clause = |signs: i32| [1, 2, 3].map(|v| if signs >> (v - 1) & 1 == 1 { -v } else { v });
    let formula = Program::from_clauses((0..8).map(clause));
    let input = Input::new(language, &formula.to_string());
    binary.run(&input, Timeouts::PROBE, &mut |_| {})?;
    let call = formula.calls.len() - 1;
    let replies = [Reply::Answer(Answer::Unsat), read(binary)?];
    let events = replies.map(|reply| Event { call, reply });
    match Sat::judge(&formula, &events, &Profile::default(), &mut NoReference).failure {
        Some(failure) => Err(format!(
            "it writes no DRAT refutation of a trivial formula to {PROOF}: {}",
            failure.title
        )),
        None => Ok(()),
    }
}
