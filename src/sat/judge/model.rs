//! Evaluates clauses under a partial assignment.

use crate::sat::Lit;

pub struct Model {
    /// By variable: 1, -1, or 0 if it has no value.
    values: Vec<i8>,
}

impl Model {
    /// Makes a model of true literals, without variables above `max_variable`. The error is a
    /// literal whose variable has both values.
    pub fn new(lits: &[Lit], max_variable: Lit) -> Result<Model, Lit> {
        let mut values = vec![0; max_variable as usize + 1];
        for &lit in lits.iter().filter(|&&lit| lit != 0) {
            let sign = lit.signum() as i8;
            if values
                .get_mut(lit.unsigned_abs() as usize)
                .is_some_and(|old| std::mem::replace(old, sign) == -sign)
            {
                return Err(lit);
            }
        }
        Ok(Model { values })
    }

    /// 1 if the literal is true, -1 if it is false, and 0 if its variable has no value.
    pub fn value(&self, lit: Lit) -> i8 {
        self.values
            .get(lit.unsigned_abs() as usize)
            .map_or(0, |value| value * lit.signum() as i8)
    }

    /// Whether the clause is true however the open variables are set.
    pub fn satisfies(&self, clause: &[Lit]) -> bool {
        clause.iter().any(|&lit| self.value(lit) > 0)
            || clause.iter().any(|lit| clause.contains(&-lit))
    }

    pub fn lits(&self) -> Vec<Lit> {
        (0..)
            .zip(&self.values)
            .map(|(variable, &value)| variable * Lit::from(value))
            .filter(|&lit| lit != 0)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_open_variable_satisfies_only_a_tautology() {
        let model = Model::new(&[1, -3, 99, Lit::MIN], 3).unwrap();
        assert!(model.satisfies(&[2, -3]) && model.satisfies(&[2, -2]));
        assert!(!model.satisfies(&[-1, 2]) && !model.satisfies(&[-2]) && !model.satisfies(&[]));
        assert_eq!(model.lits(), [1, -3]);
        assert_eq!(Model::new(&[1, -1], 3).err(), Some(-1));
    }
}
