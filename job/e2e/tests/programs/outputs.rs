//! Output appears whole or not at all, and never in the place of an input.

use crate::support::{Folder, SALES, ending, feed, many_sales};

#[test]
fn every_format_reads_back() {
    let folder = Folder::new().with("none.csv", "id,shop,units\n");
    for extension in ["csv", "tsv", "csv.gz", "json", "jsonl", "avro", "parquet", "arrow"] {
        for (input, expected) in [("sales.csv", SALES), ("none.csv", "id,shop,units\n")] {
            assert_eq!(folder.run(&format!("job copy run --sales {input} --output out.{extension}")), "");
            assert_eq!(folder.run(&format!("job copy run --sales out.{extension}")), expected, "{extension}");
        }
    }
    assert_eq!(folder.run("gzip -d < out.csv.gz"), "id,shop,units\n");
}

#[test]
fn each_result_takes_an_output() {
    let folder = Folder::new();
    assert_eq!(folder.run("cat sales.csv | job split run --sales - -o - -o small.tsv"), "id\n1\n3\n");
    assert_eq!(folder.read("small.tsv"), "id\teach\n2\t12\n");
    folder.fails("job split run --sales sales.csv", 2, &["2 results", "got 0"]);
    folder.fails("job copy run --sales sales.csv -o a.csv -o b.csv", 2, &["1 result", "got 2"]);
    folder.fails("job split run --sales sales.csv -o a.csv -o ./a.csv", 1, &["another result goes there too"]);
    assert_eq!(folder.names(), ["sales.csv", "small.tsv"]);
}

#[test]
fn if_one_result_fails_none_appears() {
    let folder = Folder::new().with("zero.csv", &format!("{SALES}4,west,0\n")).with("b.csv", "old");
    folder.fails("job split run --sales zero.csv -o a.csv -o b.csv", 1, &["divide by zero"]);
    assert_eq!(folder.names(), ["b.csv", "sales.csv", "zero.csv"]);
    assert_eq!(folder.read("b.csv"), "old");
}

#[test]
fn an_output_that_cannot_be_is_refused() {
    let folder = Folder::new().with("sub/x", "");
    for (path, message) in [
        ("sub", "it is a folder"),
        ("gone/out.csv", "cannot write gone/out.csv: No such file"),
        ("out.doc", "the extension names no format"),
        ("out.parquet.gz --output-format parquet", "not put in `.gz`"),
    ] {
        folder.fails(&format!("job copy run --sales sales.csv -o {path}"), 1, &[message]);
    }
    assert_eq!(folder.names(), ["sales.csv", "sub"]);
}

#[test]
fn an_input_is_never_replaced() {
    let folder = Folder::new().with("logs/a.csv", SALES);
    folder.run("ln -s sales.csv soft.csv; ln sales.csv hard.csv; ln -s logs alias");
    for (line, message) in [
        ("sales.csv -o sales.csv", "also an input"),
        ("sales.csv -o logs/../sales.csv", "also an input"),
        ("sales.csv -o soft.csv", "also an input"),
        ("soft.csv -o sales.csv", "also an input"),
        ("sales.csv -o hard.csv", "also an input"),
        ("- -o sales.csv < sales.csv", "also an input"),
        ("sales.csv >> sales.csv", "standard output: it is also an input"),
        ("logs -o logs/new.csv", "the next run would read it"),
        ("logs -o alias/new.csv", "the next run would read it"),
        ("'alias/*.csv' -o logs/new.csv", "the next run would read it"),
        ("'lo*' -o logs/new.csv", "the next run would read it"),
    ] {
        folder.fails(&format!("job copy run --sales {line}"), 1, &[message]);
    }
    assert_eq!(folder.read("sales.csv"), SALES);
    folder.run("job copy run --sales 'logs/*.csv' -o logs/new.tsv");
    assert_eq!(folder.run("ls -A logs"), "a.csv\nnew.tsv\n");
}

#[test]
fn links_and_pipes_are_written_through() {
    let folder = Folder::new().with("real.csv", "old");
    folder.run("ln -s real.csv link.csv; job copy run --sales sales.csv -o link.csv");
    assert!(folder.path("link.csv").is_symlink());
    assert_eq!(folder.read("real.csv"), SALES);
    assert_eq!(folder.run("job copy run --sales sales.csv -o >(cat)"), SALES);
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_job_leaves_nothing() {
    let folder = Folder::new().with("out.csv", "old");
    let mut job = folder.start("job copy run --sales - -o out.csv");
    let written = |id| {
        let io = std::fs::read_to_string(format!("/proc/{id}/io")).unwrap();
        io.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse::<u64>().ok()).unwrap()
    };
    let rows = many_sales(20_000);
    feed(&mut job, &rows);
    while written(job.id()) < 100_000 {
        feed(&mut job, rows.split_once('\n').unwrap().1);
    }
    job.kill().unwrap();
    assert_eq!(ending(job).0, None);
    assert_eq!(folder.names(), ["out.csv", "sales.csv"]);
    assert_eq!(folder.read("out.csv"), "old");
}

/// A limit on the size of files fails a write as a full disk does.
#[test]
fn a_write_that_fails_leaves_nothing() {
    let folder = Folder::new().with("sales.csv", &many_sales(20_000));
    for name in ["out.csv", "out.csv.gz", "out.parquet", "out.avro", "out.arrow"] {
        let line = format!("trap '' XFSZ; ulimit -f 4; job copy run --sales sales.csv -o {name}");
        folder.fails(&line, 1, &[&format!("cannot write {name}"), "File too large"]);
    }
    assert_eq!(folder.names(), ["sales.csv"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_device_stops_the_files_too() {
    let folder = Folder::new();
    folder.fails("job split run --sales sales.csv -o a.csv -o - > /dev/full", 1, &["standard output: No space left"]);
    assert_eq!(folder.names(), ["sales.csv"]);
}

/// What a terminal shows. `script` is that of util-linux.
#[cfg(target_os = "linux")]
fn on_a_terminal(folder: &Folder, line: &str) -> String {
    folder.run(&format!("script -qec '{line}' /dev/null < /dev/null")).replace("\r\n", "\n")
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_a_table_and_progress() {
    let folder = Folder::new().with("many.csv", &many_sales(150));
    let shown = on_a_terminal(&folder, "(sleep 1.5; cat sales.csv) | PROGRAM=copy $JOB run --sales -");
    assert!(shown.contains("0 rows read in "), "{shown:?}");
    assert!(shown.contains("\x1b[K(id, shop,    units),\n(1,  \"north\", 2),"), "{shown:?}");
    let shown = on_a_terminal(&folder, "PROGRAM=copy $JOB run --sales many.csv");
    assert!(shown.contains("// and 50 more rows"), "{shown}");
}
