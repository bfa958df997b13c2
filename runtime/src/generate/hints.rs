//! What a test's plans say about which values matter, and those values in each column's type.

use chrono::NaiveTime;

use super::domain::next_float;
use super::edges::{day, floats, is_instant, one, wholes};
use super::{Datum, rows_of};
use crate::columns::scaled::{self, power_of_ten};
use crate::columns::{Batch, Date, Field, Kind, Name, Timestamp, Type};
use crate::plan::{Function, Hint, Plan, Reducer, Step, Window};

/// Only this many rows of a written table are looked at.
const MOST_ROWS: usize = 32;
/// The longest text that is made because a number might be a length.
const LONGEST_TEXT: i128 = 300;

#[derive(Default)]
pub struct Clues {
    /// Each with the columns that are read where it is written.
    hints: Vec<(Vec<Name>, Hint)>,
    /// The values of written tables and of pivots, with their columns.
    cells: Vec<(Field, Datum)>,
    /// Pairs of columns that are joined, renamed, or computed one from the other.
    links: Vec<(Name, Name)>,
}

fn shown(name: &str) -> Name {
    name.split('#').next().unwrap_or(name).into()
}

impl Clues {
    pub fn add_plan(&mut self, plan: &Plan) {
        for node in plan.nodes() {
            let mut aggregates = Vec::new();
            match &node.step {
                Step::Input { fields, batches } => {
                    if let Some(batch) = batches.first() {
                        self.add_cells(fields, batch);
                    }
                }
                Step::Map { functions, .. } => functions.iter().for_each(|function| self.add_function(function)),
                Step::FlatMap(function) | Step::Filter(function) => self.add_function(function),
                Step::Extern(step) => {
                    let columns: Vec<_> = step.reads().cloned().collect();
                    for hint in step.hints() {
                        self.hints.push((columns.clone(), hint));
                    }
                }
                Step::Project(columns) => columns.iter().for_each(|(from, to)| self.link(from, &to.name)),
                Step::Join(join) => {
                    join.keys.iter().for_each(|(left, right)| self.link(left, right));
                    join.condition.iter().for_each(|function| self.add_function(function));
                }
                Step::Timed(step) => {
                    step.links().into_iter().for_each(|(left, right)| self.link(left, right));
                    for (column, hint) in step.hints() {
                        self.hints.push((vec![column], hint));
                    }
                }
                Step::Pivot(pivot) => {
                    let values = Batch { columns: vec![pivot.values.clone()], rows: pivot.names.len() };
                    self.add_cells(std::slice::from_ref(node.inputs[0].field(&pivot.column)), &values);
                    aggregates.push(&pivot.aggregate);
                }
                Step::Aggregate { aggregates: all, .. } => aggregates.extend(all),
                Step::Over { columns, .. } => {
                    for window in columns {
                        match window {
                            Window::Scan(function) => self.add_function(function),
                            Window::Aggregate(aggregate) => aggregates.push(aggregate),
                            Window::Shift { name, column, .. } => self.link(name, column),
                            Window::Number(_) => {}
                        }
                    }
                }
                _ => {}
            }
            for aggregate in aggregates {
                match &aggregate.reducer {
                    Reducer::Fold(function) => self.add_function(function),
                    Reducer::Sum(column) | Reducer::Min(column) | Reducer::Max(column) => {
                        self.link(&aggregate.name, column)
                    }
                    _ => {}
                }
            }
        }
    }

    pub fn add_function(&mut self, function: &Function) {
        for hint in function.hints.all() {
            if !self.hints.iter().any(|(columns, known)| *known == hint && *columns == function.inputs) {
                self.hints.push((function.inputs.clone(), hint));
            }
        }
        if let ([input], [output]) = (&function.inputs[..], &function.outputs[..]) {
            self.link(input, &output.name);
        }
    }

    fn add_cells(&mut self, fields: &[Field], batch: &Batch) {
        for row in rows_of(fields, &batch.slice(0, batch.rows.min(MOST_ROWS))) {
            for (column, field) in fields.iter().enumerate() {
                if row[column] != Datum::Null {
                    self.cells.push((field.clone(), row[column].clone()));
                }
            }
        }
    }

    fn link(&mut self, one: &str, other: &str) {
        let (one, other) = (shown(one), shown(other));
        if one != other && !one.is_empty() && !other.is_empty() {
            self.links.push((one, other));
        }
    }

    /// `name`, and every column that is linked to it.
    pub fn relatives(&self, name: &Name) -> Vec<Name> {
        let mut family = vec![name.clone()];
        while let Some((one, other)) =
            self.links.iter().find(|(one, other)| family.contains(one) != family.contains(other))
        {
            family.push(if family.contains(one) { other } else { one }.clone());
        }
        family
    }

    /// The hints that are written beside any of the columns in `family`, or those that are not.
    pub fn hints(&self, family: &[Name], is_beside: bool) -> Vec<&Hint> {
        let reads = |columns: &[Name]| columns.iter().any(|column| family.contains(column));
        self.hints.iter().filter(|(columns, _)| reads(columns) == is_beside).map(|(_, hint)| hint).collect()
    }

    /// The written cells of `kind` in the columns of `family`, or in other columns.
    pub fn cells(&self, family: &[Name], kind: &Kind, is_beside: bool) -> impl Iterator<Item = Datum> {
        let is_wanted = move |field: &Field| field.ty.kind == *kind && family.contains(&field.name) == is_beside;
        self.cells.iter().filter(move |(field, _)| is_wanted(field)).map(|(_, cell)| cell.clone())
    }
}

/// What `hint` is in a column of `ty`: the value itself first, if there is one, then its neighbours.
pub fn values(hint: &Hint, ty: &Type) -> Vec<Datum> {
    let kind = &ty.kind;
    let around = |stored: Option<i128>, steps: &[i128]| {
        let Some(stored) = stored else { return Vec::new() };
        let mut near = vec![stored];
        for &step in steps {
            near.extend_from_slice(stored.checked_sub(step).as_slice());
            near.extend_from_slice(stored.checked_add(step).as_slice());
        }
        wholes(&near, kind)
    };
    match (kind, hint) {
        (Kind::List(item) | Kind::Map(item), _) => {
            values(hint, item).iter().map(|value| Datum::Parts(vec![value.clone()].into())).collect()
        }
        (Kind::Struct(inner), _) => {
            let mut structs = Vec::new();
            for (index, field) in inner.fields.iter().enumerate() {
                for value in values(hint, &field.ty) {
                    let mut fields = Datum::plainest(kind).children().to_vec();
                    fields[index] = value;
                    structs.push(Datum::Parts(fields.into()));
                }
            }
            structs
        }
        (Kind::String, _) => texts(hint).iter().map(|text| Datum::text(text)).collect(),
        (Kind::Bytes, _) => texts(hint).iter().map(|text| Datum::Bytes(text.as_bytes().into())).collect(),
        (_, Hint::Text(text)) => parsed(text).map_or(Vec::new(), |hint| values(&hint, ty)),
        (Kind::F32 | Kind::F64, &Hint::Number(digits, places)) => {
            let value: f64 = scaled::text(digits, places).parse().unwrap_or(0.0);
            let (below, above) = (next_float(value, kind, false), next_float(value, kind, true));
            floats(&[value, below, above, value - 1.0, value + 1.0, -value], kind)
        }
        (_, &Hint::Time(nanos)) if is_instant(kind) => around(Some(ticks(nanos, kind)), &[1, day(kind)]),
        (Kind::TimeDelta(_), _) => {
            let mut near = Vec::new();
            for span in spans(hint, kind) {
                near.append(&mut around(Some(span), &[1]));
            }
            near
        }
        (Kind::Bool | Kind::Enum(_), _) => Vec::new(),
        (_, &Hint::Number(digits, places)) if !is_instant(kind) => {
            let stored = digits.checked_mul(one(kind)).map(|scaled| scaled.div_euclid(power_of_ten(places)));
            let cent = (one(kind) / 100).max(1);
            [around(stored, &[cent, one(kind)]), around(stored.map(|stored| -stored), &[])].concat()
        }
        _ => Vec::new(),
    }
}

fn ticks(nanos: i128, kind: &Kind) -> i128 {
    nanos.div_euclid(86_400 * 1_000_000_000 / day(kind))
}

/// The lengths of time that `hint` may stand for, in the units of `kind`. A bare number may be of any unit.
pub fn spans(hint: &Hint, kind: &Kind) -> Vec<i128> {
    let mut all = match *hint {
        Hint::Duration(nanos) => vec![ticks(nanos, kind)],
        Hint::Number(count @ 1..=1_000_000, 0) => {
            [1, 60, 3600, 86_400].iter().map(|seconds| ticks(count * seconds * 1_000_000_000, kind)).collect()
        }
        _ => Vec::new(),
    };
    all.retain(|&span| span != 0);
    all
}

/// Text that spells a number or a time, as that.
fn parsed(text: &str) -> Option<Hint> {
    let time = text.parse::<Timestamp>().map(|time| time.naive_utc());
    let time = time.or_else(|_| text.parse::<Date>().map(|day| day.and_time(NaiveTime::MIN)));
    time.ok().map(Hint::time).or_else(|| Hint::number(text))
}

fn texts(hint: &Hint) -> Vec<String> {
    match *hint {
        Hint::Text(ref text) => {
            let (first, rest) = text.split_at(text.ceil_char_boundary(1));
            vec![
                text.clone(),
                text.to_uppercase(),
                text.to_lowercase(),
                first.to_uppercase() + rest,
                format!("{text}a"),
                format!("a{text}"),
                format!(" {text} "),
                format!("a{text}b"),
                format!("a{text}b{text}c"),
            ]
        }
        Hint::Number(digits, places) => {
            let mut texts = vec![scaled::text(digits, places)];
            if let (1..=LONGEST_TEXT, 0) = (digits, places) {
                let run = |length: i128| "a".repeat(length as usize);
                // The last has a character across that many bytes.
                texts.extend_from_slice(&[run(digits), run(digits - 1), run(digits + 1), run(digits - 1) + "é"]);
            }
            texts
        }
        Hint::Time(nanos) => {
            i64::try_from(nanos).map_or(Vec::new(), |nanos| vec![Timestamp::from_timestamp_nanos(nanos).to_rfc3339()])
        }
        Hint::Duration(_) => Vec::new(),
    }
}
