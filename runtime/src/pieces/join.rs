//! A join. The other engine pairs the rows; this says what equal keys are, and what becomes of each pair.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BinaryViewArray, BooleanArray, UInt8Array};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::DataType;

use super::cut::{Cutter, Open, columns};
use super::layout::Layout;
use super::whole::Whole;
use super::{Intake, Lone, SERIAL, position};
use crate::columns::keys::KeyEncoder;
use crate::columns::{Batch, Name};
use crate::engine;
use crate::plan::{Error, Function, Join, JoinKind, Plan};

#[derive(Clone)]
struct Sides {
    /// The left's and the right's, each of which ends in its key.
    layouts: [Layout; 2],
    /// Whether the right is the other engine's first input.
    are_swapped: bool,
}

impl Sides {
    /// The left and the right row of each pair, without those keys.
    fn of(&self, pairs: &Batch) -> [Batch; 2] {
        let [left, right] = &self.layouts;
        let firsts = if self.are_swapped { [right.types().len(), 0] } else { [0, left.types().len()] };
        [(left, firsts[0]), (right, firsts[1])].map(|(layout, first)| {
            let mut rows = layout.unpacked(pairs, first);
            rows.columns.pop();
            rows
        })
    }
}

/// The closure of a join.
pub struct Condition {
    function: Function,
    inputs: Vec<Plan>,
    sides: Sides,
}

impl Condition {
    /// Which of `pairs` pass. One that lacks a side does not.
    pub fn test(&self, pairs: &Batch) -> Result<BooleanArray, Error> {
        let sides = self.sides.of(pairs);
        let is_whole = BooleanArray::new(&has_row(&sides[0]) & &has_row(&sides[1]), None);
        if is_whole.true_count() == 0 {
            return Ok(is_whole);
        }
        let whole = sides.map(|rows| position::without(rows).filter(&is_whole));
        let passed = engine::test_pairs(&self.function, [&self.inputs[0], &self.inputs[1]], whole)?;
        let mut passed = passed.iter();
        Ok(is_whole.values().iter().map(|is_whole| Some(is_whole && passed.next() == Some(true))).collect())
    }
}

fn has_row(side: &Batch) -> BooleanBuffer {
    side.columns[0].nulls().map_or_else(|| BooleanBuffer::new_set(side.rows), |nulls| nulls.inner().clone())
}

fn keys_of(node: &Plan, join: &Join) -> [Vec<usize>; 2] {
    let (left, right): (Vec<Name>, Vec<Name>) = join.keys.iter().cloned().unzip();
    [columns(&node.inputs[0], &left), columns(&node.inputs[1], &right)]
}

/// Adds one column that is equal where all `keys` are, and null where one is.
fn keyed(open: Open, keys: &[usize]) -> Open {
    let (types, keys): (Vec<_>, _) = (keys.iter().map(|&key| open.layout.0[key].clone()).collect(), keys.to_vec());
    let (ty, key): (_, Arc<dyn Fn(Batch) -> ArrayRef + Send + Sync>) = match &types[..] {
        [] => (DataType::UInt8, Arc::new(|keys| Arc::new(UInt8Array::from_value(0, keys.rows)))),
        [ty] if !ty.is_floating() && !ty.is_nested() => (ty.clone(), Arc::new(|mut keys| keys.columns.remove(0))),
        _ => {
            let encoder = KeyEncoder::new(types.into_iter().map(|ty| (ty, false)));
            let encoded = move |keys: Batch| -> ArrayRef {
                let nulls = keys.columns.iter().fold(None, |all, key| NullBuffer::union(all.as_ref(), key.nulls()));
                let has_key = |row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
                let rows = encoder.encode(&keys.columns);
                Arc::new(BinaryViewArray::from_iter(
                    (0..keys.rows).map(|row| has_key(row).then(|| rows.row(row).data())),
                ))
            };
            (DataType::BinaryView, Arc::new(encoded))
        }
    };
    let layout = Layout([&open.layout.0[..], &[ty]].concat());
    let open = open.each(move |mut batch| {
        batch.columns.push(key(batch.project(&keys)));
        batch
    });
    Open { layout, ..open }
}

/// Makes one position of the left's and the right's, which is the column `partner`. Rows with no left come last.
fn placed(mut batch: Batch, partner: usize) -> Batch {
    let rights = batch.columns.remove(partner);
    let (lefts, rights) = (position::of(&batch), rights.as_binary_view());
    batch.columns[0] = position::made(batch.rows, |row, new| {
        new.push(lefts.is_null(row).into());
        [lefts, rights].iter().filter(|side| side.is_valid(row)).for_each(|side| new.extend(side.value(row)));
    });
    batch
}

fn keeps_only_left(join: &Join) -> bool {
    matches!(join.kind, JoinKind::Semi | JoinKind::Anti)
}

impl Cutter {
    pub fn join(&mut self, node: &Plan, join: &Join, inputs: [Open; 2], layout: Layout) -> Result<Open, Error> {
        let (keys, [left, right]) = (keys_of(node, join), inputs);
        let (left, right) = (keyed(left, &keys[0]), keyed(right, &keys[1]));
        // The smaller side is the one that is held, since it is the less likely to have a key with very many rows.
        let are_swapped = left.weight < right.weight && !keeps_only_left(join);
        let sides = Sides { layouts: [left.layout.clone(), right.layout.clone()], are_swapped };
        let lone = match (join.kind, are_swapped) {
            (JoinKind::Inner, _) => Lone::None,
            // The other engine's semi joins stop at the first partner, and so would hide a row that fails.
            (JoinKind::Left | JoinKind::Semi | JoinKind::Anti, false) | (JoinKind::Right, true) => Lone::OfFirst,
            _ => Lone::OfBoth,
        };
        let condition = |function| Condition { function, inputs: node.inputs.clone(), sides: sides.clone() };
        let intake = Intake::Joined(lone, join.condition.clone().map(condition));
        let pairs =
            self.open(node.site, intake, if are_swapped { vec![right, left] } else { vec![left, right] }, layout)?;
        if !keeps_only_left(join) {
            let needed = [JoinKind::Left, JoinKind::Right].iter().position(|&kind| kind == join.kind);
            return Ok(pairs.each(move |mut pairs| {
                if let Some(side) = needed {
                    pairs = pairs.filter(&BooleanArray::new(has_row(&sides.of(&pairs)[side]), None));
                }
                let sides = sides.of(&pairs);
                let (has_left, partner) = (has_row(&sides[0]), sides[0].columns.len());
                placed(engine::side_by_side(sides, [&keys[0], &keys[1]], &has_left), partner)
            }));
        }
        let (wants_partner, mut last) = (join.kind == JoinKind::Semi, Vec::new());
        Ok(pairs.each(move |pairs| {
            let [left, right] = sides.of(&pairs);
            let is_kept = |(position, has_partner): (&[u8], bool)| {
                let is_first = position != last;
                position.clone_into(&mut last);
                Some(is_first && has_partner == wants_partner)
            };
            left.filter(&position::of(&left).bytes_iter().zip(&has_row(&right)).map(is_kept).collect())
        }))
    }

    /// A join within a bound of time finds its pairs itself, since most rows of one key are too far apart.
    pub fn bounded_join(&mut self, node: &Plan, join: &Join, inputs: [Open; 2], layout: Layout) -> Result<Open, Error> {
        let (step, partner) = (position::step_with(node), (!keeps_only_left(join)).then(|| inputs[0].layout.0.len()));
        let step = move |tables| {
            let batches = engine::apply(&step, tables, &[], SERIAL)?;
            Ok(batches.into_iter().map(|batch| partner.into_iter().fold(batch, placed)).collect())
        };
        let inputs = inputs.into_iter().zip(keys_of(node, join)).collect();
        self.exchanged(node.site, inputs, Whole { sides: 2, step }, layout)
    }
}
