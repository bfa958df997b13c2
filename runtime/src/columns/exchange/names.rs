//! Finds a declared column among the names that a file or another program uses.

use crate::columns::Field;

/// Which of `found` are `name`, letter for letter.
pub(super) fn exactly(name: &str, _: &[Field], found: &[&str]) -> Vec<usize> {
    (0..found.len()).filter(|&position| found[position] == name).collect()
}

/// Which of `found` stand for `name`, one of the `declared` columns: those spelled exactly so, or else those that
/// differ only in letter case and spacing, unless they are exactly another declared column.
pub fn columns_named(name: &str, declared: &[Field], found: &[&str]) -> Vec<usize> {
    let exact = exactly(name, declared, found);
    if !exact.is_empty() {
        return exact;
    }
    let is_taken = |other: &str| declared.iter().any(|field| field.outside_name() == other);
    (0..found.len()).filter(|&at| letters(found[at]).eq(letters(name)) && !is_taken(found[at])).collect()
}

/// `name` apart from its letter case and spacing.
pub fn letters(name: &str) -> impl Iterator<Item = char> {
    let is_spacing = |letter: char| letter.is_whitespace() || matches!(letter, '_' | '-' | '.' | '\u{feff}');
    name.chars().filter(move |&letter| !is_spacing(letter)).flat_map(char::to_lowercase)
}
