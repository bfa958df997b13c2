//! Just enough of Rust's lexical rules to tell brackets and commas from literals and comments.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Comment,
    /// An identifier, a number, a lifetime or a quoted literal.
    Word,
    Punct(char),
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub range: Range<usize>,
}

/// All but the white space of `text`.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        let (start, first) = (text.len() - rest.len(), rest.chars().next()?);
        let (kind, length) = match first {
            '/' if rest.starts_with("//") => (Kind::Comment, rest.lines().next()?.len()),
            '/' if rest.starts_with("/*") => (Kind::Comment, block_comment(rest)),
            '"' => (Kind::Word, quoted(rest, b'"')),
            '\'' if rest[1..].starts_with('\\') || rest.chars().nth(2) == Some('\'') => {
                (Kind::Word, quoted(rest, b'\''))
            }
            _ if is_in_word(first) => (Kind::Word, word(rest)),
            _ => (Kind::Punct(first), first.len_utf8()),
        };
        end = start + length;
        Some(Token { kind, range: start..end })
    })
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of a word, or of the raw string that it begins.
fn word(text: &str) -> usize {
    let length = text.find(|c| !is_in_word(c)).unwrap_or(text.len());
    let (word, rest) = text.split_at(length);
    let after_hashes = rest.trim_start_matches('#');
    let Some(content) = after_hashes.strip_prefix('"').filter(|_| matches!(word, "r" | "br" | "cr")) else {
        return length;
    };
    let closing = format!("\"{}", &rest[..rest.len() - after_hashes.len()]);
    text.len() - content.split_once(&closing).map_or(0, |(_, after)| after.len())
}

fn quoted(text: &str, quote: u8) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.as_bytes().get(at) {
        if byte == quote {
            return at + 1;
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    text.len()
}

fn block_comment(text: &str) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match text.as_bytes().get(at..at + 2) {
            Some(b"/*") => (depth, at) = (depth + 1, at + 2),
            Some(b"*/") => (depth, at) = (depth - 1, at + 2),
            Some(_) => at += 1,
            None => return text.len(),
        }
    }
    at
}
