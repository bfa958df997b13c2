//! A user's closure as a loop over one batch. The expansion holds only the loop; the rest is here, compiled once.

use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray};

use super::{Col, catch};
use crate::columns::{Builder, Field, Kind, Name, Reader, Rounding, Store, Type, Unfit, bits, decimal};
use crate::plan::{Arguments, Computed, Function, Hints, RowFault, Site};

type Loop = dyn Fn(&Inputs<'_>, &mut Output<'_>) + Send + Sync;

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

pub fn kernel(hints: Hints, body: impl Fn(&Inputs<'_>, &mut Output<'_>) + Send + Sync + 'static) -> Kernel {
    Kernel { body: Box::new(body), hints: Arc::new(hints) }
}

impl Kernel {
    pub fn function(self, site: &'static Site, inputs: &[&str], outputs: &[Field]) -> Function {
        self.with_outputs(site, inputs, outputs, Some(outputs.iter().map(|field| field.ty.clone()).collect()))
    }

    /// A function whose one output is a `bool`, which its loop gives to [`Output::put_bool`].
    pub fn predicate(self, site: &'static Site, inputs: &[&str]) -> Function {
        self.with_outputs(site, inputs, &[Field::new("#holds", Type::required(Kind::Bool))], None)
    }

    fn with_outputs(
        self,
        site: &'static Site,
        inputs: &[&str],
        outputs: &[Field],
        built: Option<Vec<Type>>,
    ) -> Function {
        let hints = self.hints.clone();
        let body = move |arguments: Arguments<'_>| self.run(arguments, built.as_deref());
        let inputs = inputs.iter().map(|&input| Name::from(input)).collect();
        let mut function = Function::new(site, inputs, outputs.to_vec(), Arc::new(body));
        function.hints = hints;
        function
    }

    /// A predicate has no `built` columns.
    fn run(&self, arguments: Arguments<'_>, built: Option<&[Type]>) -> Result<Computed, RowFault> {
        let Arguments { columns, types, given_decimals, rows, group_ends } = arguments;
        let readers = Inputs::new(columns, types);
        for (input, name) in given_decimals {
            if let Err((row, unfit)) = decimal::check_exact(name, readers.get(*input), rows) {
                return Err(RowFault::new(Some(row), unfit.0));
            }
        }
        let mut builders = Vec::new();
        for ty in built.unwrap_or_default() {
            let mut builder = Builder::new(ty, rows, Rounding::HalfEven);
            if let [Type { kind: Kind::String, .. }, ..] = types {
                builder.borrow_from(&columns[0]);
            }
            builders.push(builder);
        }
        // A check of a whole table gives one answer, even for no rows.
        let mut truths = if built.is_none() { vec![false; rows + 1] } else { Vec::new() };
        let (mut computed, mut unfit) = (Computed::default(), None);
        let mut output = Output {
            next: 0,
            end: rows,
            group_ends,
            columns: &mut builders,
            truths: &mut truths,
            computed: &mut computed,
            unfit: &mut unfit,
            #[cfg(not(debug_assertions))]
            anchored: 0,
        };
        let outcome = catch(|| (self.body)(&readers, &mut output));
        let Output { next, end, .. } = output;
        if let Err(panic) = outcome {
            return Err(RowFault { row: next.checked_sub(1), message: panic.message, panicked_at: panic.location });
        }
        if let Some(unfit) = unfit {
            return Err(RowFault::new(next.checked_sub(1), unfit.0));
        }
        for builder in builders {
            computed.columns.push(builder.finish());
        }
        if built.is_none() {
            computed.columns.push(Arc::new(BooleanArray::new(bits(&truths[..end]), None)));
        }
        Ok(computed)
    }
}

/// The columns that a closure reads. The first few lie in place, so the optimiser looks at their types once, and not
/// for each row.
pub struct Inputs<'a> {
    first: [Reader<'a>; 4],
    others: Vec<Reader<'a>>,
}

impl<'a> Inputs<'a> {
    fn new(columns: &'a [ArrayRef], types: &'a [Type]) -> Self {
        let mut inputs = Self { first: [Reader::NONE; 4], others: Vec::new() };
        let mut index = 0;
        while index < columns.len() {
            let reader = Reader::for_closure(&columns[index], &types[index]);
            if index < inputs.first.len() {
                inputs.first[index] = reader
            } else {
                inputs.others.push(reader)
            }
            index += 1;
        }
        inputs
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn get(&self, index: usize) -> &Reader<'a> {
        if index < self.first.len() { &self.first[index] } else { &self.others[index - self.first.len()] }
    }
}

/// Drives a kernel's loop, and takes its results. What grows is only borrowed, so that no call is given this struct's
/// address and the loop can keep it in registers.
pub struct Output<'a> {
    next: usize,
    end: usize,
    group_ends: &'a [usize],
    columns: &'a mut [Builder],
    /// A predicate's answers. They have their room already, so that its loop calls nothing and can be vectorised.
    truths: &'a mut [bool],
    computed: &'a mut Computed,
    unfit: &'a mut Option<Unfit>,
    #[cfg(not(debug_assertions))]
    anchored: u64,
}

impl Output<'_> {
    /// Moves to the next row of the batch, or of the group, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        if self.next >= self.end {
            return false;
        }
        self.next += 1;
        true
    }

    #[inline(always)]
    pub fn row(&self) -> usize {
        self.next.wrapping_sub(1)
    }

    /// Gives the current cell a use outside the closure. Otherwise the optimiser moves its read into the branches of an
    /// `&&`, and can then neither remove them nor vectorise the loop.
    #[cfg(not(debug_assertions))]
    #[inline(always)]
    pub(super) fn anchor<T: crate::columns::Value>(&mut self, column: &Reader<'_>) {
        self.anchored |= T::some_bits(column, self.end, self.row());
    }

    /// From here on, a panic is not the fault of any one row.
    pub fn leave_rows(&mut self) {
        (self.next, self.end) = (0, 0);
    }

    #[cfg_attr(not(debug_assertions), inline)]
    pub fn next_group(&mut self) -> bool {
        let Some((&end, rest)) = self.group_ends.split_first() else { return false };
        (self.end, self.group_ends) = (end, rest);
        true
    }

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put<V: Store<Column = T>, T>(&mut self, index: usize, _: Col<T>, value: &V) {
        if let Err(unfit) = value.store(&mut self.columns[index]) {
            self.stop(unfit);
        }
    }

    #[cfg_attr(not(debug_assertions), inline)]
    pub fn put_bool(&mut self, value: bool) {
        self.truths[..self.end][self.next.wrapping_sub(1)] = value;
    }

    /// The one answer for a whole table.
    pub fn put_verdict(&mut self, value: bool) {
        (self.truths[0], self.end) = (value, 1);
    }

    /// Notes that the values put since the last call are one item of the current row.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn end_item(&mut self) {
        self.computed.origins.push(self.row() as u32);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reject(&mut self, reason: &dyn Display) {
        self.computed.rejected.push((self.row(), reason.to_string()));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn stop(&mut self, unfit: Unfit) {
        std::hint::cold_path();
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
