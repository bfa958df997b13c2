//! An expected table as text: its tuples, their cells, and the comments that go with them.

use std::ops::Range;

use super::lexer::{Kind, Token, tokens};

pub const IN_A_MACRO: &str =
    "it stands in a `macro_rules!` or passes through another macro, so it may serve several expansions";
pub const UNREADABLE: &str = "its rows and cells cannot be told apart in the source; edit it by hand";

pub struct Table<'a> {
    /// The whole file, which all ranges are of.
    pub text: &'a str,
    /// From `[` to `]`.
    pub range: Range<usize>,
    /// The comments on the line of the `[`.
    pub opening: Vec<&'a str>,
    /// The header, then the rows.
    pub tuples: Vec<Tuple<'a>>,
    /// The lines of comments after the last tuple.
    pub closing: Vec<&'a str>,
}

#[derive(Default)]
pub struct Tuple<'a> {
    /// From `(` to `)`.
    pub range: Range<usize>,
    pub cells: Vec<Range<usize>>,
    /// The lines above it: comments, and `""` for a blank one.
    pub above: Vec<&'a str>,
    pub inside: Vec<Range<usize>>,
    /// The comments that follow it on its line.
    pub beside: Vec<&'a str>,
}

impl<'a> Table<'a> {
    /// The table whose `[` is on `line`, counted from 1, after `column` characters.
    pub fn find(text: &'a str, line: usize, column: usize) -> Result<Self, &'static str> {
        let start = offset(text, line, column).ok_or(UNREADABLE)?;
        let mut tokens = tokens(text).peekable();
        if macros_around(text, std::iter::from_fn(|| tokens.next_if(|token| token.range.start < start)))
            != ["pipeline_test"]
        {
            return Err(IN_A_MACRO);
        }
        tokens.next_if(|token| token.range.start == start && token.kind == Kind::Punct('[')).ok_or(UNREADABLE)?;
        Self::parse(text, start, &mut tokens).ok_or(UNREADABLE)
    }

    pub fn rows(&self) -> &[Tuple<'a>] {
        self.tuples.get(1..).unwrap_or_default()
    }

    fn parse(text: &'a str, start: usize, tokens: &mut impl Iterator<Item = Token>) -> Option<Self> {
        let (mut opening, mut tuples, mut above) = (Vec::new(), Vec::<Tuple<'a>>::new(), Vec::new());
        let (mut end, mut is_on_new_line) = (start + 1, false);
        loop {
            let Token { kind, range } = tokens.next()?;
            let line_breaks = text[end..range.start].matches('\n').count();
            is_on_new_line |= line_breaks > 0;
            above.extend((line_breaks > 1).then_some(""));
            end = range.end;
            match kind {
                Kind::Comment if is_on_new_line => above.push(&text[range]),
                Kind::Comment => tuples.last_mut().map_or(&mut opening, |tuple| &mut tuple.beside).push(&text[range]),
                Kind::Punct(',') => {}
                Kind::Punct('(') => {
                    let tuple = Tuple::parse(text, range.start, tokens, tuples.is_empty())?;
                    (end, is_on_new_line) = (tuple.range.end, false);
                    tuples.push(Tuple { above: std::mem::take(&mut above), ..tuple });
                }
                Kind::Punct(']') => return Some(Self { text, range: start..end, opening, tuples, closing: above }),
                _ => return None,
            }
        }
    }
}

impl Tuple<'_> {
    fn parse(text: &str, start: usize, tokens: &mut impl Iterator<Item = Token>, is_header: bool) -> Option<Self> {
        let mut tuple = Self::default();
        let mut cell: Option<Range<usize>> = None;
        let (mut brackets, mut generics) = (0_usize, 0_usize);
        loop {
            let Token { kind, range } = tokens.next()?;
            let so_far = cell.clone().map_or("", |cell| &text[cell]);
            match kind {
                Kind::Comment => {
                    tuple.inside.push(range);
                    continue;
                }
                Kind::Punct(')') if brackets == 0 => {
                    tuple.cells.extend(cell);
                    return Some(Self { range: start..range.end, ..tuple });
                }
                Kind::Punct('(' | '[' | '{') => brackets += 1,
                Kind::Punct(')' | ']' | '}') => brackets = brackets.checked_sub(1)?,
                _ if brackets > 0 => {}
                Kind::Punct(',') if generics == 0 => {
                    tuple.cells.extend(cell.take());
                    continue;
                }
                // Anywhere else in an expression, it is "less than".
                Kind::Punct('<') if is_header || generics > 0 || so_far.is_empty() || so_far.ends_with("::") => {
                    generics += 1;
                }
                Kind::Punct('>') if !so_far.ends_with('-') => generics = generics.saturating_sub(1),
                _ => {}
            }
            cell = Some(cell.map_or(range.start, |cell| cell.start)..range.end);
        }
    }
}

fn offset(text: &str, line: usize, column: usize) -> Option<usize> {
    // rustc does not count a byte order mark.
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    for _ in 1..line {
        rest = rest.split_once('\n')?.1;
    }
    Some(text.len() - rest.len() + rest.char_indices().nth(column)?.0)
}

/// The macros that are still open after `tokens`. A definition counts as a call of `macro_rules`.
fn macros_around(text: &str, tokens: impl Iterator<Item = Token>) -> Vec<&str> {
    let (mut open, mut before) = (Vec::new(), [""; 3]);
    for Token { kind, range } in tokens.filter(|token| token.kind != Kind::Comment) {
        match (kind, before) {
            (Kind::Punct('(' | '[' | '{'), [_, name, "!"] | [name @ "macro_rules", "!", _]) => open.push(Some(name)),
            (Kind::Punct('(' | '[' | '{'), _) => open.push(None),
            (Kind::Punct(')' | ']' | '}'), _) => drop(open.pop()),
            _ => {}
        }
        before = [before[1], before[2], &text[range]];
    }
    open.into_iter().flatten().collect()
}
