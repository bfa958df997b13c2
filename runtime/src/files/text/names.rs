//! Matches the names in a file with the declared ones.

use hashbrown::HashMap;

use super::fault::Fault;
use crate::columns::exchange::{letters, listed, quoted};

/// A name apart from its letter case and spacing.
pub fn loose(name: &str) -> String {
    letters(name).collect()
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

    /// Where each declared name stands among `found`.
    pub fn positions(&self, found: &[&str]) -> Result<Vec<Option<usize>>, Fault> {
        let mut positions = vec![None; self.exact.len()];
        for (position, name) in found.iter().enumerate() {
            let Some(alike) = self.by_loose.get(&loose(name)) else { continue };
            let index = match (&alike[..], alike.iter().find(|&&index| self.exact[index] == *name)) {
                (&[index], _) | (_, Some(&index)) => index,
                _ => {
                    let columns = listed(alike.iter().map(|&index| self.exact[index].as_str()));
                    return Err(Fault::of_value(
                        name,
                        &format!("could be any of the columns {columns}; spell it as declared"),
                    ));
                }
            };
            if let Some(earlier) = positions[index].replace(position) {
                return Err(two_candidates(&self.exact[index], found[earlier], name));
            }
        }
        Ok(positions)
    }
}

pub fn two_candidates(column: &str, first: &str, second: &str) -> Fault {
    Fault::new(format!("both {} and {} could be column {}; rename one", quoted(first), quoted(second), quoted(column)))
}

pub fn missing(columns: &[&str], found: &[&str]) -> String {
    let (noun, verb) = if columns.len() == 1 { ("column", "is") } else { ("columns", "are") };
    format!("{noun} {} {verb} missing (found {})", listed(columns.iter().copied()), listed(found.iter().copied()))
}
