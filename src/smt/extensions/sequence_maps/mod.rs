//! Maps and left folds over sequences. The forms that end in `i` also pass each element's position, counted from an
//! operand.

use super::{Evaluation, Extension, operator, parts};
use crate::smt::Value;

pub static SEQUENCE_MAPS: Extension = Extension {
    sorts: &[],
    operators: &[
        operator("seq.map", "(-> A B) (Seq A) (Seq B)", |x, function| {
            let images = parts(x[0]).iter().map(|element| function.call(&[element]));
            images.collect::<Option<_>>().map(Value::Seq)
        }),
        operator(
            "seq.mapi",
            "(-> Int A B) Int (Seq A) (Seq B)",
            |x, function| {
                let image = |(at, element)| function.call(&[&position(x[0], at)?, element]);
                let images = parts(x[1]).iter().enumerate().map(image);
                images.collect::<Option<_>>().map(Value::Seq)
            },
        ),
        operator("seq.foldl", "(-> B A B) B (Seq A) B", |x, function| {
            let step = |so_far: Value, element| function.call(&[&so_far, element]);
            parts(x[1]).iter().try_fold(x[0].clone(), step)
        })
        .also_named(&["seq.fold_left"]),
        operator(
            "seq.foldli",
            "(-> Int B A B) Int B (Seq A) B",
            fold_with_positions,
        )
        .also_named(&["seq.fold_lefti"]),
    ],
};

fn position(first: &Value, offset: usize) -> Option<Value> {
    match first {
        Value::Int(first) => Some(Value::Int(first + offset)),
        _ => None,
    }
}

fn fold_with_positions(operands: &[&Value], function: &mut dyn Evaluation) -> Option<Value> {
    let mut so_far = operands[1].clone();
    for (at, element) in parts(operands[2]).iter().enumerate() {
        so_far = function.call(&[&position(operands[0], at)?, &so_far, element])?;
    }
    Some(so_far)
}

#[cfg(test)]
mod tests {
    use crate::smt::extensions::tests::assert_true;

    #[test]
    fn elements_are_taken_from_the_left() {
        let digits = "(seq.++ (seq.unit 1) (seq.unit 2))";
        assert_true(&[
            &format!("(= 912 (seq.foldl (lambda ((n Int) (e Int)) (+ (* 10 n) e)) 9 {digits}))"),
            &format!(
                "(= 17 (seq.foldli (lambda ((i Int) (n Int) (e Int)) (+ n (* i e))) 5 0 {digits}))"
            ),
            &format!("(= 12 (seq.nth (seq.mapi (lambda ((i Int) (e Int)) (* i e)) 5 {digits}) 1))"),
            &format!("(seq.nth (seq.map (lambda ((e Int)) (> e 1)) {digits}) 1)"),
        ]);
    }
}
