//! The page of `squall perf`.

use super::chart::{Across, curve, curves};
use super::markup::{Text, count, note};
use super::{document, listed, save};
use crate::perf::{Record, SUITE, Unit};
use anyhow::Result;
use std::path::{Path, PathBuf};

pub fn write(dir: &Path, record: &Record) -> Result<PathBuf> {
    let (solvers, scale) = (&record.comparison.solvers, record.comparison.scale);
    let warning = record.warning.as_ref().map_or(String::new(), |text| {
        format!("<p class=warning>{}</p>\n", Text(text))
    });
    let facts = format!(
        "Against {}, in {}: {} tests in {:.0} s, and a margin of {}.",
        solvers[1..].join(", "),
        record.comparison.shape.logic,
        count(record.tests),
        record.elapsed_s,
        scale.show(record.margin)
    );
    save(dir, |findings| {
        let sections = [
            ("Findings", listed(findings)),
            ("Constructs", ranking(record)),
            ("Margin over time", margin(record)),
            ("Cactus plot", cactus(record)),
        ];
        document(
            &format!("Squall on the speed of {}", solvers[0]),
            &(warning + &note(&facts)),
            &sections,
        )
    })
}

/// Charts show whole numbers.
fn axis(record: &Record) -> (&'static str, impl Fn(f64) -> u64) {
    let (name, factor) = match record.comparison.scale.unit {
        Unit::Seconds => ("milliseconds", 1e3),
        Unit::Work => ("hundredths of a unit of work", 1e2),
    };
    (name, move |cost| (cost * factor) as u64)
}

fn ranking(record: &Record) -> String {
    let rows = record.ranking.iter().map(|rank| {
        let [low, mean, high] = [rank.low, rank.mean, rank.high].map(|chance| 100.0 * chance);
        format!(
            "<div class=rank><code>{}</code><span><i style='left:{low:.1}%;width:{:.1}%'></i><b style='left:{mean:.1}%'></b>\
             </span><small>{mean:.0}% ({low:.0} to {high:.0}), {} of {}</small></div>\n",
            Text(&rank.construct),
            high - low,
            rank.arm.wins,
            u64::from(rank.arm.wins) + u64::from(rank.arm.losses),
        )
    });
    note("The chance that a construct widens the margin, with its 90% interval, and its wins.")
        + &String::from_iter(rows)
}

fn margin(record: &Record) -> String {
    let ((unit, whole), mut points) = (axis(record), vec![(0.0, 0)]);
    for &(at, margin) in record
        .history
        .iter()
        .chain([&(record.elapsed_s, record.margin)])
    {
        points.extend([(at, points[points.len() - 1].1), (at, whole(margin))]);
    }
    note(&format!(
        "The PAR-2 margin of the best {SUITE} inputs, in {unit}."
    )) + &curve("Margin over time", &points)
}

fn cactus(record: &Record) -> String {
    let ((unit, whole), solvers) = (axis(record), &record.comparison.solvers);
    let solved = |solver: usize| {
        let costs = record.inputs.iter().map(|input| input.costs[solver]);
        let mut costs = Vec::from_iter(
            costs
                .filter(|&cost| cost <= record.comparison.scale.limit)
                .map(&whole)
                .chain([0]),
        );
        costs.sort_unstable();
        Vec::from_iter((0..).map(f64::from).zip(costs))
    };
    let series = Vec::from_iter((0..solvers.len()).map(solved));
    let keys = solvers
        .iter()
        .zip(&series)
        .enumerate()
        .map(|(index, (name, points))| {
            format!(
                "<span class='series s{index}'><i></i>{} solves {}</span>",
                Text(name),
                points.len() - 1
            )
        });
    let about = format!(
        "How many of the best {} inputs each solver answers within so many {unit} each.",
        record.inputs.len()
    );
    let plot = curves(
        "Cactus plot",
        Across::Counts,
        &Vec::from_iter(series.iter().map(Vec::as_slice)),
    );
    format!(
        "{}{plot}<div class=legend>{}</div>\n",
        note(&about),
        String::from_iter(keys)
    )
}
