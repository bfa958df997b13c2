//! The feature `datafusion` really moves the tests there.

use std::thread;

use pipeline_test::prelude::*;

pipeline_test! {
    /// The embedded engine keeps a small table on the test's own thread.
    test a_closure_runs_on_the_chosen_engine {
        let own = thread::current().id();
        let on_datafusion = cfg!(feature = "datafusion");
        given t = [(n), (1)];
        expect t.map(has_moved = |n| n == 1 && thread::current().id() != own) == [(n, has_moved), (1, on_datafusion)];
    }
}
