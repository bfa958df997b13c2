//! What export gives, and that import undoes it.

use arrow_schema::DataType;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRng};

use super::*;
use crate::columns::exchange::outward::{export, schema};
use crate::columns::{Batch, Builder, Date, Kind, Rounding, Store, TimeUnit, Timestamp};

fn any_type() -> impl Strategy<Value = Type> {
    let mut kinds = vec![Kind::Bool, Kind::I8, Kind::U64, Kind::F64, Kind::String, Kind::Bytes, Kind::Date];
    kinds.extend([Kind::DECIMAL, Kind::Decimal { precision: 12, scale: 2 }, device().kind]);
    for unit in [TimeUnit::Micros, TimeUnit::Nanos] {
        kinds.extend([Kind::Timestamp(unit), Kind::NaiveDateTime(unit), Kind::TimeDelta(unit)]);
    }
    let leaf = (prop::sample::select(kinds), any::<bool>()).prop_map(|(kind, nullable)| Type { kind, nullable });
    leaf.prop_recursive(3, 12, 3, |inner| {
        let key = any::<bool>().prop_map(|nullable| i64::column_type().with_nullable(nullable));
        let nested = prop_oneof![
            inner.clone().prop_map(Type::list),
            (key, inner.clone()).prop_map(|(key, value)| Type::map(key, value)),
            prop::collection::vec(inner, 1..3).prop_map(|types| Type::structure("S", named(types))),
        ];
        (nested, any::<bool>()).prop_map(|(ty, nullable)| ty.with_nullable(nullable))
    })
}

fn named(types: Vec<Type>) -> Vec<Field> {
    let field = |(index, ty)| Field::new(format!("f{index}"), ty).renamed(&format!("F {index}"));
    types.into_iter().enumerate().map(field).collect()
}

fn push_any(column: &mut Builder, ty: &Type, random: &mut TestRng) {
    let number = random.next_u32().cast_signed();
    let few = number.rem_euclid(4);
    if ty.nullable && random.next_u32().is_multiple_of(3) {
        return column.push_null();
    }
    let pushed = match &ty.kind {
        Kind::Bool => (few < 2).store(column),
        Kind::I8 => (number as i8).store(column),
        Kind::U64 => (number as u64).store(column),
        Kind::F64 => [f64::NAN, -0.0, 1.5, f64::INFINITY][few as usize].store(column),
        Kind::String => format!("é{number}").repeat(few as usize).store(column),
        Kind::Bytes => number.to_le_bytes().repeat(few as usize * 2)[..].store(column),
        Kind::Date => (number % 1_000_000).store(column),
        Kind::Enum(_) => (few as u32 % 2).store(column),
        Kind::List(item) => {
            (0..few).for_each(|_| push_any(column.items(), item, random));
            column.end_list()
        }
        Kind::Map(entry) => {
            for key in 0..i64::from(few) {
                let key = Some(key).filter(|&key| key > 0 || !entry.children()[0].nullable);
                key.store(&mut column.items().fields()[0]).unwrap();
                push_any(&mut column.items().fields()[1], entry.children()[1], random);
            }
            column.end_list()
        }
        Kind::Struct(_) => {
            column.fields().iter_mut().zip(ty.children()).for_each(|(column, ty)| push_any(column, ty, random));
            Ok(())
        }
        scaled => column.push_scaled(number.into(), scaled.places()),
    };
    pushed.unwrap();
}

pub fn any_table() -> impl Strategy<Value = (Vec<Field>, Batch)> {
    let sizes = (0..4_usize, 0..12_usize, 0..4_usize);
    (prop::collection::vec(any_type(), 0..4), sizes).prop_perturb(|(types, (before, rows, after)), mut random| {
        let all = before + rows + after;
        let column = |ty| {
            let mut column = Builder::new(ty, all, Rounding::Exact);
            (0..all).for_each(|_| push_any(&mut column, ty, &mut random));
            column.finish()
        };
        let batch = Batch { columns: types.iter().map(column).collect(), rows: all };
        (named(types), batch.slice(before, rows))
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn import_undoes_export((fields, batch) in any_table(), cut in 0..12_usize) {
        let outside = export(&fields, &batch).unwrap();
        outside.columns().iter().for_each(|column| column.to_data().validate_full().unwrap());
        let (cut, rest) = (cut.min(batch.rows), batch.rows.saturating_sub(cut));
        let parts = [outside.slice(0, cut), outside.slice(cut, rest)];
        let back = Batch::concat(&fields, &import(&fields, &schema(&fields), &parts, Extra::Refuse).unwrap());
        prop_assert_eq!(back.rows, batch.rows);
        prop_assert_eq!(back.columns, batch.columns);
    }
}

#[test]
fn export_gives_ordinary_types_and_true_nullability() {
    use arrow_schema::Field as Arrow;
    let place = vec![Arrow::new("Lat", DataType::Int64, false), Arrow::new("name", DataType::Utf8, false)];
    let (key, value) = (Arrow::new("key", DataType::Utf8, false), Arrow::new("value", DataType::Date32, true));
    let instant = DataType::Timestamp(arrow_schema::TimeUnit::Nanosecond, Some("UTC".into()));
    let cases = [
        (field::<Timestamp>("c").nanos().renamed("At"), Arrow::new("At", instant, false)),
        (field::<rust_decimal::Decimal>("c").decimal(12, 2), Arrow::new("c", DataType::Decimal128(12, 2), false)),
        (field::<Option<bytes::Bytes>>("c"), Arrow::new("c", DataType::Binary, true)),
        (Field::new("c", Type::list(geo())), Arrow::new_list("c", Arrow::new_struct("item", place, false), false)),
        (
            Field::new("c", Type::map(device(), Date::column_type().optional())),
            Arrow::new_map("c", "entries", key, value, false, false),
        ),
    ];
    for (field, outside) in cases {
        assert_eq!(schema(&[field]).field(0), &outside);
    }
}

#[test]
fn an_enum_is_exported_by_its_outside_names() {
    let batch = Batch { columns: vec![crate::columns::array_of([1_u32, 0]).unwrap()], rows: 2 };
    assert_eq!(export(&[Field::new("c", device())], &batch).unwrap().columns(), [texts(&["laptop", "phone"])]);
}

#[test]
fn over_two_gibibytes_of_bytes_are_refused() {
    let mebibyte = crate::columns::array_of([&vec![0_u8; 1 << 20][..]]).unwrap();
    let batch = Batch { columns: vec![mebibyte], rows: 1 }.take(&vec![0; 2048].into());
    let message = export(&[field::<bytes::Bytes>("c")], &batch).unwrap_err().0;
    assert!(message.starts_with("column `c`: 2147483648 bytes are more than the 2 GiB"), "{message}");
}
