//! The way into and out of a pipeline.

use arrow_array::RecordBatch;

use super::nesting::Nesting;
use super::{Flow, is_carried, is_order_key, kept};
use crate::columns::exchange::{self, Extra};
use crate::columns::recode::recode;
use crate::columns::{Field, Kind, Name, Rounding, TimeUnit, Type, position};
use crate::plan::{Error, Site, Step};

/// A table argument, before it is held against its parameter.
pub enum Given {
    /// Is told the declared columns, and whether the others pass through.
    Unopened(Box<Opener>),
    Flow(Flow),
    Arrow(Vec<RecordBatch>),
    Failed(Error),
}

type Opener = dyn FnOnce(&[Field], bool) -> Result<Flow, Error>;

/// One call of a pipeline. A macro has checked the names and types of its tables; plain Rust has not.
#[derive(Default)]
pub struct Call {
    /// Each column of the first table, and its name inside the body.
    passed: Vec<(Field, Name)>,
    /// The hidden columns that the first table came with.
    carried: Vec<Field>,
    error: Option<Error>,
    nesting: Nesting,
}

/// Whether no attribute has changed how `ty` is stored.
fn has_default_encoding(ty: &Type) -> bool {
    let default = |kind: &Kind| match kind {
        Kind::Decimal { .. } => Some(Kind::DECIMAL),
        _ => kind.with_unit(TimeUnit::Micros),
    };
    ty.with_leaves(false, &default) == *ty
}

impl Flow {
    /// Says which of the `declared` columns this lacks, or has with another type.
    pub(crate) fn check_serves(&self, declared: &[Field]) -> Result<(), String> {
        let fields = &self.plan.fields;
        let mut problems = Vec::new();
        for Field { name, ty, .. } in declared {
            match position(fields, name).map(|index| &fields[index].ty) {
                Some(found) if found.common(ty).is_some() && (ty.nullable || !found.nullable) => {}
                Some(found) => problems.push(format!("column `{name}` is `{found}`, but `{ty}` is declared")),
                None => {
                    let found: Vec<_> =
                        fields.iter().filter(|field| !field.is_hidden()).map(|field| &*field.name).collect();
                    problems.push(format!("no column `{name}`; the columns are {}", found.join(", ")));
                }
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(problems.join("\n")) }
    }

    /// Says which cell of an input table the `declared` columns would round. Only computed values may be rounded.
    fn check_fits(&self, declared: &[Field]) -> Result<(), String> {
        let Step::Input { fields, batches } = &self.plan.step else { return Ok(()) };
        for Field { name, ty, .. } in declared {
            let at = self.plan.position(name);
            if fields[at].ty.kind == ty.kind || has_default_encoding(ty) {
                continue;
            }
            let mut rows_before = 0;
            for batch in batches.iter() {
                recode(&batch.columns[at], &fields[at].ty, ty, Rounding::Exact)
                    .map_err(|(row, unfit)| format!("row {}, column `{name}`: {unfit}", rows_before + row + 1))?;
                rows_before += batch.rows;
            }
        }
        Ok(())
    }
}

impl Call {
    /// The table as the body sees it: only the `declared` columns. If it `passes` through, the others are hidden.
    pub fn enter(&mut self, site: &'static Site, given: Given, declared: &[Field], passes: bool) -> Flow {
        self.nesting.name(site);
        let flow = Self::open(site, given, declared, passes).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            Flow::input(site, declared.to_vec(), Vec::new())
        });
        let fields = &flow.plan.fields;
        let depth = fields.iter().filter(|field| is_carried(field)).count();
        let mut columns = Vec::with_capacity(fields.len());
        for field in fields.iter() {
            let inside = match position(declared, &field.name).map(|index| &declared[index]) {
                // A declaration without an attribute must not round the caller's finer values.
                Some(wanted) if wanted.ty.kind != field.ty.kind && has_default_encoding(&wanted.ty) => {
                    Field { ty: field.ty.clone().with_nullable(wanted.ty.nullable), ..wanted.clone() }
                }
                Some(wanted) => wanted.clone(),
                None if is_order_key(field) || (passes && field.is_hidden()) => field.clone(),
                None if passes => Field::new(format!("{}#{depth}", field.name), field.ty.clone()),
                None => continue,
            };
            if passes && is_carried(field) {
                self.carried.push(field.clone());
            } else if passes && !field.is_hidden() {
                self.passed.push((field.clone(), inside.name.clone()));
            }
            columns.push((field.name.clone(), inside));
        }
        flow.project(site, columns)
    }

    pub(crate) fn open(site: &'static Site, given: Given, declared: &[Field], passes: bool) -> Result<Flow, Error> {
        let refuse = |message: String| Error::table(Some(site), message);
        match given {
            Given::Failed(error) => Err(error),
            Given::Unopened(open) => open(declared, passes),
            Given::Flow(flow) => {
                flow.check_serves(declared).and_then(|()| flow.check_fits(declared)).map(|()| flow).map_err(refuse)
            }
            Given::Arrow(batches) => {
                let Some(schema) = batches.first().map(RecordBatch::schema) else {
                    return Ok(Flow::input(site, declared.to_vec(), Vec::new()));
                };
                // The declared columns alone come first, so that any other can be suggested for one that is missing.
                exchange::import(declared, &schema, &[], Extra::Ignore).map_err(|unfit| refuse(unfit.0))?;
                let fields = if passes { exchange::with_undeclared(declared, &schema) } else { Ok(declared.to_vec()) };
                let fields = fields.map_err(|unfit| refuse(unfit.0))?;
                let batches = exchange::import(&fields, &schema, &batches, Extra::Ignore);
                Ok(Flow::input(site, fields, batches.map_err(|unfit| refuse(unfit.0))?))
            }
        }
    }

    /// The body's result as the caller sees it: the `declared` columns, after the first table's if it `passes` them.
    pub fn leave(&self, site: &'static Site, flow: &Flow, declared: &[Field], passes: bool) -> Result<Flow, Error> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        let mut columns = Vec::new();
        if passes {
            for (outside, inside) in &self.passed {
                columns.push(match position(declared, &outside.name) {
                    None => (inside.clone(), outside.clone()),
                    Some(index) if *inside == outside.name => kept(&declared[index]),
                    Some(_) => {
                        let message =
                            format!("the table already has a column `{}`, which the pipeline adds", outside.name);
                        return Err(Error::table(Some(site), message));
                    }
                });
            }
            columns.extend(self.carried.iter().map(kept));
        }
        for field in declared {
            if !columns.iter().any(|(_, placed)| placed.name == field.name) {
                columns.push(kept(field));
            }
        }
        columns.extend(flow.plan.fields.iter().filter(|field| is_order_key(field)).map(kept));
        Ok(flow.project(site, columns))
    }
}
