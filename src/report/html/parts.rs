//! Small pieces of markup that several sections use.

use maud::{Markup, html};

/// The number with a comma before each three digits.
pub fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// A table whose first column names the row, and whose other columns are figures.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Markup {
    html! {
        div.wide {
            table {
                tr { @for heading in headings { th { (heading) } } }
                @for row in rows {
                    tr { @for cell in row { td { (cell) } } }
                }
            }
        }
    }
}

/// A paragraph in small print.
pub fn note(text: &str) -> Markup {
    html! { p.note { (text) } }
}
