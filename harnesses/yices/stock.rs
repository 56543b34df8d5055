//! Writes a program for `yices-smt2`, which names its options otherwise than the API does.

use super::setup::{MCSAT, checks_once};
use crate::harnesses::{BinaryInvocation, Library};
use crate::smt::logic::Logic;
use crate::smt::{Program, print};

pub fn stock(program: &Program, library: Option<&Library>) -> BinaryInvocation {
    let mut stock = BinaryInvocation::new("yices-smt2", library);
    let mut is_incremental = !checks_once(program);
    let mut program = program.clone();
    let mut commands = String::new();
    for (name, value) in std::mem::take(&mut program.setup.options) {
        let name = match name.as_str() {
            "mode" => {
                is_incremental = true;
                continue;
            }
            engine if engine == MCSAT.0 => {
                stock
                    .flags
                    .extend((value == MCSAT.1).then(|| "--mcsat".into()));
                continue;
            }
            "assert-ite-bounds" => {
                stock.needs_api = true;
                continue;
            }
            "eager-arith-lemmas" => "eager-lemmas",
            "optimistic-final-check" => "optimistic-fcheck",
            name => name,
        };
        commands += &format!("(set-option :yices-{name} {value})\n");
    }
    // It takes `ALL` for linear arithmetic unless it is told the engine.
    let logic = Logic::declared(&program);
    if logic.nonlinear && logic.name() == "ALL" && stock.flags.is_empty() {
        stock.flags.push("--mcsat".into());
    }
    if is_incremental {
        stock.flags.push("--incremental".into());
    }
    // It takes its own options only once the logic is set.
    let mut text = String::new();
    for line in print::program(&program).split_inclusive('\n') {
        text += line;
        if line.starts_with("(set-logic ") {
            text += &commands;
        }
    }
    stock.text = Some(text);
    stock
}
