//! Shows the results of a campaign or a `perf` search: on a terminal, as an HTML page, and as files for a CI job.

mod annotations;
pub mod ci;
pub mod coverage;
pub mod html;
pub mod junit;
pub mod live;
pub mod perf;
pub mod summary;
pub mod terminal;

/// `part` as a percentage of `whole`; 0 if the whole is 0.
fn percent(part: f64, whole: f64) -> f64 {
    if whole > 0.0 {
        100.0 * part / whole
    } else {
        0.0
    }
}
