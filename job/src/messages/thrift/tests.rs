use pipeline_test::__private::Value;
use pipeline_test::job::{Batch, Builder, Codec, Field, Kind, Reader, Rounding};
use pipeline_test::prelude::*;
use pipeline_test::proptest::prelude::*;
use pipeline_test::proptest::test_runner::{Config, RngSeed};
use pipeline_test::strategy::rows;

use super::{Protocol, Thrift};

const PROTOCOLS: [Protocol; 2] = [Protocol::Binary, Protocol::Compact];

#[derive(Schema, Clone, Debug, PartialEq)]
enum Size {
    Small = -2,
    Medium,
    #[schema(id = 40)]
    Large,
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Part {
    #[schema(id = -1)]
    size: Size,
    #[schema(id = 2)]
    raw: Option<Bytes>,
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Row {
    #[schema(id = 9)]
    flag: Option<bool>,
    #[schema(id = 1)]
    count: u32,
    #[schema(id = 2)]
    at: NaiveDateTime,
    #[schema(id = 3, decimal(12, 3))]
    price: Decimal,
    #[schema(id = 4)]
    parts: BTreeMap<i16, Vec<Part>>,
    #[schema(id = 5)]
    part: Option<Part>,
}

fn fields<R: Schema>() -> Vec<Field> {
    let Kind::Struct(row) = R::column_type().kind else { unreachable!() };
    row.fields.clone()
}

fn batch<R: Schema>(rows: &[R]) -> Batch {
    let mut builder = Builder::new(&R::column_type(), rows.len(), Rounding::Exact);
    rows.iter().for_each(|row| row.write(&mut builder).unwrap());
    let columns = pipeline_test::arrow_array::cast::as_struct_array(&builder.finish()).columns().to_vec();
    Batch { columns, rows: rows.len() }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(64) })]

    #[test]
    fn rows_come_back_as_they_were_and_no_damage_panics(rows in rows::<Row>(), place: usize, byte: u8) {
        for protocol in PROTOCOLS {
            let (codec, rows) = (Thrift::new(&fields::<Row>(), protocol, Some(6)).unwrap(), batch(&rows));
            let mut messages = codec.encode(&rows).unwrap();
            let back = codec.decode(&messages.iter().map(Vec::as_slice).collect::<Vec<_>>()).unwrap();
            prop_assert_eq!(&back.columns, &rows.columns);
            for message in &mut messages {
                let place = place % message.len();
                prop_assert!(codec.decode(&[&message[..place]]).is_err());
                prop_assert!(codec.decode(&[&[message, &[0][..]].concat()]).is_err());
                message[place] = byte;
                prop_assert!(codec.decode(&[message]).map_or(true, |batch| batch.rows == 1));
            }
        }
    }
}

/// What a binary message with the field 1, of this type and these bytes, is as a `T`.
fn decoded<T: Value>(wire_type: u8, bytes: &[u8], time_places: Option<u8>) -> Result<T, String> {
    let field = Field::new("x", T::column_type()).id(1);
    let codec = Thrift::new(std::slice::from_ref(&field), Protocol::Binary, time_places).unwrap();
    let batch = codec.decode(&[&[&[wire_type, 0, 1], bytes, &[0]].concat()]).map_err(|unfit| unfit.0)?;
    Ok(T::read(&Reader::new(&batch.columns[0], &field.ty), 0))
}

#[track_caller]
fn assert_refused<T: Value + std::fmt::Debug>(wire_type: u8, bytes: &[u8], part: &str) {
    let problem = decoded::<T>(wire_type, bytes, None).unwrap_err();
    assert!(problem.contains(part), "{problem}");
}

#[test]
fn a_variant_is_its_id_or_discriminant_or_follows_the_one_before() {
    for (number, size) in [(-2_i32, Size::Small), (-1, Size::Medium), (40, Size::Large)] {
        assert_eq!(decoded(8, &number.to_be_bytes(), None), Ok(size));
    }
    assert_refused::<Size>(8, &[0; 4], "`Size` has no variant 0");
}

#[test]
fn a_time_in_an_unlikely_unit_needs_the_option() {
    let millis = 1_801_389_600_000_i64.to_be_bytes();
    assert_refused::<Timestamp>(10, &millis, "--time-unit ms");
    assert_eq!(decoded(10, &millis, Some(3)), Ok("2027-01-31T10:00:00Z".parse::<Timestamp>().unwrap()));
}

#[test]
fn a_value_that_does_not_fit_names_its_field() {
    assert_eq!(decoded(6, &[0, 200], None), Ok(200_i64));
    assert_refused::<i8>(6, &[0, 200], "field `x`: 200 does not fit in `i8`");
    assert_refused::<i64>(11, &[0, 0, 0, 1, b'7'], "the column is `i64`");
    assert_refused::<String>(11, &[0, 0, 0, 1, 0xff], "not UTF-8");
    assert_refused::<String>(11, &[0x7f, 0xff, 0xff, 0xff], "not Thrift");
    assert_refused::<Part>(12, &[0], "field `x.size`: it is missing");
    assert_refused::<bool>(2, &[1, 2, 0, 1, 1], "it is there twice");
    assert_refused::<Date>(8, &i32::MAX.to_be_bytes(), "`x`");
    assert_refused::<BTreeMap<i8, i8>>(13, &[3, 3, 0, 0, 0, 2, 1, 1, 1, 2], "more than once");
}
