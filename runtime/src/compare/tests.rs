//! The matcher against one that tries every pair.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::columns::{Value, array_of};

/// An exact key, two numbers in quarters, and a list of them.
type Row = (Option<i64>, i8, Option<i8>, Vec<i8>);

#[derive(Debug)]
struct Case {
    expected: Vec<Row>,
    actual: Vec<Row>,
    /// How many columns are compared, from the first.
    width: usize,
    /// The tolerance, in quarters.
    slack: i8,
    wildcards: Vec<(usize, usize)>,
}

fn cases(most_rows: usize) -> impl Strategy<Value = Case> {
    let row = |spread: i8| {
        let list = prop::collection::vec(0..spread, 0..2);
        (prop::option::weighted(0.9, 0..2_i64), -spread..spread, prop::option::weighted(0.9, 0..spread), list)
    };
    // Most actual rows are an expected one, a little off, so that few pairings will do.
    let pair = move |spread| (row(spread), -2..=2_i8, -1..=1_i8, prop::option::weighted(0.05, row(spread)));
    let pairs = (1..12_i8).prop_flat_map(move |spread| prop::collection::vec(pair(spread), 0..most_rows));
    let wildcards = prop_oneof![Just(vec![]), prop::collection::vec((0..most_rows, 0..4_usize), 0..most_rows)];
    (pairs, 1..=4_usize, 0..4_i8, wildcards, prop_oneof![3 => 0..3_usize, 1 => 0..most_rows]).prop_flat_map(
        |(pairs, width, slack, mut wildcards, cut)| {
            let moved = |(row, dx, dy, other): &(Row, i8, i8, Option<Row>)| {
                other.clone().unwrap_or((row.0, row.1 + dx, row.2.map(|y| y + dy), row.3.clone()))
            };
            let expected: Vec<_> = pairs.iter().skip(cut).map(|pair| pair.0.clone()).collect();
            wildcards.retain(|&(row, _)| row < expected.len());
            Just(pairs.iter().map(moved).collect::<Vec<_>>()).prop_shuffle().prop_map(move |actual| Case {
                expected: expected.clone(),
                actual,
                width,
                slack,
                wildcards: wildcards.clone(),
            })
        },
    )
}

fn batch(rows: &[Row]) -> Batch {
    let quarters = |n: i8| f64::from(n) / 4.0;
    let columns = [
        array_of(rows.iter().map(|row| row.0)),
        array_of(rows.iter().map(|row| quarters(row.1))),
        array_of(rows.iter().map(|row| row.2.map(|n| rust_decimal::Decimal::new(i64::from(n) * 25, 2)))),
        array_of(rows.iter().map(|row| row.3.iter().map(|&n| quarters(n) as f32).collect::<Vec<_>>())),
    ];
    Batch { columns: columns.map(Result::unwrap).into(), rows: rows.len() }
}

impl Case {
    fn with_comparison<T>(&self, test: impl FnOnce(&Comparison<'_>) -> T) -> T {
        let decimal = Option::<rust_decimal::Decimal>::column_type();
        let types = [Option::<i64>::column_type(), f64::column_type(), decimal, Vec::<f32>::column_type()];
        let fields = types.map(|ty| Field::new("column", ty));
        let slack = Slack::within(f64::from(self.slack) / 4.0).unwrap();
        let compared: Vec<_> = (0..self.width).map(|at| Compared { slack, ..Compared::exactly(at) }).collect();
        let (expected, actual) = (batch(&self.expected), batch(&self.actual));
        let table = |batch| Table { fields: &fields, batch };
        test(&Comparison::new(table(&expected), table(&actual), &compared, &self.wildcards))
    }

    fn rows_match(&self, expected: usize, actual: usize) -> bool {
        let (ours, theirs) = (&self.expected[expected], &self.actual[actual]);
        let near = |a: i8, b: i8| (a - b).abs() <= self.slack;
        let cells = [
            ours.0 == theirs.0,
            near(ours.1, theirs.1),
            ours.2.zip(theirs.2).map_or(ours.2 == theirs.2, |(a, b)| near(a, b)),
            ours.3.len() == theirs.3.len() && ours.3.iter().zip(&theirs.3).all(|(&a, &b)| near(a, b)),
        ];
        (0..self.width).all(|column| cells[column] || self.wildcards.contains(&(expected, column)))
    }

    fn make_room(&self, row: usize, holders: &mut [Option<usize>], seen: &mut [bool]) -> bool {
        (0..self.actual.len()).any(|actual| {
            let is_open = !seen[actual] && self.rows_match(row, actual);
            seen[actual] |= is_open;
            let is_won = is_open && holders[actual].is_none_or(|holder| self.make_room(holder, holders, seen));
            if is_won {
                holders[actual] = Some(row);
            }
            is_won
        })
    }

    fn most_pairs(&self) -> usize {
        let mut holders = vec![None; self.actual.len()];
        let placed = |&row: &usize| self.make_room(row, &mut holders, &mut vec![false; self.actual.len()]);
        (0..self.expected.len()).filter(placed).count()
    }

    /// The most expected rows, from `used.len()` on, that can follow those which took the actual rows `used`.
    fn longest_in_order(&self, run_of: &[usize], used: &[usize]) -> usize {
        let fits = |&actual: &usize| {
            used.len() < self.expected.len()
                && !used.contains(&actual)
                && used.last().is_none_or(|&last| run_of[last] <= run_of[actual])
                && self.rows_match(used.len(), actual)
        };
        let longer = |actual| self.longest_in_order(run_of, &[used, &[actual]].concat());
        (0..self.actual.len()).filter(fits).map(longer).max().unwrap_or(used.len())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn pairs_as_many_rows_as_trying_everything(case in prop_oneof![cases(8), cases(120)]) {
        let most = case.most_pairs();
        let (matching, found_all, diff) = case.with_comparison(|comparison| {
            let matching = comparison.matching();
            (matching.clone(), comparison.find_all().is_ok(), comparison.diff(&matching, false))
        });
        let pairs: Vec<_> = (0..case.expected.len()).filter_map(|row| Some((row, matching.actual_of(row)?))).collect();
        for &(expected, actual) in &pairs {
            prop_assert!(case.rows_match(expected, actual));
            prop_assert_eq!(matching.expected_of(actual), Some(expected));
        }
        prop_assert_eq!(pairs.len(), most);
        let rows = case.actual.len();
        for is_reversed in [false, true] {
            let is_in_place = |row| case.rows_match(row, if is_reversed { rows - 1 - row } else { row });
            let is_aligned = case.expected.len() == rows && (0..rows).all(is_in_place);
            prop_assert_eq!(case.with_comparison(|comparison| comparison.is_aligned(is_reversed)), is_aligned);
        }
        prop_assert_eq!(found_all, most == case.expected.len());
        let accounted = |groups: &[Repeated]| most + diff.near.len() + groups.iter().flat_map(|group| &group.rows).count();
        prop_assert_eq!((accounted(&diff.missing), accounted(&diff.extra)), (case.expected.len(), case.actual.len()));
    }

    #[test]
    fn finds_as_many_rows_in_order_as_trying_everything(case in cases(8), cuts in any::<[bool; 8]>()) {
        let rows = case.actual.len();
        let run_ends: Vec<_> = (1..=rows).filter(|&end| end == rows || cuts[end]).collect();
        let run_of: Vec<_> = (0..rows).map(|row| run_ends.partition_point(|&end| end <= row)).collect();
        let longest = case.longest_in_order(&run_of, &[]);
        prop_assert_eq!(case.with_comparison(|comparison| comparison.found_in_order(&run_ends)), longest);
        if case.expected.len() == rows {
            let misplaced = case.with_comparison(|comparison| comparison.first_out_of_place(&run_ends));
            prop_assert_eq!(misplaced.is_none(), longest == rows);
        }
    }

    #[test]
    fn repeats_are_the_rows_with_an_earlier_equal(case in cases(40)) {
        let fields = [Field::new("key", Option::<i64>::column_type()), Field::new("x", f64::column_type())];
        let key = |row: usize| (case.actual[row].0, case.actual[row].1);
        let first = |row| Some(((0..row).find(|&earlier| key(earlier) == key(row))?, row));
        let mut wanted: Vec<_> = (0..case.actual.len()).filter_map(first).collect();
        wanted.sort_unstable();
        prop_assert_eq!(Keys::new(Table { fields: &fields, batch: &batch(&case.actual) }, &[0, 1]).repeats(), wanted);
    }
}

#[test]
fn a_path_through_every_row_needs_no_stack() {
    // Twins are paired first, so each row must then move along by one.
    let fields = [Field::new("x", f64::column_type()), Field::new("y", f64::column_type())];
    let steps = |first: u32| {
        let column = array_of((first..first + 40_000).map(f64::from)).unwrap();
        Batch { rows: column.len(), columns: vec![column.clone(), column] }
    };
    let (expected, actual) = (steps(0), steps(1).reversed());
    let table = |batch| Table { fields: &fields, batch };
    let within = |amount| {
        let compared = [0, 1].map(|at| Compared { slack: Slack::within(amount).unwrap(), ..Compared::exactly(at) });
        Comparison::new(table(&expected), table(&actual), &compared, &[])
    };
    let (mut twins, comparison) = (within(0.0).matching(), within(1.0));
    assert_eq!(twins.missing().count(), 1);
    comparison.augment(&mut twins, &comparison.axes());
    assert_eq!(twins.missing().count(), 0);
    assert!(comparison.find_all().is_ok());
    assert!(within(0.99).find_all().is_err());
}

#[test]
fn crowded_rows_are_all_paired_but_those_that_are_too_far() {
    let mut random = crate::generate::Random::new(1);
    for (spread, expected_rows, far_rows) in [(8, 2000, 0), (8, 2000, 40), (60, 2000, 3), (20, 900, 0), (60, 100, 2)] {
        let mut between = |low: i8, high: i8| low + random.below((high - low + 1) as usize) as i8;
        let actual: Vec<Row> =
            (0..2000).map(|_| (None, between(0, spread), Some(between(0, spread)), vec![between(0, spread)])).collect();
        let mut moved = |row: &Row| (None, row.1 + between(-2, 2), row.2.map(|y| y + between(-2, 2)), row.3.clone());
        let mut expected: Vec<Row> = actual.iter().rev().take(expected_rows).map(&mut moved).collect();
        expected[..far_rows].iter_mut().for_each(|row| row.1 = 100);
        let case = Case { expected, actual, width: 4, slack: 2, wildcards: Vec::new() };
        let matching = case.with_comparison(|comparison| comparison.matching());
        assert!(matching.missing().eq(0..far_rows));
        for row in far_rows..expected_rows {
            let actual = matching.actual_of(row).unwrap();
            assert!(case.rows_match(row, actual) && matching.expected_of(actual) == Some(row));
        }
    }
}

#[test]
fn a_grid_is_coloured_only_on_request() {
    let mut grid = Grid::new(["n"]);
    grid.row(Label::Extra, vec!["1".into()], String::new());
    assert_eq!(grid.render(false), "            n\n  extra     1");
    assert!(grid.render(true).contains("\x1b[31mextra"));
}
