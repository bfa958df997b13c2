//! Tests that would pass without having looked at anything.

use pipeline_test::prelude::*;

pipeline_test! {
    given t = [(id), (1)];

    #[should_panic(expected = "this check never ran")]
    test a_return_does_not_drop_the_checks_before_it {
        expect t == [(id), (2)];
        let id = match "two".parse::<i64>() { Ok(id) => id, Err(_) => return };
        expect t == [(id), (id)];
    }

    #[should_panic(expected = "returns early")]
    test a_return_for_some_parameters_is_refused(n in any(0..9)) {
        let id: i64 = if n < 5 { return } else { 0 };
        expect t == [(id), (id + 1)];
    }

    #[should_panic(expected = "`satisfies` saw no rows")]
    test satisfies_must_see_a_generated_row {
        given orders = any(status in ["paid"], id: i64);
        expect orders.filter(|status| status == "Paid") satisfies |rows| rows.iter().all(|row| row.id < 0);
    }

    test satisfies_may_expect_a_written_table_to_be_empty {
        expect t.filter(|id| id > 1) satisfies |rows| rows.is_empty();
    }
}
