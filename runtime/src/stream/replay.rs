//! Plays a test's stream statements from the start for one check: as written, and then in two other ways.

use std::cell::RefCell;

use super::plan::Graph;
use super::running::{Running, rows_for};
use super::script::{Script, Statement};
use crate::check::{Check, Live, Verdict};
use crate::columns::Batch;
use crate::engine::Binding;
use crate::plan::{Error, Plan, Site};

/// A longer `send` is cut into this many parts, and not into single rows.
const MOST_PARTS: usize = 1000;

/// A flow of a check that reads a stream.
pub struct Output {
    pub flow: Plan,
    /// The input table that the check has in its place.
    pub stand_in: Plan,
    /// How many statements have run when it is looked at.
    pub moment: usize,
}

pub struct Replay {
    script: Script,
    outputs: Vec<Output>,
    plans: Vec<Plan>,
    /// The play that gave the last verdict. Another might go otherwise, if a closure keeps state.
    last: RefCell<Play>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Way {
    #[default]
    AsWritten,
    Restarting,
    RowByRow,
}

#[derive(Default)]
struct Play {
    way: Way,
    bindings: Vec<Binding>,
    /// What a report adds: where each step stood, or the statement that failed.
    notes: Vec<String>,
}

impl Play {
    fn new(way: Way, bindings: &[Binding]) -> Self {
        Self { way, bindings: bindings.to_vec(), notes: Vec::new() }
    }
}

/// A run, and the rows that have left it. Those outlive a restart.
struct Player<'a> {
    graph: &'a Graph,
    running: Running<'a, ()>,
    output: Vec<Batch>,
    way: Way,
}

impl Player<'_> {
    fn play(&mut self, statement: &Statement, bindings: &[Binding]) -> Result<(), Error> {
        match statement {
            Statement::Send { stream, table } if self.running.reads(stream) => {
                let batch = rows_for(stream, table, bindings)?;
                let part = if self.way == Way::RowByRow { batch.rows.div_ceil(MOST_PARTS) } else { batch.rows };
                for start in (0..batch.rows).step_by(part.max(1)) {
                    self.running.send_rows(stream, &batch.slice(start, part.min(batch.rows - start)))?;
                }
            }
            Statement::Advance { stream, watermark } if self.running.reads(stream) => {
                self.running.advance(stream, *watermark)?;
            }
            Statement::Restart => return self.restart(),
            _ => return Ok(()),
        }
        if self.way == Way::Restarting { self.restart() } else { Ok(()) }
    }

    fn restart(&mut self) -> Result<(), Error> {
        if !self.running.is_updating() {
            self.output.extend(self.running.take_output()?);
        }
        self.running = Running::resume(self.graph, &self.running.checkpoint()?)?;
        Ok(())
    }

    fn rows(&mut self) -> Result<Vec<Batch>, Error> {
        Ok([self.output.clone(), self.running.take_output()?].concat())
    }
}

impl Replay {
    pub fn new(script: Script, outputs: Vec<Output>, plans: Vec<Plan>) -> Self {
        Self { script, outputs, plans, last: RefCell::default() }
    }

    /// The rows of `flow` at `moment`. It then plays on if no later check would notice a failure.
    fn rows(&self, flow: &Plan, moment: usize, play: &mut Play) -> Result<Vec<Batch>, Error> {
        let script = self.script.0.borrow();
        let graph = Graph::new(flow, &play.bindings)?;
        let mut player = Player { graph: &graph, running: Running::start(&graph)?, output: Vec::new(), way: play.way };
        let mut run = |player: &mut Player<'_>, statements: &[(&Site, Statement)], when: &str| {
            statements.iter().try_for_each(|(site, statement)| {
                let note = |_: &Error| play.notes.push(format!("It failed at `{}` ({site}){when}.", site.text));
                player.play(statement, &play.bindings).inspect_err(note)
            })
        };
        let (before, after) = script.split_at(moment);
        run(&mut player, before, "")?;
        let (rows, status) = (player.rows()?, player.running.status());
        let takes_over = |(_, statement): &(_, Statement)| match statement {
            Statement::Expect { flow: checked, must_fail } => *must_fail || checked.id() == flow.id(),
            _ => false,
        };
        let must_fail = matches!(before.last(), Some((_, Statement::Expect { must_fail: true, .. })));
        if play.way == Way::AsWritten && !must_fail && !after.iter().any(takes_over) {
            run(&mut player, after, ", after the check")?;
            player.rows()?;
        }
        play.notes.extend(status);
        Ok(rows)
    }

    fn judge(&self, check: &Check, play: &mut Play) -> Verdict {
        for Output { flow, stand_in, moment } in &self.outputs {
            match self.rows(flow, *moment, play) {
                Ok(rows) => play.bindings.push((stand_in.id(), rows)),
                Err(error) => return check.evaluate_failure(error),
            }
        }
        check.evaluate_tables(&play.bindings)
    }
}

impl Live for Replay {
    fn plans(&self) -> &[Plan] {
        &self.plans
    }

    fn inspect(&self, bindings: &[Binding]) {
        for Output { flow, moment, .. } in self.outputs.iter().filter(|output| output.flow.is_inspected) {
            for node in flow.nodes().into_iter().filter(|node| node.site.text == Plan::INSPECT) {
                crate::inspect::print_rows(node, self.rows(node, *moment, &mut Play::new(Way::Restarting, bindings)));
            }
        }
    }

    fn evaluate(&self, check: &Check, bindings: &[Binding]) -> Verdict {
        for way in [Way::AsWritten, Way::Restarting, Way::RowByRow] {
            let mut play = Play::new(way, bindings);
            let verdict = self.judge(check, &mut play);
            if !matches!(verdict, Verdict::Passed) {
                self.last.replace(play);
                return verdict;
            }
        }
        Verdict::Passed
    }

    fn failed_as_written(&self) -> bool {
        self.last.borrow().way == Way::AsWritten
    }

    fn outputs(&self) -> Vec<Binding> {
        self.last.borrow().bindings.clone()
    }

    fn report(&self, check: &Check, verdict: &Verdict) -> String {
        let Play { way, bindings, notes } = &*self.last.borrow();
        let change = match way {
            Way::AsWritten => None,
            Way::Restarting => Some("with a restart after every statement"),
            Way::RowByRow => Some("with each `send` split into single rows"),
        };
        let rerun = change.map(|it| format!("The check passes as written, but not {it}. Does a closure keep state?"));
        let report = check.report_on_tables(verdict, bindings);
        rerun.iter().chain(notes).fold(report, |report, note| format!("{report}\n\n  {note}"))
    }
}
