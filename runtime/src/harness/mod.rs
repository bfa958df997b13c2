//! Runs the checks of one test, and fails it with all that do not hold.

mod cases;
mod expectations;
#[cfg(feature = "files")]
mod file;
mod generator;
mod paste;

use cases::{Body, Cases};
pub use expectations::*;
#[cfg(feature = "files")]
pub use file::{ExpectedFile, TestFile};
pub use generator::*;

use crate::check::{Check, Expectation, Rules, Verdict};
use crate::columns::{Field, Value};
use crate::engine::Binding;
use crate::flow::Flow;
use crate::generate::{Clues, Datum, Drawer, Random, Spec};
use crate::plan::{Plan, Site, Step};

/// What a test's body has declared. Nothing runs until it is finished.
#[derive(Default)]
pub struct Test {
    keep_order: bool,
    cases: Option<usize>,
    seed: u64,
    checks: Vec<Check>,
    /// The generated tables, and the schema that each names, if any.
    tables: Vec<Spec>,
    schemas: Vec<&'static str>,
    /// The generated parameters, each as a table of one cell, and their Rust types.
    parameters: Vec<Spec>,
    parameter_types: Vec<String>,
    /// Their values in this case. There are none when the body is first run, to find out what it declares.
    values: Vec<Datum>,
    unfinished: Unfinished,
}

/// The latest check that has yet to run. A `return` in the test's body would otherwise drop it, and pass.
#[derive(Default)]
struct Unfinished(Option<&'static Site>);

impl Drop for Unfinished {
    fn drop(&mut self) {
        if let Some(site) = self.0
            && !std::thread::panicking()
        {
            panic!(
                "{site}: this check never ran: checks run after the last statement, and the test returned before it"
            );
        }
    }
}

impl Test {
    pub fn new(keep_order: bool) -> Self {
        Self { keep_order, ..Self::default() }
    }

    #[must_use]
    pub fn cases(self, cases: usize) -> Self {
        Self { cases: Some(cases), ..self }
    }

    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    #[track_caller]
    pub fn generated(&mut self, generator: Generator) -> Flow {
        generator.check_room();
        let plan = generator.spec.input.clone();
        self.tables.push(generator.spec);
        self.schemas.push(generator.schema);
        Flow { plan }
    }

    fn is_generated(&self, node: &Plan) -> bool {
        self.tables.iter().any(|table| table.input.id() == node.id())
    }

    #[track_caller]
    pub fn parameter<T: Drawn>(&mut self, site: &'static Site, choices: Choices<T>) -> T {
        let ty = T::Column::column_type();
        let mut generator = Generator::new(site, "", &[Field::new(site.text, ty.clone())]);
        (choices.apply)(&mut generator, site.text);
        generator.rows(Some(Some(1)), Some(Some(1)), true);
        let value = self.values.get(self.parameters.len()).cloned().unwrap_or_else(|| {
            let specs = std::slice::from_ref(&generator.spec);
            match Drawer::new(specs, &Clues::default(), 0).draw(specs, 0, &mut Random::new(0)) {
                Ok((tables, _)) => tables[0][0][0].clone(),
                Err((_, problem)) => generator.spec.refuse(&problem),
            }
        });
        self.parameters.push(generator.spec);
        self.parameter_types.push(T::type_name());
        T::of(value.value(&ty))
    }

    /// `f == g`. A written table that `f` does not read is what `f` should be, and not a second result.
    pub fn equals_flow(&self, flow: &Flow, other: &Flow, rules: Rules) -> Expectation {
        let is_written = matches!(other.plan.step, Step::Input { .. })
            && !self.is_generated(&other.plan)
            && flow.plan.nodes().iter().all(|node| node.id() != other.plan.id());
        if is_written {
            Expectation::Equals(written(flow, other), rules)
        } else {
            Expectation::EqualsFlow(other.plan.clone(), rules)
        }
    }

    pub fn expect(&mut self, site: &'static Site, flow: &Flow, expectation: Expectation) {
        self.unfinished.0 = Some(site);
        self.checks.push(Check::new(site, flow.plan.clone(), expectation, self.keep_order));
    }

    pub(crate) fn last_check(&mut self) -> &mut Check {
        self.checks.last_mut().expect("a check has been added")
    }

    /// # Panics
    /// With the report of each check that fails.
    #[track_caller]
    pub fn finish(mut self) {
        self.unfinished.0 = None;
        fail_with(&if self.tables.is_empty() {
            self.run_once()
        } else {
            Cases { first: self.for_cases(), body: None }.run()
        });
    }

    /// For a test with generated parameters, in place of running its body and then [`Self::finish`].
    #[track_caller]
    pub fn finish_each(mut self, body: Body<'_>) {
        body(&mut self);
        fail_with(&Cases { first: self.for_cases(), body: Some(body) }.run());
    }

    fn run_once(&self) -> Vec<String> {
        inspect(&self.checks, &[]);
        let mut reports = Vec::new();
        for check in &self.checks {
            let verdict = check.evaluate(&[]);
            if !matches!(verdict, Verdict::Passed) {
                reports.extend(crate::update::mend_or_report(check, &verdict));
            }
        }
        reports
    }
}

fn inspect(checks: &[Check], bindings: &[Binding]) {
    crate::inspect::print(checks.iter().filter(|check| check.live.is_none()).flat_map(plans), bindings);
    checks.iter().flat_map(|check| &check.live).for_each(|live| live.inspect(bindings));
}

fn plans(check: &Check) -> impl Iterator<Item = &Plan> {
    let other = if let Expectation::EqualsFlow(other, _) = &check.expectation { Some(other) } else { None };
    [&check.plan].into_iter().chain(other).chain(check.live.iter().flat_map(|live| live.plans()))
}

#[track_caller]
fn fail_with(reports: &[String]) {
    assert!(reports.is_empty(), "\n{}\n", reports.join("\n\n"));
}
