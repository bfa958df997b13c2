//! The TPC-H tables at scale 0.01, with the columns that the queries read.

use std::fmt::Display;
use std::path::Path;
use std::sync::LazyLock;

use pipeline_test::prelude::*;
use tpchgen::csv::{CustomerCsv, LineItemCsv, NationCsv, OrderCsv, RegionCsv, SupplierCsv};
use tpchgen::dates::TPCHDate;
use tpchgen::decimal::TPCHDecimal;
use tpchgen::distribution::Distributions;
use tpchgen::generators::*;
use tpchgen::text::TextPool;

const SCALE: f64 = 0.01;

/// Only comments come from this text, and the default 300 MB of it are slow to make.
static TEXT: LazyLock<TextPool> = LazyLock::new(|| TextPool::new(1 << 16, Distributions::static_default()));

fn date(date: TPCHDate) -> Date {
    Date::from_epoch_days(date.to_unix_epoch()).unwrap()
}

fn money(cents: TPCHDecimal) -> Decimal {
    Decimal::new(cents.0, 2)
}

/// For each table: its struct, a function that gives its rows, and a part of `write_csv`.
macro_rules! tables {
    ($($name:ident: $row:ident = $generator:ident($($size:expr),*), $csv:ident, |$from:ident| {
        $($(#[$attribute:meta])? $column:ident: $ty:ty = $value:expr,)*
    })*) => {
        $(
            #[derive(Schema, Clone)]
            pub struct $row { $($(#[$attribute])? pub $column: $ty),* }

            pub fn $name() -> impl Iterator<Item = $row> {
                generated!($generator($($size),*)).map(|$from| $row { $($column: $value),* })
            }
        )*

        /// Every column of every table, as the generator itself prints it.
        pub fn write_csv(folder: &Path) {
            $(write(folder, stringify!($name), $csv::header(), generated!($generator($($size),*)).map($csv::new));)*
        }
    };
}

macro_rules! generated {
    ($generator:ident($($size:expr),*)) => {
        $generator::new_with_distributions_and_text_pool($($size,)* Distributions::static_default(), &TEXT).iter()
    };
}

fn write(folder: &Path, name: &str, header: &str, rows: impl Iterator<Item = impl Display>) {
    let lines: Vec<_> = [header.to_string()].into_iter().chain(rows.map(|row| row.to_string())).collect();
    std::fs::write(folder.join(name).with_extension("csv"), lines.join("\n")).unwrap();
}

tables! {
    lineitem: Item = LineItemGenerator(SCALE, 1, 1), LineItemCsv, |item| {
        orderkey: i64 = item.l_orderkey,
        suppkey: i64 = item.l_suppkey,
        quantity: i64 = item.l_quantity,
        #[schema(decimal(15, 2))] price: Decimal = money(item.l_extendedprice),
        #[schema(decimal(15, 2))] discount: Decimal = money(item.l_discount),
        #[schema(decimal(15, 2))] tax: Decimal = money(item.l_tax),
        flag: String = item.l_returnflag.into(),
        status: String = item.l_linestatus.into(),
        shipped: Date = date(item.l_shipdate),
    }
    orders: Order = OrderGenerator(SCALE, 1, 1), OrderCsv, |order| {
        orderkey: i64 = order.o_orderkey,
        custkey: i64 = order.o_custkey,
        ordered: Date = date(order.o_orderdate),
        priority: i32 = order.o_shippriority,
    }
    customer: Customer = CustomerGenerator(SCALE, 1, 1), CustomerCsv, |customer| {
        custkey: i64 = customer.c_custkey,
        nationkey: i64 = customer.c_nationkey,
        segment: String = customer.c_mktsegment.into(),
    }
    supplier: Supplier = SupplierGenerator(SCALE, 1, 1), SupplierCsv, |supplier| {
        suppkey: i64 = supplier.s_suppkey,
        nationkey: i64 = supplier.s_nationkey,
    }
    nation: Nation = NationGenerator(), NationCsv, |nation| {
        nationkey: i64 = nation.n_nationkey,
        nation: String = nation.n_name.into(),
        regionkey: i64 = nation.n_regionkey,
    }
    region: Region = RegionGenerator(), RegionCsv, |region| {
        regionkey: i64 = region.r_regionkey,
        region: String = region.r_name.into(),
    }
}
