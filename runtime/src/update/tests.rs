use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::file::{self, Edit};
use super::layout::{Row, rewrite};
use super::lexer::{Kind, tokens};
use super::table::{IN_A_MACRO, Table, UNREADABLE};

/// The table after the last `== `.
fn find(text: &str) -> Result<Table<'_>, &'static str> {
    let before = &text.trim_start_matches('\u{feff}').rsplit_once("== ").unwrap().0;
    Table::find(text, before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 3)
}

fn in_a_test(table: &str) -> String {
    format!("pipeline_test! {{ test é {{\n    expect t == {table};\n}} }}")
}

/// An empty cell is kept.
fn row(old: Option<usize>, cells: &[&str]) -> Row {
    Row { old, cells: cells.iter().map(|&cell| (!cell.is_empty()).then(|| cell.into())).collect() }
}

fn rewritten(table: &str, rows: &[Row]) -> String {
    rewrite(&find(&in_a_test(table)).unwrap(), &["a".into(), "b".into()], rows)
}

fn cells<'a>(table: &Table<'a>) -> Vec<Vec<&'a str>> {
    table.tuples.iter().map(|tuple| tuple.cells.iter().map(|cell| &table.text[cell.clone()]).collect()).collect()
}

#[test]
fn aligns_by_the_width_on_screen() {
    let rows = [row(None, &["\"日本\"", "1"]), row(None, &["\"a\"", "2"])];
    assert_eq!(
        rewritten("[]", &rows),
        "[\n        (a,      b),\n        (\"日本\", 1),\n        (\"a\",    2),\n    ]"
    );
}

#[test]
fn keeps_tabs_and_crlf() {
    let text = "\u{feff}pipeline_test! {\r\n\texpect t == [];\r\n}";
    assert_eq!(rewrite(&find(text).unwrap(), &["a".into()], &[row(None, &["1"])]), "[\r\n\t\t(a),\r\n\t\t(1),\r\n\t]");
    assert!(find("\u{feff}pipeline_test! { t == [] }").is_ok());
}

#[test]
fn stays_on_one_line_while_it_fits() {
    assert_eq!(rewritten("[(a, ..), (1)]", &[row(Some(0), &[""]), row(None, &["2"])]), "[(a, ..), (1), (2)]");
    assert_eq!(rewritten("[(a), (1)]", &[row(Some(0), &[&"9".repeat(100)])]).lines().count(), 4);
}

#[test]
fn comments_move_with_their_rows_and_outlive_them() {
    let table =
        "[ // top\n  (a),\n  // one\n  (1), // uno\n\n  (2 /* two */), // dos\n  (/* three */ 3),\n  // end\n ]";
    assert_eq!(
        rewritten(table, &[row(Some(2), &["4"]), row(Some(0), &[""])]),
        "[ // top\n  (a),\n\n  /* two */\n  // dos\n  (/* three */ 4),\n  // one\n  (1), // uno\n  // end\n ]"
    );
}

#[test]
fn commas_in_types_separate_no_cells() {
    let text =
        in_a_test("[(m: BTreeMap<u8, Vec<u8>>, n, ..), (f::<A, fn() -> B, C>(), a < b,), (<P<A, B>>::X, a > b)]");
    let expected = [
        &["m: BTreeMap<u8, Vec<u8>>", "n", ".."][..],
        &["f::<A, fn() -> B, C>()", "a < b"],
        &["<P<A, B>>::X", "a > b"],
    ];
    assert_eq!(cells(&find(&text).unwrap()), expected);
}

#[test]
fn refuses_what_another_macro_may_repeat() {
    for text in [
        "macro_rules! m { () => { pipeline_test! { t == [] } } }",
        "twice! { pipeline_test! { t == [] } }",
        "twice!(t == [])",
    ] {
        assert_eq!(find(text).err(), Some(IN_A_MACRO), "{text}");
    }
    assert!(find("macro_rules! m { () => { '{' } } fn f<'a>(_: &'a u8) {} pt::pipeline_test! { t == [] }").is_ok());
    assert_eq!(find(&in_a_test("other")).err(), Some(UNREADABLE));
}

const CELLS: &[&str] = &[
    "1",
    "_",
    "-2.5",
    r#""a, \") // b\\""#,
    r##"r#"]", /* "#"##,
    "b\"(\"",
    "')'",
    r"'\''",
    "f(1, 2)",
    "{\"é\": [1, 2]}",
    "G {\n x: 1 }",
];
const GAPS: &[&str] = &["", " ", "\n", "\n\n\t", "\r\n", " // a, (b]\n", " /* \" /* ) */ */ "];

fn comments(text: &str) -> Vec<&str> {
    let mut all: Vec<_> = tokens(text).filter(|token| token.kind == Kind::Comment).map(|at| &text[at.range]).collect();
    all.sort_unstable();
    all
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_new_table_has_the_new_cells_and_the_old_comments(
        old in prop::array::uniform4(([select(CELLS), select(CELLS)], prop::array::uniform5(select(GAPS)))),
        order in subsequence(vec![Some(0), Some(1), Some(2), Some(3), None, None], 0..=6).prop_shuffle(),
        changes in prop::array::uniform6(prop::array::uniform2((any::<bool>(), select(CELLS)))),
    ) {
        let tuples: String = old.iter().map(|([x, y], [a, b, c, d, e])| format!(",{a}({b}{x},{c}{y}{d}){e}")).collect();
        let before = format!("[(a, b){tuples}]");
        let (mut rows, mut expected) = (Vec::new(), vec![vec!["a", "b"]]);
        for (from, changes) in order.into_iter().zip(changes) {
            let new = changes.map(|(is_kept, cell)| if is_kept && from.is_some() { "" } else { cell });
            expected.push((0..2).map(|at| if new[at].is_empty() { old[from.unwrap()].0[at] } else { new[at] }).collect());
            rows.push(row(from, &new));
        }
        let after = rewritten(&before, &rows);
        let text = in_a_test(&after);
        let table = find(&text).unwrap();
        prop_assert_eq!(&text[table.range.clone()], &after);
        prop_assert_eq!(cells(&table), expected);
        prop_assert_eq!(comments(&after), comments(&before));
    }

    #[test]
    fn any_text_is_read_without_a_panic(text in r#"[\[\]()"'\\/*r#,<>é \n]{0,30}"#) {
        let text = in_a_test(&format!("[{text}"));
        prop_assert!(find(&text).ok().is_none_or(|table| text[table.range].ends_with(']')));
    }
}

const COMPILED: &str = "0123456789";

/// Has a source file, and the journals.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Self {
        let folder = Self(std::env::temp_dir().join(format!("pipeline-test-{name}-{}", std::process::id())));
        fs::create_dir_all(folder.0.join("src")).unwrap();
        fs::write(folder.file(), COMPILED).unwrap();
        folder
    }

    fn file(&self) -> PathBuf {
        self.0.join("src/lib.rs")
    }

    fn text(&self) -> String {
        assert_eq!(fs::read_dir(self.0.join("src")).unwrap().count(), 1, "a stray file is left");
        fs::read_to_string(self.file()).unwrap()
    }

    fn edit(&self, at: usize, text: &str) -> Result<(), String> {
        file::apply(&self.file(), COMPILED, Edit { range: at..at + 1, text: text.into() }, &self.0.join("journals"))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}

#[test]
fn edits_at_once_all_arrive() {
    let folder = &Folder::new("at-once");
    std::thread::scope(|scope| {
        (0..10).for_each(|at| drop(scope.spawn(move || folder.edit(at, &format!("é {at}\n")).unwrap())));
    });
    assert_eq!(folder.text(), (0..10).map(|at| format!("é {at}\n")).collect::<String>());
}

#[test]
fn a_table_is_written_once() {
    let folder = Folder::new("once");
    assert_eq!((folder.edit(1, "one"), folder.edit(1, "one")), (Ok(()), Ok(())));
    assert!(folder.edit(1, "uno").unwrap_err().contains("other rows"));
    assert_eq!(folder.text(), "0one23456789");
}

#[test]
fn an_edit_by_someone_else_stops_the_rest_and_an_undo_does_not() {
    let folder = Folder::new("foreign");
    folder.edit(1, "one").unwrap();
    fs::write(folder.file(), "0one2345678X").unwrap();
    assert!(folder.edit(2, "two").unwrap_err().contains("has changed"));
    assert_eq!(folder.text(), "0one2345678X");
    fs::write(folder.file(), COMPILED).unwrap();
    folder.edit(2, "two").unwrap();
    assert_eq!(folder.text(), "01two3456789");
}

#[cfg(unix)]
#[test]
fn follows_links_and_respects_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new("link");
    let real = folder.0.join("real.rs");
    fs::rename(folder.file(), &real).unwrap();
    symlink(&real, folder.file()).unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o750)).unwrap();
    folder.edit(0, "zero").unwrap();
    assert!(folder.file().is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o750);
    fs::set_permissions(&real, PermissionsExt::from_mode(0o444)).unwrap();
    assert_eq!(folder.edit(1, "one").unwrap_err(), "the file is read-only");
    assert_eq!(folder.text(), "zero123456789");
}
