//! pyarrow reads what is written here, and what it writes is read here.

use std::process::{Command, Stdio};

use rust_decimal::Decimal;

use super::round_trip::written;
use super::*;
use crate::columns::{Date, Timestamp};

/// Reads standard input in the format that its argument names, and writes pyarrow's own CSV.
const THROUGH_PYARROW: &str = r#"
import io, sys
import pyarrow as pa
from pyarrow import csv, json

source = io.BytesIO(sys.stdin.buffer.read())
types = {"id": pa.uint64(), "price": pa.decimal128(38, 18)}
if sys.argv[1] == "JsonLines":
    table = json.read_json(source, parse_options=json.ParseOptions(explicit_schema=pa.schema(types))).flatten()
else:
    cells = csv.ParseOptions(delimiter="," if sys.argv[1] == "Csv" else "\t", newlines_in_values=True)
    nulls = dict(strings_can_be_null=True, quoted_strings_can_be_null=False, null_values=[""])
    table = csv.read_csv(source, parse_options=cells, convert_options=csv.ConvertOptions(column_types=types, **nulls))
csv.write_csv(table, sys.stdout.buffer)
"#;

#[test]
#[ignore = "needs python3 with pyarrow"]
fn a_table_survives_pyarrow() {
    let table = csv(&[
        field::<u64>("id"),
        field::<Option<String>>("note"),
        field::<Decimal>("price"),
        field::<Date>("day"),
        field::<Timestamp>("at"),
        field::<Option<bool>>("paid"),
        Field::new("geo", geo()),
    ]);
    let rows = "id,note,price,day,at,paid,geo.lat,geo.lon\n\
        18446744073709551615,\"\",0.123456789012345678,2027-01-31,2027-01-31T10:00:00.000001Z,true,1.234,\n\
        1,,-5,1969-12-31,1969-12-31T23:59:59Z,,1e300,0.1\n\
        2,\" é,\t\"\"\n\",0,2000-02-29,2000-02-29T00:00:00Z,false,0,2\n";
    let batch = table.in_parts(rows.as_bytes(), 1).unwrap();
    for format in [Format::Csv, Format::Tsv, Format::JsonLines] {
        let mut command = Command::new("python3");
        command.args(["-c", THROUGH_PYARROW, &format!("{format:?}")]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut python = command.spawn().unwrap();
        python.stdin.take().unwrap().write_all(written(format, &table.fields, &batch).unwrap().as_bytes()).unwrap();
        let output = python.wait_with_output().unwrap();
        assert!(output.status.success(), "pyarrow could not read {format}");
        table.gives(output.stdout, &table.show(&batch));
    }
}
