//! Every column type comes back from every format.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Device {
    Phone,
    Desktop,
}

#[derive(Schema, Clone, Debug, PartialEq)]
pub struct Geo {
    pub lat: f64,
    pub name: Option<String>,
}

#[derive(Schema, Clone, Debug, PartialEq)]
pub struct Plain {
    #[schema(rename = "Is On")]
    pub on: bool,
    pub i8: i8,
    pub i16: i16,
    pub i32: i32,
    pub i64: i64,
    pub u8: u8,
    pub u16: u16,
    pub u32: u32,
    pub u64: u64,
    pub f32: f32,
    pub f64: f64,
    pub text: String,
    pub bytes: Bytes,
    pub amount: Decimal,
    #[schema(decimal(6, 2))]
    pub price: Decimal,
    pub day: Date,
    pub at: Timestamp,
    #[schema(nanos)]
    pub exact: Timestamp,
    pub local: NaiveDateTime,
    pub wait: TimeDelta,
    pub device: Device,
    pub geo: Geo,
    pub tags: Vec<String>,
    pub counts: BTreeMap<String, i64>,
    pub seen: BTreeMap<Device, Vec<Date>>,
}

#[derive(Schema, Clone, Debug)]
struct Nested {
    maybe: Option<Plain>,
    text: Option<String>,
    bytes: Option<Bytes>,
    #[schema(nanos)]
    wait: Option<TimeDelta>,
    stops: Option<Vec<Option<Geo>>>,
    grid: Vec<Vec<Option<bool>>>,
    by_number: Option<BTreeMap<i32, Option<Geo>>>,
    by_option: BTreeMap<Option<String>, u64>,
}

macro_rules! round_trips {
    ($($name:ident: $format:ident),*) => {$(
        mod $name {
            use super::*;

            pipeline! {
                fn reread(t: { x: i64 }) -> { .. } { t.round_trip($format) }
            }

            pipeline_test! {
                #[cases(40)]
                test plain_types {
                    given t: Plain = any();
                    expect t.round_trip($format) == t;
                }

                #[cases(40)]
                test nested_types {
                    given t: Nested = any();
                    expect t.round_trip($format) == t;
                }

                test one_column_of_nulls_and_empty_text {
                    given t = [(x), (null), (""), (" "), (null)];
                    expect t.round_trip($format) == t;
                }

                test order_and_hidden_columns_stay {
                    given t = [(x, key), (1, "b"), (2, "c"), (3, "a")];
                    expect t.sort_by(key).drop(key).round_trip($format) == [(x), (3), (1), (2)] in order;
                    expect reread(t) == t;
                }

                #[should_panic(expected = "1 row differs")]
                test the_result_is_compared {
                    expect [(x), (1)].round_trip($format) == [(x), (2)];
                }
            }
        }
    )*};
}

round_trips!(avro: Avro, parquet: Parquet, ipc: Ipc, csv: Csv, tsv: Tsv, json: Json, json_lines: JsonLines);

pipeline_test! {
    test a_format_says_what_it_cannot_hold {
        given t = [(#[schema(rename = "€")] price: i64), (1)];
        expect t.round_trip(Avro) fails "Avro cannot name a column `€`";
    }
}
