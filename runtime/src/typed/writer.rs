//! Turns the rows of a written table into arrays.

use arrow_array::ArrayRef;

use super::{Cell, Col, Literal};
use crate::check::Written;
use crate::columns::keys::KeyEncoder;
use crate::columns::{Batch, Builder, Field, Kind, Reader, Rounding, TimeUnit, Unfit, Value, print};
use crate::flow::{self, Flow};
use crate::plan::{Function, Site};
use crate::table::{Schema, from_rows};
use crate::update::Origin;

type Computed = Box<dyn Fn(&mut Builder) -> Result<(), Unfit>>;

/// A cell that does not fit its column is a mistake in the source, so it panics, with the cell's line.
pub struct Writer {
    site: &'static Site,
    fields: Vec<Field>,
    /// Row by row.
    cells: Vec<Literal>,
    rows: usize,
    /// The last cells of every row, from `with (…)`.
    shared: Vec<Literal>,
    computed: Vec<Computed>,
}

impl Writer {
    pub fn new(site: &'static Site, fields: &[Field]) -> Self {
        Self { site, fields: fields.to_vec(), cells: Vec::new(), rows: 0, shared: Vec::new(), computed: Vec::new() }
    }

    /// A table with these columns of `flow`.
    pub fn like(site: &'static Site, flow: &Flow, columns: &[&str]) -> Self {
        let mut writer = Self::new(site, &[]);
        for column in columns {
            writer.fields.push(flow.plan.field(column).clone());
        }
        writer
    }

    pub fn computed<T: Value>(&mut self, column: Col<T>, value: T) -> Cell<T> {
        self.computed.push(Box::new(move |builder| value.store(builder)));
        Cell(Literal::Computed(self.computed.len() - 1), column)
    }

    pub fn row(&mut self, cells: &[Literal]) {
        self.cells.extend_from_slice(cells);
        self.rows += 1;
    }

    pub fn packed(&mut self, rows: usize, cells: &'static [u8]) {
        super::packed::unpack(cells, &mut self.cells);
        self.rows += rows;
    }

    pub fn in_every_row(&mut self, cells: &[Literal]) {
        self.shared = cells.to_vec();
    }

    fn cell(&self, row: usize, column: usize) -> Literal {
        let written = self.fields.len() - self.shared.len();
        if column < written { self.cells[row * written + column] } else { self.shared[column - written] }
    }

    fn try_column(&self, index: usize, field: &Field, rounding: Rounding) -> Result<ArrayRef, (usize, Unfit)> {
        let mut builder = Builder::new(&field.ty, self.rows, rounding);
        for row in 0..self.rows {
            match self.cell(row, index) {
                Literal::Null | Literal::Anything => builder.push_null(),
                Literal::Plainest => builder.push_default(),
                Literal::Computed(number) => self.computed[number](&mut builder).map_err(|unfit| (row, unfit))?,
                literal => literal.write(&field.ty.kind, &mut builder).map_err(|unfit| (row, unfit))?,
            }
        }
        Ok(builder.finish())
    }

    #[track_caller]
    fn refuse(&self, index: usize, (row, unfit): (usize, Unfit)) -> ! {
        let is_shared = index >= self.fields.len() - self.shared.len();
        let line = self.site.rows.get(row).filter(|_| !is_shared).unwrap_or(&self.site.line);
        panic!("{}:{line}: in column `{}`, {unfit}", self.site.file, self.fields[index].name)
    }

    #[track_caller]
    fn column(&self, index: usize, rounding: Rounding) -> ArrayRef {
        match self.try_column(index, &self.fields[index], rounding) {
            Ok(array) => array,
            Err(problem) => self.refuse(index, problem),
        }
    }

    #[track_caller]
    pub fn input(self) -> Flow {
        let mut batch = Batch { columns: Vec::with_capacity(self.fields.len()), rows: self.rows };
        for index in 0..self.fields.len() {
            batch.columns.push(self.column(index, Rounding::Exact));
        }
        Flow::input(self.site, self.fields, vec![batch])
    }

    /// An expected cell may be finer than its column. It is never rounded, so it then differs, unless `within` allows.
    #[track_caller]
    pub fn expected(mut self, origin: &'static Origin) -> Written {
        let finer = |kind: &Kind| match kind {
            Kind::Decimal { scale, .. } => {
                Some(Kind::Decimal { precision: Kind::MAX_PRECISION, scale: Kind::DECIMAL.places().max(*scale) })
            }
            _ => kind.with_unit(TimeUnit::Nanos),
        };
        let mut batch = Batch { columns: Vec::with_capacity(self.fields.len()), rows: self.rows };
        let mut wildcards = Vec::new();
        for index in 0..self.fields.len() {
            let array = self.try_column(index, &self.fields[index], Rounding::Exact).or_else(|problem| {
                self.fields[index].ty = self.fields[index].ty.with_leaves(true, &finer);
                self.try_column(index, &self.fields[index], Rounding::Exact).map_err(|_| problem)
            });
            match array {
                Ok(array) => batch.columns.push(array),
                Err(problem) => self.refuse(index, problem),
            }
            for row in 0..self.rows {
                if let Literal::Anything = self.cell(row, index) {
                    wildcards.push((row, index));
                    self.fields[index].ty.nullable = true;
                }
            }
        }
        Written { site: self.site, fields: self.fields, batch, wildcards, origin: Some(origin) }
    }

    /// The one cell of a step's argument. An expression there is a computed value, and so may be rounded.
    #[track_caller]
    fn only_cell(&self) -> (Field, ArrayRef) {
        let rounding = if self.computed.is_empty() { Rounding::Exact } else { Rounding::HalfEven };
        (self.fields[0].clone(), self.column(0, rounding))
    }

    #[track_caller]
    pub fn constant(self) -> Function {
        let (field, value) = self.only_cell();
        flow::constant(self.site, field, value)
    }

    #[track_caller]
    pub fn fill_null(self) -> Function {
        let (field, value) = self.only_cell();
        flow::fill_null(self.site, field, value)
    }

    /// The values that a pivot lists.
    #[track_caller]
    pub fn pivot_values(self) -> ArrayRef {
        let values = self.column(0, Rounding::Exact);
        let ty = &self.fields[0].ty;
        // The macro has compared the tokens, which settles it for plain text.
        if ty.kind != Kind::String || !self.computed.is_empty() {
            let keys = KeyEncoder::new([(ty.kind.storage(), false)]).encode(std::slice::from_ref(&values));
            let mut seen = hashbrown::HashSet::new();
            if let Some(row) = keys.iter().position(|key| !seen.insert(key)) {
                let value = print::cell(&Reader::new(&values, ty), row);
                self.refuse(0, (row, Unfit(format!("the pivot lists {value} twice"))));
            }
        }
        values
    }
}

/// `rows(…)`
#[track_caller]
pub fn rows<R: Schema>(site: &'static Site, _: Col<R>, rows: impl IntoIterator<Item = R>) -> Flow {
    match from_rows(site, &Vec::from_iter(rows)) {
        Ok(flow) => flow,
        Err(error) => panic!("{error}"),
    }
}

/// Runs a part of a long table or flow, in a stack frame of its own.
pub fn apart<T>(part: impl FnOnce() -> T) -> T {
    part()
}
