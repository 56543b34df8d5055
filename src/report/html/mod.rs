//! Writes `report.html`, one page that needs no script and no network. It links to the files of the findings.
//!
//! All text goes through `maud`, which escapes it, since much of it comes from solvers and inputs.

mod campaign;
mod chart;
mod findings;
mod parts;
pub mod perf;

pub use campaign::write;

use crate::base::write_atomic;
use anyhow::Result;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::path::{Path, PathBuf};

/// A heading and what stands under it. A section with an empty body is left out.
type Section = (&'static str, Markup);

/// A whole page. `lead` stands between the title and the sections.
fn page(title: &str, lead: Markup, sections: &[Section]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            meta name="viewport" content="width=device-width";
            title { (title) }
            style { (PreEscaped(include_str!("style.css"))) }
            h1 { (title) }
            (lead)
            @for (heading, body) in sections {
                @if !body.0.is_empty() {
                    h2 id=(anchor(heading)) { (heading) }
                    (body)
                }
            }
        }
    };
    // HTML does not allow control characters, and a solver's output may hold them.
    let is_forbidden = |c: char| c.is_control() && !c.is_ascii_whitespace();
    page.0.replace(is_forbidden, "\u{fffd}") + "\n"
}

/// The id of the section with this heading.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(',', "").replace(' ', "-")
}

/// Writes the page into the directory `dir`, and gives its path.
fn save(dir: &Path, page: &str) -> Result<PathBuf> {
    let path = dir.join("report.html");
    write_atomic(&path, page)?;
    Ok(path)
}
