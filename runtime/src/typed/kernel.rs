//! A user's closure as a loop over one batch. The expansion holds only the loop; the rest is here, compiled once.

use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;

use super::{Col, catch};
use crate::columns::{Builder, Field, Kind, Name, Reader, Rounding, Store, Type, Unfit};
use crate::plan::{Arguments, Computed, Function, Hints, RowFault, Site};

type Loop = dyn Fn(&[Reader<'_>], &mut Output<'_>) + Send + Sync;

pub struct Kernel {
    body: Box<Loop>,
    hints: Arc<Hints>,
}

/// `written` are the closure's literals, and the others the constants and variables that it uses.
pub fn hints(written: &'static str, constants: &[&dyn Any], variables: &[&dyn Any]) -> Hints {
    let mut hints = Hints { written, captured: Vec::new() };
    for &value in constants.iter().chain(variables) {
        hints.capture(value);
    }
    hints
}

pub fn kernel(hints: Hints, body: impl Fn(&[Reader<'_>], &mut Output<'_>) + Send + Sync + 'static) -> Kernel {
    Kernel { body: Box::new(body), hints: Arc::new(hints) }
}

impl Kernel {
    pub fn function(self, site: &'static Site, inputs: &[&str], outputs: &[Field]) -> Function {
        let types: Vec<_> = outputs.iter().map(|field| field.ty.clone()).collect();
        let hints = self.hints.clone();
        let body = move |arguments: Arguments<'_>| self.run(arguments, &types);
        let inputs = inputs.iter().map(|&input| Name::from(input)).collect();
        let mut function = Function::new(site, inputs, outputs.to_vec(), Arc::new(body));
        function.hints = hints;
        function
    }

    /// A function whose one output is a `bool`.
    pub fn predicate(self, site: &'static Site, inputs: &[&str]) -> Function {
        self.function(site, inputs, &[Field::new("#holds", Type::required(Kind::Bool))])
    }

    fn run(&self, arguments: Arguments<'_>, outputs: &[Type]) -> Result<Computed, RowFault> {
        let Arguments { columns, types, rows, group_ends } = arguments;
        let mut readers = Vec::with_capacity(columns.len());
        for (column, ty) in columns.iter().zip(types) {
            readers.push(Reader::new(column, ty));
        }
        let mut output =
            Output { next: 0, end: rows, group_ends, columns: Vec::new(), computed: Computed::default(), unfit: None };
        for ty in outputs {
            output.columns.push(Builder::new(ty, rows, Rounding::HalfEven));
        }
        let outcome = catch(|| (self.body)(&readers, &mut output));
        let row = output.next.checked_sub(1);
        match (outcome, output.unfit) {
            (Err(panic), _) => Err(RowFault { row, message: panic.message, panicked_at: panic.location }),
            (_, Some(unfit)) => Err(RowFault::new(row, unfit.0)),
            _ => Ok(Computed { columns: output.columns.into_iter().map(Builder::finish).collect(), ..output.computed }),
        }
    }
}

/// Drives a kernel's loop, and takes its results.
pub struct Output<'a> {
    next: usize,
    end: usize,
    group_ends: &'a [usize],
    columns: Vec<Builder>,
    computed: Computed,
    unfit: Option<Unfit>,
}

impl Output<'_> {
    /// Moves to the next row of the batch, or of the group, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        let more = self.next < self.end;
        self.next += more as usize;
        more
    }

    #[inline(always)]
    pub fn row(&self) -> usize {
        self.next - 1
    }

    /// From here on, a panic is not the fault of any one row.
    pub fn leave_rows(&mut self) {
        (self.next, self.end) = (0, 0);
    }

    pub fn next_group(&mut self) -> bool {
        let Some((&end, rest)) = self.group_ends.split_first() else { return false };
        (self.end, self.group_ends) = (end, rest);
        true
    }

    #[inline]
    pub fn put<V: Store<Column = T>, T>(&mut self, index: usize, _: Col<T>, value: &V) {
        if let Err(unfit) = value.store(&mut self.columns[index]) {
            self.stop(unfit);
        }
    }

    #[inline]
    pub fn put_bool(&mut self, value: bool) {
        self.put(0, Col::new(), &value);
    }

    /// Notes that the values put since the last call are one item of the current row.
    #[inline]
    pub fn end_item(&mut self) {
        self.computed.origins.push(self.row() as u32);
    }

    pub fn reject(&mut self, reason: &dyn Display) {
        self.computed.rejected.push((self.row(), reason.to_string()));
    }

    #[cold]
    fn stop(&mut self, unfit: Unfit) {
        self.unfit.get_or_insert(unfit);
        (self.end, self.group_ends) = (0, &[]);
    }
}

#[diagnostic::on_unimplemented(
    message = "a closure gets this column as `{Self}`, but the parameter is written as `{Written}`",
    label = "this is `{Self}`",
    note = "leave the type out; it is inferred from the column"
)]
pub trait LentAs<Written> {
    fn lent(self) -> Written;
}

#[diagnostic::do_not_recommend]
impl<T> LentAs<T> for T {
    #[inline(always)]
    fn lent(self) -> T {
        self
    }
}

#[inline(always)]
pub fn lent_as<Written, T: LentAs<Written>>(cell: T) -> Written {
    cell.lent()
}

#[diagnostic::on_unimplemented(
    message = "`try_map` needs a `Result`, but this closure gives `{Self}`",
    label = "not a `Result`",
    note = "use `.map` for a closure that cannot fail; `.ok_or(\"why\")` makes a `Result` of an `Option`"
)]
pub trait Outcome {
    type Value;
    type Error;

    fn result(self) -> Result<Self::Value, Self::Error>;
}

#[diagnostic::do_not_recommend]
impl<T, E> Outcome for Result<T, E> {
    type Value = T;
    type Error = E;

    #[inline(always)]
    fn result(self) -> Self {
        self
    }
}

#[inline(always)]
pub fn outcome<R: Outcome<Value = T, Error = E>, T, E>(result: R) -> Result<T, E> {
    result.result()
}

#[diagnostic::on_unimplemented(
    message = "the error of a `try_map` says why the row failed, but `{Self}` cannot be printed",
    label = "this fails with `{Self}`",
    note = "use an error type that implements `Display`, or `.map_err(|_| \"why\")`"
)]
pub trait Reason: Display {}

#[diagnostic::do_not_recommend]
impl<E: Display> Reason for E {}

#[inline(always)]
pub fn reason<E: Reason>(error: &E) -> &dyn Display {
    error
}

#[diagnostic::on_unimplemented(
    message = "`flat_map` needs an iterator, a collection or an `Option`, but this closure gives `{Self}`",
    label = "one value",
    note = "use `.map` to make one value for each row"
)]
pub trait Items: IntoIterator {}

#[diagnostic::do_not_recommend]
impl<I: IntoIterator> Items for I {}

#[inline(always)]
pub fn items<I: Items<Item = T>, T>(items: I) -> impl Iterator<Item = T> {
    items.into_iter()
}
