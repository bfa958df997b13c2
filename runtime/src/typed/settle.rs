//! Nudges inference where rustc would choose `i32`, or would give up.
//!
//! Each probe is called as `(&&Probe(…)).settle()`. Method lookup takes the implementation with the most references
//! that can apply, and applying it fixes the open type. The one with none does nothing.

use std::collections::BTreeMap;
use std::error::Error;

use super::Col;

pub trait Settle {
    #[inline(always)]
    fn settle(&self) {}
}

/// Makes a bare number `i64` or `f64`.
pub struct Number<'a, V>(pub &'a V);

pub trait Bare {}
impl Bare for i64 {}
impl Bare for f64 {}
impl<T: Bare> Bare for &T {}
impl<T: Bare> Bare for Option<T> {}
impl<T: Bare> Bare for Vec<T> {}
impl<T: Bare, const N: usize> Bare for [T; N] {}
impl<K, V: Bare> Bare for BTreeMap<K, V> {}

impl<V: Bare> Settle for &Number<'_, V> {}
impl<V> Settle for Number<'_, V> {}

/// Gives a result the type that was stated for its column, or that type without its `Option`. Called as
/// `(&&&Stated(…)).settle()`.
pub struct Stated<'a, T, V>(pub Col<T>, pub &'a V);

impl<T> Settle for &&Stated<'_, T, T> {}
impl<T> Settle for &Stated<'_, Option<T>, T> {}
impl<T, V> Settle for Stated<'_, T, V> {}

/// Gives a type to an error that only `?` or `into` has made.
pub struct OpenError<'a, E>(pub &'a E);

impl Settle for &OpenError<'_, Box<dyn Error + Send + Sync>> {}
impl<E> Settle for OpenError<'_, E> {}
