//! The test files of Apache's Avro, Parquet and Arrow projects, in the folder that `FORMATS_DIR` names.

use std::path::PathBuf;

use pipeline_test::prelude::*;

fn public(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("FORMATS_DIR").expect("FORMATS_DIR names the folder of test files")).join(name)
}

fn parquet(name: &str) -> PathBuf {
    public(&format!("parquet-testing/{name}.parquet"))
}

fn avro(name: &str) -> PathBuf {
    public(&format!("arrow-testing/avro/{name}.avro"))
}

fn ipc(name: &str, form: &str) -> PathBuf {
    let folder = if matches!(name, "lz4" | "zstd") { "ipc-compressed" } else { "ipc" };
    public(&format!("arrow-testing/{folder}/generated_{name}.{form}"))
}

macro_rules! schemas {
    ($($name:ident { $($fields:tt)* })*) => {$(
        #[derive(Schema, Clone, Debug, PartialEq)]
        struct $name { $($fields)* }
    )*};
}

schemas! {
    Weather { station: String, time: i64, temp: i64 }
    AllTypes {
        id: i64, bool_col: bool, tinyint_col: i8, smallint_col: i16, int_col: i32, bigint_col: i64, float_col: f32,
        double_col: f64, date_string_col: String, string_col: Bytes, timestamp_col: Timestamp
    }
    AllNulls {
        string_col: Option<String>, int_col: Option<i32>, bool_col: Option<bool>, bigint_col: Option<i64>,
        float_col: Option<f32>, double_col: Option<f64>, bytes_col: Option<Bytes>
    }
    PageV2 { a: Option<String>, e: Option<Vec<i32>> }
    Lz4 { v11: f64 }
    Split { f32: f32, f64: f64 }
    Lists { int64_list: Vec<Option<i64>>, utf8_list: Option<Vec<Option<String>>> }
    NestedLists { a: Vec<Vec<Option<Vec<String>>>>, b: i32 }
    NestedMaps { a: BTreeMap<String, Option<BTreeMap<i32, bool>>> }
    NullList { emptylist: Vec<Option<i32>> }
    Inner { b_c_int: Option<i32> }
    Nulls { b_struct: Inner }
    Amount { value: Decimal }
    Int96 { a: Option<Timestamp> }
    F1 { f1_1: String }
    F3 { f3_1: String }
    F4 { f4_1: i64 }
    Records { f1: F1, f3: Option<F3>, f4: Vec<Option<F4>> }
    Times {
        ts_millis: Timestamp, ts_micros: Timestamp, ts_nanos: Timestamp,
        local_ts_millis: NaiveDateTime, local_ts_micros: NaiveDateTime, local_ts_nanos: NaiveDateTime
    }
    Enums { f1: String, f3: Option<String> }
    Primitive {
        bool_nullable: Option<bool>, int8_nullable: Option<i8>, uint64_nullable: Option<u64>, int64_nonnullable: i64,
        float32_nonnullable: f32
    }
    Dictionary { dict0: Option<String>, dict1: Option<String>, dict2: Option<i64> }
    Pair { f1: Option<i32>, f2: Option<String> }
    Nested {
        list_nullable: Option<Vec<Option<i32>>>, fixedsizelist_nullable: Option<Vec<Option<i32>>>,
        struct_nullable: Option<Pair>
    }
    Map { map_nullable: Option<BTreeMap<String, Option<i32>>> }
    DateTimes {
        f0: Option<Date>, f1: Option<Date>, f6: Option<NaiveDateTime>, #[schema(nanos)] f9: Option<Timestamp>,
        f11: Option<Timestamp>, f12: Option<Timestamp>, f13: Option<Timestamp>, #[schema(nanos)] f14: Option<Timestamp>
    }
    TimeOfDay { f2: Option<TimeDelta> }
    Views { sv: Option<String>, bv: Option<Bytes> }
    Compressed { ints: i64, strs: Option<String> }
}

pipeline! {
    fn as_read(t: {}) -> { .. } { t.over(row = number()).sort_by(row).drop(row) }
}

pipeline_test! {
    #[ignore = "needs FORMATS_DIR"]
    #[keep_order]
    test weather(name in ["weather", "weather-snappy", "weather-deflate", "weather-zstd"]) {
        given t: Weather = file(public(&format!("avro/{name}.avro")));
        given sorted: Weather = file(public("avro/weather-sorted.avro"));
        expect t.pipe(as_read) == file(public("avro/weather.json")) in order;
        expect t.limit(1) == [(station, time, temp), ("011990-99999", -619524000000, 0)];
        expect t.agg(all = collect(temp)) == [(all), ([0, 22, -11, 111, 78])];
        expect sorted.agg(all = collect(temp)) == [(all), ([111, 78, 0, 22, -11])];
    }

    #[ignore = "needs FORMATS_DIR"]
    #[keep_order]
    test all_types {
        given plain: AllTypes = file(parquet("alltypes_plain"));
        given snappy: AllTypes = file(parquet("alltypes_plain.snappy"));
        given dictionary: AllTypes = file(parquet("alltypes_dictionary"));
        given nulls: AllNulls = file(avro("alltypes_nulls_plain"));
        expect plain.agg(ids = collect(id), total = sum(bigint_col), at = first(timestamp_col))
            == [(ids, total, at), ([4, 5, 6, 7, 2, 3, 0, 1], 40, "2009-03-01T00:00:00Z")];
        expect plain.pipe(as_read) == file(avro("alltypes_plain")) in order;
        expect snappy.agg(ids = collect(id), at = first(timestamp_col)) == [(ids, at), ([6, 7], "2009-04-01T00:00:00Z")];
        expect dictionary.agg(ids = collect(id), day = first(date_string_col)) == [(ids, day), ([0, 1], "01/01/09")];
        expect nulls == [
            (string_col, int_col, bool_col, bigint_col, float_col, double_col, bytes_col),
            (null, null, null, null, null, null, null),
        ];
    }

    #[ignore = "needs FORMATS_DIR"]
    #[keep_order]
    test parquet_encodings {
        given pages: PageV2 = file(parquet("datapage_v2.snappy"));
        given lz4: Lz4 = file(parquet("lz4_raw_compressed"));
        given split: Split = file(parquet("byte_stream_split.zstd"));
        expect pages.pipe(as_read) == [(a, e), ("abc", [1, 2, 3]), ("abc", null), ("abc", null), (null, [1, 2, 3]), ("abc", [1, 2])] in order;
        expect lz4.pipe(as_read) == [(v11), (42.0), (7.7), (42.125), (7.7)] in order;
        expect split.agg(n = count(), x = first(f64)) == [(n, x), (300, -1.3065268517353166)];
    }

    #[ignore = "needs FORMATS_DIR"]
    #[keep_order]
    test nesting {
        given lists: Lists = file(parquet("list_columns"));
        given deep: NestedLists = file(parquet("nested_lists.snappy"));
        given maps: NestedMaps = file(parquet("nested_maps.snappy"));
        given empty: NullList = file(parquet("null_list"));
        given nulls: Nulls = file(parquet("nulls.snappy"));
        given records: Records = file(avro("nested_records"));
        expect lists.pipe(as_read) == [(int64_list, utf8_list), ([1, 2, 3], _), ([null, 1], null), ([4], _)] in order;
        expect lists.pipe(as_read) == file(avro("list_columns")) in order;
        expect deep.pipe(as_read) == [(a, b), ([[["a", "b"], ["c"]], [null, ["d"]]], 1), (_, 1), (_, 1)] in order;
        expect maps.pipe(as_read) == [(a), ({"a": {1: true, 2: false}}), (_), ({"c": null}), ({"d": {}}), (_), (_)] in order;
        expect empty == [(emptylist), ([])];
        expect nulls.group_by(b_struct).agg(n = count()) == [(b_struct, n), (Inner { b_c_int: None }, 8)];
        expect records.map(name = |f1| f1.f1_1).pipe(as_read) == [
            (name, f3, f4, ..),
            ("aaa", _, [F4 { f4_1: 200 }, null]),
            ("bbb", null, _),
        ] in order;
    }

    #[ignore = "needs FORMATS_DIR"]
    test decimals {
        given t: Amount = rows((1..=24).map(|value| Amount { value: value.into() }));
        expect t == file(parquet("int32_decimal"));
        expect t == file(parquet("byte_array_decimal"));
        expect t == file(parquet("fixed_length_decimal"));
        expect t == file(avro("int32_decimal"));
        expect t == file(avro("fixed_length_decimal"));
    }

    #[ignore = "needs FORMATS_DIR"]
    #[should_panic(expected = "column `a`, row 6")]
    test a_time_past_the_last_year_is_refused {
        given t: Int96 = file(parquet("int96_from_spark"));
        expect t succeeds;
    }

    #[ignore = "needs FORMATS_DIR"]
    #[keep_order]
    test avro_logical_types {
        given times: Times = file(avro("timestamp_logical_types"));
        given enums: Enums = file(avro("simple_enum"));
        expect times.unpivot([ts_millis, ts_micros, ts_nanos], into (unit, at)).group_by(at).agg(n = count())
            == [(at, n), ("1970-01-01T00:00:00Z", 3), ("1970-01-01T00:00:01Z", 3)];
        expect times.unpivot([local_ts_millis, local_ts_micros, local_ts_nanos], into (unit, at)).group_by(at).agg(n = count())
            == [(at, n), ("1970-01-01 00:00:00", 3), ("1970-01-01 00:00:01", 3)];
        expect enums.pipe(as_read) == [(f1, f3), ("a", "j"), ("b", "k"), ("c", null), ("d", "i")] in order;
    }

    #[ignore = "needs FORMATS_DIR"]
    #[keep_order]
    test arrow_flat(form in ["arrow_file", "stream"]) {
        given plain: Primitive = file(ipc("primitive", form));
        given none: Primitive = file(ipc("primitive_no_batches", form));
        given keyed: Dictionary = file(ipc("dictionary", form));
        given views: Views = file(ipc("binary_view", form));
        given times: DateTimes = file(ipc("datetime", form));
        given lz4: Compressed = file(ipc("lz4", form));
        expect plain.agg(n = count(), set = count(bool_nullable)) == [(n, set), (37, 20)];
        expect plain.limit(2).pipe(as_read) == [(int64_nonnullable, ..), (-2147483648), (2147483647)] in order;
        expect none == [];
        expect keyed.agg(n = count(), a = count(dict0), b = count(dict1), c = count(dict2), x = first(dict0))
            == [(n, a, b, c, x), (17, 9, 0, 6, "jhak1rp")];
        expect views.agg(n = count(), text = count(sv), bytes = count(bv)) == [(n, text, bytes), (263, 167, 148)];
        expect views.limit(2).pipe(as_read) == [(sv, ..), (_), ("µppjldl")] in order;
        expect times.limit(2).map(f9 = |f9| f9.and_then(|at| at.timestamp_nanos_opt())).pipe(as_read)
            == [(f6, f9, ..), ("0001-01-01 00:00", i64::MIN), (_, i64::MAX)] in order;
        expect times.agg(n = count()) == [(n), (17)];
        expect lz4.limit(3).pipe(as_read) == [(ints, strs), (42, "foo"), (43, "bar"), (44, null)] in order;
        expect lz4.agg(n = count(), set = count(strs)) == [(n, set), (60, 43)];
        expect lz4.pipe(as_read) == file(ipc("zstd", form)) in order;
    }

    #[ignore = "needs FORMATS_DIR"]
    #[keep_order]
    test arrow_nested(form in ["arrow_file", "stream"]) {
        given nested: Nested = file(ipc("nested", form));
        given maps: Map = file(ipc("map", form));
        expect nested.agg(n = count(), set = count(list_nullable)) == [(n, set), (17, 9)];
        expect nested.limit(3).pipe(as_read) == [(list_nullable, struct_nullable, ..), (_, _), (_, _), ([-2147483648, 2147483647], null)] in order;
        expect maps.agg(n = count(), set = count(map_nullable)) == [(n, set), (17, 10)];
        expect maps.limit(1).map(n = |map_nullable| map_nullable.map_or(0, |map| map.len() as i64)) == [(n, ..), (3)];
    }

    #[ignore = "needs FORMATS_DIR"]
    #[should_panic(expected = "column `f2` is Time32")]
    test a_time_of_day_is_refused {
        given t: TimeOfDay = file(ipc("datetime", "stream"));
        expect t succeeds;
    }
}
