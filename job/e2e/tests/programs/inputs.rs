//! Files, globs, folders and pipes as tables.

use crate::support::{Folder, SALES};

const HEADER: &str = "id,shop,units\n";

fn logs() -> Folder {
    let part = |id| format!("{HEADER}{id},east,1\n");
    let folder = Folder::new().with("logs/b.csv", &part(5)).with("logs/a.csv", &part(4));
    folder.with("logs/_SUCCESS", "").with("logs/.a.csv.crc", "?").with("logs/_temporary/c.csv", &part(6))
}

#[test]
fn files_come_in_the_order_given_and_then_by_name() {
    let expected = format!("{SALES}4,east,1\n5,east,1\n");
    for paths in ["logs/a.csv logs/b.csv", "'logs/*'", "'logs/**/*.csv'", "logs", "logs/a.csv --sales 'l?gs/b*'"] {
        assert_eq!(logs().run(&format!("job copy run --sales sales.csv {paths}")), expected, "{paths}");
    }
}

#[test]
fn input_that_is_not_there_is_an_error() {
    let folder = logs().with("empty/_SUCCESS", "").with("delta/_delta_log/0.json", "").with("notes.doc", "");
    for (paths, message) in [
        ("'logs/*.tsv'", "logs/*.tsv: no file matches"),
        ("sales.csv gone.csv", "gone.csv: No such file"),
        ("empty", "empty: this folder has no file"),
        ("delta", "Delta table"),
        ("notes.doc", "notes.doc: the extension names no format"),
        ("logs ./logs/a.csv", "a.csv: is given twice"),
    ] {
        folder.fails(&format!("job copy run --sales {paths}"), 1, &[message]);
    }
}

#[test]
fn partitions_are_columns() {
    let folder = Folder::new()
        .with("t/shop=a%2Fb%3D%C3%A9/units=2/0.csv", "id\n1\n")
        .with("t/shop=__HIVE_DEFAULT_PARTITION__/units=-3/0.csv", "id\n2\n3\n");
    let expected = format!("{HEADER}2,,-3\n3,,-3\n1,a/b=é,2\n");
    assert_eq!(folder.run("job copy run --sales t"), expected);
    assert_eq!(folder.run("job copy run --sales t/*/*/*.csv"), expected);
    assert_eq!(folder.run("job totals run --sales t --at-least -9"), "shop,units\n,-6\na/b=é,2\n");
    assert_eq!(folder.run("job large run --sales t"), "id,shop,units\n1,a/b=é,2\n");
}

#[test]
fn a_partition_must_fit_its_column() {
    for value in ["many", "__HIVE_DEFAULT_PARTITION__", ""] {
        let folder = Folder::new().with(&format!("t/units={value}/0.csv"), "id,shop\n1,a\n");
        folder.fails("job copy run --sales t", 1, &["0.csv: the partition `units`", value, "i64"]);
    }
}

#[test]
fn pipes_are_tables() {
    let folder = Folder::new();
    assert_eq!(folder.run("cat sales.csv | job copy run --sales -"), SALES);
    assert_eq!(folder.run("job copy run --sales <(gzip < sales.csv)"), SALES);
    let parquet = "job copy run --sales sales.csv --output-format parquet";
    assert_eq!(folder.run(&format!("{parquet} | job copy run --sales - --format parquet")), SALES);
    folder.fails("job priced run --sales - --unit-prices - <<< $'id,shop,units,price\\n1,a,2,3'", 1, &["only once"]);
}

#[test]
fn a_pipe_serves_a_plan_that_reads_it_twice() {
    let folder = Folder::new();
    assert_eq!(folder.run("cat sales.csv | job shares run --sales -"), "shop,n\nnorth,4\nsouth,1\n");
    assert_eq!(folder.names(), ["sales.csv"]);
    folder.fails("job shares run --sales - <<< $'id,shop,units\\n1,a,x'", 1, &["standard input", "`x`"]);
}

#[test]
fn reading_options_are_for_all_tables_or_for_one() {
    let folder = Folder::new().with("prices", "1\t10\n3\t100\n").with("na.csv", "id;shop;units\n1;NA;2\n");
    let priced = "job priced run --sales sales.csv --unit-prices prices --format unit-prices=tsv";
    assert_eq!(folder.run(&format!("{priced} --no-header=unit_prices")), "id,due\n1,20\n3,500\n");
    folder.fails(&format!("{priced} --no-header"), 1, &["sales.csv"]);
    folder.fails(priced, 1, &["prices", "--no-header"]);
    assert_eq!(folder.run("job copy run --sales na.csv --null NA"), format!("{HEADER}1,,2\n"));
    assert_eq!(folder.run("job copy run --sales na.csv"), format!("{HEADER}1,NA,2\n"));
}

#[test]
fn a_column_that_nothing_reads_is_not_decoded() {
    let folder = Folder::new().with("odd.csv", "id,shop,units\nnot a number,north,2\n");
    assert_eq!(folder.run("job totals run --sales odd.csv --at-least 0"), "shop,units\nnorth,2\n");
    folder.fails("job copy run --sales odd.csv", 1, &["odd.csv", "2", "`id`", "not a number"]);
}

#[test]
fn other_columns_pass_through() {
    let folder = Folder::new().with("wide.csv", "Order #,Units,note\n007,2,\"a, b\"\n008,1,c\n009,3,\n");
    let expected = "Order #,units,note\n007,2,\"a, b\"\n009,3,\n";
    assert_eq!(folder.run("job large run --sales wide.csv"), expected);
    assert_eq!(folder.run("cat wide.csv | job large run --sales -"), expected);
    assert_eq!(folder.run("job large run --sales wide.csv --only-declared"), "units\n2\n3\n");
    for format in ["parquet", "arrow", "avro"] {
        folder.run(&format!("job copy run --sales sales.csv -o sales.{format}"));
        let first = folder.run(&format!("job large run --sales sales.{format} --output-format jsonl"));
        assert_eq!(first.replace(' ', "").lines().next(), Some(r#"{"id":1,"shop":"north","units":2}"#));
    }
}

#[test]
fn columns_that_cannot_pass_through_are_refused() {
    let folder = Folder::new().with("narrow.csv", "units\n4\n").with("rows.jsonl", "{\"units\": 2, \"id\": 1}\n");
    folder.fails("job large run --sales narrow.csv sales.csv", 1, &["column `id`", "--only-declared"]);
    folder.fails("job large run --sales sales.csv narrow.csv", 1, &["column `id`", "--only-declared"]);
    folder.fails("job large run --sales rows.jsonl", 1, &["JSON does not list its columns"]);
    folder.fails("job large run --sales - --no-header <<< 2,x", 1, &["standard input"]);
    assert_eq!(folder.run("job large run --sales rows.jsonl --only-declared"), "units\n2\n");
}
