//! Reads the steps of a DRAT proof, in its text form or its binary form.

use crate::sat::Lit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Add,
    Delete,
}

/// The rule that a proof breaks when it cannot be read.
type Result<T> = std::result::Result<T, &'static str>;

const NOT_DRAT: &str = "the proof is not in the DRAT format";
const CUT_SHORT: &str = "a step is cut short";

pub struct Reader<'a> {
    rest: &'a [u8],
    is_binary: bool,
}

impl Reader<'_> {
    pub fn new(proof: &[u8]) -> Reader<'_> {
        Reader {
            rest: proof,
            // Each binary step ends in this byte, and text never holds it.
            is_binary: proof.contains(&0),
        }
    }

    /// Reads the next step, and puts its literals into `lits`. Gives `None` at the end of the proof.
    pub fn step(&mut self, lits: &mut Vec<Lit>) -> Result<Option<Action>> {
        lits.clear();
        let Some(action) = self.action()? else {
            return Ok(None);
        };
        loop {
            let number = match self.is_binary {
                true => self.binary_number()?,
                false => self.text_number()?,
            };
            match number {
                0 => return Ok(Some(action)),
                Lit::MIN => return Err(NOT_DRAT),
                lit => lits.push(lit),
            }
        }
    }

    fn action(&mut self) -> Result<Option<Action>> {
        if self.is_binary {
            return match self.rest.split_off_first() {
                None => Ok(None),
                Some(b'a') => Ok(Some(Action::Add)),
                Some(b'd') => Ok(Some(Action::Delete)),
                Some(_) => Err(NOT_DRAT),
            };
        }
        loop {
            self.rest = self.rest.trim_ascii_start();
            match self.rest {
                [] => return Ok(None),
                [b'c', ..] => _ = self.take_until(|byte| byte == b'\n'),
                [b'd', rest @ ..] => {
                    self.rest = rest;
                    return Ok(Some(Action::Delete));
                }
                _ => return Ok(Some(Action::Add)),
            }
        }
    }

    fn take_until(&mut self, is_end: impl Fn(u8) -> bool) -> &[u8] {
        let length = self.rest.iter().position(|&byte| is_end(byte));
        let (taken, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn text_number(&mut self) -> Result<Lit> {
        self.rest = self.rest.trim_ascii_start();
        if self.rest.is_empty() {
            return Err(CUT_SHORT);
        }
        let word = str::from_utf8(self.take_until(|byte| byte.is_ascii_whitespace()));
        word.ok().and_then(|word| word.parse().ok()).ok_or(NOT_DRAT)
    }

    /// Twice the variable, plus 1 if it is negated, is written in groups of seven bits with the lowest first.
    fn binary_number(&mut self) -> Result<Lit> {
        let mut number = 0u64;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.rest.split_off_first().ok_or(CUT_SHORT)?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                let variable = Lit::try_from(number >> 1).map_err(|_| NOT_DRAT)?;
                return Ok(if number & 1 == 1 { -variable } else { variable });
            }
        }
        Err(NOT_DRAT)
    }
}
