//! Brings the rows of each group together, some groups at a time.

use std::sync::Arc;

use arrow_array::UInt32Array;
use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_buffer::ScalarBuffer;

use crate::columns::{Batch, Field, Kind, Type};
use crate::engine::arrays::{concat, positions};
use crate::engine::buckets::{self, bucket_count};
use crate::engine::keys::{Members, NONE};
use crate::engine::live::at_row;
use crate::plan::{Error, Function, Plan, Site};

/// Rows, and the group of each or [`NONE`].
pub type Labelled = (Batch, ScalarBuffer<u32>);

/// The same rows, where each group has the number that `numbers` gives for it.
pub fn relabelled((batch, groups): Labelled, numbers: &[u32]) -> Labelled {
    let mut groups = Vec::from(groups);
    groups.iter_mut().for_each(|group| *group = numbers.get(*group as usize).copied().unwrap_or(NONE));
    (batch, groups.into())
}

/// Takes the rows of some consecutive groups, the number of the first, and where each starts and the last ends.
type Work<'w> = &'w (dyn Fn(Batch, usize, &[usize]) -> Result<Batch, Error> + Sync);

pub struct ByGroup<'a> {
    pub site: &'static Site,
    pub fields: &'a [Field],
    pub batches: &'a [Labelled],
    /// How many groups there are.
    pub count: usize,
}

impl ByGroup<'_> {
    /// What `work` makes of the `columns` of every group, end to end.
    pub fn map(&self, columns: &[usize], work: Work<'_>) -> Result<Batch, Error> {
        let (mut batches, mut rows, mut fields) = (Vec::with_capacity(self.batches.len()), 0, Vec::new());
        for (batch, groups) in self.batches {
            let mut batch = batch.project(columns);
            batch.columns.push(Arc::new(UInt32Array::new(groups.clone(), None)));
            rows += batch.rows;
            batches.push(batch);
        }
        for &column in columns {
            fields.push(self.fields[column].clone());
        }
        fields.push(Field::new("group", Type::required(Kind::U32)));
        let groups = |batch: &Batch| batch.columns[columns.len()].as_primitive::<UInt32Type>().values().clone();
        // A bucket has two to the power of this many groups.
        let bits = self.count.div_ceil(bucket_count(rows)).next_power_of_two().ilog2();
        let dealer = |batch: &Batch| groups(batch).iter().map(|&group| (u64::from(group) >> bits) as u32).collect();
        let arrange = |bucket: usize, mut batch: Batch| {
            let first = bucket << bits;
            let members = Members::among(&groups(&batch), first, (self.count - first).min(1 << bits));
            batch.columns.pop();
            work(batch.take(&members.rows.into()), first, &members.bounds)
        };
        let count = self.count.div_ceil(1 << bits).max(1);
        concat(self.site, &[], &buckets::map(self.site, &fields, batches, count, &dealer, &arrange)?)
    }

    /// The output of a fold or a scan. The batches hold rows of `input`.
    pub fn call(&self, function: &Function, input: &Plan) -> Result<Batch, Error> {
        self.map(&positions(input, &function.inputs), &|rows, first, bounds| {
            let computed = function.call(&rows.columns, rows.rows, &bounds[1..]).map_err(|fault| {
                let error = Error::fault(function.site, &fault);
                let Some(row) = fault.row else { return error };
                let group = bounds.partition_point(|&start| start <= row) - 1;
                self.at_member(error, (first + group) as u32, row - bounds[group])
            })?;
            Ok(Batch { rows: computed.columns[0].len(), columns: computed.columns })
        })
    }

    /// `error`, showing the row of `group` that has `earlier` rows of it before it.
    #[cold]
    fn at_member(&self, error: Error, group: u32, mut earlier: usize) -> Error {
        for (batch, groups) in self.batches {
            for row in (0..batch.rows).filter(|&row| groups[row] == group) {
                if earlier == 0 {
                    return at_row(error, self.fields, batch, Some(row));
                }
                earlier -= 1;
            }
        }
        error
    }
}
