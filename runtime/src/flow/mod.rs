//! Builds a plan from the steps that a user wrote.
//!
//! A flow keeps two things in hidden columns, so that the engine needs to know of neither: the keys that it is sorted
//! by (`#order0`, …), and the columns that a `..` pipeline carries for its callers (`name#depth`).

mod call;
mod combine;
mod group;
mod nesting;

use std::sync::Arc;

use arrow_array::{ArrayRef, UInt32Array};

pub use call::{Call, Given};
pub use group::{Measure, Over};

use crate::columns::{Batch, Field, Name, gather};
use crate::plan::{Arguments, Computed, Function, OnError, Plan, Site, SortKey, Step};
use crate::stream::Late;

/// A table that is yet to be computed. The macros have checked every name that its methods are given.
#[derive(Clone)]
pub struct Flow {
    pub plan: Plan,
}

const ORDER: &str = "#order";

pub(crate) fn names(columns: &[&str]) -> Vec<Name> {
    columns.iter().map(|&column| column.into()).collect()
}

/// A column of a `Project` that stays as it is.
fn kept(field: &Field) -> (Name, Field) {
    (field.name.clone(), field.clone())
}

/// Whether a `..` pipeline carries this column for a caller.
fn is_carried(field: &Field) -> bool {
    field.is_hidden() && field.shown_name().is_some()
}

fn is_order_key(field: &Field) -> bool {
    field.name.starts_with(ORDER)
}

impl Flow {
    pub fn input(site: &'static Site, fields: Vec<Field>, batches: Vec<Batch>) -> Self {
        Self { plan: Plan::new(Step::Input { fields: fields.into(), batches: batches.into() }, Vec::new(), site) }
    }

    fn then(&self, site: &'static Site, step: Step) -> Self {
        Self { plan: self.plan.then(step, site) }
    }

    fn project(&self, site: &'static Site, columns: Vec<(Name, Field)>) -> Self {
        let fields = &self.plan.fields;
        let unchanged = columns.len() == fields.len()
            && columns.iter().zip(fields.iter()).all(|((from, to), field)| *from == field.name && to == field);
        if unchanged { self.clone() } else { self.then(site, Step::Project(columns)) }
    }

    fn keeping(&self, site: &'static Site, keep: &dyn Fn(&Field) -> bool) -> Self {
        self.project(site, self.plan.fields.iter().filter(|field| keep(field)).map(kept).collect())
    }

    fn unsorted(&self, site: &'static Site) -> Self {
        self.keeping(site, &|field| !is_order_key(field))
    }

    /// `select`, `drop` and `rename`: these columns, each from its old name to its new.
    pub fn select(&self, site: &'static Site, columns: &[(&str, &str)]) -> Self {
        let shown = columns.iter().map(|&(old, new)| {
            let field = self.plan.field(old);
            (field.name.clone(), if old == new { field.clone() } else { Field::new(new, field.ty.clone()) })
        });
        self.project(site, shown.chain(self.plan.fields.iter().filter(|field| field.is_hidden()).map(kept)).collect())
    }

    /// `map`, `try_map`, `assert` and `fill_null`.
    pub fn map(&self, site: &'static Site, functions: &[Function]) -> Self {
        self.then(site, Step::Map { functions: functions.to_vec(), on_error: OnError::Fail })
    }

    /// The rows that the last step keeps and those that it rejects.
    pub fn trap(&self) -> (Self, Self) {
        let Step::Map { functions, .. } = &self.plan.step else { return self.trap_late() };
        let side = |on_error| Self {
            plan: self.plan.inputs[0].then(Step::Map { functions: functions.clone(), on_error }, self.plan.site),
        };
        (side(OnError::Skip), side(OnError::Collect))
    }

    /// The result of the last window with its late rows left out, and those rows.
    fn trap_late(&self) -> (Self, Self) {
        let mut window = &self.plan;
        let step = loop {
            match &window.step {
                Step::Timed(step) => break step,
                _ => window = &window.inputs[0],
            }
        };
        let with = |late| {
            let step = step.with_late(late).expect("only a map or a window can be trapped");
            window.inputs[0].then(Step::Timed(step), window.site)
        };
        let kept = self.plan.rewrite(&mut |node, _| (node.id() == window.id()).then(|| with(Late::Drop)));
        (Self { plan: kept }, Self { plan: with(Late::Collect) })
    }

    pub fn inspect(&self, site: &'static Site) -> Self {
        self.then(site, Step::Project(self.plan.fields.iter().map(kept).collect()))
    }

    pub fn flat_map(&self, function: Function) -> Self {
        self.then(function.site, Step::FlatMap(function))
    }

    pub fn filter(&self, function: Function) -> Self {
        self.then(function.site, Step::Filter(function))
    }

    /// Each key is a column, and whether it descends.
    pub fn sort_by(&self, site: &'static Site, keys: &[(&str, bool)]) -> Self {
        let mut columns: Vec<_> = self.plan.fields.iter().filter(|field| !is_order_key(field)).map(kept).collect();
        let mut order = Vec::new();
        for (index, &(column, descending)) in keys.iter().enumerate() {
            let copy = Field::new(format!("{ORDER}{index}"), self.plan.field(column).ty.clone());
            order.push(SortKey { column: copy.name.clone(), descending });
            columns.push((column.into(), copy));
        }
        self.project(site, columns).then(site, Step::Sort(order))
    }

    /// Forgets a sort that was only meant to order the rows of each group.
    pub fn ungrouped(&self) -> Self {
        self.unsorted(self.plan.site)
    }

    /// The first `rows` rows of each key. `None` stands for a negative number.
    pub fn limit(&self, site: &'static Site, keys: &[&str], rows: Option<usize>) -> Self {
        self.then(
            site,
            rows.map_or(Step::Refuse("the limit is negative"), |rows| Step::Limit { keys: names(keys), rows }),
        )
    }

    pub fn distinct(&self, site: &'static Site, keys: &[&str]) -> Self {
        self.limit(site, keys, Some(1)).unsorted(site)
    }

    pub fn unpivot(&self, site: &'static Site, columns: &[&str], label: &str, value: &str) -> Self {
        let kinds = columns.iter().map(|column| self.plan.field(column).ty.clone());
        let common = kinds.reduce(|left, right| combine::common(&left, &right)).expect("an unpivot has columns");
        let targets: Vec<_> = columns.iter().map(|&column| (column, &common.kind)).collect();
        let step = Step::Unpivot { columns: names(columns), label: label.into(), value: value.into() };
        self.with_kinds(site, &targets).then(site, step)
    }
}

/// Gives every row the one cell of `value`.
pub fn constant(site: &'static Site, field: Field, value: ArrayRef) -> Function {
    let cell = Batch { columns: vec![value], rows: 1 };
    let repeat = move |arguments: Arguments<'_>| {
        Ok(Computed { columns: cell.take(&UInt32Array::from_value(0, arguments.rows)).columns, ..Computed::default() })
    };
    Function::new(site, Vec::new(), vec![field], Arc::new(repeat))
}

/// Replaces the nulls of the column `field` with the one cell of `value`.
pub fn fill_null(site: &'static Site, mut field: Field, value: ArrayRef) -> Function {
    field.ty.nullable = false;
    let fill = move |arguments: Arguments<'_>| {
        let filled = gather::filled(&arguments.columns[0], &value);
        Ok(Computed { columns: vec![filled], ..Computed::default() })
    };
    Function::new(site, vec![field.name.clone()], vec![field], Arc::new(fill))
}
