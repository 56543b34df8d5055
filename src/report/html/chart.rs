//! Draws line charts as inline SVG.

use super::parts::count;
use maud::{Markup, html};
use std::time::Duration;

/// The size of the plotting area, without the labels.
const WIDTH: f64 = 860.0;
const HEIGHT: f64 = 220.0;
const DAY_S: f64 = 86400.0;
/// The steps that a time axis may have, in seconds. A longer axis is marked in whole days.
const TIME_STEPS: [u32; 15] = [
    1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400,
];
const MAX_TICKS: f64 = 7.0;

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: u64,
}

/// What the horizontal axis measures.
#[derive(Clone, Copy)]
pub enum XAxis {
    Seconds,
    Counts,
}

impl XAxis {
    /// The distance between two ticks on an axis that runs up to `end`.
    fn step(self, end: f64) -> f64 {
        match self {
            XAxis::Counts => round_step(end),
            XAxis::Seconds => TIME_STEPS
                .into_iter()
                .map(f64::from)
                .find(|step| end / step <= MAX_TICKS)
                .unwrap_or_else(|| round_step(end / DAY_S) * DAY_S),
        }
    }

    fn label(self, x: f64) -> String {
        match self {
            XAxis::Counts => count(x as u64),
            XAxis::Seconds => humantime::format_duration(Duration::from_secs(x as u64)).to_string(),
        }
    }
}

/// A chart with a curve for each series, whose points are in the order of `x`. Curve number `n` has the class `s{n}`.
pub fn curves(label: &str, axis: XAxis, series: &[Vec<Point>]) -> Markup {
    let points = || series.iter().flatten();
    let x_end = points().map(|point| point.x).fold(1.0, f64::max);
    let highest = points().map(|point| point.y).fold(1, u64::max) as f64;
    let y_step = round_step(highest);
    let y_end = (highest / y_step).ceil() * y_step;
    let left = |x: f64| format!("{:.1}", x / x_end * WIDTH);
    let top = |y: f64| format!("{:.1}", HEIGHT - y / y_end * HEIGHT);
    let view = format!("-80 -12 {} {}", WIDTH + 110.0, HEIGHT + 40.0);
    html! {
        svg viewBox=(view) role="img" aria-label=(label) {
            @for y in ticks(y_step, y_end) {
                path.grid d={ "M0 " (top(y)) "H" (WIDTH) } {}
                text x="-8" y=(top(y)) dy="4" text-anchor="end" { (count(y as u64)) }
            }
            @for x in ticks(axis.step(x_end), x_end) {
                text x=(left(x)) y=(HEIGHT) dy="20" text-anchor="middle" { (axis.label(x)) }
            }
            @for (index, points) in series.iter().enumerate() {
                polyline class={ "s" (index) } points={
                    @for point in points { (left(point.x)) "," (top(point.y as f64)) " " }
                } {}
            }
        }
    }
}

/// The least step of 1, 2 or 5 times a power of ten that covers `range` in `MAX_TICKS` ticks.
fn round_step(range: f64) -> f64 {
    let power = 10f64.powf((range / MAX_TICKS).log10().floor()).max(1.0);
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|step| range / step <= MAX_TICKS)
        .unwrap_or(10.0 * power)
}

fn ticks(step: f64, end: f64) -> impl Iterator<Item = f64> {
    (0..=MAX_TICKS as u32)
        .map(move |index| f64::from(index) * step)
        .filter(move |tick| *tick <= end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_have_round_steps_and_the_curve_fills_them() {
        let points = vec![
            Point { x: 0.0, y: 0 },
            Point {
                x: 600.0,
                y: 140_000,
            },
        ];
        let svg = curves("edges", XAxis::Seconds, &[points]).into_string();
        for piece in [
            ">140,000<",
            ">20,000<",
            ">2m<",
            "points=\"0.0,220.0 860.0,0.0 \"",
        ] {
            assert!(svg.contains(piece), "{piece} in {svg}");
        }
        assert!(
            !curves("edges", XAxis::Seconds, &[Vec::new()])
                .0
                .contains("NaN")
        );
    }
}
