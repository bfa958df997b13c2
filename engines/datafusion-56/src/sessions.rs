//! The user's own `SessionContext`.

use std::sync::{Arc, LazyLock};

use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, Volatility};
use datafusion::prelude::{SessionConfig, SessionContext, create_udf};
use pipeline_test::prelude::*;

use crate::support::fail_as_noted;

/// It reads `1.5` as a decimal, and has a function, two tables and a view of them.
async fn warehouse() -> Result<SessionContext> {
    let config = SessionConfig::new().set_bool("datafusion.sql_parser.parse_float_as_decimal", true);
    let session = SessionContext::new_with_config(config);
    let same = Arc::new(|arguments: &[ColumnarValue]| Ok(arguments[0].clone()));
    session.register_udf(create_udf("same", vec![DataType::Int64], DataType::Int64, Volatility::Immutable, same));
    for statement in [
        "CREATE TABLE seen (id BIGINT, source INT DEFAULT 7)",
        "INSERT INTO seen (id) VALUES (100)",
        "CREATE TABLE orders (note TEXT, id BIGINT)",
        "CREATE VIEW everything AS SELECT id FROM orders UNION ALL SELECT id FROM seen",
    ] {
        session.sql(statement).await?.collect().await?;
    }
    Ok(session)
}

fn blocking<T>(future: impl Future<Output = Result<T>>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(future).unwrap()
}

static SHARED: LazyLock<SessionContext> = LazyLock::new(|| blocking(warehouse()));

#[derive(Clone)]
struct Settings {
    is_reachable: bool,
}

fn connect(settings: &Settings) -> Result<SessionContext, &'static str> {
    settings.is_reachable.then(SessionContext::new).ok_or("unreachable")
}

pipeline! {
    extern "sql" fn priced(orders: { id: i64 }) -> { id: i64, price: Decimal }
        = "SELECT same(id) AS id, 1.5 AS price FROM orders" in warehouse().await;
    extern "sql" fn through_view(orders: { id: i64 }) -> { id: i64 }
        = "INSERT INTO seen (id) VALUES (200); SELECT * FROM everything" in SHARED;
    extern "sql" fn meddling(#[schema(rename = "raw.orders")] orders: { id: i64 }) -> { id: i64, source: i32 } = "
        CREATE TABLE scratch AS SELECT id FROM raw.orders;
        INSERT INTO seen (id) SELECT id FROM scratch;
        DROP VIEW everything;
        SET datafusion.sql_parser.parse_float_as_decimal = false;
        SELECT * FROM seen" in SHARED.clone();
    extern "sql" fn connected(orders: { id: i64 }, settings: Settings) -> { id: i64 }
        = "SELECT * FROM orders" in connect(&settings);
    extern "datafusion" async fn by_name(orders: { id: i64 }) -> { id: i64 }
        = async |orders| SessionContext::from(orders.into_parts().0).sql("SELECT same(id) AS id FROM orders").await
        in SHARED;
}

pipeline_test! {
    given orders = [(id: i64), (1), (2), (3)];

    test its_functions_and_settings_apply {
        expect priced(orders) == [(id, price), (1, 1.5), (2, 1.5), (3, 1.5)];
        expect by_name(orders) == orders;
    }

    test its_views_read_the_inputs_and_what_the_script_wrote {
        expect through_view(orders) == [(id), (1), (2), (3), (100), (200)];
    }

    test a_run_sees_nothing_of_another {
        expect meddling(orders) == [(id, source), (1, 7), (2, 7), (3, 7), (100, 7)];
        expect meddling([]) == [(id, source), (100, 7)];
    }

    #[should_panic]
    test a_session_that_cannot_be_made_is_no_expected_failure {
        expect connected(orders, Settings { is_reachable: true }) == orders;
        // fails: its session could not be made: unreachable
        expect connected(orders, Settings { is_reachable: false }) fails "unreachable";
    }
}

fail_as_noted!(a_session_that_cannot_be_made_is_no_expected_failure);

#[test]
fn a_shared_session_is_left_as_it_was() {
    a_run_sees_nothing_of_another();
    assert!(!SHARED.table_exist("scratch").unwrap());
    assert!(SHARED.catalog("datafusion").unwrap().schema("raw").is_none());
    assert!(SHARED.copied_config().options().sql_parser.parse_float_as_decimal);
    assert_eq!(blocking(async { SHARED.table("everything").await?.count().await }), 1);
}
