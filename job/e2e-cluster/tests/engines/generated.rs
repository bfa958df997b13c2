use std::collections::BTreeSet;

use e2e_cluster::generated::{BINARY, Row, UNARY, plan};
use pipeline_test::Error;
use pipeline_test_job::DataFusion;

use crate::support::{Cluster, Folder};

/// Unlike `==`, this text tells `-0.0` from `0.0`, and takes NaN for itself.
fn shown(rows: Result<Vec<Row>, Error>) -> Result<Vec<String>, Error> {
    Ok(rows?.iter().map(|row| format!("{row:?}")).collect())
}

#[test]
fn plans_give_the_same_rows_in_the_same_order_on_datafusion() {
    let seeds = std::env::var("PLANS").map_or(1000, |count| count.parse().unwrap());
    let (mut gave_rows, mut failures) = (BTreeSet::new(), 0);
    for seed in 0..seeds {
        let (table, steps) = plan(seed);
        let (partitions, batch_rows) = [(1, 8192), (2, 1), (3, 2), (5, 7)][seed as usize % 4];
        let engine = DataFusion::default().partitions(partitions).batch_rows(batch_rows);
        match (shown(table.rows()), shown(engine.rows(&table))) {
            (Ok(embedded), Ok(found)) => {
                assert_eq!(found, embedded, "seed {seed}: {steps:?}");
                gave_rows.extend(steps.into_iter().filter(|_| !embedded.is_empty()));
            }
            (Err(embedded), Err(found)) => {
                assert_eq!(found.cause(), embedded.cause(), "seed {seed}: {steps:?}: {found}");
                failures += 1;
            }
            (embedded, found) => panic!("seed {seed}: {steps:?} gave {found:?}, but embedded {embedded:?}"),
        }
    }
    let names = UNARY.iter().map(|step| step.0).chain(BINARY.iter().map(|step| step.0));
    assert_eq!(names.filter(|name| !gave_rows.contains(name)).collect::<Vec<_>>(), [""; 0]);
    assert!((seeds / 100..seeds / 4).contains(&failures), "{failures} plans failed");
}

/// Ballista plans each stage anew, and deals its partitions out to tasks.
#[test]
fn plans_give_the_same_output_on_a_cluster() {
    let folder = Folder::new("generated");
    let cluster = Cluster::of_two(&folder);
    let mut lines = 0;
    for seed in 0..std::env::var("PLANS").map_or(100, |count| count.parse().unwrap()) {
        let line = format!("run --seed {seed} --output-format jsonl");
        let embedded = folder.ending(&line);
        let found = folder.ending(&format!("{line} {} --partitions {}", cluster.option(), 1 + seed % 4));
        assert_eq!(
            (found.code, found.stdout),
            (embedded.code, embedded.stdout.clone()),
            "seed {seed}: {}",
            found.stderr
        );
        lines += embedded.stdout.lines().count();
    }
    assert!(lines > 500);
}
