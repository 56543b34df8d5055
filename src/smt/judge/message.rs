//! Turns a solver's message into a text that is the same for every input with that fault, for use in a finding's key.

/// How many words of a message are kept.
const MAX_WORDS: usize = 16;

/// The first line of a message, with `_` for whatever may come from the input: numbers, numbered names, quotations and
/// terms.
pub fn without_input(message: &str) -> String {
    let mut line = message.trim().lines().next().unwrap_or_default();
    for wrapper in ["(error \"", "("] {
        line = line.strip_prefix(wrapper).unwrap_or(line);
    }
    // Each quotation and each term becomes a digit here, and each word with a digit becomes `_` below.
    let mut kept = String::new();
    let mut depth = 0usize;
    let mut open_quote = None;
    let mut previous = ' ';
    for letter in line.trim_end_matches([')', '"']).chars() {
        match letter {
            _ if open_quote.is_some() => open_quote = open_quote.filter(|&quote| quote != letter),
            '\'' | '"' | '|' if !previous.is_alphanumeric() => {
                open_quote = Some(letter);
                kept.push('0');
            }
            '(' => {
                depth += 1;
                kept.push('0');
            }
            ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 => kept.push(letter),
            _ => {}
        }
        previous = letter;
    }
    let has_digit = |word: &str| word.contains(|c: char| c.is_ascii_digit());
    let mut words = Vec::from_iter(
        kept.split_whitespace()
            .map(|word| if has_digit(word) { "_" } else { word }),
    );
    words.dedup();
    words.truncate(MAX_WORDS);
    words.join(" ")
}
