//! Decides where each shared term is printed, once.
//!
//! A closed term that several commands use becomes a definition. Any other gets a `let`: at the top of its command
//! if it is closed, else just inside the binder of its innermost variable. Text cannot share a term across a pattern,
//! a recursive body, or two binders of one variable, so each of those gets a copy.

use crate::smt::{Head, Program, SymbolId, TermId, Value};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A place where a `let` can stand. An inner place has a higher number than those around it.
pub type Place = u32;
const NOWHERE: Place = 0;
/// Marks a node that several commands use.
const MANY: Place = Place::MAX;

/// A use of a node, and the place in front of it, if there is one.
#[derive(Clone, Copy)]
pub struct Edge {
    pub node: u32,
    pub place: Place,
}

/// A term as it is printed. Operands come before their users.
pub struct Node {
    pub term: TermId,
    operands: Range<u32>,
    /// Where its `let` stands, if it gets one.
    home: Place,
    uses: u32,
    /// The number in its name, if it has one.
    pub name: Option<u32>,
    /// How many names deep it is. Those of equal height can share one `let`.
    pub height: u32,
}

/// Says which shared terms get a name, and where each is bound.
pub struct LetPlan<'a> {
    program: &'a Program,
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
    roots: Vec<Edge>,
    places: Place,
    known: FxHashMap<(TermId, Place), u32>,
    long_literals: FxHashMap<(&'a Value, Place), u32>,
    /// Where each variable in scope is bound.
    binders: FxHashMap<SymbolId, Place>,
    /// The nodes that become definitions, in order.
    pub definitions: Vec<Edge>,
    /// The nodes that are bound at each place, by height.
    pub lets: FxHashMap<Place, Vec<u32>>,
    /// How many names are given.
    pub names: u32,
}

enum Step<'a> {
    /// A term, the place that it cannot be shared beyond, and the place in front of it.
    Visit(TermId, Place, Place),
    /// A term whose operands are done, its home, and the place in front of it.
    Build(TermId, Place, Place),
    /// Like `Visit`, in a new place that binds these variables.
    Within(TermId, Place, &'a [SymbolId]),
    /// Like `Visit`, for a term that shares nothing with the others.
    Copy(TermId),
    /// Gives a variable back the binder that it had before.
    Restore(SymbolId, Option<Place>),
}

/// Whether a literal is long enough to be worth a name when it is used twice.
fn is_long(value: &Value) -> bool {
    match value {
        Value::Int(number) => number.bits() > 256,
        Value::Real(number) => number.numer().bits() + number.denom().bits() > 256,
        Value::BitVec(_, bits) => bits.bits() > 256,
        Value::Float(format, _) => format.significand > 128,
        Value::String(codes) => codes.len() > 64,
        _ => false,
    }
}

impl<'a> LetPlan<'a> {
    pub fn new(program: &'a Program) -> LetPlan<'a> {
        LetPlan {
            program,
            nodes: Vec::new(),
            edges: Vec::new(),
            roots: Vec::new(),
            places: NOWHERE,
            known: FxHashMap::default(),
            long_literals: FxHashMap::default(),
            binders: FxHashMap::default(),
            definitions: Vec::new(),
            lets: FxHashMap::default(),
            names: 0,
        }
    }

    pub fn operands(&self, node: u32) -> &[Edge] {
        let range = &self.nodes[node as usize].operands;
        &self.edges[range.start as usize..range.end as usize]
    }

    fn place(&mut self) -> Place {
        self.places += 1;
        self.places
    }

    /// Adds a term of a command, or the body of a definition. One that `is_isolated` shares no
    /// subterm with any other.
    pub fn root(&mut self, id: TermId, parameters: &'a [SymbolId], is_isolated: bool) -> Edge {
        let outermost = if is_isolated {
            self.places + 1
        } else {
            NOWHERE
        };
        let mut steps = vec![Step::Within(id, outermost, parameters)];
        let mut done = Vec::new();
        while let Some(step) = steps.pop() {
            match step {
                Step::Visit(id, outermost, place) => {
                    self.visit(id, outermost, place, &mut steps, &mut done)
                }
                Step::Build(id, home, place) => {
                    let start = self.edges.len() as u32;
                    self.edges
                        .extend(done.drain(done.len() - self.program[id].operands.len()..));
                    let node = self.nodes.len() as u32;
                    let operands = start..self.edges.len() as u32;
                    self.nodes.push(Node {
                        term: id,
                        operands,
                        home,
                        uses: 1,
                        name: None,
                        height: 0,
                    });
                    self.known.insert((id, home), node);
                    done.push(Edge { node, place });
                }
                Step::Within(id, outermost, variables) => {
                    let place = self.place();
                    steps.extend(
                        variables
                            .iter()
                            .map(|&own| Step::Restore(own, self.binders.insert(own, place))),
                    );
                    steps.push(Step::Visit(id, outermost, place));
                }
                Step::Copy(id) => steps.push(Step::Within(id, self.places + 1, &[])),
                Step::Restore(variable, Some(place)) => drop(self.binders.insert(variable, place)),
                Step::Restore(variable, None) => drop(self.binders.remove(&variable)),
            }
        }
        self.roots.push(done[0]);
        done[0]
    }

    fn visit(
        &mut self,
        id: TermId,
        outermost: Place,
        place: Place,
        steps: &mut Vec<Step<'a>>,
        done: &mut Vec<Edge>,
    ) {
        let term = &self.program[id];
        let home = term
            .free
            .iter()
            .filter_map(|variable| self.binders.get(variable).copied())
            .fold(outermost, Place::max);
        let mut known = self.known.get(&(id, home)).copied();
        // The reader has one term for equal literals.
        if let (None, Head::Literal(value)) = (known, &term.head)
            && is_long(value)
        {
            let node = *self
                .long_literals
                .entry((value, home))
                .or_insert(self.nodes.len() as u32);
            self.known.insert((id, home), node);
            known = Some(node).filter(|&node| (node as usize) < self.nodes.len());
        }
        if let Some(node) = known {
            self.nodes[node as usize].uses += 1;
            return done.push(Edge { node, place });
        }
        steps.push(Step::Build(id, home, place));
        steps.extend(term.operands.iter().enumerate().rev().map(
            |(at, &operand)| match term.head {
                Head::Quantifier(_) if at > 0 => Step::Copy(operand),
                _ if term.head.binds(at).is_empty() => Step::Visit(operand, outermost, NOWHERE),
                _ => Step::Within(operand, outermost, term.head.binds(at)),
            },
        ));
    }

    fn needs_name(&self, node: &Node) -> bool {
        let term = &self.program[node.term];
        node.uses > 1
            && (!term.operands.is_empty()
                || matches!(&term.head, Head::Literal(value) if is_long(value)))
    }

    /// Names the shared nodes, once all roots are in.
    pub fn finish(&mut self) {
        // For each node, the place at the top of the one command that it is printed in.
        let mut owners = vec![NOWHERE; self.nodes.len()];
        let claim = |owner: &mut Place, by: Place| {
            *owner = if *owner == NOWHERE || *owner == by {
                by
            } else {
                MANY
            }
        };
        for root in self.roots.iter() {
            claim(&mut owners[root.node as usize], root.place);
        }
        for index in (0..self.nodes.len()).rev() {
            let mut owner = owners[index];
            if owner == MANY && self.needs_name(&self.nodes[index]) {
                owner = self.place();
                self.definitions.push(Edge {
                    node: index as u32,
                    place: owner,
                });
            } else if self.nodes[index].home == NOWHERE {
                self.nodes[index].home = owner;
            }
            for edge in self.operands(index as u32).iter() {
                claim(&mut owners[edge.node as usize], owner);
            }
        }
        self.definitions.reverse();

        for index in 0..self.nodes.len() {
            let operands = self
                .operands(index as u32)
                .iter()
                .map(|edge| &self.nodes[edge.node as usize]);
            let height = operands
                .map(|node| node.height + u32::from(node.name.is_some() && node.home != NOWHERE))
                .max();
            let named = self.needs_name(&self.nodes[index]);
            let node = &mut self.nodes[index];
            node.height = height.unwrap_or(0);
            if named {
                node.name = Some(self.names);
                self.names += 1;
                if node.home != NOWHERE {
                    self.lets.entry(node.home).or_default().push(index as u32);
                }
            }
        }
        for nodes in self.lets.values_mut() {
            nodes.sort_by_key(|&node| self.nodes[node as usize].height);
        }
    }
}
