//! Runs a test on generated cases, and shrinks those that fail.

use std::rc::Rc;

use super::{Test, paste, plans};
use crate::check::{Check, Expectation, Verdict};
use crate::engine::Binding;
use crate::generate::{Clues, Drawer, Random, Rows, Shrinker, Spec};
use crate::plan::Plan;
use crate::typed::catch;

const DEFAULT_CASES: usize = 256;
/// The most runs that are spent on shrinking one failure, and the most rows that they may hold in all.
const SHRINK_RUNS: usize = 4000;
const SHRINK_ROWS: usize = 400_000;
/// In place of those, where each run starts a process.
const SLOW_CASES: usize = 10;
const SLOW_SHRINK_RUNS: usize = 15;
/// The most values of the parameters whose tests are kept for later cases.
const MOST_VARIANTS: usize = 32;

/// The body of a test with generated parameters, which builds its plans anew for each of their values.
pub type Body<'a> = &'a dyn Fn(&mut Test);

pub struct Cases<'a> {
    /// The test as it was first built.
    pub first: Rc<Test>,
    pub body: Option<Body<'a>>,
}

/// The generated parameters' values, each as a table of one cell, and then the generated tables.
type Case = Vec<Rows>;

/// The test for some values of its generated parameters, and what draws its tables.
struct Variant {
    values: Case,
    test: Rc<Test>,
    tables: Drawer,
}

/// A setting from the environment, where it overrides the test's.
fn setting(variable: &str) -> Option<u64> {
    let text = std::env::var_os(variable)?;
    let number = text.to_str().and_then(|text| text.parse().ok());
    Some(number.unwrap_or_else(|| panic!("{variable} must be a whole number, but is {text:?}")))
}

fn clues(test: &Test) -> Clues {
    let mut clues = Clues::default();
    for check in &test.checks {
        plans(check).for_each(|plan| clues.add_plan(plan));
        if let Expectation::All(function) | Expectation::Satisfies(function) = &check.expectation {
            clues.add_function(function);
        }
    }
    clues
}

impl Cases<'_> {
    /// The report of each check that fails.
    pub fn run(&self) -> Vec<String> {
        let first = &*self.first;
        let count = setting("PROPTEST_CASES").map(|count| count as usize).unwrap_or_else(|| first.case_count());
        let seed = setting("PROPTEST_RNG_SEED").unwrap_or(first.seed);
        assert!(count > 0, "with no cases the test would prove nothing");
        let mut random = Random::new(seed);
        let parameters =
            Drawer::new(&first.parameters, &self.body.map_or_else(Clues::default, |_| clues(first)), count);
        let mut variants = Vec::new();

        let mut reports: Vec<Option<String>> = vec![None; first.checks.len()];
        let mut has_seen_rows = vec![false; reports.len()];
        for number in 0..count {
            let mut case = draw(&parameters, &first.parameters, number, &mut random).0;
            let Variant { test, tables, .. } = match self.variant(&mut variants, &case, count) {
                Ok(variant) => variant,
                Err(report) => return vec![report],
            };
            let (rows, bindings) = draw(tables, &test.tables, number, &mut random);
            case.extend(rows);
            for (index, check) in test.checks.iter().enumerate() {
                if reports[index].is_some() || (number > 0 && !check.is_varied) {
                    continue;
                }
                match check.evaluate(&bindings) {
                    Verdict::Passed => has_seen_rows[index] = true,
                    Verdict::SawNothing if check.is_varied => {}
                    verdict if !check.is_varied => reports[index] = Some(check.report(&verdict, &bindings)),
                    _ => {
                        let shrinker = Shrinker::new(case.clone(), &[&parameters, tables], &mut Random::new(seed));
                        reports[index] = Some(self.explain(index, shrinker, (number + 1, count, seed)));
                    }
                }
            }
            if reports.iter().all(Option::is_some) {
                break;
            }
        }
        let unproven =
            |check: &Check| format!("{} (in any of {count} generated cases)", check.report(&Verdict::SawNothing, &[]));
        let all = reports.into_iter().zip(has_seen_rows).zip(&first.checks);
        all.filter_map(|((report, has_seen_rows), check)| report.or_else(|| (!has_seen_rows).then(|| unproven(check))))
            .collect()
    }

    /// The variant for `values`, which is built unless it is `known`.
    fn variant<'v>(&self, known: &'v mut Vec<Variant>, values: &Case, count: usize) -> Result<&'v Variant, String> {
        let is_same = |other: &Case| (0..values.len()).all(|nth| values[nth][0][0].is_same(&other[nth][0][0]));
        if let Some(at) = known.iter().position(|variant| is_same(&variant.values)) {
            return Ok(&known[at]);
        }
        let test = self.build(values)?;
        known.truncate(MOST_VARIANTS - 1);
        known.push(Variant { values: values.clone(), tables: Drawer::new(&test.tables, &clues(&test), count), test });
        Ok(&known[known.len() - 1])
    }

    /// The test with the parameters of `case`, or the report of a panic or a `return` in its body.
    fn build(&self, case: &Case) -> Result<Rc<Test>, String> {
        let Some(body) = self.body else { return Ok(self.first.clone()) };
        let values = case[..self.first.parameters.len()].iter().map(|table| table[0][0].clone()).collect();
        let mut test = Test { values, ..Test::new(self.first.keep_order) };
        let outcome = catch(|| body(&mut test));
        let test = test.for_cases();
        match outcome {
            Ok(()) if !test.checks.is_empty() && test.checks.len() == self.first.checks.len() => Ok(test),
            Ok(()) => {
                Err("the test returns early for some values of its parameters; leave those out in `any(…)`".into())
            }
            Err(panic) => {
                let place = panic.location.as_deref().unwrap_or("the test");
                Err(format!("{place}: {panic}\n\n  It panicked with:\n\n{}", paste::parameters(&self.first, case)))
            }
        }
    }

    /// Runs check `index` on `case`, less its orphans. `None` if that breaks a constraint or does not fail.
    fn fails(&self, index: usize, case: &mut Case) -> Option<(Rc<Test>, Verdict, Vec<Binding>)> {
        let known = self.first.parameters.len();
        if !self.first.parameters.iter().zip(&*case).all(|(spec, rows)| spec.allows(rows)) {
            return None;
        }
        let test = self.build(case).ok()?;
        let mut bindings = Vec::new();
        for (spec, rows) in test.tables.iter().zip(&mut case[known..]) {
            spec.drop_orphans(rows, &bindings);
            if !spec.allows(rows) {
                return None;
            }
            bindings.push(spec.binding(rows));
        }
        let verdict = test.checks[index].evaluate(&bindings);
        matches!(verdict, Verdict::Failed(_)).then_some((test, verdict, bindings))
    }

    fn explain(&self, index: usize, mut shrinker: Shrinker, (number, count, seed): (usize, usize, u64)) -> String {
        let (mut runs, mut rows) = (0, 0);
        let most_runs = if is_slow(&self.first.checks[index]) { SLOW_SHRINK_RUNS } else { SHRINK_RUNS };
        while runs < most_runs
            && rows < SHRINK_ROWS
            && let Some(mut case) = shrinker.propose()
        {
            (runs, rows) = (runs + 1, rows + case.iter().map(Vec::len).sum::<usize>());
            if self.fails(index, &mut case).is_some() {
                shrinker.accept(case);
            }
        }
        let mut case = shrinker.best;
        let site = self.first.checks[index].site;
        let (test, finding) = match self.fails(index, &mut case) {
            Some((test, verdict, bindings)) => {
                super::inspect(&test.checks[index..=index], &bindings);
                let report = test.checks[index].report(&verdict, &bindings);
                (test, report)
            }
            None => (
                self.first.clone(),
                format!("{site}: it passed when run again, so a closure depends on more than its rows"),
            ),
        };
        let how = if runs < most_runs && rows < SHRINK_ROWS {
            "The smallest input that fails"
        } else {
            "When shrinking ran out of budget, the input was"
        };
        let name = std::thread::current()
            .name()
            .filter(|&name| name != "main")
            .map_or(String::new(), |name| format!(" {name}"));
        let cases = if count == self.first.case_count() { String::new() } else { format!(" PROPTEST_CASES={count}") };
        format!(
            "{site}: generated case {number} of {count} fails. {how}:\n\n{}{}\n{finding}\n\n  \
             To keep it, paste that input into a test. To replay: PROPTEST_RNG_SEED={seed}{cases} cargo test{name}",
            paste::parameters(&test, &case),
            paste::tables(&test, &case[test.parameters.len()..]),
        )
    }
}

fn draw(drawer: &Drawer, specs: &[Spec], number: usize, random: &mut Random) -> (Case, Vec<Binding>) {
    drawer.draw(specs, number, random).unwrap_or_else(|(index, problem)| specs[index].refuse(&problem))
}

fn is_slow(check: &Check) -> bool {
    plans(check).flat_map(Plan::nodes).any(crate::external::is_slow)
}

impl Test {
    /// The test once its body has run.
    pub(super) fn for_cases(mut self) -> Rc<Self> {
        self.unfinished.0 = None;
        for at in 0..self.checks.len() {
            self.checks[at].is_varied = !self.parameters.is_empty() || self.reads_generated(&self.checks[at]);
        }
        Rc::new(self)
    }

    fn case_count(&self) -> usize {
        self.cases.unwrap_or(if self.checks.iter().any(is_slow) { SLOW_CASES } else { DEFAULT_CASES })
    }

    fn reads_generated(&self, check: &Check) -> bool {
        plans(check).flat_map(Plan::nodes).any(|node| self.is_generated(node))
    }
}
