//! A file's column serves in another type if every value converts exactly.

use pipeline_test::Files;
use pipeline_test::prelude::*;

use super::written;

/// Writes `$value` as a `$from` in each binary format, after a row that fits, and reads it as a `$to`.
macro_rules! conversions {
    ($($name:ident: $from:ty = $fits:expr, $value:expr => $to:ty = $expected:expr;)*) => {$(
        mod $name {
            use super::*;

            #[derive(Schema)]
            struct Before {
                #[schema(rename = "The Value")]
                x: $from,
                extra: bool,
            }

            #[derive(Schema)]
            struct After {
                the_value: $to,
            }

            pipeline! {
                fn before(t: Table<Before>) -> Table<Before> { t }
                fn after(t: Table<After>) -> Table<After> { t }
            }

            #[test]
            fn in_each_format() {
                let table = before([Before { x: $fits, extra: true }, Before { x: $value, extra: true }]);
                let expected: Result<$to, &str> = $expected;
                for name in ["t.avro", "t.parquet", "t.arrow"] {
                    let (_folder, path) = written(&table, name);
                    match (after(Files::new(path)).rows::<After>(), &expected) {
                        (Ok(rows), _) => assert_eq!(Ok(&rows[1].the_value), expected.as_ref()),
                        (Err(error), Err(words)) => {
                            let message = error.to_string();
                            assert!(message.contains(words) && message.contains(name), "{message}");
                        }
                        (Err(error), Ok(_)) => panic!("{error}"),
                    }
                }
            }
        }
    )*};
}

conversions! {
    wider: i32 = 0, -7 => i64 = Ok(-7);
    narrower: i64 = 0, 255 => u8 = Ok(255);
    too_large: i64 = 0, 256 => u8 = Err("row 2: 256 does not fit in `u8`");
    negative: i32 = 0, -1 => u64 = Err("row 2: -1 does not fit");
    whole_float: f64 = 0.0, 3.0 => i32 = Ok(3);
    fraction: f64 = 0.0, 3.5 => i32 = Err("row 2: 3.5 is no whole number");
    not_a_number: f64 = 0.0, f64::NAN => i64 = Err("row 2: NaN");
    to_float: i64 = 0, 1 << 53 => f64 = Ok(9007199254740992.0);
    past_a_float: i64 = 0, i64::MAX => f64 = Err("row 2: `f64` cannot hold 9223372036854775807");
    double_to_single: f64 = 0.5, 0.1 => f32 = Err("row 2: `f32` cannot hold 0.1");
    to_decimal: i64 = 0, 12 => Decimal = Ok(12.into());
    decimal_fraction: Decimal = Decimal::ONE, Decimal::new(15, 1) => i64 = Err("row 2: 1.5");
    float_to_decimal: f64 = 0.0, 0.1 => Decimal = Err("is Float64, but `Decimal` is declared");
    utf8: Bytes = Bytes::new(), "é".into() => String = Ok("é".into());
    not_utf8: Bytes = Bytes::new(), vec![0xff].into() => String = Err("row 2: b\"\\xff\" is not UTF-8");
    zoneless: NaiveDateTime = Default::default(), Default::default() => Timestamp = Ok(Timestamp::UNIX_EPOCH);
    null: Option<i64> = Some(1), None => i32 = Err("row 2: it is null");
    text_to_number: String = "1".into(), "2".into() => i64 = Err("but `i64` is declared");
}
