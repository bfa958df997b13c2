//! Lets a plan keep the parameters and `let`s that its closures mention.
//!
//! `(&&Capture(&value)).keep()` picks [`Borrowed`] for a reference, and [`Owned`] for anything else. A kernel `take`s
//! the value for one batch, which gives it the very type that the user's variable has, and then does `put_back`.

use std::borrow::Borrow;
use std::sync::{Mutex, PoisonError};

/// Holds a reference to the variable.
pub struct Capture<R>(pub R);

/// Holds a copy of what a reference points at.
pub struct Borrowed<T: ToOwned + ?Sized> {
    pub value: T::Owned,
}

/// Holds a value, and the clones that threads have finished with, so that a large one is not cloned for each batch.
pub struct Owned<T> {
    pub value: T,
    spare: Mutex<Vec<T>>,
}

/// A reference to a plain `&T`. Unlike the pattern `&&T`, this leaves `T` unknown for a variable that has a
/// mistake of its own, so that there is no second error.
pub trait Reference {
    type Target: ToOwned + ?Sized;

    fn copy_target(&self) -> <Self::Target as ToOwned>::Owned;
}

impl<T: ToOwned + ?Sized> Reference for &&T {
    type Target = T;

    fn copy_target(&self) -> T::Owned {
        T::to_owned(self)
    }
}

pub trait KeepBorrowed<R: Reference> {
    fn keep(&self) -> Borrowed<R::Target>;
}

impl<R: Reference> KeepBorrowed<R> for &Capture<R> {
    fn keep(&self) -> Borrowed<R::Target> {
        Borrowed { value: self.0.copy_target() }
    }
}

pub trait KeepOwned<T> {
    fn keep(&self) -> Owned<T>
    where
        T: Shareable;
}

impl<T> KeepOwned<T> for Capture<&T> {
    fn keep(&self) -> Owned<T>
    where
        T: Shareable,
    {
        Owned { value: self.0.clone(), spare: Mutex::new(Vec::new()) }
    }
}

#[diagnostic::on_unimplemented(
    message = "a step's closure cannot use a `{Self}`",
    label = "the plan keeps a copy of this, and shares it between threads",
    note = "it must be `Clone + Send + Sync`; an `Arc` around it may do"
)]
pub trait Shareable: Clone + Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Send + Sync> Shareable for T {}

impl<T: ToOwned + ?Sized> Borrowed<T> {
    pub fn take(&self) -> &T {
        self.value.borrow()
    }

    pub fn put_back(&self, _: &T) {}
}

impl<T: Clone> Owned<T> {
    pub fn take(&self) -> T {
        // What needs no drop is cheaper to copy than to pool.
        let spare =
            std::mem::needs_drop::<T>().then(|| self.spare.lock().unwrap_or_else(PoisonError::into_inner).pop());
        spare.flatten().unwrap_or_else(|| self.value.clone())
    }

    pub fn put_back(&self, value: T) {
        if std::mem::needs_drop::<T>() {
            self.spare.lock().unwrap_or_else(PoisonError::into_inner).push(value);
        }
    }
}
