//! Curves, as inline SVG.

use super::markup::count;
use std::time::Duration;

const WIDTH: f64 = 860.0;
const HEIGHT: f64 = 220.0;
/// Steps of the time axis, in seconds.
const TIME_STEPS: [u64; 15] = [
    1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400,
];
const MOST_TICKS: f64 = 7.0;

/// `points` are seconds and counts, in the order of time.
pub fn curve(label: &'static str, points: &[(f64, u64)]) -> String {
    curves(label, Across::Time, &[points])
}

#[derive(PartialEq)]
pub enum Across {
    Time,
    Counts,
}

/// Curve number `n` has the class `s{n}`.
pub fn curves(label: &'static str, across: Across, series: &[&[(f64, u64)]]) -> String {
    let points = || series.iter().copied().flatten();
    let end = points().map(|point| point.0).fold(1.0, f64::max);
    let highest = points().map(|point| point.1).fold(1, u64::max) as f64;
    let count_step = round_step(highest);
    let top = (highest / count_step).ceil() * count_step;
    let time_step = TIME_STEPS
        .iter()
        .map(|&step| step as f64)
        .find(|step| end / step <= MOST_TICKS);
    let time_step = time_step.unwrap_or_else(|| round_step(end / 86400.0) * 86400.0);
    let time_step = if across == Across::Time {
        time_step
    } else {
        round_step(end)
    };
    let (x, y) = (
        |seconds: f64| seconds / end * WIDTH,
        |count: f64| HEIGHT - count / top * HEIGHT,
    );

    let mut marks = String::new();
    for level in ticks(count_step, top) {
        let (y, text) = (y(level), count(level as u64));
        marks += &format!(
            "<path class=grid d='M0 {y:.1}H{WIDTH}'/><text x=-8 y={y:.1} dy=4 text-anchor=end>{text}</text>\n"
        );
    }
    for time in ticks(time_step, end) {
        let text = match across {
            Across::Time => {
                humantime::format_duration(Duration::from_secs(time as u64)).to_string()
            }
            Across::Counts => count(time as u64),
        };
        marks += &format!(
            "<text x={:.1} y={HEIGHT} dy=20 text-anchor=middle>{text}</text>\n",
            x(time)
        );
    }
    for (index, points) in series.iter().enumerate() {
        let line = String::from_iter(
            points
                .iter()
                .map(|&(time, count)| format!("{:.1},{:.1} ", x(time), y(count as f64))),
        );
        marks += &format!("<polyline class=s{index} points='{line}'/>\n");
    }
    let (width, height) = (WIDTH + 110.0, HEIGHT + 40.0);
    format!(
        "<svg viewBox='-80 -12 {width} {height}' role=img aria-label='{label}'>\n{marks}</svg>\n"
    )
}

/// 1, 2 or 5 times a power of ten.
fn round_step(range: f64) -> f64 {
    let power = 10f64.powf((range / MOST_TICKS).log10().floor()).max(1.0);
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|step| range / step <= MOST_TICKS)
        .unwrap_or(10.0 * power)
}

fn ticks(step: f64, end: f64) -> impl Iterator<Item = f64> {
    (0..=MOST_TICKS as u32)
        .map(move |index| f64::from(index) * step)
        .filter(move |tick| *tick <= end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_have_round_steps_and_the_curve_fills_them() {
        let svg = curve("edges", &[(0.0, 0), (600.0, 140_000)]);
        assert!(
            svg.contains(">140,000<") && svg.contains(">20,000<") && svg.contains(">2m<"),
            "{svg}"
        );
        assert!(svg.contains("points='0.0,220.0 860.0,0.0 '"), "{svg}");
        assert!(!curve("edges", &[]).contains("NaN"));
    }
}
