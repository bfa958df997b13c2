//! Inputs that threads share, and that are never held whole.

use crate::support::{Folder, ending, feed, many_sales};

/// Enough for several parts.
const ROWS: usize = 200_000;

#[test]
fn rows_keep_their_order() {
    let sales = many_sales(ROWS);
    let folder = Folder::new().with("many.csv", &sales);
    assert!(folder.run("job copy run --sales many.csv") == sales);
    assert!(folder.run("cat many.csv | job copy run --sales -") == sales);
}

#[test]
fn every_part_counts_in_an_aggregate() {
    let folder = Folder::new().with("many.csv", &many_sales(ROWS));
    let units = |shop| (0..ROWS).filter(|id| id % 3 == shop).map(|id| id % 5 + 1).sum::<usize>();
    let rows = [0, 1, 2].map(|shop| format!("shop number {shop} of the chain,{}\n", units(shop))).concat();
    for line in ["job totals run --sales many.csv", "cat many.csv | job totals run --sales -"] {
        assert_eq!(folder.run(&format!("{line} --at-least 0")), format!("shop,units\n{rows}"));
    }
}

#[test]
fn picks_and_leaders_outlast_the_batches_that_they_came_in() {
    let folder = Folder::new().with("many.csv", &many_sales(ROWS));
    let shop = |id: usize| format!("shop number {} of the chain", id % 3);
    let newest =
        (0..3000).map(|group| format!("{group},{},{}\n", (group..ROWS).step_by(3000).max().unwrap(), shop(group)));
    let newest = format!("group,id,shop\n{}", newest.collect::<String>());
    let top = format!("id,shop,units\n{}", [4, 9, 14].map(|id| format!("{id},{},5\n", shop(id))).concat());
    for sales in ["many.csv", "- < many.csv"] {
        assert!(folder.run(&format!("job newest run --sales {sales}")) == newest);
        assert_eq!(folder.run(&format!("job top run --sales {sales}")), top);
    }
    let none = folder.with("none.csv", "id,shop,units\n").run("job top run --sales none.csv");
    assert_eq!(none, "id,shop,units\n");
}

#[test]
fn an_overflow_fails_with_the_first_row_at_fault() {
    let huge = i64::MAX / 2;
    let sales = format!("{}7001,first,{huge}\n7002,second,{huge}\n", many_sales(ROWS));
    let folder = Folder::new().with("many.csv", &sales);
    let parts = ["pipelines.rs", "overflow", &huge.to_string(), "7001", "\"first\""];
    folder.fails("job scaled run --sales many.csv --factor 3 -o out.csv", 1, &parts);
    // A pipe is not read again for the columns that the plan skipped.
    folder.fails("cat many.csv | job scaled run --sales - --factor 3 -o out.csv", 1, &parts[..3]);
}

#[test]
fn a_bad_cell_in_a_skipped_column_does_not_hide_a_failed_step() {
    let folder = Folder::new().with("odd.csv", "id,shop,units\nx,north,9223372036854775807\n");
    folder.fails("job scaled run --sales odd.csv --factor 2", 1, &["overflow", "9223372036854775807"]);
}

#[test]
fn a_closed_pipe_ends_an_endless_job_quietly() {
    let line = "job copy run --sales <(yes 1,north,2) --no-header | head -n 2";
    assert_eq!(Folder::new().run(line), "id,shop,units\n1,north,2\n");
}

/// The most memory that a program holds, in KiB, on so many megabytes of long rows. Each megabyte has its own id.
#[cfg(target_os = "linux")]
fn peak(program: &str, megabytes: usize) -> usize {
    let folder = Folder::new();
    let mut job = folder.start(&format!("job {program} --sales - --no-header -o >(wc -c)"));
    (0..megabytes).for_each(|id| feed(&mut job, &format!("{id},{},2\n", "n".repeat(1000)).repeat(1000)));
    let status = std::fs::read_to_string(format!("/proc/{}/status", job.id())).unwrap();
    assert_eq!(ending(job).0, Some(0));
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok()).unwrap()
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "pipes gigabytes through the program, which is slow without --release"]
fn memory_does_not_grow_with_the_input() {
    for program in ["totals run --at-least 0", "copy run", "firsts run", "latest run", "top run"] {
        let peak = peak(program, 600);
        assert!(peak < 300_000, "{program}: {peak} KiB");
    }
}
