//! Tables of a named schema, and the names that its columns have outside.

use pipeline_test::arrow_schema::{DataType, TimeUnit};
use pipeline_test::prelude::*;
use serde::Serialize;

#[derive(Schema, Serialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Visit {
    user_id: i32,
    #[serde(rename = "Host Name")]
    host: String,
    #[schema(rename = "Came From")]
    referer: Option<String>,
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Payment {
    id: u8,
    #[schema(decimal(12, 2))]
    total: Decimal,
    #[schema(nanos)]
    at: Timestamp,
    paid: bool,
    tags: Vec<String>,
}

fn visit(user_id: i32) -> Visit {
    Visit { user_id, host: "a.org".into(), referer: None }
}

pipeline! {
    fn visits(all: Table<Visit>) -> Table<Visit> { all.filter(|user_id| user_id > 0) }
    fn payments(all: Table<Payment>) -> Table<Payment> { all }
    fn cents(all: { #[schema(decimal(12, 2))] total: Decimal }) -> { total: Decimal } { all }
}

pipeline_test! {
    test a_table_names_only_what_matters {
        given a: Visit = [(user_id, host), (1, "a.org")];
        given b: Visit = [(user_id), (1), (2)] with (host = "a.org");
        given c: Visit = [(user_id), (1), (2)] with (host = "a.org", ..);
        given d: Visit = rows((1..=2).map(visit));
        expect a == [(user_id, host), (1, "a.org")];
        expect b == [(user_id, host), (1, "a.org"), (2, "a.org")];
        expect c == [(user_id, host, referer), (1, "a.org", null), (2, "a.org", null)];
        expect visits(d) == visits(c);
    }

    test the_rest_is_blank {
        given t: Payment = [(id), (1)] with (..);
        expect t == [(id, total, at, paid, tags), (1, 0, "1970-01-01 00:00", false, [])];
    }

    #[should_panic(expected = "`total`")]
    test a_schema_keeps_its_places_in_a_test {
        given t: Payment = [(total), (0.001)];
        expect t succeeds;
    }

    #[should_panic(expected = "row 2, column `total`: 1.005")]
    test a_parameter_rounds_no_written_value {
        expect cents([(total: Decimal), (1), (1.005)]) succeeds;
    }

    test a_parameter_rounds_a_computed_value {
        expect cents([(total: Decimal), (2.01)].map(total = |total| total / Decimal::TWO)) == [(total), (1)];
    }

    #[should_panic(expected = "the expected rows have")]
    test expected_rows_leave_no_column_out {
        given t: Visit = rows([visit(1)]);
        expect t.map(extra = 1) == rows([visit(1)]);
    }
}

#[test]
fn renames_are_the_names_in_arrow() {
    let batches = visits([visit(1)]).batches().unwrap();
    let schema = batches[0].schema();
    assert_eq!(
        schema.fields().iter().map(|field| field.name()).collect::<Vec<_>>(),
        ["userId", "Host Name", "Came From"]
    );
    assert_eq!(visits(batches).rows::<Visit>().unwrap(), [visit(1)]);
}

#[test]
fn attributes_are_the_types_in_arrow() {
    let schema = payments(Vec::<Payment>::new()).batches().unwrap()[0].schema();
    assert_eq!(schema.field(1).data_type(), &DataType::Decimal128(12, 2));
    assert!(matches!(schema.field(2).data_type(), DataType::Timestamp(TimeUnit::Nanosecond, Some(_))));
}

#[test]
fn rows_with_more_places_than_a_parameter_are_refused() {
    #[derive(Schema)]
    struct Exact {
        total: Decimal,
    }
    let error = cents([Exact { total: Decimal::new(1005, 3) }]).batches().unwrap_err();
    assert!(error.message().starts_with("row 1, column `total`"), "{error}");
}

#[test]
fn a_row_that_does_not_fit_is_never_rounded() {
    let payment = |total| Payment { id: 1, total, at: Timestamp::UNIX_EPOCH, paid: true, tags: Vec::new() };
    let error = payments([payment(Decimal::ONE), payment(Decimal::new(1005, 3))]).rows::<Payment>().unwrap_err();
    assert!(error.message().starts_with("row 2, column `total`"), "{error}");
}
