//! The steps that take aggregates: `agg`, `pivot` and `over`.

use arrow_array::ArrayRef;

use super::{Flow, names};
use crate::columns::Name;
use crate::plan::{Aggregate, Function, Pivot, Reducer, Site, Step, Window};

/// An aggregate as it is written: its condition is still a closure.
#[derive(Clone)]
pub struct Measure {
    aggregate: Aggregate,
    condition: Option<Function>,
}

/// One column of an `over`.
#[derive(Clone)]
pub enum Over {
    Number(&'static str),
    Shift(&'static str, &'static str, isize),
    Scan(Function),
    Measure(Measure),
}

const CONDITION: &str = "#when";

impl Measure {
    fn new(site: &'static Site, name: &str, reducer: Reducer) -> Self {
        Self { aggregate: Aggregate { name: name.into(), reducer, condition: None, site }, condition: None }
    }

    pub fn count(site: &'static Site, name: &str) -> Self {
        Self::new(site, name, Reducer::CountRows)
    }

    pub fn of(site: &'static Site, name: &str, reducer: fn(Name) -> Reducer, column: &str) -> Self {
        Self::new(site, name, reducer(column.into()))
    }

    pub fn fold(name: &str, function: Function) -> Self {
        Self::new(function.site, name, Reducer::Fold(function))
    }

    #[must_use]
    pub fn when(self, condition: Function) -> Self {
        Self { condition: Some(condition), ..self }
    }

    /// The plan's aggregate. Its condition becomes a hidden column, which one of `conditions` computes.
    fn planned(&self, conditions: &mut Vec<Function>) -> Aggregate {
        let mut aggregate = self.aggregate.clone();
        if let Some(mut condition) = self.condition.clone() {
            condition.outputs[0].name = format!("{CONDITION}{}", conditions.len()).into();
            aggregate.condition = Some(condition.outputs[0].name.clone());
            conditions.push(condition);
        }
        aggregate
    }
}

impl Flow {
    fn conditioned(&self, site: &'static Site, conditions: &[Function], step: Step) -> Self {
        if conditions.is_empty() { self.then(site, step) } else { self.map(site, conditions).then(site, step) }
    }

    pub fn agg(&self, site: &'static Site, keys: &[&str], measures: &[Measure]) -> Self {
        let mut conditions = Vec::new();
        let aggregates = measures.iter().map(|measure| measure.planned(&mut conditions)).collect();
        self.conditioned(site, &conditions, Step::Aggregate { keys: names(keys), aggregates })
    }

    /// `listed` has the pivoted column, its values, the name for each, and whether the list ends in `..`.
    pub fn pivot(
        &self,
        site: &'static Site,
        keys: &[&str],
        listed: (&str, ArrayRef, &[&str], bool),
        measure: &Measure,
    ) -> Self {
        let (column, values, columns, open) = listed;
        let mut conditions = Vec::new();
        let aggregate = measure.planned(&mut conditions);
        let pivot = Pivot { keys: names(keys), column: column.into(), values, names: names(columns), open, aggregate };
        self.conditioned(site, &conditions, Step::Pivot(pivot))
    }

    pub fn over(&self, site: &'static Site, keys: &[&str], columns: &[Over]) -> Self {
        let mut conditions = Vec::new();
        let window = |column: &Over| match column {
            &Over::Number(name) => Window::Number(name.into()),
            &Over::Shift(name, column, by) => Window::Shift { name: name.into(), column: column.into(), by },
            Over::Scan(function) => Window::Scan(function.clone()),
            Over::Measure(measure) => Window::Aggregate(measure.planned(&mut conditions)),
        };
        let step = Step::Over { keys: names(keys), columns: columns.iter().map(window).collect() };
        self.conditioned(site, &conditions, step).keeping(site, &|field| !field.name.starts_with(CONDITION))
    }
}
