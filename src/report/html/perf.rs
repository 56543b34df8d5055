//! The page of `squall perf`.

use super::chart::{Point, XAxis, curves};
use super::findings::Findings;
use super::parts::{count, note};
use super::{page, save};
use crate::perf::{Record, SUITE_SIZE, Unit};
use anyhow::Result;
use maud::{Markup, html};
use std::path::{Path, PathBuf};

/// Writes the page into the search's directory `dir`, and gives its path.
pub fn write(dir: &Path, record: &Record) -> Result<PathBuf> {
    let comparison = &record.comparison;
    let lead = html! {
        @if let Some(warning) = &record.warning { p.warning { (warning) } }
        (note(&format!(
            "Against {}, in {}: {} tests in {:.0} s, and a margin of {}.",
            comparison.solvers[1..].join(", "),
            comparison.shape.logic,
            count(record.tests),
            record.elapsed_s,
            comparison.scale.show(record.margin)
        )))
    };
    let mut sections = Findings::read(dir)?.sections();
    sections.extend([
        ("Constructs", ranking(record)),
        ("Margin over time", margin(record)),
        ("Cactus plot", cactus(record)),
    ]);
    let title = format!("Squall on the speed of {}", comparison.solvers[0]);
    save(dir, &page(&title, lead, &sections))
}

/// A unit of cost that is small enough for a chart, which shows whole numbers.
struct ChartUnit {
    name: &'static str,
    /// How many of them make one of the search's own units.
    factor: f64,
}

impl ChartUnit {
    fn of(record: &Record) -> ChartUnit {
        match record.comparison.scale.unit {
            Unit::Seconds => ChartUnit {
                name: "milliseconds",
                factor: 1e3,
            },
            Unit::Work => ChartUnit {
                name: "hundredths of a unit of work",
                factor: 1e2,
            },
        }
    }

    fn convert(&self, cost: f64) -> u64 {
        (cost * self.factor) as u64
    }
}

fn ranking(record: &Record) -> Markup {
    html! {
        (note("The chance that a construct slows the target down, with its 90% interval, and its wins."))
        @for rank in &record.ranking {
            @let [low, mean, high] = [rank.low, rank.mean, rank.high].map(|chance| 100.0 * chance);
            @let tries = u64::from(rank.arm.wins) + u64::from(rank.arm.losses);
            div.rank {
                code { (rank.construct) }
                span {
                    i style=(format!("left:{low:.1}%;width:{:.1}%", high - low)) {}
                    b style=(format!("left:{mean:.1}%")) {}
                }
                small { (format!("{mean:.0}% ({low:.0} to {high:.0}), {} of {tries}", rank.arm.wins)) }
            }
        }
    }
}

/// A step curve, since the margin changes only when an input is replaced.
fn margin(record: &Record) -> Markup {
    let unit = ChartUnit::of(record);
    let mut y = 0;
    let mut points = vec![Point { x: 0.0, y }];
    for &(x, margin) in record
        .history
        .iter()
        .chain([&(record.elapsed_s, record.margin)])
    {
        points.push(Point { x, y });
        y = unit.convert(margin);
        points.push(Point { x, y });
    }
    html! {
        (note(&format!("The PAR-2 margin of the best {SUITE_SIZE} inputs, in {}.", unit.name)))
        (curves("Margin over time", XAxis::Seconds, &[points]))
    }
}

fn cactus(record: &Record) -> Markup {
    let unit = ChartUnit::of(record);
    let solvers = &record.comparison.solvers;
    let curve_of = |solver: usize| {
        let costs = record.inputs.iter().map(|input| input.costs[solver]);
        let solved = costs.filter(|&cost| cost <= record.comparison.scale.limit);
        let mut costs = Vec::from_iter(solved.map(|cost| unit.convert(cost)).chain([0]));
        costs.sort_unstable();
        Vec::from_iter((0..).map(f64::from).zip(costs).map(|(x, y)| Point { x, y }))
    };
    let series = Vec::from_iter((0..solvers.len()).map(curve_of));
    html! {
        p.note {
            "How many of the best " (record.inputs.len()) " inputs each solver answers within so many "
            (unit.name) " each."
        }
        (curves("Cactus plot", XAxis::Counts, &series))
        div.legend {
            @for (index, name) in solvers.iter().enumerate() {
                span class={ "series s" (index) } { i {} (name) " solves " (series[index].len() - 1) }
            }
        }
    }
}
