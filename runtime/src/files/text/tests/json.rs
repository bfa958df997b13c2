//! JSON and JSON Lines.

use rust_decimal::Decimal;

use super::*;

fn orders() -> Reading {
    reading(Format::Json, &[field::<u64>("order_id"), field::<Option<Decimal>>("price")])
}

#[test]
fn an_array_or_lines_give_the_same_exact_numbers() {
    let (first, second) = (
        r#"{"price": 0.123456789012345678, "order_id": 18446744073709551615}"#,
        "{\"x\":\n{\"y\":\"}\\\"\"}\n,\"Order ID\":\"2\"}",
    );
    for file in
        [format!("[{first},\n{second}]"), format!("\u{feff}{first}\r\n\r\n{second}"), format!("{first}\n{second}\n")]
    {
        orders().gives(file, "18446744073709551615, 0.123456789012345678 | 2, null");
    }
    orders().gives(" [ ] ", "");
    reading(Format::JsonLines, &orders().fields).gives("", "");
}

#[test]
fn what_python_writes_for_floats_is_read() {
    let floats = reading(Format::Json, &[field::<Vec<f64>>("NaN")]);
    floats
        .gives(r#"{"NaN": [NaN, -Infinity, "Infinity", -0.0]}"#, "[f64::NAN, f64::NEG_INFINITY, f64::INFINITY, -0.0]");
}

#[test]
fn wrong_keys_and_values_are_refused() {
    let good = "{\"order_id\":1,\"price\":1}\n".repeat(3);
    for (line, words) in [
        (r#"{"order_id":1,"x":1,"\u0078":2}"#, "line 4: the key `x` appears more than once"),
        (r#"{"OrderID":1,"orderId":2}"#, "line 4: both `OrderID` and `orderId`"),
        (r#"{"id":1}"#, "line 4: column `order_id` is missing (found `id`)"),
        (r#"{"order_id":null}"#, "line 4, column `order_id`: the value is null"),
        ("{\n\"order_id\":\n1.5}", "line 6, column `order_id`: `1.5` is not a value of `u64`"),
        (r#"{"order_id":1,"price":""}"#, "line 4, column `price`"),
        (r#"{"order_id":[1]}"#, "`[1]` is not a value of `u64`"),
        ("{\"order_id\":1,\n}", "line 5: the JSON is not valid: trailing comma"),
        ("[1]", "line 4: `[1]` stands where an object should"),
    ] {
        orders().refuses(format!("{good}{line}\n{good}"), words);
    }
    orders().refuses(r#"[{"order_id":1},]"#, "`]` stands where an object should");
    orders().refuses("[] []", "follows the end of the array");
    reading(Format::Json, &[field::<String>("a")]).refuses(r#"{"a":1}"#, "it is not a JSON string");
    let places = reading(Format::Json, &[Field::new("geo", geo())]);
    places.refuses(r#"{"geo":{"lat":1,"lat":2}}"#, "column `geo`: the key `lat` appears more than once");
    places.refuses(r#"{"geo":{"lon":1}}"#, "column `geo.lat` is missing (found `lon`)");
}

#[test]
fn a_key_that_no_object_has_is_not_a_column_of_nulls() {
    let file = "{\"order_id\":1,\"prize\":5}\n{\"order_id\":2}\n";
    orders().refuses(file, "column `price` is missing (found `order_id`, `prize`)");
    orders().with("sparse", "true").gives(file, "1, null | 2, null");
    orders().gives(format!("{file}{{\"order_id\":3,\"price\":null}}"), "1, null | 2, null | 3, null");
}
