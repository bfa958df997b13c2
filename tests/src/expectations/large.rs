//! Tables that are large enough for threads, sieves and remembered results.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

const ROWS: i64 = 33_000;

#[derive(Schema, Clone)]
struct Item {
    id: i64,
    name: String,
}

/// The names are too long for their views, and begin alike.
fn items(ids: impl Iterator<Item = i64>) -> impl Iterator<Item = Item> {
    ids.map(|id| Item { id, name: format!("the item with the number {id:05}") })
}

fail_as_noted!(one_wrong_row_is_found, a_rerun_that_differs_is_judged);

pipeline_test! {
    #[should_panic]
    test one_wrong_row_is_found {
        given t: Item = rows(items(0..ROWS));
        expect t == rows(items(0..ROWS));
        // fails: 1 row differs
        expect t.map(name = |name| name.replace("32999", "32990")) == rows(items(0..ROWS));
        expect t contains [(id, name), (7, _), (ROWS - 1, _)];
        // fails: 1 row is missing
        expect t contains [(id, ..), (7), (7)];
        expect t.unique(id);
        // fails: `id` is not unique
        expect t.map(id = |id| id % (ROWS - 1)).unique(id);
    }

    #[should_panic]
    test a_rerun_that_differs_is_judged {
        given t: Item = rows(items(0..100));
        let calls = Arc::new(AtomicI64::new(0));
        // fails: passes as written
        expect t.map(id = |id| id + i64::from(calls.fetch_add(1, Relaxed) == 150)) == rows(items(0..100));
        // fails: depends on row order
        expect t.limit(50) == rows(items(0..50));
    }
}
