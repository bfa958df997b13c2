//! Finds the declared columns among the names that a file uses.

use hashbrown::HashMap;

use super::{listed, quoted};
use crate::columns::Field;

/// `name` apart from its letter case and spacing.
pub fn loose(name: &str) -> String {
    let is_spacing = |letter: char| letter.is_whitespace() || matches!(letter, '_' | '-' | '.' | '\u{feff}');
    name.chars().filter(|&letter| !is_spacing(letter)).flat_map(char::to_lowercase).collect()
}

/// The declared names of a table or a struct.
pub struct Names {
    exact: Vec<String>,
    by_loose: HashMap<String, Vec<usize>>,
}

impl Names {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let exact: Vec<String> = names.map(str::to_owned).collect();
        let mut by_loose: HashMap<_, Vec<_>> = HashMap::new();
        exact.iter().enumerate().for_each(|(index, name)| by_loose.entry(loose(name)).or_default().push(index));
        Self { exact, by_loose }
    }

    pub fn of(fields: &[Field]) -> Self {
        Self::new(fields.iter().map(Field::outside_name))
    }

    pub fn are_exactly<'a>(&self, found: impl Iterator<Item = &'a str>) -> bool {
        found.eq(self.exact.iter().map(String::as_str))
    }

    /// How many declared names are among `found`.
    pub fn count(&self, found: &[&str]) -> usize {
        let mut alike: Vec<_> = found.iter().filter_map(|name| self.by_loose.get(&loose(name))).flatten().collect();
        alike.sort_unstable();
        alike.dedup();
        alike.len()
    }

    /// Where each declared name stands among `found`: where it is spelled exactly so, or else where it differs only in
    /// letter case and spacing. Any doubt is an error.
    pub fn positions(&self, found: &[&str]) -> Result<Vec<Option<usize>>, String> {
        let mut positions = vec![None; self.exact.len()];
        let place = |positions: &mut [Option<usize>], index: usize, at: usize| match positions[index].replace(at) {
            Some(earlier) => Err(two_candidates(&self.exact[index], found[earlier], found[at])),
            None => Ok(()),
        };
        let mut respelled = Vec::new();
        for (at, name) in found.iter().enumerate() {
            let Some(alike) = self.by_loose.get(&loose(name)) else { continue };
            match alike.iter().find(|&&index| self.exact[index] == *name) {
                Some(&index) => place(&mut positions, index, at)?,
                None => respelled.push((at, alike)),
            }
        }
        let exact = positions.clone();
        for (at, alike) in respelled {
            match alike.iter().copied().filter(|&index| exact[index].is_none()).collect::<Vec<_>>()[..] {
                [] => {}
                [index] => place(&mut positions, index, at)?,
                ref open => {
                    let (name, columns) = (quoted(found[at]), listed(open.iter().map(|&index| &*self.exact[index])));
                    return Err(format!("{name} could be any of the columns {columns}; spell it as declared"));
                }
            }
        }
        Ok(positions)
    }
}

pub fn two_candidates(column: &str, first: &str, second: &str) -> String {
    format!("both {} and {} could be column {}; rename one", quoted(first), quoted(second), quoted(column))
}

pub fn missing(columns: &[&str], found: &[&str]) -> String {
    let (noun, verb) = if columns.len() == 1 { ("column", "is") } else { ("columns", "are") };
    format!("{noun} {} {verb} missing (found {})", listed(columns.iter().copied()), listed(found.iter().copied()))
}
