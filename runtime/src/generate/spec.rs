//! What a generated table must be like.

use std::collections::BTreeSet;

use super::{Datum, Domain, batch, rows_of};
use crate::columns::recode::recode;
use crate::columns::{Batch, Field, Rounding};
use crate::engine::{self, Binding, Settings};
use crate::plan::Plan;

/// The most rows that `.rows(…)` may ask for.
pub const MOST_ROWS: usize = 100_000;

pub type Rows = Vec<Vec<Datum>>;

#[derive(Clone)]
pub struct Spec {
    /// The empty input that the rows stand in for.
    pub input: Plan,
    /// One for each column.
    pub domains: Vec<Domain>,
    pub unique: Vec<Vec<usize>>,
    pub references: Vec<Reference>,
    pub least_rows: usize,
    pub most_rows: Option<usize>,
}

/// Columns whose values are together those of a row of another table.
#[derive(Clone)]
pub struct Reference {
    pub columns: Vec<usize>,
    pub parent: Plan,
    pub keys: Vec<usize>,
}

pub fn key(row: &[Datum], columns: &[usize]) -> Vec<Datum> {
    columns.iter().map(|&column| row[column].clone()).collect()
}

impl Spec {
    pub fn new(input: Plan) -> Self {
        let domains = vec![Domain::Any; input.fields.len()];
        Self { input, domains, unique: Vec::new(), references: Vec::new(), least_rows: 0, most_rows: None }
    }

    pub fn fields(&self) -> &[Field] {
        &self.input.fields
    }

    /// A constraint that cannot be met is a mistake in the test.
    #[track_caller]
    pub fn refuse(&self, problem: &str) -> ! {
        let site = self.input.site;
        panic!("{site}: `{}` cannot be generated: {problem}", site.text)
    }

    pub fn binding(&self, rows: &Rows) -> Binding {
        (self.input.id(), vec![batch(self.fields(), rows)])
    }

    /// The key with the fewest different values, and how many it has, if any has few.
    pub fn scarcest_key(&self) -> Option<(&[usize], u128)> {
        let size = |columns: &[usize]| {
            columns.iter().try_fold(1_u128, |size, &column| {
                size.checked_mul(self.domains[column].size(&self.fields()[column].ty)?)
            })
        };
        self.unique.iter().filter_map(|columns| Some((&columns[..], size(columns)?))).min_by_key(|&(_, size)| size)
    }

    /// The distinct keys that `reference` may take, in this table's types. A parent that fails has none.
    pub fn parent_keys(&self, reference: &Reference, earlier: &[Binding]) -> Rows {
        let Reference { columns, parent, keys } = reference;
        let found = engine::run(parent, earlier, Settings::default()).unwrap_or_default();
        let found = Batch::concat(&parent.fields, &found).project(keys);
        let fields: Vec<_> = columns.iter().map(|&column| self.fields()[column].clone()).collect();
        let convert = |rows: &Batch| {
            let arrays = rows.columns.iter().zip(keys).zip(&fields).map(|((array, &key), field)| {
                recode(array, &parent.fields[key].ty, &field.ty.clone().optional(), Rounding::Exact).ok()
            });
            Some(rows_of(&fields, &Batch { columns: arrays.collect::<Option<_>>()?, rows: rows.rows }))
        };
        // A key that this table's column cannot hold is left out, and the others kept.
        let mut rows = convert(&found)
            .unwrap_or_else(|| (0..found.rows).filter_map(|row| convert(&found.slice(row, 1))?.pop()).collect());
        rows.retain(|key| !key.contains(&Datum::Null));
        let mut sorted = BTreeSet::new();
        sorted.extend(rows);
        sorted.iter().cloned().collect()
    }

    /// Leaves out the rows whose keys are not in their parents. A key that is all null refers to nothing.
    pub fn drop_orphans(&self, rows: &mut Rows, earlier: &[Binding]) {
        for reference in &self.references {
            let keys = self.parent_keys(reference, earlier);
            rows.retain(|row| {
                let key = key(row, &reference.columns);
                keys.binary_search(&key).is_ok() || (!keys.is_empty() && key.iter().all(|cell| *cell == Datum::Null))
            });
        }
    }

    /// Whether `rows` keep every constraint but the references and the strategies.
    pub fn allows(&self, rows: &Rows) -> bool {
        let is_unique = |columns: &Vec<usize>| {
            let mut seen = BTreeSet::new();
            rows.iter().all(|row| seen.insert(key(row, columns)))
        };
        let admits = |cell: &Datum, column: usize| {
            let domain = &self.domains[column];
            matches!(domain, Domain::Strategy(_)) || domain.admits(cell, &self.fields()[column].ty)
        };
        (self.least_rows..=self.most_rows.unwrap_or(usize::MAX)).contains(&rows.len())
            && self.unique.iter().all(is_unique)
            && rows.iter().all(|row| (0..row.len()).all(|column| admits(&row[column], column)))
    }
}
