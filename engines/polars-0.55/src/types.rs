//! Column types on their way to Polars and back.

use pipeline_test::prelude::*;
use polars::prelude::{Categories, DataFrame, DataType, TimeUnit, col, df};

use crate::every_type::EveryType;
use crate::support::fail_as_noted;

fn types_of(frame: &DataFrame) -> DataFrame {
    let types: Vec<_> = frame.dtypes().iter().map(ToString::to_string).collect();
    df!("ty" => types).unwrap()
}

pipeline! {
    extern "polars" fn unchanged(rows: Table<EveryType>) -> Table<EveryType> = |rows| rows;
    extern "polars" fn rotated(rows: Table<EveryType>) -> Table<EveryType>
        = |rows: DataFrame| rows.slice(1, usize::MAX).vstack(&rows.head(Some(1)));
    extern "polars" fn types(rows: { day: Date, at: Timestamp, price: Decimal, tags: Vec<String> }) -> { ty: String }
        = types_of;
    extern "polars" fn recoded(rows: { shop: String, at: NaiveDateTime }) -> { shop: String, at: NaiveDateTime }
        = |rows| rows.select([
            col("shop").cast(DataType::from_categories(Categories::global())),
            col("at").cast(DataType::Datetime(TimeUnit::Milliseconds, None)),
        ]);
    extern "polars" fn time_of_day(rows: { n: i64 }) -> { n: i64 }
        = |rows| rows.select([col("n").cast(DataType::Time)]);
}

pipeline_test! {
    #[cases(64)]
    test every_type_crosses {
        given rows: EveryType = any().rows(0..40);
        expect unchanged(rows) == rows;
        expect rotated(rows) == rows;
    }

    test columns_have_polars_own_types {
        expect types([]) == [(ty), ("date"), ("datetime[μs, UTC]"), ("decimal[38,18]"), ("list[str]")];
    }

    #[should_panic]
    test other_encodings_cross_and_other_types_are_refused {
        given rows = [(shop: String, at: NaiveDateTime), ("north", "2027-01-31 10:00")];
        expect recoded(rows) == rows;
        // fails: column `n` is Polars' `time`, which no column type holds
        expect time_of_day([(n), (1)]) succeeds;
    }
}

fail_as_noted!(other_encodings_cross_and_other_types_are_refused);

#[test]
fn a_written_table_is_a_data_frame() {
    let frame = table!("polars", [(id: i32, note), (1, "a"), (2, null)]);
    assert_eq!(frame, df!("id" => [1, 2], "note" => [Some("a"), None]).unwrap());
    assert_table!("polars", frame, [(note, id), (null, 2), ("a", 1)]);
    assert_table!("polars", df!("total" => [9.501]).unwrap(), [(total), (9.5)] within 0.01);
}

#[test]
#[should_panic(expected = "9.501")]
fn a_frame_with_another_value_fails() {
    assert_table!("polars", df!("total" => [9.501]).unwrap(), [(total), (9.5)]);
}

#[test]
#[should_panic(expected = "`id` is Int32, but `i64` is declared")]
fn a_frame_with_another_type_fails() {
    assert_table!("polars", df!("id" => [1]).unwrap(), [(id: i64), (1)]);
}
