//! Headers, separators, encodings and quotes.

use super::*;

fn shops() -> Reading {
    csv(&[field::<String>("shop_name"), field::<i64>("qty")])
}

#[test]
fn untidy_files_give_the_clean_table() {
    for file in [
        "shop_name,qty\nnorth,1\nsouth,2\n",
        "shop_name,qty\r\nnorth,1\r\nsouth,2",
        "shop_name,qty\rnorth,1\rsouth,2\r",
        "\u{feff}QTY;Note;Shop Name\n1;a,b;north\n2;;south\n",
        "shopName\tqty\nnorth\t1\nsouth\t2\n",
        "shop-name|qty|\nnorth|1|\nsouth|2|\n",
        "sep=:\r\nshop_name:qty\r\nnorth:1\r\nsouth:2\r\n",
        "\"Best\" shops, by qty\nqty\n,\n\nshop_name,qty\n\nnorth,1\n,\n  \nsouth,2\n,\n\n",
        " shop_name , qty \n north ,\u{a0}1\n \"south\" , \"2\" \n",
    ] {
        shops().gives(file, r#""north", 1 | "south", 2"#);
        shops().gives(gzipped(file), r#""north", 1 | "south", 2"#);
    }
    shops().gives("shop_name,qty", "");
}

#[test]
fn other_encodings_are_decoded() {
    let (text, rows) = ("shop_name,qty\nCafé Müller à Genève,1\n", r#""Café Müller à Genève", 1"#);
    let marked = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let little: Vec<_> = marked().flat_map(u16::to_le_bytes).collect();
    let windows = encoding_rs::WINDOWS_1252.encode(text).0;
    shops().gives(&little, rows);
    shops().gives(marked().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), rows);
    shops().gives(&windows, rows);
    shops().gives(b"shop_name,qty\n\xa35,1\n", r#""£5", 1"#);
    shops().gives(encoding_rs::WINDOWS_1251.encode("shop_name,qty\nМосква,1\n").0, r#""Москва", 1"#);
    shops().with("encoding", "utf-16le").gives(&little[2..], rows);
    shops().with("encoding", "utf-8").refuses(&windows, "line 2: the text is not valid UTF-8");
    shops().refuses(&little[..little.len() - 1], "line 2: the text is not valid UTF-16LE");
}

#[test]
fn a_header_must_name_each_column_once() {
    shops().refuses("Sales\nshop,qty\n", "line 2: column `shop_name` is missing (found `shop`, `qty`)");
    shops().refuses("shop_name,Qty,QTY\n", "line 1: both `Qty` and `QTY` could be column `qty`");
    shops().refuses("north,1\n", "give `header: false`");
    shops().refuses("", "there is no header");
    csv(&[field::<i64>("a"), field::<Option<i64>>("b")]).refuses("a\n1\n", "column `b` is missing");
    let twins = csv(&[field::<i64>("ab"), field::<i64>("a_b")]);
    twins.gives("a_b,ab\n1,2\n", "2, 1");
    twins.gives("A B,ab\n1,2\n", "2, 1");
    twins.refuses("A B,AB\n1,2\n", "`A B` could be any of the columns `ab`, `a_b`");
}

#[test]
fn only_wanted_columns_are_converted() {
    let Reading { fields, options } = shops();
    let origin = Origin::Memory("shop_name,qty\nnorth,many\n".into());
    let first = |wanted| files::read(&origin, &fields, wanted, &options, 1).unwrap().remove(0).next().unwrap();
    assert_eq!(csv(&fields[..1]).show(&first(&[0]).unwrap()), r#""north""#);
    assert_eq!(first(&[]).unwrap().rows, 1);
    assert!(first(&[1]).is_err());
}

#[test]
fn empty_cells_and_rows() {
    let optional = csv(&[field::<Option<String>>("a"), field::<Option<i64>>("b")]);
    optional.gives("a,b\n\"\",\"\"\n,\n\n\" x\",\n", r#""", null | null, null | " x", null"#);
    optional.with("null", "NA").gives("a,b\nNA,NA\n\"NA\",1\n", r#"null, null | "NA", 1"#);
    optional.gives("a,b\n x , 1\n", r#"" x ", 1"#);
    optional.gives("a, b\n x , 1\n", r#""x", 1"#);
    optional.with("trim", "true").gives("a,b\n x , 1\n", r#""x", 1"#);
    optional.with("trim", "false").gives("a, b\n x , 1\n", r#"" x ", 1"#);
    optional.refuses("a,b\nx,NA\n", "give `null: \"NA\"`");
    csv(&[field::<Option<i64>>("a")]).gives("a\n1\n\n2\n", "1 | null | 2");
    shops().gives("shop_name,qty\n,1\n", r#""", 1"#);
    shops().refuses("shop_name,qty\nnorth,\n", "line 2, column `qty`: the cell is empty");
}

#[test]
fn a_struct_has_a_cell_for_each_field_or_one_for_all() {
    let places = csv(&[field::<i64>("id"), Field::new("geo", geo().optional())]);
    let rows = "1, Geo { lat: 1.5, lon: null } | 2, null";
    places.gives("Geo.Lon,id,geo.lat\n,1,1.5\n,2,\n", rows);
    places.gives("id,geo\n1,\"{\"\"lat\"\": 1.5}\"\n2,\n", rows);
    places.refuses("id,geo.lat\n", "column `geo.lon` is missing");
    places.refuses("id,geo,geo.lat\n", "both `geo` and `geo.lat`");
    places.refuses("id,geo.lat,geo.lon\n1,,2\n", "line 2, column `geo.lat`: the cell is empty");
    places.headerless().gives("1,1.5,\n2,,\n", rows);
}

#[test]
fn a_headerless_file_matches_by_position() {
    let shops = shops().headerless();
    shops.gives("north;1\nsouth;2\n", r#""north", 1 | "south", 2"#);
    shops.refuses("north,1\nsouth,2,3\n", "line 2: the row has 3 cells, but the declared columns take 2");
    shops.refuses("north;1,5\n", "both ',' and ';' give 2 cells; give the option `separator`");
    shops.gives("a,b;1\nc;2\n", r#""a,b", 1 | "c", 2"#);
    csv(&shops.fields[..1]).headerless().refuses("north,1\n", "line 1: the row has 2 cells");
    shops.refuses("shop_name,qty\n", "line 1, column `qty`: `qty` is not a value of `i64`");
}

#[test]
fn quotes_in_a_log_are_text() {
    let log = reading(Format::Tsv, &shops().fields).headerless();
    log.gives(
        "\"open\t1\nshut\"\t2\n\"both\"\t3\n a\"b\t4\n",
        r#""\"open", 1 | "shut\"", 2 | "\"both\"", 3 | " a\"b", 4"#,
    );
    log.gives("\"a\"\t\"1\"\n", r#""a", 1"#);
    log.refuses("\"a\nb\"\t1\n", "give `quotes: true`");
    log.with("quotes", "true").gives("\"a\nb\"\t1\n", r#""a\nb", 1"#);
    shops().gives("shop_name\tqty\n\"a\" b\t1\n", r#""\"a\" b", 1"#);
    shops().gives("shop_name,qty\n5\" nail,1\n", r#""5\" nail", 1"#);
    shops().refuses("shop_name,qty\n\"a\" b,1\n", "line 2: text follows the quote");
}

#[test]
fn a_wrong_option_lists_the_right_ones() {
    let refusal = |name, value| super::super::Options::default().set(name, value).unwrap_err().0;
    assert_eq!(refusal("dates", "us"), "`dates` is one of `day_first`, `month_first`, not `us`");
    assert!(refusal("date", "day_first").contains("they are `dates`, `decimal`"));
    for (name, _) in super::super::Options::ALL.iter().filter(|(name, _)| *name != "null") {
        assert!(refusal(name, "??").starts_with(&format!("`{name}` is ")));
    }
}
