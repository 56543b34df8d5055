//! Splits SMT-LIB text into tokens. Lines are counted only when there is something to report.

use super::ParseResult;
use crate::base::InputError;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Open,
    Close,
    /// A simple symbol, a reserved word or a number.
    Word(&'a str),
    /// A quoted symbol, without its bars.
    Quoted(&'a str),
    /// A keyword, without its colon.
    Keyword(&'a str),
    /// A string literal, without its quotes and with its escapes still in it.
    Text(&'a str),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Token::Open => f.write_str("`(`"),
            Token::Close => f.write_str("`)`"),
            Token::Word(word) | Token::Quoted(word) => f.write_str(&quote(word)),
            Token::Keyword(word) => write!(f, "the keyword {}", quote(word)),
            Token::Text(_) => f.write_str("a string"),
            Token::End => f.write_str("nothing more"),
        }
    }
}

/// A word of the file as a message shows it: in backticks, short, and without control characters.
pub fn quote(word: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    let printable = word.chars().map(|c| if c.is_control() { '?' } else { c });
    let start = String::from_iter(printable.take(MAX_CHARACTERS));
    let ellipsis = word.chars().nth(MAX_CHARACTERS).map_or("", |_| "...");
    format!("`{start}{ellipsis}`")
}

/// Whether `c` is white space, a byte-order mark, a zero-width space or DOS's end-of-file mark.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

#[derive(Clone, Default)]
pub struct Lexer<'a> {
    text: &'a str,
    position: usize,
    /// Where the last token starts.
    pub start: usize,
    /// Where the current command starts.
    command_start: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Lexer<'a> {
        Lexer {
            text,
            ..Lexer::default()
        }
    }

    pub fn begin_command(&mut self) {
        self.command_start = self.start;
    }

    /// An error on the line of the last token.
    pub fn error(&self, cause: impl Into<String>) -> InputError {
        self.error_at(self.start, cause)
    }

    fn error_at(&self, position: usize, cause: impl Into<String>) -> InputError {
        let count = |end: u8| {
            self.text.as_bytes()[..position]
                .iter()
                .filter(|&&byte| byte == end)
                .count()
        };
        InputError {
            line: 1 + count(b'\n').max(count(b'\r')),
            cause: cause.into(),
        }
    }

    pub fn fail<T>(&self, cause: impl Into<String>) -> ParseResult<T> {
        Err(self.error(cause))
    }

    pub fn expected<T>(&self, what: &str, found: Token) -> ParseResult<T> {
        if found == Token::End {
            return Err(self.error_at(
                self.command_start,
                format!("this command is cut short: expected {what}"),
            ));
        }
        self.fail(format!("expected {what}, found {found}"))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    /// Skips white space, and then one comment if there is one. Gives the text of a `;` comment, and an empty text for
    /// a block comment, `#| ... |#`, which is Z3's extension and does not nest.
    fn comment(&mut self) -> Option<&'a str> {
        self.take_while(is_blank);
        match self.rest().as_bytes() {
            [b';', ..] => Some(self.take_while(|c| c != '\n' && c != '\r')),
            [b'#', b'|', ..] => {
                let (inside, _) = self.rest()[2..].split_once("|#")?;
                self.position += "#|".len() + inside.len() + "|#".len();
                Some("")
            }
            _ => None,
        }
    }

    /// Skips comments up to the next `; squall` line, and gives a lexer for the rest of that line.
    /// Gives `None` if a token comes first.
    pub fn directive(&mut self) -> Option<Lexer<'a>> {
        loop {
            let words = self
                .comment()?
                .trim_start_matches(|c| c == ';' || is_blank(c));
            if let Some(rest) = words
                .strip_prefix("squall")
                .filter(|rest| rest.starts_with(is_blank))
            {
                let position = self.position - rest.len();
                return Some(Lexer {
                    text: &self.text[..self.position],
                    position,
                    start: position,
                    command_start: position,
                });
            }
        }
    }

    /// The next character that is part of a token.
    fn peek_char(&mut self) -> Option<char> {
        while self.comment().is_some() {}
        self.rest().chars().next()
    }

    pub fn next(&mut self) -> ParseResult<Token<'a>> {
        let first = self.peek_char();
        self.start = self.position;
        let Some(first) = first else {
            return Ok(Token::End);
        };
        if matches!(first, '(' | ')' | '|' | '"' | ':') {
            self.position += 1;
        }
        Ok(match first {
            '(' => Token::Open,
            ')' => Token::Close,
            ':' => Token::Keyword(self.word()),
            '|' => Token::Quoted(self.until('|', "this quoted symbol has no closing `|`")?),
            '"' => loop {
                self.until('"', "this string has no closing quote")?;
                if !self.rest().starts_with('"') {
                    break Token::Text(&self.text[self.start + 1..self.position - 1]);
                }
                self.position += 1;
            },
            '#' if self.rest().starts_with("#|") => {
                return self.fail("this comment has no closing `|#`");
            }
            _ if first.is_control() => {
                return self.fail(format!("unexpected byte {:#04x}: not text", first as u32));
            }
            _ => Token::Word(self.word()),
        })
    }

    fn word(&mut self) -> &'a str {
        let word = self.take_while(|c| {
            !(matches!(c, '(' | ')' | '|' | '"' | ';') || is_blank(c) || c.is_control())
        });
        // A block comment may follow a word with no space between.
        if word.ends_with('#') && self.rest().starts_with('|') {
            self.position -= 1;
            return &word[..word.len() - 1];
        }
        word
    }

    /// Takes the text before `end`, and `end` itself. Fails with the message `otherwise` if there is no `end`.
    fn until(&mut self, end: char, otherwise: &str) -> ParseResult<&'a str> {
        let (inside, _) = self
            .rest()
            .split_once(end)
            .ok_or_else(|| self.error(otherwise))?;
        self.position += inside.len() + 1;
        Ok(inside)
    }

    /// The text from `start` to the end of the last token.
    pub fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.position]
    }

    /// Whether the last token was a quoted symbol.
    pub fn was_quoted(&self) -> bool {
        self.text[self.start..].starts_with('|')
    }

    pub fn peek(&self) -> ParseResult<Token<'a>> {
        self.clone().next()
    }

    /// Takes the next token if it is this one.
    pub fn eat(&mut self, token: Token) -> bool {
        let mut after = self.clone();
        let found = after.next() == Ok(token);
        if found {
            *self = after;
        }
        found
    }

    /// Whether a list goes on. Its `)` is left unread.
    pub fn more(&mut self) -> bool {
        !matches!(self.peek_char(), Some(')') | None)
    }

    pub fn expect(&mut self, token: Token) -> ParseResult<()> {
        match self.next()? {
            found if found == token => Ok(()),
            found => self.expected(&token.to_string(), found),
        }
    }

    pub fn open(&mut self) -> ParseResult<()> {
        self.expect(Token::Open)
    }

    pub fn close(&mut self) -> ParseResult<()> {
        self.expect(Token::Close)
    }

    pub fn name(&mut self) -> ParseResult<&'a str> {
        match self.next()? {
            Token::Word(name) if !name.starts_with(|c: char| c.is_ascii_digit() || c == '#') => {
                Ok(name)
            }
            Token::Quoted(name) => Ok(name),
            other => self.expected("a name", other),
        }
    }

    pub fn keyword(&mut self) -> ParseResult<&'a str> {
        match self.next()? {
            Token::Keyword(word) => Ok(word),
            other => self.expected("a keyword", other),
        }
    }

    pub fn number(&mut self) -> ParseResult<u32> {
        match self.next()? {
            Token::Word(word) => self.parse_u32(word),
            other => self.expected("a number", other),
        }
    }

    /// Parses a word as a number that fits 32 bits.
    pub fn parse_u32(&self, word: &str) -> ParseResult<u32> {
        word.parse().or_else(|_| {
            self.expected(
                &format!("a number from 0 to {}", u32::MAX),
                Token::Word(word),
            )
        })
    }

    /// Skips one s-expression.
    pub fn skip(&mut self) -> ParseResult<()> {
        let mut depth = 0usize;
        loop {
            match self.next()? {
                Token::Open => depth += 1,
                Token::Close if depth > 0 => depth -= 1,
                found @ (Token::Close | Token::End) => return self.expected("more", found),
                _ => {}
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Skips what is left of a list, up to its `)`.
    pub fn skip_rest(&mut self) -> ParseResult<()> {
        while self.more() {
            self.skip()?;
        }
        Ok(())
    }

    /// Skips an attribute's value, if it has one.
    pub fn skip_value(&mut self) -> ParseResult<()> {
        if self.more() && self.peek_char() != Some(':') {
            self.skip()
        } else {
            Ok(())
        }
    }
}
