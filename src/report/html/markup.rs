//! The one way by which text gets into the page.

use std::fmt::{self, Display, Write};

/// Shows a value as text, in an element or a quoted attribute.
pub struct Text<T>(pub T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            '\n' | '\t' => f.write_char(c),
            // XML allows none of these.
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                f.write_char(char::REPLACEMENT_CHARACTER)
            }
            _ => f.write_char(c),
        })
    }
}

/// With a comma before each three digits.
pub fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// The first column names the row, and the others are figures.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let cells = |tag: &str, row: [String; N]| {
        row.map(|cell| format!("<{tag}>{}</{tag}>", Text(cell)))
            .concat()
    };
    let body = String::from_iter(
        rows.into_iter()
            .map(|row| format!("<tr>{}</tr>\n", cells("td", row))),
    );
    format!(
        "<div class=wide><table>\n<tr>{}</tr>\n{body}</table></div>\n",
        cells("th", headings.map(String::from))
    )
}

pub fn note(text: &str) -> String {
    format!("<p class=note>{}</p>\n", Text(text))
}
