//! Writes the values in a model of Yices's as SMT-LIB text. Its API gives them as nodes of a graph.

use super::api::{Api, Model, Term, Vector, length, unless_code};
use crate::harnesses::ffi::Result;

/// A `yval_t`: the node's index, and one of the tags below.
type Node = [i32; 2];

const BOOLEAN: i32 = 1;
const RATIONAL: i32 = 2;
const BIT_VECTOR: i32 = 4;
const MEMBER: i32 = 5;
const FUNCTION: i32 = 7;

/// `EVAL_UNKNOWN_TERM` and `EVAL_FAILED`: the model does not fix the value, as for a division by zero.
const NO_VALUE: [i32; 2] = [600, 605];
/// `YVAL_OVERFLOW`.
const TOO_LARGE: [i32; 1] = [801];
/// Text that reads as no value, so that the term counts as left out of the model.
const UNKNOWN: &str = "unknown";
/// The width and height of the area that Yices may print in.
const UNBOUNDED: u32 = i32::MAX as u32;

impl Api<'_> {
    /// The last recorded call gives Yices's own text for the value, or for the whole model if the value has none.
    pub fn value_text(&self, model: Model, term: Term) -> Result<String> {
        let mut node = Node::default();
        unless_code(&NO_VALUE, self.yices_get_value(model, term, &mut node))?;
        if matches!(node[1], BOOLEAN | RATIONAL | BIT_VECTOR | MEMBER) {
            let constant = self.yices_get_value_as_term(model, term)?;
            let printed = self.take(self.yices_term_to_string(constant, UNBOUNDED, 1, 0)?)?;
            // Only this text has a number of any size without a call of GMP's.
            if node[1] == RATIONAL {
                return Ok(rational_text(&printed));
            }
        } else if self.session.is_recording() {
            self.take(self.yices_model_to_string(model, UNBOUNDED, UNBOUNDED, 0)?)?;
        }
        self.session.unrecorded(|| self.node_text(model, &node))
    }

    fn node_text(&self, model: Model, node: &Node) -> Result<String> {
        Ok(match node[1] {
            BOOLEAN => {
                let mut truth = [0];
                self.yices_val_get_bool(model, node, &mut truth)?;
                (truth[0] != 0).to_string()
            }
            RATIONAL => {
                let mut numerator = [0];
                let mut denominator = [0];
                let read =
                    self.yices_val_get_rational64(model, node, &mut numerator, &mut denominator);
                match unless_code(&TOO_LARGE, read)? {
                    Some(_) => rational_text(&format!("{}/{}", numerator[0], denominator[0])),
                    None => UNKNOWN.into(),
                }
            }
            BIT_VECTOR => {
                let mut bits = vec![0; self.yices_val_bitsize(model, node)? as usize];
                self.yices_val_get_bv(model, node, &mut bits)?;
                let digits = String::from_iter(bits.iter().rev().map(i32::to_string));
                format!("#b{digits}")
            }
            MEMBER => {
                let mut member = [0];
                self.yices_val_get_scalar(model, node, &mut member, &mut [0])?;
                format!("@{}", member[0])
            }
            FUNCTION => self.array_text(model, node)?,
            _ => UNKNOWN.into(),
        })
    }

    /// Only an array has a function as its value, so each entry has one argument.
    fn array_text(&self, model: Model, node: &Node) -> Result<String> {
        let mut default = Node::default();
        let mut vector: Vector = [std::ptr::null(); 2];
        self.yices_init_yval_vector(&mut vector)?;
        self.yices_val_expand_function(model, node, &mut default, &mut vector)?;
        // SAFETY: the vector holds this many nodes, of two numbers each.
        let entries: Vec<i32> =
            unsafe { self.session.items(vector[1].cast(), 2 * length(&vector)) };
        self.yices_delete_yval_vector(&mut vector)?;
        let mut array = format!("(const {})", self.node_text(model, &default)?);
        for entry in entries.chunks(2) {
            let mut index = Node::default();
            let mut element = Node::default();
            self.yices_val_expand_mapping(model, entry, &mut index, &mut element)?;
            let index = self.node_text(model, &index)?;
            array = format!(
                "(store {array} {index} {})",
                self.node_text(model, &element)?
            );
        }
        Ok(array)
    }
}

/// Rewrites a number such as `-1/3` in SMT-LIB's syntax.
fn rational_text(number: &str) -> String {
    if let Some(magnitude) = number.strip_prefix('-') {
        return format!("(- {})", rational_text(magnitude));
    }
    match number.split_once('/') {
        Some((whole, "1")) => whole.into(),
        Some((numerator, denominator)) => format!("(/ {numerator} {denominator})"),
        None => number.into(),
    }
}
