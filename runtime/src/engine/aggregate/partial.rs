//! An aggregate or a pivot of only some rows, whose groups can be handed on as rows and merged elsewhere.

use std::sync::Arc;

use arrow_array::builder::BinaryViewBuilder;
use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, UInt32Array};
use arrow_schema::DataType;

use super::{Reduction, Updating};
use crate::columns::{Batch, take};
use crate::engine::arrays::repeated;
use crate::plan::{Aggregate, Error, Plan, Reducer};
use crate::stream::codec::{Durable, Loader, Saver};

/// A row of states has the group's `least`, its keys, the bytes of its counts and sums, and then what each `min` and
/// `max` has picked.
pub struct Partial<'a> {
    state: Updating<'a>,
    /// A `min` of each whole group, even in a pivot.
    least: Reduction<'a>,
    /// How many rows each group has.
    sizes: Vec<u32>,
    /// A row for each group, until more are added.
    results: Option<Batch>,
}

fn is_pick(reducer: &Reducer) -> bool {
    matches!(reducer, Reducer::Min(_) | Reducer::Max(_))
}

impl<'a> Partial<'a> {
    /// Whether the states of `node` are small, and can be merged in any order.
    pub fn has_states(node: &Plan) -> bool {
        let is_small = |reducer: &Reducer| !matches!(reducer, Reducer::CountDistinct(_) | Reducer::Median(_));
        node.step.aggregates().0.iter().all(|it| is_small(&it.reducer) && !it.reducer.depends_on_order())
    }

    /// Those of a row of states.
    pub fn types(node: &Plan, least: &Aggregate) -> Vec<DataType> {
        let (input, (aggregates, width)) = (&node.inputs[0], node.step.aggregates());
        let picked = |aggregate: &Aggregate| aggregate.field(input, true).ty.kind.storage();
        let keys = Updating::keys(node).into_iter().map(|key| input.fields[key].ty.kind.storage());
        let picks = aggregates.iter().filter(|it| is_pick(&it.reducer)).flat_map(|it| vec![picked(it); width]);
        [picked(least)].into_iter().chain(keys).chain([DataType::BinaryView]).chain(picks).collect()
    }

    pub fn new(node: &'a Plan, keys: &'a [usize], least: &'a Aggregate) -> Result<Self, Error> {
        Ok(Self {
            state: Updating::new(node, keys)?,
            least: Reduction::new(least, &node.inputs[0]),
            sizes: Vec::new(),
            results: None,
        })
    }

    /// How many groups have a row.
    pub fn groups(&self) -> usize {
        self.sizes.len()
    }

    /// How many rows they have in all.
    pub fn rows(&self) -> usize {
        self.state.aggregation.rows
    }

    /// Counts `sizes` more rows for the `groups`.
    fn count(&mut self, groups: &[u32], sizes: impl Iterator<Item = u32>) -> Result<(), Error> {
        let aggregation = &mut self.state.aggregation;
        self.results = None;
        self.sizes.resize(aggregation.groups.len(), 0);
        for (&group, more) in groups.iter().zip(sizes) {
            let size = &mut self.sizes[group as usize];
            let too_many = || format!("a group has more than {} rows, the most that an aggregate takes", u32::MAX);
            *size = size.checked_add(more).ok_or_else(|| Error::table(Some(aggregation.plan.site), too_many()))?;
            aggregation.rows += more as usize;
        }
        Ok(())
    }

    pub fn add_rows(&mut self, batch: &Batch) -> Result<(), Error> {
        let groups = self.state.aggregation.groups.assign(batch);
        self.count(&groups, std::iter::repeat(1))?;
        self.least.update(batch, &groups, self.groups());
        self.state.aggregation.add_to(batch, groups, self.state.spread.as_deref())
    }

    pub fn add_states(&mut self, batch: &Batch) -> Result<(), Error> {
        const WHOLE: &str = "the same program wrote these states";
        let node = self.state.aggregation.plan;
        let keys: Vec<_> = (1..=Updating::keys(node).len()).collect();
        let groups = self.state.aggregation.groups.assign_by(batch, &keys);
        let states = batch.columns[keys.len() + 1].as_binary_view();
        let mut loaders: Vec<_> = (0..batch.rows).map(|row| Loader(states.value(row))).collect();
        self.count(&groups, loaders.iter_mut().map(|loader| loader.number().expect(WHOLE)))?;
        self.least.offer(&batch.columns[0], groups.clone(), self.groups());

        let aggregation = &mut self.state.aggregation;
        let (width, count) = (aggregation.slots.per_group, aggregation.slot_count()?);
        let (slots, mut picks) = (aggregation.slots_of(&groups), batch.columns[keys.len() + 2..].iter());
        for reduction in &mut aggregation.reductions {
            if is_pick(&reduction.aggregate.reducer) {
                for (column, cells) in picks.by_ref().take(width).enumerate() {
                    reduction.offer(cells, slots.iter().copied().skip(column).step_by(width).collect(), count);
                }
                continue;
            }
            let mut theirs = Reduction::new(reduction.aggregate, &node.inputs[0]);
            theirs.grow(slots.len());
            (0..slots.len()).for_each(|slot| theirs.slot(slot).load(&mut loaders[slot / width]).expect(WHOLE));
            reduction.merge(theirs, &slots, count);
        }
        Ok(())
    }

    fn least(&mut self) -> Result<ArrayRef, Error> {
        let groups = &self.state.aggregation.groups;
        self.least.emit(&(0..groups.len() as u32).collect::<Vec<_>>(), groups.len(), groups)
    }

    /// A row of states for each group, of which there must be one.
    pub fn states(mut self) -> Result<Batch, Error> {
        let mut columns = vec![self.least()?];
        let aggregation = &mut self.state.aggregation;
        let (width, count, rows) = (aggregation.slots.per_group, aggregation.slot_count()?, self.sizes.len());
        let (picks, mut numbers): (Vec<_>, Vec<_>) =
            aggregation.reductions.iter_mut().partition(|reduction| is_pick(&reduction.aggregate.reducer));
        let (mut states, mut saver) = (BinaryViewBuilder::with_capacity(rows), Saver::default());
        for (group, size) in self.sizes.iter().enumerate() {
            saver.0.clear();
            size.save(&mut saver);
            for reduction in &mut numbers {
                (group * width..(group + 1) * width).for_each(|slot| reduction.slot(slot).save(&mut saver));
            }
            states.append_value(&saver.0);
        }
        columns.extend(aggregation.groups.keys().columns);
        columns.push(Arc::new(states.finish()));
        for reduction in picks {
            let cells = reduction.emit(&(0..count as u32).collect::<Vec<_>>(), count, &aggregation.groups)?;
            let slots = |first| UInt32Array::from_iter_values((first..count as u32).step_by(width));
            columns.extend((0..width as u32).map(|column| take(&cells, &slots(column))));
        }
        Ok(Batch { columns, rows })
    }

    /// The results of the group of each row of `batch`. Those rows have been added.
    pub fn results_for(&mut self, batch: &Batch) -> Result<Vec<ArrayRef>, Error> {
        let results = match &self.results {
            Some(results) => results,
            None => self.results.insert(self.state.rows()?),
        };
        let aggregation = &mut self.state.aggregation;
        let (groups, keys) = (aggregation.groups.assign(batch).into(), Updating::keys(aggregation.plan).len());
        results.columns[keys..].iter().map(|column| repeated(aggregation.plan.site, column, &groups)).collect()
    }

    /// The `least` of each group, and then its result.
    pub fn results(mut self) -> Result<Batch, Error> {
        let mut batch = self.state.rows()?;
        batch.columns.insert(0, self.least()?);
        Ok(batch)
    }
}
