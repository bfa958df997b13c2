//! A column's type, as a value that rustc can infer.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::{Inputs, Output};
use crate::columns::{Field, Store, Value};

/// The type of a column. The macros keep its name.
pub struct Col<T>(PhantomData<fn() -> T>);

impl<T> Clone for Col<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Col<T> {}

impl<T> Default for Col<T> {
    fn default() -> Self {
        Self::new()
    }
}

// Without `inline(always)` an unoptimised build would emit and link each of these for each type.
impl<T> Col<T> {
    pub const NEW: Self = Self(PhantomData);

    #[inline(always)]
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    #[inline(always)]
    pub fn list(self) -> Col<Vec<T>> {
        Col::new()
    }

    #[inline(always)]
    pub fn map_to<V>(self, _: Col<V>) -> Col<BTreeMap<T, V>> {
        Col::new()
    }
}

impl<T: Value> Col<T> {
    pub fn field(self, name: &str) -> Field {
        Field::new(name, T::column_type())
    }

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lend<'a>(self, columns: &Inputs<'a>, index: usize, output: &mut Output<'_>) -> T::Borrowed<'a> {
        #[cfg(not(debug_assertions))]
        output.anchor::<T>(columns.get(index));
        T::lend(columns.get(index), output.row())
    }

    #[inline(always)]
    pub fn plain(self) -> Col<T::Plain> {
        Col::new()
    }

    #[inline(always)]
    pub fn optional(self) -> Col<Option<T::Plain>> {
        Col::new()
    }

    /// `other`, in an `Option` if this is one.
    #[inline(always)]
    pub fn like<U: Value>(self, _: Col<U>) -> Col<T::Like<U>> {
        Col::new()
    }
}

/// A column of a written type. If that is no column type, `U` stays unknown and causes no second error.
pub fn declare<T: Declarable<Same = U>, U>() -> Col<U> {
    Col::new()
}

#[diagnostic::on_unimplemented(
    message = "a column cannot have the type `{Self}`",
    label = "not a column type",
    note = "a column is a bool, an integer, a float, String, Bytes, Decimal, Date, Timestamp, NaiveDateTime, \
            TimeDelta, a type with `#[derive(Schema)]`, or an Option, Vec or BTreeMap of those"
)]
pub trait Declarable {
    type Same;
}

#[diagnostic::do_not_recommend]
impl<T: Value> Declarable for T {
    type Same = T::Column;
}

/// The column that holds `value`.
#[inline(always)]
pub fn column_of<V: Store<Column = T>, T>(_: &V) -> Col<T> {
    Col::new()
}

/// The columns of a table type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a row of a table",
    note = "a row is a struct with `#[derive(Schema)]`"
)]
pub trait Shape {
    /// A tuple with a [`Col`] for each.
    type Handles;
}

/// The columns that a pipeline lists in braces.
pub struct Columns<Handles>(PhantomData<Handles>);

impl<Handles> Shape for Columns<Handles> {
    type Handles = Handles;
}

/// Gives a tuple of new handles the types of the table's columns.
pub fn handles<S: Shape<Handles = H>, H>(_: Col<S>, handles: H) -> H {
    handles
}

/// An argument of a call that is only there to be type-checked.
pub fn never<T>() -> T {
    unreachable!("a probe is never called")
}

/// Follows a `.` that the user has yet to type a name after.
pub trait Unfinished {
    fn unfinished(&self) {}
}

impl<T: ?Sized> Unfinished for T {}

/// Gives `value` the type of a column.
#[inline(always)]
pub fn typed<T>(_: Col<T>, value: T) -> T {
    value
}
