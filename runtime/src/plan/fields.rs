//! The columns and the order of each step's result.

use std::sync::Arc;

use super::{Aggregate, Join, JoinKind, OnError, Plan, Reducer, SortKey, Step, Window};
use crate::columns::{Field, Kind, Name, Type, position};

pub fn of(step: &Step, inputs: &[Plan]) -> Arc<[Field]> {
    let placed = |outputs: &mut dyn Iterator<Item = Field>| {
        let mut fields = inputs[0].fields.to_vec();
        for output in outputs {
            match position(&fields, &output.name) {
                Some(index) => fields[index] = output,
                None => fields.push(output),
            }
        }
        fields.into()
    };
    let keyed = |keys: &[Name], rest: &mut dyn Iterator<Item = Field>| {
        keys.iter().map(|key| inputs[0].field(key).clone()).chain(rest).collect()
    };
    match step {
        Step::Input { fields, .. } | Step::Read { fields, .. } => fields.clone(),
        Step::Project(columns) => columns.iter().map(|(_, field)| field.clone()).collect(),
        Step::Map { on_error: OnError::Collect, .. } => {
            placed(&mut std::iter::once(Field::new("reason", Type::required(Kind::String))))
        }
        Step::Map { functions, .. } => placed(&mut functions.iter().flat_map(|function| function.outputs.clone())),
        Step::FlatMap(function) => placed(&mut function.outputs.iter().cloned()),
        Step::Filter(_) | Step::Sort(_) | Step::Limit { .. } | Step::Reverse | Step::Rotate(_) | Step::Refuse(_) => {
            inputs[0].fields.clone()
        }
        Step::Aggregate { keys, aggregates } => {
            keyed(keys, &mut aggregates.iter().map(|aggregate| aggregate.field(&inputs[0], keys.is_empty())))
        }
        Step::Pivot(pivot) => {
            let ty = pivot.aggregate.field(&inputs[0], true).ty;
            keyed(&pivot.keys, &mut pivot.names.iter().map(|name| Field::new(name.clone(), ty.clone())))
        }
        Step::Over { columns, .. } => placed(&mut columns.iter().map(|window| window.field(&inputs[0]))),
        Step::Unpivot { columns, label, value } => {
            let nullable = columns.iter().any(|column| inputs[0].field(column).ty.nullable);
            let ty = inputs[0].field(&columns[0]).ty.clone().with_nullable(nullable);
            let added = [Field::new(label.clone(), Type::required(Kind::String)), Field::new(value.clone(), ty)];
            inputs[0].fields.iter().filter(|field| !columns.contains(&field.name)).cloned().chain(added).collect()
        }
        Step::Extern(step) => step.fields(),
        Step::Timed(step) => step.fields(inputs),
        Step::Join(join) => joined(join, &inputs[0], &inputs[1]),
        Step::Union => {
            let pairs = inputs[0].fields.iter().zip(inputs[1].fields.iter());
            pairs.map(|(left, right)| optional_if(left, right.ty.nullable)).collect()
        }
    }
}

/// Tells each function of `step` the types that it reads.
pub fn type_functions(step: &mut Step, inputs: &[Plan]) {
    let in_aggregate = |aggregate: &mut Aggregate| {
        if let Reducer::Fold(function) = &mut aggregate.reducer {
            function.read_from(&[], inputs);
        }
    };
    match step {
        Step::Map { functions, .. } => {
            for index in 0..functions.len() {
                let (earlier, rest) = functions.split_at_mut(index);
                rest[0].read_from(earlier, inputs);
            }
        }
        Step::FlatMap(function) | Step::Filter(function) => function.read_from(&[], inputs),
        Step::Join(Join { condition: Some(function), .. }) => function.read_from(&[], inputs),
        Step::Aggregate { aggregates, .. } => aggregates.iter_mut().for_each(in_aggregate),
        Step::Pivot(pivot) => in_aggregate(&mut pivot.aggregate),
        Step::Over { columns, .. } => {
            for window in columns {
                match window {
                    Window::Scan(function) => function.read_from(&[], inputs),
                    Window::Aggregate(aggregate) => in_aggregate(aggregate),
                    Window::Number(_) | Window::Shift { .. } => {}
                }
            }
        }
        _ => {}
    }
}

fn optional_if(field: &Field, nullable: bool) -> Field {
    Field { ty: field.ty.clone().with_nullable(field.ty.nullable || nullable), ..field.clone() }
}

fn joined(join: &Join, left: &Plan, right: &Plan) -> Arc<[Field]> {
    if matches!(join.kind, JoinKind::Semi | JoinKind::Anti) {
        return left.fields.clone();
    }
    let left_field = |field: &Field| {
        let partner = join.keys.iter().find(|(key, _)| *key == field.name).map(|(_, key)| &right.field(key).ty);
        match (partner, join.kind) {
            (Some(partner), JoinKind::Right) => Field { ty: partner.clone(), ..field.clone() },
            (Some(partner), kind) => optional_if(field, kind == JoinKind::Full && partner.nullable),
            (None, kind) => optional_if(field, matches!(kind, JoinKind::Right | JoinKind::Full)),
        }
    };
    let rest = right.fields.iter().filter(|field| join.keys.iter().all(|(_, key)| *key != field.name));
    let rest = rest.map(|field| optional_if(field, matches!(join.kind, JoinKind::Left | JoinKind::Full)));
    left.fields.iter().map(left_field).chain(rest).collect()
}

/// What the result is sorted by, and whether ties stand as they did in the input table.
pub fn order(step: &Step, inputs: &[Plan]) -> (Vec<SortKey>, bool) {
    match step {
        Step::Input { .. } | Step::Read { .. } => (Vec::new(), true),
        Step::Extern(_) => (Vec::new(), false),
        Step::Timed(_) if inputs.len() != 1 => (Vec::new(), false),
        Step::Sort(keys) => (keys.clone(), inputs[0].follows_input),
        Step::Project(columns) => {
            let kept = |key: &SortKey| columns.iter().any(|(from, to)| *from == key.column && to.name == key.column);
            let order = if inputs[0].order.iter().all(kept) { inputs[0].order.clone() } else { Vec::new() };
            (order, inputs[0].follows_input)
        }
        // Flows sort by hidden copies of their keys, which these steps cannot replace.
        Step::Map { .. }
        | Step::FlatMap(_)
        | Step::Filter(_)
        | Step::Limit { .. }
        | Step::Refuse(_)
        | Step::Timed(_)
        | Step::Over { .. }
        | Step::Unpivot { .. } => (inputs[0].order.clone(), inputs[0].follows_input),
        Step::Join(Join { kind: JoinKind::Semi | JoinKind::Anti, .. }) => (Vec::new(), inputs[0].follows_input),
        Step::Aggregate { .. } | Step::Pivot(_) | Step::Join(_) | Step::Union | Step::Reverse | Step::Rotate(_) => {
            (Vec::new(), false)
        }
    }
}

impl Aggregate {
    /// The column that this makes of `input`. A group `may_be_empty` in a pivot, and where there is no key.
    pub fn field(&self, input: &Plan, may_be_empty: bool) -> Field {
        let of = |column: &Name, kind: fn(&Kind) -> Kind| {
            let ty = &input.field(column).ty;
            Type { kind: kind(&ty.kind), nullable: ty.nullable || may_be_empty || self.condition.is_some() }
        };
        let ty = match &self.reducer {
            Reducer::CountRows | Reducer::Count(_) | Reducer::CountDistinct(_) => Type::required(Kind::I64),
            Reducer::Sum(column) => of(column, total_kind),
            Reducer::Mean(column) | Reducer::Median(column) => of(column, average_kind),
            Reducer::Stddev(_) => Type::required(Kind::F64).optional(),
            Reducer::Min(column) | Reducer::Max(column) | Reducer::First(column) | Reducer::Last(column) => {
                of(column, Kind::clone)
            }
            Reducer::Collect(column) => Type::list(input.field(column).ty.clone().with_nullable(false)),
            Reducer::Fold(function) => function.outputs[0].ty.clone(),
        };
        Field::new(self.name.clone(), ty)
    }
}

fn total_kind(kind: &Kind) -> Kind {
    match kind {
        _ if kind.is_signed() => Kind::I64,
        _ if kind.is_unsigned() => Kind::U64,
        Kind::Decimal { scale, .. } => Kind::Decimal { precision: Kind::MAX_PRECISION, scale: *scale },
        _ => kind.clone(),
    }
}

fn average_kind(kind: &Kind) -> Kind {
    match kind {
        _ if kind.is_signed() || kind.is_unsigned() => Kind::F64,
        Kind::Decimal { scale, .. } => {
            Kind::Decimal { precision: Kind::MAX_PRECISION, scale: Kind::DECIMAL.places().max(*scale) }
        }
        _ => kind.clone(),
    }
}

impl Window {
    /// The column that this adds to `input`.
    pub fn field(&self, input: &Plan) -> Field {
        match self {
            Self::Number(name) => Field::new(name.clone(), Type::required(Kind::I64)),
            Self::Shift { name, column, .. } => Field::new(name.clone(), input.field(column).ty.clone().optional()),
            Self::Scan(function) => function.outputs[0].clone(),
            Self::Aggregate(aggregate) => aggregate.field(input, false),
        }
    }
}
