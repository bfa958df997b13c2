//! Turns JSON objects into rows. They stand in one array, or one after another.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::column::{Column, Context};
use super::fault::Fault;
use super::source::Block;
use super::{MOST_RECORD_BYTES, flat, nested};
use crate::columns::Builder;
use crate::columns::exchange::names::{self, Names};

/// What all the parts of a file know of its keys.
pub struct Keys {
    /// Of all the declared columns.
    names: Names,
    wanted: Vec<usize>,
    /// For each wanted column, whether any object has it.
    seen: Vec<AtomicBool>,
    /// The keys of the file's first object.
    first: Mutex<Option<Vec<String>>>,
}

impl Keys {
    pub fn new(columns: &[Column], wanted: &[usize]) -> Self {
        let names = Names::new(columns.iter().map(|column| column.path.as_str()));
        Self {
            names,
            wanted: wanted.to_vec(),
            seen: wanted.iter().map(|_| AtomicBool::new(false)).collect(),
            first: Mutex::default(),
        }
    }

    /// Once the file is read, says which of the wanted `columns` no object had. A misspelled key would pass for nulls.
    pub fn never_seen(&self, columns: &[Column]) -> Option<String> {
        let unseen = columns.iter().zip(&self.seen).filter(|(_, seen)| !seen.load(Ordering::Relaxed));
        let unseen: Vec<_> = unseen.map(|(column, _)| column.path.as_str()).collect();
        let first = self.first.lock().ok()?.clone().filter(|_| !unseen.is_empty())?;
        let missing = names::missing(&unseen, &first.iter().map(String::as_str).collect::<Vec<_>>());
        Some(format!("{missing}; if a key that no object has means null, give `sparse: true`"))
    }
}

/// What may come next, outside any object.
#[derive(Clone, Copy, Default, PartialEq)]
enum Expecting {
    #[default]
    Anything,
    NextLine,
    FirstItem,
    Item,
    Comma,
    Nothing,
}

/// The state of one part.
#[derive(Default)]
pub struct Objects {
    expecting: Expecting,
    /// The keys of the last object, which the next most likely has too, and where the wanted columns are among them.
    last_keys: Option<Vec<String>>,
    positions: Vec<Option<usize>>,
}

impl Objects {
    pub fn is_untouched(&self) -> bool {
        self.expecting == Expecting::Anything
    }

    /// Adds the block's whole objects to `builders`. Gives how many bytes and rows they were.
    pub fn rows(
        &mut self,
        block: Block<'_>,
        keys: &Keys,
        columns: &[Column],
        builders: &mut [Builder],
        context: &mut Context<'_>,
    ) -> Result<(usize, usize), Fault> {
        use Expecting::{Anything, Comma, FirstItem, Item, NextLine, Nothing};
        let (mut position, mut rows, mut values) = (0, 0, Vec::new());
        while position < block.stop {
            let (before, rest) = block.text.split_at(position);
            let here = |fault: Fault| fault.after(before, b'\n');
            let mut length = 1;
            self.expecting = match (rest.as_bytes()[0], self.expecting) {
                (b' ' | b'\t' | b'\r' | b'\n', same) => same,
                (b'[', Anything) => FirstItem,
                (b',', Comma) => Item,
                (b']', FirstItem | Comma) => Nothing,
                (b'{', expecting @ (Anything | NextLine | FirstItem | Item)) => {
                    let flat = self.last_keys.as_ref().and_then(|last| flat::values(rest, last, &mut values));
                    let found = flat.map_or_else(|| nested::enclosed(rest), |taken| Ok(Some((rest.into(), taken))));
                    let Some((json, taken)) = found.map_err(here)? else {
                        if block.last {
                            return Err(here(Fault::new("the object never closes; the file may be cut short")));
                        }
                        break;
                    };
                    if taken > MOST_RECORD_BYTES {
                        return Err(here(Fault::too_long()));
                    }
                    match flat {
                        Some(_) => self.push(&json, |position| values[position], columns, builders, context),
                        None => self.row(&json, keys, columns, builders, context),
                    }
                    .map_err(here)?;
                    (length, rows) = (taken, rows + 1);
                    if matches!(expecting, Anything | NextLine) { NextLine } else { Comma }
                }
                (_, expecting) => {
                    let complaint = match expecting {
                        Comma => "stands where `,` or `]` should",
                        Nothing => "follows the end of the array",
                        _ => "stands where an object should",
                    };
                    return Err(here(Fault::of_value(rest.lines().next().unwrap_or(rest), complaint)));
                }
            };
            position += length;
        }
        if block.last && matches!(self.expecting, FirstItem | Item | Comma) {
            return Err(
                Fault::new("the array never closes; the file may be cut short").after(block.text.trim_end(), b'\n')
            );
        }
        Ok((position, rows))
    }

    fn row(
        &mut self,
        json: &str,
        keys: &Keys,
        columns: &[Column],
        builders: &mut [Builder],
        context: &mut Context<'_>,
    ) -> Result<(), Fault> {
        let members = nested::members(json, self.last_keys.as_ref().map_or(0, Vec::len))?;
        let found = members.iter().map(|(key, _)| &**key);
        if !self.last_keys.as_ref().is_some_and(|last| found.clone().eq(last.iter().map(String::as_str))) {
            self.match_keys(&found.collect::<Vec<_>>(), keys, columns, context.from_the_top)?;
        }
        self.push(json, |position| members[position].1, columns, builders, context)
    }

    /// Adds the object `json`, which has the last keys. `value` gives the JSON at each position.
    fn push<'a>(
        &self,
        json: &str,
        value: impl Fn(usize) -> &'a str,
        columns: &[Column],
        builders: &mut [Builder],
        context: &mut Context<'_>,
    ) -> Result<(), Fault> {
        for ((column, position), builder) in columns.iter().zip(&self.positions).zip(builders) {
            let Some(value) = position.map(&value) else {
                builder.push_null();
                continue;
            };
            let before = || &json[..value.as_ptr().addr() - json.as_ptr().addr()];
            nested::push(column, value, builder, context).map_err(|fault| fault.after(before(), b'\n'))?;
        }
        Ok(())
    }

    fn match_keys(&mut self, found: &[&str], keys: &Keys, columns: &[Column], from_the_top: bool) -> Result<(), Fault> {
        nested::refuse_repeats(found)?;
        let declared = keys.names.positions(found).map_err(Fault::new)?;
        self.positions = keys.wanted.iter().map(|&index| declared[index]).collect();
        let mut absent = Vec::new();
        for ((column, position), seen) in columns.iter().zip(&self.positions).zip(&keys.seen) {
            match position {
                Some(_) if !seen.load(Ordering::Relaxed) => seen.store(true, Ordering::Relaxed),
                None if !column.ty.nullable => absent.push(column.path.as_str()),
                _ => {}
            }
        }
        if !absent.is_empty() {
            return Err(Fault::new(names::missing(&absent, found)));
        }
        let is_first = self.last_keys.replace(found.iter().map(|&key| key.into()).collect()).is_none();
        if is_first
            && from_the_top
            && let Ok(mut first) = keys.first.lock()
        {
            first.clone_from(&self.last_keys);
        }
        Ok(())
    }
}
