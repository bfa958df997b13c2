//! Decides the rows of the new table, and makes sure that the check passes with them.

use super::layout::Row;
use crate::check::{Alignment, Check, Expectation, Rules, Verdict, Written};
use crate::columns::print::{self, count};
use crate::columns::{Batch, Reader, gather};

/// A longer table is of no use in source code.
const MOST_ROWS: usize = 5000;

pub struct Revision {
    pub header: Vec<String>,
    pub rows: Vec<Row>,
    /// Such as "1 row changed, 2 added".
    pub summary: String,
}

/// An old table and the result, column by column.
struct Sides<'a> {
    check: &'a Check,
    written: &'a Written,
    alignment: &'a Alignment<'a>,
    /// Where each column of the table stands in the result.
    columns: Vec<usize>,
    /// How many of them the header names. The others are those of `with (…)`.
    width: usize,
}

/// A row of the result, and the old row that becomes it.
struct Pair {
    actual: usize,
    old: Option<usize>,
    printed: Vec<String>,
}

pub fn revise(
    check: &Check,
    (written, rules): (&Written, &Rules),
    alignment: &Alignment<'_>,
    shared_columns: usize,
) -> Result<Revision, String> {
    if alignment.actual.rows > MOST_ROWS {
        return Err(format!("the result has {} rows, and at most {MOST_ROWS} are written", alignment.actual.rows));
    }
    let fields = &check.plan.fields;
    let columns: Vec<_> = if written.is_blank() {
        (0..fields.len()).filter(|&at| !fields[at].is_hidden()).collect()
    } else {
        written.fields.iter().map(|field| check.plan.position(&field.name)).collect()
    };
    let sides = Sides { check, written, alignment, width: columns.len() - shared_columns, columns };
    sides.require_shared_values()?;
    let pairs = sides.pairs();
    require_pass(check, sides.table_of(&pairs)?, rules)?;
    Ok(sides.revision(pairs))
}

/// The new rows of an expected file, and a summary of the change.
#[cfg(feature = "files")]
pub fn revised_table(check: &Check, written: &Written, alignment: &Alignment<'_>) -> Result<(Batch, String), String> {
    let columns: Vec<_> = written.fields.iter().map(|field| check.plan.position(&field.name)).collect();
    let sides = Sides { check, written, alignment, width: columns.len(), columns };
    let pairs = sides.pairs();
    Ok((sides.table_of(&pairs)?.batch, sides.revision(pairs).summary))
}

pub fn require_pass(check: &Check, table: Written, rules: &Rules) -> Result<(), String> {
    let mended = Expectation::Equals(table, rules.clone());
    let mended = Check::new(check.site, check.plan.clone(), mended, check.keep_order);
    match mended.evaluate(&check.live.as_ref().map_or(Vec::new(), |live| live.outputs())) {
        Verdict::Passed => Ok(()),
        verdict => Err(format!("the check would fail with the new rows too.\n\n{}", mended.report(&verdict, &[]))),
    }
}

impl Sides<'_> {
    fn require_shared_values(&self) -> Result<(), String> {
        let holds = |column: &usize| {
            let matches = |row| self.alignment.comparison.cells_match(*column, 0, row);
            self.written.batch.rows > 0 && (0..self.alignment.actual.rows).all(matches)
        };
        match (self.width..self.columns.len()).find(|column| !holds(column)) {
            None => Ok(()),
            Some(column) => Err(format!(
                "`with (…)` gives every row one `{}`, which the result may not have; move that column into the header",
                self.written.fields[column].name
            )),
        }
    }

    /// In the order of the new table. Where the flow promises none, old rows keep theirs and new ones follow, by value.
    fn pairs(&self) -> Vec<Pair> {
        let Alignment { actual, matching, diff, run_ends, .. } = self.alignment;
        let reader = |&at: &usize| Reader::new(&actual.columns[at], &self.check.plan.fields[at].ty);
        let readers: Vec<_> = self.columns[..self.width].iter().map(reader).collect();
        let pair = |actual| {
            let printed = readers.iter().map(|column| print::cell(column, actual)).collect();
            Pair { actual, old: matching.expected_of(actual), printed }
        };
        let mut pairs: Vec<_> = (0..actual.rows).map(pair).collect();
        diff.near.iter().for_each(|&(old, actual)| pairs[actual].old = Some(old));
        pairs.sort_by_cached_key(|pair| {
            let run = run_ends.as_ref().map(|ends| ends.partition_point(|&end| end <= pair.actual));
            let value =
                |cell: &String| (cell.split('.').next().and_then(|whole| whole.parse::<i128>().ok()), cell.clone());
            (run, pair.old.unwrap_or(usize::MAX), pair.printed.iter().map(value).collect::<Vec<_>>())
        });
        pairs
    }

    /// The old row whose cell serves in `column`.
    fn kept(&self, pair: &Pair, column: usize) -> Option<usize> {
        let old = if column < self.width { pair.old? } else { 0 };
        self.alignment.comparison.cells_match(column, old, pair.actual).then_some(old)
    }

    /// Whether each pair has `_` in `column`. A new row does if all the old rows do.
    fn wildcards(&self, pairs: &[Pair], column: usize) -> Vec<bool> {
        let (is_wildcard, rows) = (|old| self.alignment.comparison.is_wildcard(column, old), self.written.batch.rows);
        let is_unchecked = rows > 0 && (0..rows).all(is_wildcard);
        pairs.iter().map(|pair| pair.old.map_or(is_unchecked, is_wildcard)).collect()
    }

    /// The new table as it will be once it is compiled.
    fn table_of(&self, pairs: &[Pair]) -> Result<Written, String> {
        let (mut fields, mut columns, mut wildcards) = (Vec::new(), Vec::new(), Vec::new());
        for (column, &at) in self.columns.iter().enumerate() {
            let mut field = self.check.plan.fields[at].clone();
            field.ty.nullable = true;
            let mut arrays = vec![&self.alignment.actual.columns[at]];
            // Old cells that are finer than their column fit in no array of it, so the result's stand in for them.
            let old = self.written.batch.columns.get(column).filter(|old| old.data_type() == arrays[0].data_type());
            arrays.extend(old);
            let cell =
                |pair| self.kept(pair, column).filter(|_| old.is_some()).map_or((0, pair.actual), |row| (1, row));
            let cells: Vec<_> = pairs.iter().map(cell).collect();
            columns.push(gather::interleave(&arrays, &cells));
            fields.push(field);
            let marks = self.wildcards(pairs, column);
            wildcards.extend((0..pairs.len()).filter(|&row| marks[row]).map(|row| (row, column)));
        }
        let batch = Batch { columns, rows: pairs.len() };
        Ok(Written { site: self.check.site, fields, batch, wildcards, origin: None })
    }

    fn revision(&self, pairs: Vec<Pair>) -> Revision {
        let wildcards: Vec<_> = (0..self.width).map(|column| self.wildcards(&pairs, column)).collect();
        let row = |(row, pair): (usize, &Pair)| {
            let new = |column: usize| if wildcards[column][row] { "_".into() } else { pair.printed[column].clone() };
            let cell = |column| self.kept(pair, column).is_none().then(|| new(column));
            Row { old: pair.old, cells: (0..self.width).map(cell).collect() }
        };
        let name = |&at: &usize| print::identifier(&self.check.plan.fields[at].name);
        let diff = &self.alignment.diff;
        let paired = diff.matched + diff.near.len();
        Revision {
            header: self.columns[..self.width].iter().map(name).collect(),
            rows: pairs.iter().enumerate().map(row).collect(),
            summary: summary(diff.near.len(), pairs.len() - paired, self.written.batch.rows - paired),
        }
    }
}

fn summary(changed: usize, added: usize, removed: usize) -> String {
    let kinds = [(changed, "changed"), (added, "added"), (removed, "removed")];
    let phrases: Vec<_> = kinds
        .iter()
        .filter(|(rows, _)| *rows > 0)
        .map(|(rows, how)| format!("{} {how}", count(*rows, "row")))
        .collect();
    if phrases.is_empty() { "rows put in order".into() } else { phrases.join(", ") }
}
