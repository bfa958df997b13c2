//! Says for each step whether it continues a piece, or starts one.

use std::sync::Arc;

use hashbrown::HashSet;

use super::layout::Layout;
use super::over::Neighbours;
use super::shares::{Shares, Table};
use super::whole::Whole;
use super::{Columns, Intake, Piece, Pieces, SERIAL, Task, position, recast};
use crate::columns::Name;
use crate::engine::{self, Settings};
use crate::plan::{Error, Plan, Site, Step, Window};
use crate::stream::Reach;

/// A flow that two steps read is computed for each, so that sharing at many levels multiplies the pieces.
const MOST_PIECES: usize = 256;

/// A piece that steps can still be added to.
pub struct Open {
    pub inputs: Vec<usize>,
    pub intake: Intake,
    pub tasks: Vec<Box<dyn Task>>,
    /// Of the rows after its last task.
    pub layout: Layout,
    pub is_sorted: bool,
    /// A guess at how large its rows are in all, from the size of the tables that they come from.
    pub weight: u64,
}

impl Open {
    fn reading(table: Table, layout: Layout) -> Self {
        let table = Shares { table, layout: layout.clone() };
        let (weight, intake) = (table.bytes(), Intake::Shares(table));
        Self { inputs: Vec::new(), intake, tasks: Vec::new(), layout, is_sorted: true, weight }
    }

    /// The same rows, only to gather the tasks of one branch of a fork.
    pub fn branch(&self) -> Self {
        Self { inputs: Vec::new(), intake: Intake::AsTheyAre, tasks: Vec::new(), layout: self.layout.clone(), ..*self }
    }

    /// After a step that leaves a few rows of each key.
    fn reduced(self) -> Self {
        Self { weight: self.weight / 16, ..self }
    }

    pub fn then(mut self, task: impl Task + 'static) -> Self {
        self.tasks.push(Box::new(task));
        self
    }
}

pub struct Cutter {
    list: Vec<Piece>,
    columns: Columns,
    settings: Settings,
    /// The steps whose source a piece reads.
    read: HashSet<usize>,
}

/// Where these columns of `node` are in a batch, after its position.
pub fn columns(node: &Plan, names: &[Name]) -> Vec<usize> {
    names.iter().map(|name| node.position(name) + 1).collect()
}

pub fn pieces(plan: &Plan, columns: Columns, settings: Settings) -> Result<Pieces, Error> {
    let mut cutter = Cutter { list: Vec::new(), columns, settings, read: HashSet::new() };
    let live = plan.fields.iter().map(|field| columns != Columns::Shown || field.shown_name().is_some()).collect();
    let plan = recast::for_pieces(plan);
    let rows = cutter.rows(&plan, live)?;
    let result = rows.layout.clone();
    let inputs = vec![cutter.close(plan.site, rows)?];
    cutter.list.push(Piece {
        inputs,
        intake: Intake::Ordered,
        types: result.types(),
        is_sorted: true,
        tasks: Vec::new(),
    });
    Ok(Pieces { list: cutter.list, result })
}

impl Cutter {
    fn close(&mut self, site: &'static Site, open: Open) -> Result<usize, Error> {
        if self.list.len() == MOST_PIECES {
            let why = "a flow counts once for each step that reads it, so write such a flow to a file first";
            return Err(Error::table(Some(site), format!("the plan moves rows over {MOST_PIECES} times; {why}")));
        }
        let layout = open.layout.clone();
        let Open { inputs, intake, tasks, layout, is_sorted, .. } = open.each(move |batch| layout.packed(&batch));
        self.list.push(Piece { inputs, intake, types: layout.types(), is_sorted, tasks });
        Ok(self.list.len() - 1)
    }

    /// A new piece that takes the packed rows of `inputs`. Its first task must give them this `layout`.
    pub fn open(
        &mut self,
        site: &'static Site,
        intake: Intake,
        inputs: Vec<Open>,
        layout: Layout,
    ) -> Result<Open, Error> {
        let is_sorted = match intake {
            Intake::AsTheyAre => inputs.iter().all(|input| input.is_sorted),
            _ => matches!(intake, Intake::Ordered),
        };
        let weight = inputs.iter().fold(0, |sum, input| input.weight.saturating_add(sum));
        let inputs = inputs.into_iter().map(|input| self.close(site, input)).collect::<Result<_, _>>()?;
        Ok(Open { inputs, intake, tasks: Vec::new(), layout, is_sorted, weight })
    }

    /// The `live` columns of `plan`. First inputs are followed in a loop, so that a flow may be of any length.
    fn rows(&mut self, plan: &Plan, live: Vec<bool>) -> Result<Open, Error> {
        let (mut path, mut next) = (Vec::new(), Some((plan, live)));
        while let Some((node, live)) = next {
            let mut read = engine::inputs_read(node, &live);
            if self.columns == Columns::All {
                read.iter_mut().for_each(|input| input.fill(true));
            }
            let mut inputs = node.inputs.iter().zip(read);
            next = inputs.next();
            path.push((node, Layout::of(&node.fields, &live), inputs));
        }
        let mut first = None;
        for (node, layout, others) in path.into_iter().rev() {
            let others = others.map(|(input, live)| self.rows(input, live));
            let inputs = first.map(Ok).into_iter().chain(others).collect::<Result<_, _>>()?;
            first = Some(self.step(node, inputs, layout)?);
        }
        Ok(first.expect("a plan has a node"))
    }

    fn step(&mut self, node: &Plan, mut inputs: Vec<Open>, layout: Layout) -> Result<Open, Error> {
        let is_source = inputs.is_empty();
        let mut next = || inputs.remove(0);
        Ok(match &node.step {
            Step::Input { batches, .. } => Open::reading(Table::Held(batches.clone()), layout),
            Step::Read { source, .. } => {
                if !self.read.insert(node.id()) {
                    source.keep().map_err(|unfit| Error::table(None, unfit.0))?;
                }
                Open::reading(Table::Read(source.clone()), layout)
            }
            Step::Project(_) | Step::Map { .. } | Step::Filter(_) => next().row_wise(node, layout, 1),
            Step::FlatMap(_) => next().row_wise(node, layout, 1).numbered(),
            Step::Unpivot { columns, .. } => next().row_wise(node, layout, columns.len()).numbered(),
            Step::Sort(keys) => next().sorted(node, keys, layout),
            Step::Limit { keys, rows } => self.limit(node, next(), keys, *rows, layout)?.reduced(),
            Step::Aggregate { .. } | Step::Pivot(_) => self.aggregate(node, next(), layout)?.reduced(),
            Step::Over { keys, columns } => self.over(node, next(), keys, columns, layout)?,
            Step::Join(join) => self.join(node, join, [next(), next()], layout)?,
            Step::Union => {
                let sides = [0, 1].map(|side| Open { layout: layout.clone(), ..next().tagged(side) });
                let open = self.open(node.site, Intake::AsTheyAre, sides.into(), layout.clone())?;
                open.each(move |batch| layout.unpacked(&batch, 0))
            }
            Step::Timed(step) if !is_source => match step.reach() {
                Reach::Row { copies: 1 } => next().row_wise(node, layout, 1),
                Reach::Row { copies } => next().row_wise(node, layout, copies).numbered(),
                Reach::Group(keys) => self.groups(node, next(), keys, layout)?,
                Reach::Partners(join) => self.bounded_join(node, join, [next(), next()], layout)?,
            },
            Step::Refuse(message) => return Err(Error::step(node.site, *message)),
            Step::Timed(_) | Step::Extern(_) | Step::Reverse | Step::Rotate(_) => self.tables(node, inputs, layout)?,
        })
    }

    fn over(
        &mut self,
        node: &Plan,
        input: Open,
        keys: &[Name],
        windows: &[Window],
        layout: Layout,
    ) -> Result<Open, Error> {
        let aggregate = |window: &Window| if let Window::Aggregate(it) = window { Some(it.clone()) } else { None };
        if let Some(aggregates) = windows.iter().map(aggregate).collect() {
            return self.totals(node, input, keys, aggregates, layout);
        }
        match Neighbours::new(node, keys, windows) {
            Some(step) => self.exchanged(node.site, vec![(input, columns(&node.inputs[0], keys))], step, layout),
            None => self.groups(node, input, keys, layout),
        }
    }

    /// A step that holds the rows of each group, and keeps their positions.
    fn groups(&mut self, node: &Plan, input: Open, keys: &[Name], layout: Layout) -> Result<Open, Error> {
        let (step, live) = (position::step_with(node), layout.live());
        let step = Whole { sides: 1, step: move |tables| engine::apply(&step, tables, &live, SERIAL) };
        self.exchanged(node.site, vec![(input, columns(&node.inputs[0], keys))], step, layout)
    }

    /// A step that holds its whole inputs, and gives rows in an order of its own.
    fn tables(&mut self, node: &Plan, mut inputs: Vec<Open>, layout: Layout) -> Result<Open, Error> {
        if inputs.is_empty() {
            inputs.push(Open::reading(Table::Held(Arc::new([])), Layout::of(&[], &[])));
        }
        let (step, settings) = (node.clone(), self.settings);
        let step = move |tables: Vec<Vec<_>>| {
            let tables = tables.into_iter().map(|table| table.into_iter().map(position::without).collect()).collect();
            let (batches, mut next) = (engine::apply(&step, tables, &[], settings)?, 0);
            Ok(batches.into_iter().map(|batch| position::counted(batch, &mut next)).collect())
        };
        let step = Whole { sides: inputs.len(), step };
        self.exchanged(node.site, inputs.into_iter().map(|input| (input, Vec::new())).collect(), step, layout)
    }
}
