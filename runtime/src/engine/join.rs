//! A hash join. The right side is held, and the left flows past it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arrow_array::{UInt32Array, new_null_array};
use arrow_buffer::BooleanBuffer;

use super::Settings;
use super::arrays::{call, indices, repeated, truths};
use super::flow::{Flow, Output};
use super::keys::NONE;
use super::live::{Live, placeholder};
use super::partners::{Partners, keeps_lone_right_rows};
use crate::columns::{Batch, Field, gather, position, take};
use crate::plan::{Error, Function, Join, JoinKind, Plan};

pub fn flow<'a>(
    plan: &'a Plan,
    join: &'a Join,
    mut left: Flow<'a>,
    right: Flow<'a>,
    live: Live<'a>,
    settings: Settings,
) -> Result<Flow<'a>, Error> {
    let right = Partners::new(plan, join, &mut left, right)?;
    let table = Arc::new(Table::new(plan, join, right, live, settings.batch_rows));
    let probed = Arc::clone(&table);
    let flow = left.then_many(Box::new(move |left| Ok(Output::Many(Box::new(Probe::new(Arc::clone(&probed), left))))));
    if !keeps_lone_right_rows(join.kind) {
        return Ok(flow);
    }
    let mut batches = flow.collect()?;
    batches.push(table.unmatched()?);
    Ok(Flow::new(batches, settings))
}

struct Table<'a> {
    plan: &'a Plan,
    kind: JoinKind,
    condition: Option<Condition<'a>>,
    live: Live<'a>,
    batch_rows: usize,
    /// The right's columns that are in the result.
    right_columns: Vec<usize>,
    right: Partners<'a>,
    /// For a right or a full join, which of the right's rows have had a partner.
    partnered: Vec<AtomicBool>,
}

/// A test of pairs, which have the left's columns and then those of the right that are named otherwise.
struct Condition<'a> {
    function: &'a Function,
    fields: Vec<Field>,
    right_columns: Vec<usize>,
    inputs: Vec<usize>,
}

impl<'a> Condition<'a> {
    fn new(function: &'a Function, left: &Plan, right: &Plan) -> Self {
        let is_own = |&column: &usize| position(&left.fields, &right.fields[column].name).is_none();
        let right_columns: Vec<_> = (0..right.fields.len()).filter(is_own).collect();
        let own = right_columns.iter().map(|&column| &right.fields[column]);
        let fields: Vec<_> = left.fields.iter().chain(own).cloned().collect();
        let input = |name: &crate::columns::Name| position(&fields, name).expect("a condition reads the two sides");
        Self { function, inputs: function.inputs.iter().map(input).collect(), fields, right_columns }
    }
}

/// Which rows of `pairs`, rows of `left` beside rows of `right`, pass the condition of a join.
#[cfg(feature = "files")]
pub fn test_pairs(function: &Function, [left, right]: [&Plan; 2], pairs: [Batch; 2]) -> Result<BooleanBuffer, Error> {
    let (condition, [mut both, rights]) = (Condition::new(function, left, right), pairs);
    both.columns.extend(rights.project(&condition.right_columns).columns);
    Ok(truths(&call(function, &condition.inputs, &condition.fields, &both)?.columns[0]))
}

/// The columns of a join, from rows of its two sides that are null where a side has none. `keys` are those of each.
pub fn side_by_side([mut left, right]: [Batch; 2], keys: [&[usize]; 2], has_left: &BooleanBuffer) -> Batch {
    for (&key, &theirs) in keys[0].iter().zip(keys[1]).filter(|_| has_left.count_set_bits() < has_left.len()) {
        left.columns[key] = gather::either(has_left, &left.columns[key], &right.columns[theirs]);
    }
    let rest = |(column, array)| (!keys[1].contains(&column)).then_some(array);
    left.columns.extend(right.columns.into_iter().enumerate().filter_map(rest));
    left
}

impl<'a> Table<'a> {
    fn new(plan: &'a Plan, join: &'a Join, right: Partners<'a>, live: Live<'a>, batch_rows: usize) -> Self {
        let (left_plan, right_plan) = (&plan.inputs[0], &plan.inputs[1]);
        let is_kept = |column: &usize| {
            !matches!(join.kind, JoinKind::Semi | JoinKind::Anti) && !right.right_keys.contains(column)
        };
        let tracked = if keeps_lone_right_rows(join.kind) { right.rows.rows } else { 0 };
        Self {
            plan,
            kind: join.kind,
            condition: join.condition.as_ref().map(|function| Condition::new(function, left_plan, right_plan)),
            live,
            batch_rows,
            right_columns: (0..right_plan.fields.len()).filter(is_kept).collect(),
            partnered: (0..tracked).map(|_| AtomicBool::new(false)).collect(),
            right,
        }
    }

    /// Whether a left row with no partner is in the result.
    fn keeps_lone_rows(&self) -> bool {
        matches!(self.kind, JoinKind::Left | JoinKind::Full | JoinKind::Anti)
    }

    /// Whether each left row is paired once only, with a row or with [`NONE`].
    fn has_one_candidate(&self) -> bool {
        self.right.bounds.is_none()
            || (matches!(self.kind, JoinKind::Semi | JoinKind::Anti) && self.condition.is_none())
    }

    /// The result for these pairs, whose left rows ascend.
    fn joined(&self, left: &Batch, Pairs { lefts, rights }: Pairs) -> Result<Batch, Error> {
        if !self.partnered.is_empty() {
            let partners = rights.iter().filter_map(|&row| self.partnered.get(row as usize));
            partners.filter(|flag| !flag.load(Relaxed)).for_each(|flag| flag.store(true, Relaxed));
        }
        let batch = self.lefts(left, lefts, &|column| self.live.has(column))?;
        self.with_right(batch, &indices(rights))
    }

    /// These `rows` of the columns of `left` that are wanted.
    fn lefts(&self, left: &Batch, rows: Vec<u32>, is_wanted: &dyn Fn(usize) -> bool) -> Result<Batch, Error> {
        let is_each_once =
            rows.len() == left.rows && rows.iter().zip(0..left.rows as u32).fold(true, |all, (&a, b)| all & (a == b));
        let (mut batch, rows) =
            (Batch { columns: Vec::with_capacity(self.plan.fields.len()), rows: rows.len() }, rows.into());
        for column in &left.columns {
            batch.columns.push(match (is_wanted(batch.columns.len()), is_each_once) {
                (true, true) => column.clone(),
                (true, false) => repeated(self.plan.site, column, &rows)?,
                (false, _) => placeholder(batch.rows),
            });
        }
        Ok(batch)
    }

    fn with_right(&self, batch: Batch, rows: &UInt32Array) -> Result<Batch, Error> {
        self.with_columns(batch, &self.right_columns, rows, &|column| self.live.has(column))
    }

    /// Adds these `rows` of the right's `columns`, where the places that they come to are wanted.
    fn with_columns(
        &self,
        mut batch: Batch,
        columns: &[usize],
        rows: &UInt32Array,
        is_wanted: &dyn Fn(usize) -> bool,
    ) -> Result<Batch, Error> {
        for &column in columns {
            let (column, is_wanted) = (&self.right.rows.columns[column], is_wanted(batch.columns.len()));
            batch.columns.push(if is_wanted {
                repeated(self.plan.site, column, rows)?
            } else {
                placeholder(batch.rows)
            });
        }
        Ok(batch)
    }

    /// The right's rows that had no partner.
    fn unmatched(&self) -> Result<Batch, Error> {
        let mut rows = self.right.places.clone().unwrap_or_else(|| (0..self.right.rows.rows as u32).collect());
        rows.retain(|&row| !self.partnered[row as usize].load(Relaxed));
        let rows = UInt32Array::from(rows);
        let left_column =
            |(column, field): (usize, &Field)| match self.right.left_keys.iter().position(|&key| key == column) {
                Some(key) => take(&self.right.rows.columns[self.right.right_keys[key]], &rows),
                None => new_null_array(&field.ty.kind.storage(), rows.len()),
            };
        let columns = self.plan.inputs[0].fields.iter().enumerate().map(left_column).collect();
        self.with_right(Batch { columns, rows: rows.len() }, &rows)
    }
}

/// Rows of the left, each with a row of the right or with [`NONE`].
struct Pairs {
    lefts: Vec<u32>,
    rights: Vec<u32>,
}

impl Pairs {
    fn drop_lone_rows(&mut self) {
        if self.rights.contains(&NONE) {
            self.retain(|_, right| right != NONE);
        }
    }

    fn retain(&mut self, mut keep: impl FnMut(u32, u32) -> bool) {
        let (lefts, rights, mut kept) = (self.lefts.as_mut_slice(), self.rights.as_mut_slice(), 0);
        for index in 0..lefts.len() {
            let (left, right) = (lefts[index], rights[index]);
            (lefts[kept], rights[kept]) = (left, right);
            kept += usize::from(keep(left, right));
        }
        self.lefts.truncate(kept);
        self.rights.truncate(kept);
    }
}

/// The result for one batch of the left, a bounded number of pairs at a time.
struct Probe<'a> {
    table: Arc<Table<'a>>,
    left: Batch,
    /// For each row of `left`, the first of its candidates that is not done. With only one, it may be [`NONE`].
    starts: Vec<u32>,
    /// Where the candidates of each end, unless there is only one.
    ends: Vec<u32>,
    /// At most how many pairs are yet to come.
    pairs: usize,
    /// The next row.
    row: usize,
    /// The last row that had a partner.
    matched: u32,
}

impl Iterator for Probe<'_> {
    type Item = Result<Batch, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        (self.row < self.left.rows).then(|| {
            let mut pairs = self.candidates();
            if let Some(condition) = &self.table.condition {
                self.test(condition, &mut pairs)?;
            }
            self.settle(&mut pairs);
            self.table.joined(&self.left, pairs)
        })
    }
}

/// Pairs are written this many at a time, so that a row with fewer takes no branch that could be mispredicted.
const STRIDE: usize = 4;

impl<'a> Probe<'a> {
    fn new(table: Arc<Table<'a>>, left: Batch) -> Self {
        let (mut starts, mut ends, mut pairs) =
            (table.right.find(&left, &table.right.left_keys), Vec::new(), left.rows);
        if let Some(bounds) = &table.right.bounds {
            ends = vec![NONE; left.rows];
            for row in 0..left.rows {
                let key = starts[row] as usize;
                if starts[row] != NONE {
                    let (start, end) = (bounds[key], bounds[key + 1]);
                    (starts[row], ends[row]) = if start < end { (start, end) } else { (NONE, NONE) };
                    pairs += (end - start) as usize;
                }
            }
        }
        Self { table, left, starts, ends, pairs, row: 0, matched: NONE }
    }

    /// The next pairs with equal keys. A row that may turn out to have no partner is also paired with [`NONE`], last.
    fn candidates(&mut self) -> Pairs {
        let table = &*self.table;
        if table.has_one_candidate() {
            self.row = self.left.rows;
            return Pairs { lefts: (0..self.left.rows as u32).collect(), rights: std::mem::take(&mut self.starts) };
        }
        let (is_tested, keeps_lone_rows) = (table.condition.is_some(), table.keeps_lone_rows());
        let room = self.pairs.min(table.batch_rows);
        let (mut lefts, mut rights) = (vec![0; room + STRIDE], vec![0; room + STRIDE]);
        let (mut row, mut count) = (self.row, 0);
        while row < self.ends.len() && count < room {
            let (start, end) = (self.starts[row], self.ends[row]);
            let taken = (room - count).min((end - start) as usize);
            let mut done = 0;
            while done < taken {
                let (at, right) = (count + done, start + done as u32);
                lefts[at..at + STRIDE].copy_from_slice(&[row as u32; STRIDE]);
                let run = [right, right.wrapping_add(1), right.wrapping_add(2), right.wrapping_add(3)];
                rights[at..at + STRIDE].copy_from_slice(&run);
                done += STRIDE;
            }
            count += taken;
            if start + (taken as u32) < end {
                self.starts[row] += taken as u32;
                break;
            }
            if keeps_lone_rows && (is_tested || start == NONE) {
                (lefts[count], rights[count]) = (row as u32, NONE);
                count += 1;
            }
            row += 1;
        }
        (self.row, self.pairs) = (row, self.pairs - count);
        lefts.truncate(count);
        rights.truncate(count);
        Pairs { lefts, rights }
    }

    /// Drops the pairs of two rows that fail the condition. A row's only candidate gives way to [`NONE`].
    fn test(&self, condition: &Condition<'_>, pairs: &mut Pairs) -> Result<(), Error> {
        let table = &*self.table;
        let mut real = Pairs { lefts: pairs.lefts.clone(), rights: pairs.rights.clone() };
        real.drop_lone_rows();
        if real.lefts.is_empty() {
            return Ok(());
        }
        let rights = real.rights.into();
        let test = |is_wanted: &dyn Fn(usize) -> bool| {
            let lefts = table.lefts(&self.left, real.lefts.clone(), is_wanted)?;
            let both = table.with_columns(lefts, &condition.right_columns, &rights, is_wanted)?;
            call(condition.function, &condition.inputs, &condition.fields, &both)
        };
        // A failure is repeated with every column, to show them.
        let read_only = test(&|column| condition.inputs.contains(&column));
        let passed = read_only.map_err(|error| test(&|_| true).err().unwrap_or(error));
        let (passed, mut tested) = (truths(&passed?.columns[0]), 0);
        let mut passes = |right: u32| {
            tested += usize::from(right != NONE);
            right == NONE || passed.value(tested - 1)
        };
        if table.has_one_candidate() {
            pairs.rights.iter_mut().for_each(|right| *right |= u32::from(passes(*right)).wrapping_sub(1));
        } else {
            pairs.retain(|_, right| passes(right));
        }
        Ok(())
    }

    /// Leaves the pairs that this kind of join gives.
    fn settle(&mut self, pairs: &mut Pairs) {
        match (self.table.kind, self.table.has_one_candidate()) {
            (JoinKind::Inner | JoinKind::Right, _) | (JoinKind::Semi, true) => pairs.drop_lone_rows(),
            (JoinKind::Left | JoinKind::Full, true) => {}
            (JoinKind::Anti, true) => pairs.retain(|_, right| right == NONE),
            (kind, false) => pairs.retain(|left, right| {
                let is_first = self.matched != left;
                if right == NONE {
                    return is_first && kind != JoinKind::Semi;
                }
                self.matched = left;
                kind != JoinKind::Anti && (is_first || kind != JoinKind::Semi)
            }),
        }
    }
}
