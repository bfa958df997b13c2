//! A row with a column of every type, for the tests of each engine.

use pipeline_test::prelude::*;

#[derive(Schema, Clone, Debug)]
pub enum Device {
    Phone,
    Laptop,
}

#[derive(Schema, Clone, Debug)]
pub struct Place {
    pub name: String,
    #[schema(rename = "Opened On")]
    pub opened: Option<Date>,
    pub rates: Vec<Decimal>,
}

#[derive(Schema, Clone, Debug)]
pub struct EveryType {
    pub flag: bool,
    pub maybe: Option<bool>,
    pub tiny: i8,
    pub short: i16,
    pub int: i32,
    pub long: Option<i64>,
    pub byte: u8,
    pub word: u16,
    pub unsigned: u32,
    pub huge: u64,
    pub single: f32,
    pub double: Option<f64>,
    #[schema(rename = "Some Text")]
    pub text: Option<String>,
    pub bytes: Option<Bytes>,
    pub price: Option<Decimal>,
    #[schema(decimal(12, 2))]
    pub cents: Decimal,
    pub day: Date,
    pub at: Option<Timestamp>,
    #[schema(nanos)]
    pub precisely: Timestamp,
    pub local: NaiveDateTime,
    pub took: TimeDelta,
    pub device: Option<Device>,
    pub tags: Option<Vec<Option<String>>>,
    pub times: Vec<Vec<Timestamp>>,
    pub counts: Option<BTreeMap<String, Option<i64>>>,
    pub place: Option<Place>,
    pub places: Vec<Place>,
}
