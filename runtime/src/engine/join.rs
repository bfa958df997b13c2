//! A hash join. The right side is held whole, and the left flows past it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arrow_array::{UInt32Array, new_null_array};

use super::Settings;
use super::arrays::{call, indices, truths};
use super::flow::{Flow, Output};
use super::keys::{KeyTable, Members, NONE, skip_nulls};
use super::live::{Live, placeholder};
use crate::columns::{Batch, Field, position, take};
use crate::plan::{Error, Function, Join, JoinKind, Plan};

pub fn flow<'a>(
    plan: &'a Plan,
    join: &'a Join,
    left: Flow<'a>,
    right: Flow<'a>,
    live: Live<'a>,
    settings: Settings,
) -> Result<Flow<'a>, Error> {
    let table = Arc::new(Table::new(plan, join, right.whole(&plan.inputs[1], plan)?, live, settings.batch_rows));
    let probed = Arc::clone(&table);
    let flow = left.then(Box::new(move |left| {
        let mut keys = probed.keys.find(&left, &probed.left_keys);
        probed.left_keys.iter().for_each(|&key| skip_nulls(&mut keys, &left.columns[key]));
        Ok(Output::Many(Box::new(Probe { table: Arc::clone(&probed), left, keys, row: 0, done: 0, matched: NONE })))
    }));
    if !matches!(join.kind, JoinKind::Right | JoinKind::Full) {
        return Ok(flow);
    }
    let mut batches = flow.collect()?;
    batches.push(table.unmatched());
    Ok(Flow::new(batches, settings))
}

struct Table<'a> {
    plan: &'a Plan,
    kind: JoinKind,
    condition: Option<Condition<'a>>,
    live: Live<'a>,
    batch_rows: usize,
    left_keys: Vec<usize>,
    right_keys: Vec<usize>,
    /// The right's columns that are in the result.
    right_columns: Vec<usize>,
    right: Batch,
    keys: KeyTable<'a>,
    /// The right's rows for each key.
    members: Members,
    /// Whether each key is in one row only, whose number is then the key's own.
    is_unique: bool,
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

impl<'a> Table<'a> {
    fn new(plan: &'a Plan, join: &'a Join, right: Batch, live: Live<'a>, batch_rows: usize) -> Self {
        let (left_plan, right_plan) = (&plan.inputs[0], &plan.inputs[1]);
        let (left_keys, right_keys): (Vec<_>, Vec<_>) =
            join.keys.iter().map(|(left, right)| (left_plan.position(left), right_plan.position(right))).unzip();
        let mut keys = KeyTable::new(right_keys.iter().map(|&key| &right_plan.fields[key].ty).collect(), false);
        let mut groups = keys.insert(&right, &right_keys);
        right_keys.iter().for_each(|&key| skip_nulls(&mut groups, &right.columns[key]));
        let members = Members::new(&groups, keys.len());
        let is_kept =
            |column: &usize| !matches!(join.kind, JoinKind::Semi | JoinKind::Anti) && !right_keys.contains(column);
        let tracked = if matches!(join.kind, JoinKind::Right | JoinKind::Full) { right.rows } else { 0 };
        Self {
            plan,
            kind: join.kind,
            condition: join.condition.as_ref().map(|function| Condition::new(function, left_plan, right_plan)),
            live,
            batch_rows,
            right_columns: (0..right_plan.fields.len()).filter(is_kept).collect(),
            is_unique: keys.len() == right.rows && members.rows.len() == right.rows,
            partnered: (0..tracked).map(|_| AtomicBool::new(false)).collect(),
            left_keys,
            right_keys,
            right,
            keys,
            members,
        }
    }

    /// Whether a left row with no partner is in the result.
    fn keeps_lone_rows(&self) -> bool {
        matches!(self.kind, JoinKind::Left | JoinKind::Full | JoinKind::Anti)
    }

    /// The result for these pairs, whose left rows ascend.
    fn joined(&self, left: &Batch, Pairs { lefts, rights }: Pairs) -> Batch {
        if !self.partnered.is_empty() {
            let partners = rights.iter().filter_map(|&row| self.partnered.get(row as usize));
            partners.filter(|flag| !flag.load(Relaxed)).for_each(|flag| flag.store(true, Relaxed));
        }
        let mut batch = left.clone();
        self.live.shed(&mut batch);
        let is_each_once = lefts.len() == left.rows && lefts.iter().zip(0..).fold(true, |all, (&a, b)| all & (a == b));
        if !is_each_once {
            batch = batch.take(&lefts.into());
        }
        self.with_right(batch, &indices(rights))
    }

    fn with_right(&self, mut batch: Batch, rows: &UInt32Array) -> Batch {
        for &column in &self.right_columns {
            let is_live = self.live.has(batch.columns.len());
            batch.columns.push(if is_live { take(&self.right.columns[column], rows) } else { placeholder(batch.rows) });
        }
        batch
    }

    /// The right's rows that had no partner.
    fn unmatched(&self) -> Batch {
        let rows = (0..self.right.rows as u32).filter(|&row| !self.partnered[row as usize].load(Relaxed));
        let rows = UInt32Array::from(rows.collect::<Vec<_>>());
        let left_column = |(column, field): (usize, &Field)| match self.left_keys.iter().position(|&key| key == column)
        {
            Some(key) => take(&self.right.columns[self.right_keys[key]], &rows),
            None => new_null_array(&field.ty.kind.storage(), rows.len()),
        };
        let columns = self.plan.inputs[0].fields.iter().enumerate().map(left_column).collect();
        self.with_right(Batch { columns, rows: rows.len() }, &rows)
    }
}

/// Rows of the left, each with a row of the right or with [`NONE`].
#[derive(Default)]
struct Pairs {
    lefts: Vec<u32>,
    rights: Vec<u32>,
}

impl Pairs {
    fn retain(&mut self, mut keep: impl FnMut(u32, u32) -> bool) {
        let mut kept = 0;
        for index in 0..self.lefts.len() {
            let (left, right) = (self.lefts[index], self.rights[index]);
            (self.lefts[kept], self.rights[kept]) = (left, right);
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
    /// The key of each row of `left`.
    keys: Vec<u32>,
    /// The next row, and how many of its candidates are done.
    row: usize,
    done: usize,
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
            Ok(self.table.joined(&self.left, pairs))
        })
    }
}

impl Probe<'_> {
    /// The next pairs with equal keys. A row that may turn out to have no partner is also paired with [`NONE`], last.
    fn candidates(&mut self) -> Pairs {
        let table = &*self.table;
        let is_tested = table.condition.is_some();
        let needs_one = table.is_unique || matches!(table.kind, JoinKind::Semi | JoinKind::Anti);
        if needs_one && !is_tested {
            self.row = self.left.rows;
            let mut rights = std::mem::take(&mut self.keys);
            if !table.is_unique {
                let first = |key: u32| table.members.of(key as usize).first().copied().unwrap_or(NONE);
                rights.iter_mut().filter(|key| **key != NONE).for_each(|key| *key = first(*key));
            }
            return Pairs { lefts: (0..self.left.rows as u32).collect(), rights };
        }
        let mut pairs = Pairs::default();
        while self.row < self.left.rows && pairs.lefts.len() < table.batch_rows {
            let all = if self.keys[self.row] == NONE { &[] } else { table.members.of(self.keys[self.row] as usize) };
            let end = all.len().min(self.done.saturating_add(table.batch_rows - pairs.lefts.len()));
            pairs.rights.extend_from_slice(&all[self.done..end]);
            if end == all.len() && table.keeps_lone_rows() && (is_tested || all.is_empty()) {
                pairs.rights.push(NONE);
            }
            pairs.lefts.resize(pairs.rights.len(), self.row as u32);
            (self.row, self.done) = if end == all.len() { (self.row + 1, 0) } else { (self.row, end) };
        }
        pairs
    }

    /// Drops the pairs of two rows that fail the condition.
    fn test(&self, condition: &Condition<'_>, pairs: &mut Pairs) -> Result<(), Error> {
        let mut real = Pairs { lefts: pairs.lefts.clone(), rights: pairs.rights.clone() };
        real.retain(|_, right| right != NONE);
        if real.lefts.is_empty() {
            return Ok(());
        }
        let mut both = self.left.take(&real.lefts.into());
        both.columns.extend(self.table.right.project(&condition.right_columns).take(&real.rights.into()).columns);
        let passed = truths(&call(condition.function, &condition.inputs, &condition.fields, &both)?.columns[0]);
        let mut passed = passed.iter();
        pairs.retain(|_, right| right == NONE || passed.next() == Some(true));
        Ok(())
    }

    /// Leaves the pairs that this kind of join gives.
    fn settle(&mut self, pairs: &mut Pairs) {
        let kind = self.table.kind;
        if matches!(kind, JoinKind::Inner | JoinKind::Right) {
            if pairs.rights.contains(&NONE) {
                pairs.retain(|_, right| right != NONE);
            }
            return;
        }
        pairs.retain(|left, right| {
            let is_first = self.matched != left;
            if right == NONE {
                return is_first && kind != JoinKind::Semi;
            }
            self.matched = left;
            kind != JoinKind::Anti && (is_first || kind != JoinKind::Semi)
        });
    }
}
