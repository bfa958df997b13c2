//! The rows that a report shows, each with where it came from.

use super::dropped::Wanted;
use super::judge::{Misplaced, Tables};
use super::trace::Trace;
use super::{Check, Expectation};
use crate::columns::print::{self, count};
use crate::columns::{Batch, Name};
use crate::compare::{Compared, Comparison, Grid, Label, Matching, Repeated, Table};
use crate::engine::Binding;

/// The most rows that are shown of each kind.
const MOST_ROWS: usize = 10;

/// A headline, and the rows that it speaks of.
pub type Finding = (String, Option<Grid>);

/// One of the tables in a report.
pub struct Shown<'a> {
    table: Table<'a>,
    columns: Vec<usize>,
    trace: Option<Trace>,
}

impl<'a> Shown<'a> {
    /// The visible columns of the check's flow. Rows are traced if the `bindings` that made them are given.
    pub fn result(check: &'a Check, batch: &'a Batch, bindings: Option<&[Binding]>) -> Self {
        let columns = (0..check.plan.fields.len()).filter(|&at| !check.plan.fields[at].is_hidden()).collect();
        let trace = bindings.and_then(|bindings| Trace::of(&check.plan, bindings, batch));
        Self { table: check.table(batch), columns, trace }
    }

    fn grid(&self) -> Grid {
        Grid::new(self.columns.iter().map(|&at| &*self.table.fields[at].name))
    }

    fn cells(&self, row: usize) -> Vec<String> {
        self.columns.iter().map(|&at| print::cell(&self.table.reader(at), row)).collect()
    }

    fn origin(&self, rows: &[usize]) -> String {
        self.trace.as_ref().map_or_else(String::new, |trace| trace.origin_of_result(rows))
    }

    /// The first of `rows`. A wide table keeps its first column and those in `names`.
    pub fn listing(&self, rows: impl ExactSizeIterator<Item = usize>, names: &[Name]) -> Option<Grid> {
        let (mut grid, total) = (self.grid(), rows.len());
        for (column, &at) in self.columns.iter().enumerate() {
            if column == 0 || names.contains(&self.table.fields[at].name) {
                grid.keep(column);
            }
        }
        rows.take(MOST_ROWS).for_each(|row| grid.row(Label::None, self.cells(row), self.origin(&[row])));
        if total > MOST_ROWS {
            grid.remark(format!("and {}", count(total - MOST_ROWS, "more row")));
        }
        (total > 0).then_some(grid)
    }
}

/// An expected and an actual table.
pub struct Sides<'a> {
    check: &'a Check,
    compared: &'a [Compared],
    comparison: Comparison<'a>,
    expected: Shown<'a>,
    actual: Shown<'a>,
}

fn times(n: usize) -> String {
    match n {
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{n} times"),
    }
}

fn joined(parts: [String; 2]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
}

fn total(groups: &[Repeated]) -> usize {
    groups.iter().map(|group| group.rows.len()).sum()
}

/// Such as "1 row differs, 2 are missing (3 match)".
fn counts(near: usize, missing: usize, extra: usize, matched: usize) -> String {
    let kinds = [(near, "differs", "differ"), (missing, "is missing", "are missing"), (extra, "is extra", "are extra")];
    let phrase = |(at, (n, one, many)): (usize, (usize, &str, &str))| {
        format!("{} {}", if at == 0 { count(n, "row") } else { n.to_string() }, if n == 1 { one } else { many })
    };
    let phrases: Vec<_> = kinds.into_iter().filter(|kind| kind.0 > 0).enumerate().map(phrase).collect();
    format!("{} ({matched} {})", phrases.join(", "), if matched == 1 { "matches" } else { "match" })
}

impl<'a> Sides<'a> {
    pub fn new(check: &'a Check, tables: &'a Tables, bindings: Option<&[Binding]>) -> Self {
        let compared = check.compared.as_deref().unwrap_or_default();
        let (table, mut actual) = (check.expected(tables), Shown::result(check, &tables.actual, bindings));
        actual.columns = compared.iter().map(|column| column.actual).collect();
        let other = check.expectation.other_flow().zip(bindings);
        let trace = other.and_then(|(other, bindings)| Trace::of(other, bindings, table.batch));
        let expected = Shown { table, columns: compared.iter().map(|column| column.expected).collect(), trace };
        Self { check, compared, comparison: check.comparison(tables), expected, actual }
    }

    fn expected_cells(&self, row: usize) -> Vec<String> {
        let cells = self.expected.cells(row).into_iter().enumerate();
        cells.map(|(column, cell)| if self.comparison.is_wildcard(column, row) { "_".into() } else { cell }).collect()
    }

    fn expected_place(&self, row: usize) -> String {
        match self.check.expectation.written() {
            Some(written) => match written.site.rows.get(row) {
                Some(line) => format!("{}:{line}", written.site.file),
                None => format!("expected row {}", row + 1),
            },
            None => self.expected.origin(&[row]),
        }
    }

    fn add_pair(&self, grid: &mut Grid, expected: usize, actual: usize) {
        let ours = (self.expected_cells(expected), self.expected_place(expected));
        let theirs = (self.actual.cells(actual), self.actual.origin(&[actual]));
        grid.pair([ours, theirs], &|column| !self.comparison.cells_match(column, expected, actual));
    }

    fn add_missing(&self, grid: &mut Grid, group: &Repeated) {
        let (row, lacking, found) = (group.rows[0], group.rows.len(), group.matched.len());
        let how_often = match (lacking, found) {
            (1, 0) => String::new(),
            (_, 0) => times(lacking),
            _ => format!("expected {}, but occurs {}", times(lacking + found), times(found)),
        };
        grid.row(Label::Missing, self.expected_cells(row), joined([how_often, self.expected_place(row)]));
        self.add_dropped_source(grid, row);
    }

    fn add_dropped_source(&self, grid: &mut Grid, row: usize) {
        let columns = self.compared.iter().enumerate().filter(|(at, _)| !self.comparison.is_wildcard(*at, row));
        let wanted = Wanted { table: self.expected.table, row, columns: columns.map(|(_, column)| *column).collect() };
        if let Some(cause) = self.actual.trace.as_ref().and_then(|trace| trace.dropped_source(&wanted)) {
            grid.remark(cause);
        }
    }

    fn add_extra(&self, grid: &mut Grid, group: &Repeated) {
        let (surplus, wanted) = (group.rows.len(), group.matched.len());
        let how_often = match (surplus, wanted) {
            (1, 0) => String::new(),
            (_, 0) => times(surplus),
            _ => format!("a duplicate: occurs {}, but expected {}", times(surplus + wanted), times(wanted)),
        };
        let origin = self.actual.origin(&[&group.matched[..], &group.rows].concat());
        grid.row(Label::Extra, self.actual.cells(group.rows[0]), joined([how_often, origin]));
    }

    pub fn wrong_rows(&self, matching: Option<&Matching>) -> Finding {
        let allows_extra = matches!(self.check.expectation, Expectation::Contains(..));
        let diff = match matching {
            Some(matching) => self.comparison.diff(matching, allows_extra),
            None => self.comparison.diff(&self.comparison.matching(), allows_extra),
        };
        let mut grid = self.actual.grid();
        (0..diff.key).for_each(|column| grid.keep(column));
        let add_rest = |grid: &mut Grid, rest: usize, kind: &str| {
            if rest > 0 {
                grid.remark(format!("and {}", count(rest, &format!("more {kind} row"))));
            }
        };
        for &(expected, actual) in diff.near.iter().take(MOST_ROWS) {
            self.add_pair(&mut grid, expected, actual);
            // With another key, the two may be alike by chance, and the expected row missing.
            if !(0..diff.key).all(|column| self.comparison.cells_match(column, expected, actual)) {
                self.add_dropped_source(&mut grid, expected);
            }
        }
        add_rest(&mut grid, diff.near.len().saturating_sub(MOST_ROWS), "differing");
        diff.missing.iter().take(MOST_ROWS).for_each(|group| self.add_missing(&mut grid, group));
        add_rest(&mut grid, total(diff.missing.get(MOST_ROWS..).unwrap_or_default()), "missing");
        diff.extra.iter().take(MOST_ROWS).for_each(|group| self.add_extra(&mut grid, group));
        add_rest(&mut grid, total(diff.extra.get(MOST_ROWS..).unwrap_or_default()), "extra");
        (counts(diff.near.len(), total(&diff.missing), total(&diff.extra), diff.matched), Some(grid))
    }

    pub fn wrong_order(&self, &Misplaced { expected, actual }: &Misplaced) -> Finding {
        let (mut grid, matching) = (self.actual.grid(), self.comparison.matching());
        let place = |row: usize| matching.actual_of(row).map_or(0, |actual| actual + 1);
        if !self.compared.is_empty() {
            grid.keep(0);
        }
        let detail = if let Some(actual) = actual {
            self.add_pair(&mut grid, expected, actual);
            grid.remark(format!("the expected row is row {} of the result", place(expected)));
            format!("the first out of place is row {}", expected + 1)
        } else {
            for row in expected.saturating_sub(1)..=expected {
                let note = joined([format!("row {} of the result", place(row)), self.expected_place(row)]);
                grid.row(Label::Expected, self.expected_cells(row), note);
            }
            format!("expected row {} does not come after those above it", expected + 1)
        };
        (format!("the rows are right, but in the wrong order: {detail}"), Some(grid))
    }
}
