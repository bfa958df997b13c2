//! `number`, `lag` and `lead` on a group of any size. It is done a chunk at a time, each led by the last rows of the
//! chunk before.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, BooleanArray, Int64Array};

use super::exchange::{Gathered, Gathers};
use super::{Room, SERIAL, position};
use crate::columns::{Batch, Field, Kind, Name, Type};
use crate::engine;
use crate::plan::{Aggregate, Error, Plan, Reducer, Step, Window};

/// Two columns that a held row gets: how many rows of its group are no longer held, and whether it was handed on.
const SKIPPED: &str = "#skipped";
const IS_DONE: &str = "#done";

pub struct Neighbours {
    /// It also gives each row's number, the size of its group and the rows that it has skipped, in its last columns.
    node: Plan,
    /// How many columns its input has, without the two that a held row gets.
    width: usize,
    numbers: Vec<usize>,
    /// How many rows a row needs before it, and after it.
    behind: i64,
    ahead: i64,
}

impl Neighbours {
    /// `None` if `node` has other windows.
    pub fn new(node: &Plan, keys: &[Name], windows: &[Window]) -> Option<Self> {
        let (mut numbers, mut behind, mut ahead) = (Vec::new(), 1, 0);
        for window in windows {
            match window {
                Window::Number(name) => numbers.push(name),
                &Window::Shift { by, .. } => {
                    let side = if by < 0 { &mut behind } else { &mut ahead };
                    // No more rows than this are ever held.
                    *side = i64::max(*side, u32::try_from(by.unsigned_abs()).unwrap_or(u32::MAX).into());
                }
                Window::Scan(_) | Window::Aggregate(_) => return None,
            }
        }
        let mut fields = position::step_with(node).inputs[0].fields.to_vec();
        let width = fields.len();
        fields
            .extend([Field::new(SKIPPED, Type::required(Kind::I64)), Field::new(IS_DONE, Type::required(Kind::Bool))]);
        let input = Plan::new(Step::Input { fields: fields.into(), batches: Arc::new([]) }, Vec::new(), node.site);
        let of_group = |name: &str, reducer| {
            Window::Aggregate(Aggregate { name: name.into(), reducer, condition: None, site: node.site })
        };
        let (size, skipped) = (of_group("#size", Reducer::CountRows), of_group("#most", Reducer::Max(SKIPPED.into())));
        let columns = [windows, &[Window::Number("#number".into()), size, skipped]].concat();
        let node = input.then(Step::Over { keys: keys.to_vec(), columns }, node.site);
        Some(Self {
            numbers: numbers.into_iter().map(|name| node.position(name)).collect(),
            node,
            width,
            behind,
            ahead,
        })
    }
}

struct Held<'a> {
    step: &'a Neighbours,
    batches: Vec<Batch>,
    bytes: usize,
}

impl Gathers for Neighbours {
    fn start(&self, _: Room) -> Result<Box<dyn Gathered + '_>, Error> {
        Ok(Box::new(Held { step: self, batches: Vec::new(), bytes: 0 }))
    }
}

fn integers(rows: usize, cell: impl Fn(usize) -> i64) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values((0..rows).map(cell)))
}

fn flags(rows: usize, cell: impl Fn(usize) -> bool) -> BooleanArray {
    (0..rows).map(|row| Some(cell(row))).collect()
}

impl Held<'_> {
    /// Hands on the rows that have at least `ahead` more after them, and holds those that later rows will need.
    fn hand_on(&mut self, ahead: i64) -> Result<Vec<Batch>, Error> {
        let Neighbours { node, width, numbers, behind, .. } = self.step;
        let input = Batch::concat(&node.inputs[0].fields, &std::mem::take(&mut self.batches));
        let mut result = Batch::concat(&node.fields, &engine::apply(node, vec![vec![input.clone()]], &[], SERIAL)?);
        let extra = result.columns.split_off(result.columns.len() - 3);
        let [number, size, skipped] = [0, 1, 2].map(|column| extra[column].as_primitive::<Int64Type>().values());
        let (rows, after) = (input.rows, |row: usize| size[row] - number[row]);
        for &column in numbers {
            result.columns[column] = integers(rows, |row| skipped[row] + number[row]);
        }
        result.columns.drain(*width..width + 2);

        let was_done = input.columns[width + 1].as_boolean();
        let ready = result.filter(&flags(rows, |row| after(row) >= ahead && !was_done.value(row)));
        let mut held = input.project(&(0..*width).collect::<Vec<_>>());
        held.columns.push(integers(rows, |row| skipped[row] + (size[row] - behind - ahead).max(0)));
        held.columns.push(Arc::new(flags(rows, |row| after(row) >= ahead)));
        let held = held.filter(&flags(rows, |row| after(row) < behind + ahead)).compacted();
        (self.bytes, self.batches) = (held.bytes(), vec![held]);
        Ok(vec![ready])
    }
}

impl Gathered for Held<'_> {
    fn add(&mut self, _: usize, mut batch: Batch) -> Result<(), Error> {
        batch.columns.extend([integers(batch.rows, |_| 0), Arc::new(flags(batch.rows, |_| false))]);
        self.bytes += batch.bytes();
        self.batches.push(batch);
        Ok(())
    }

    fn bytes(&self) -> usize {
        self.bytes
    }

    fn ready(&mut self) -> Result<Vec<Batch>, Error> {
        self.hand_on(self.step.ahead)
    }

    fn finish(mut self: Box<Self>) -> Result<Vec<Batch>, Error> {
        self.hand_on(0)
    }
}
