//! Lists and maps as column types.

use std::collections::BTreeMap;

use super::{Builder, Reader, Store, Type, Unfit, Value};

#[diagnostic::do_not_recommend]
impl<T: Value> Value for Vec<T> {
    crate::__owned_value!();

    fn column_type() -> Type {
        Type::list(T::column_type())
    }

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(column: &Reader<'_>, row: usize) -> Self {
        let (items, range) = column.items(row);
        let mut list = Self::with_capacity(range.len());
        for item in range {
            list.push(T::read(items, item));
        }
        list
    }
}

#[inline]
fn store_list<V: Store>(items: &[V], column: &mut Builder) -> Result<(), Unfit> {
    let stored = column.items();
    for item in items {
        item.store(stored)?;
    }
    column.end_list()
}

#[diagnostic::do_not_recommend]
impl<V: Store> Store for Vec<V> {
    type Column = Vec<V::Column>;

    #[inline]
    fn store(&self, column: &mut Builder) -> Result<(), Unfit> {
        store_list(self, column)
    }
}

#[diagnostic::do_not_recommend]
impl<V: Store, const N: usize> Store for [V; N] {
    type Column = Vec<V::Column>;

    #[inline]
    fn store(&self, column: &mut Builder) -> Result<(), Unfit> {
        store_list(self, column)
    }
}

#[diagnostic::do_not_recommend]
impl<K: Value + Ord, V: Value> Value for BTreeMap<K, V> {
    crate::__owned_value!();

    fn column_type() -> Type {
        Type::map(K::column_type(), V::column_type())
    }

    fn read(column: &Reader<'_>, row: usize) -> Self {
        let (entries, range) = column.items(row);
        range.map(|entry| (K::read(&entries.fields()[0], entry), V::read(&entries.fields()[1], entry))).collect()
    }
}

#[diagnostic::do_not_recommend]
impl<K: Store<Column: Ord>, V: Store> Store for BTreeMap<K, V> {
    type Column = BTreeMap<K::Column, V::Column>;

    fn store(&self, column: &mut Builder) -> Result<(), Unfit> {
        for (key, value) in self {
            key.store(&mut column.items().fields()[0])?;
            value.store(&mut column.items().fields()[1])?;
        }
        column.end_list()
    }
}
