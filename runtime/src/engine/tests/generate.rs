//! Seeded tables whose cells often collide.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::model::{Cell, Row};
use super::plans::{input, optional, required};
use crate::columns::{Field, Kind, TimeUnit, Type};
use crate::plan::Plan;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub const MONEY: Kind = Kind::Decimal { precision: 38, scale: 2 };
pub const DURATION: Kind = Kind::TimeDelta(TimeUnit::Micros);

pub fn any_type() -> impl Strategy<Value = Type> + Clone {
    let pair = vec![Field::new("a", optional(Kind::F64)), Field::new("b", Type::list(required(Kind::String)))];
    let mut kinds = vec![Type::list(optional(Kind::F32)).kind, Type::structure("Pair", pair).kind, MONEY, DURATION];
    kinds.extend([Kind::Bool, Kind::I8, Kind::I32, Kind::I64, Kind::U16, Kind::U64, Kind::F32, Kind::F64]);
    kinds.extend([Kind::I32, Kind::I64].map(|item| Type::list(required(item)).kind));
    kinds.extend([Kind::String, Kind::String, Kind::Bytes]);
    (select(kinds), any::<bool>()).prop_map(|(kind, nullable)| Type { kind, nullable })
}

pub fn cell(ty: &Type) -> BoxedStrategy<Cell> {
    let ints = |least: i128, most: i128| select(vec![least, 0, 1, 2, most - 1, most]).prop_map(Cell::Int).boxed();
    let value = match &ty.kind {
        Kind::Bool => (0..2i128).prop_map(Cell::Int).boxed(),
        Kind::I8 => ints(-128, 127),
        Kind::I32 => ints(-3, 4),
        Kind::U16 => ints(7, u16::MAX.into()),
        Kind::U64 => ints(1 << 63, u64::MAX.into()),
        Kind::Decimal { .. } => ints(-(1 << 64), 1 << 64),
        Kind::F32 | Kind::F64 => {
            let floats = vec![0.0, -0.0, 1.5, -2.0, -0.25, f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
            select(floats).prop_map(Cell::Float).boxed()
        }
        Kind::String | Kind::Bytes => {
            let starts = select(vec!["", "", "sixsix", "seven 7", "eleven long", "a text that is in a buffer"]);
            (starts, select(vec!["", "\0", "a", "é"]))
                .prop_map(|(start, end)| Cell::Text(format!("{start}{end}")))
                .boxed()
        }
        Kind::List(item) => vec(cell(item), 0..3).prop_map(Cell::Many).boxed(),
        Kind::Struct(inner) => {
            inner.fields.iter().map(|field| cell(&field.ty)).collect::<Vec<_>>().prop_map(Cell::Many).boxed()
        }
        _ => ints(i64::MIN.into(), i64::MAX.into()),
    };
    if ty.nullable { prop_oneof![1 => Just(Cell::Null), 3 => value].boxed() } else { value }
}

#[derive(Clone, Debug)]
pub struct Table {
    pub types: Vec<Type>,
    pub rows: Vec<Row>,
}

impl Table {
    /// An input whose columns are named `prefix` and their position.
    pub fn plan(&self, prefix: &str) -> Plan {
        let field = |(index, ty): (usize, &Type)| Field::new(format!("{prefix}{index}"), ty.clone());
        input(&self.types.iter().enumerate().map(field).collect::<Vec<_>>(), &self.rows)
    }
}

/// A table of these types, and last a column that numbers the rows.
pub fn table(mut types: Vec<Type>) -> impl Strategy<Value = Table> {
    let rows = vec(types.iter().map(cell).collect::<Vec<_>>(), 0..16);
    types.push(required(Kind::I64));
    rows.prop_map(move |mut rows| {
        rows.iter_mut().enumerate().for_each(|(index, row)| row.push(Cell::count(index)));
        Table { types: types.clone(), rows }
    })
}

/// How many keys there are, and a [`table`] of those and then of `rest`.
pub fn keyed_table(rest: impl Strategy<Value = Vec<Type>>) -> impl Strategy<Value = (usize, Table)> {
    (vec(any_type(), 0..3), rest).prop_flat_map(|(keys, rest)| (Just(keys.len()), table([keys, rest].concat())))
}
