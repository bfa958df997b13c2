//! Proposes ever smaller and plainer tables. Whoever runs them says which still fail.

use std::collections::VecDeque;
use std::ops::Range;

use super::pool::Source;
use super::simpler::{removals, simpler, weight};
use super::{Datum, Domain, Drawer, Random, Rows};
use crate::columns::Type;

/// How many values of a strategy are drawn to shrink towards, and how far each is shrunk.
const SAMPLES: usize = 32;
const SAMPLE_STEPS: usize = 32;

struct Column {
    ty: Type,
    origin: Datum,
    known: Vec<Datum>,
    /// Whether only `known` will do, as for a strategy.
    is_closed: bool,
    /// For a list, its values in order.
    listed: Option<Vec<Datum>>,
}

/// What is being made smaller.
#[derive(Clone, Copy)]
enum Focus {
    Rows(usize),
    /// A cell's table, row and column, and whether every cell that is like it changes too, as keys must.
    Cell(usize, usize, usize, bool),
}

enum Move {
    Remove(Range<usize>),
    Set(Datum),
    /// Removes a row, and gives this value to a cell of the row after it. Two halves of a total become one so.
    Merge(usize, usize, Datum),
}

/// A proposal may break a constraint. It is then to be passed over, as one that does not fail is.
pub struct Shrinker {
    pub best: Vec<Rows>,
    columns: Vec<Vec<Column>>,
    /// What is left of this round; the first is current.
    round: VecDeque<Focus>,
    moves: VecDeque<Move>,
    has_improved: bool,
}

impl Column {
    fn new(source: &Source, random: &mut Random) -> Self {
        let plainest = Datum::plainest(&source.ty.kind);
        let origin = match &source.domain {
            Domain::Range(start, end) => plainest.clamp(start.clone(), end.clone()),
            _ => plainest,
        };
        let known = match &source.domain {
            Domain::Strategy(sample) => {
                (0..SAMPLES).filter_map(|_| sample(&mut random.runner, SAMPLE_STEPS).ok()).flatten().collect()
            }
            _ => [&source.literals[..], &source.near, &source.edges].concat(),
        };
        let listed = if let Domain::List(values) = &source.domain { Some(values.clone()) } else { None };
        Self { ty: source.ty.clone(), origin, known, is_closed: matches!(source.domain, Domain::Strategy(_)), listed }
    }

    fn plainer(&self, value: &Datum) -> Vec<Datum> {
        if let Some(listed) = &self.listed {
            return listed.iter().take_while(|earlier| !earlier.is_same(value)).cloned().collect();
        }
        let mut values = simpler(value, &self.ty, &self.origin, &self.known);
        if self.is_closed {
            values.extend(
                self.known.iter().filter(|known| weight(known, &self.ty.kind) < weight(value, &self.ty.kind)).cloned(),
            );
            values.retain(|value| self.allows(value));
            values.sort_by_cached_key(|value| weight(value, &self.ty.kind));
            values.dedup();
        }
        values
    }

    fn allows(&self, value: &Datum) -> bool {
        !self.is_closed || self.known.iter().any(|known| known.is_same(value))
    }
}

impl Shrinker {
    /// `drawers` have drawn `tables`, one after the other.
    pub fn new(tables: Vec<Rows>, drawers: &[&Drawer], random: &mut Random) -> Self {
        let sources = drawers.iter().flat_map(|drawer| &drawer.sources);
        let columns = sources.map(|table| table.iter().map(|source| Column::new(source, random)).collect()).collect();
        Self { best: tables, columns, round: VecDeque::new(), moves: VecDeque::new(), has_improved: true }
    }

    pub fn propose(&mut self) -> Option<Vec<Rows>> {
        loop {
            match (self.round.front().copied(), self.moves.pop_front()) {
                (Some(focus), Some(change)) => {
                    if let Some(tables) = self.apply(focus, change) {
                        return Some(tables);
                    }
                    continue;
                }
                (Some(_), None) => drop(self.round.pop_front()),
                (None, _) if !std::mem::take(&mut self.has_improved) => return None,
                (None, _) => self.round = (0..self.best.len()).rev().map(Focus::Rows).collect(),
            }
            self.plan_moves();
        }
    }

    /// The last proposal, or what was made of it, still fails.
    pub fn accept(&mut self, tables: Vec<Rows>) {
        (self.best, self.has_improved) = (tables, true);
        self.plan_moves();
    }

    fn plan_moves(&mut self) {
        // Cells are listed once the rows have been cut down, which is when the first table's turn comes.
        if let Some(Focus::Rows(0)) = self.round.front() {
            self.round.truncate(1);
            for is_everywhere in [true, false] {
                for (table, rows) in self.best.iter().enumerate() {
                    let cells = (0..rows.len()).flat_map(|row| (0..rows[row].len()).map(move |column| (row, column)));
                    self.round.extend(cells.map(|(row, column)| Focus::Cell(table, row, column, is_everywhere)));
                }
            }
        }
        self.moves = match self.round.front() {
            Some(&Focus::Rows(table)) => {
                removals(self.best[table].len()).map(Move::Remove).chain(self.merges(table)).collect()
            }
            Some(&Focus::Cell(table, row, column, _)) if row < self.best[table].len() => {
                self.columns[table][column].plainer(&self.best[table][row][column]).into_iter().map(Move::Set).collect()
            }
            _ => VecDeque::new(),
        };
    }

    fn merges(&self, table: usize) -> Vec<Move> {
        let mut merges = Vec::new();
        for (row, pair) in self.best[table].windows(2).enumerate() {
            for (index, column) in self.columns[table].iter().enumerate() {
                let total = match (&pair[0][index], &pair[1][index]) {
                    (Datum::Whole(first), Datum::Whole(second)) => {
                        first.checked_add(*second).and_then(|sum| super::edges::whole(sum, &column.ty.kind))
                    }
                    (Datum::Float(first), Datum::Float(second)) => {
                        Some(super::edges::float(first + second, &column.ty.kind))
                    }
                    _ => None,
                };
                merges.extend(total.filter(|total| column.allows(total)).map(|total| Move::Merge(row, index, total)));
            }
        }
        merges
    }

    fn apply(&self, focus: Focus, change: Move) -> Option<Vec<Rows>> {
        let mut tables = self.best.clone();
        match (focus, change) {
            (Focus::Rows(table), Move::Remove(rows)) => drop(tables[table].drain(rows)),
            (Focus::Rows(table), Move::Merge(row, column, total)) => {
                tables[table].remove(row);
                tables[table][row][column] = total;
            }
            (Focus::Cell(table, row, column, false), Move::Set(value)) => tables[table][row][column] = value,
            (Focus::Cell(table, row, column, true), Move::Set(value)) => {
                let (old, kind) = (&self.best[table][row][column], &self.columns[table][column].ty.kind);
                let mut changed = 0;
                for (rows, columns) in tables.iter_mut().zip(&self.columns) {
                    for (cell, column) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(columns)) {
                        // Only where it is a step down, or two lists could trade a value for ever.
                        let is_plainer = || {
                            column.listed.is_none() && weight(&value, kind) < weight(old, kind)
                                || column.plainer(old).contains(&value)
                        };
                        if column.ty.kind == *kind && cell.is_same(old) && column.allows(&value) && is_plainer() {
                            (*cell, changed) = (value.clone(), changed + 1);
                        }
                    }
                }
                return (changed > 1).then_some(tables);
            }
            _ => unreachable!("a move is planned for its focus"),
        }
        Some(tables)
    }
}
