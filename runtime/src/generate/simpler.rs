//! The values that are plainer than a given one. Each is strictly so, so that shrinking ends.

use super::Datum;
use super::edges::{day, float, is_instant, one};
use crate::columns::{Kind, Type};

/// Orders values from plain to elaborate.
pub fn weight(value: &Datum, kind: &Kind) -> (usize, u128) {
    match value {
        Datum::Null => (0, 0),
        &Datum::Whole(stored) => {
            let roundness = units(kind).iter().position(|unit| stored % unit == 0).unwrap_or(0);
            (1 + roundness, stored.unsigned_abs().saturating_mul(2) + u128::from(stored < 0))
        }
        &Datum::Float(value) => {
            let digits =
                if value.fract() == 0.0 && value.abs() < 1e15 { 0 } else { format!("{:e}", value.abs()).len() };
            (1 + digits, u128::from(value.abs().to_bits()) * 2 + u128::from(value.is_sign_negative()))
        }
        Datum::Text(text) => {
            (1 + text.chars().count(), text.chars().map(|c| u128::from(c != 'a') + u128::from(!c.is_ascii())).sum())
        }
        Datum::Bytes(bytes) => (1 + bytes.len(), bytes.iter().filter(|&&byte| byte != b'a').count() as u128),
        Datum::Parts(parts) => {
            let weights = parts.iter().enumerate().map(|(index, part)| weight(part, &part_type(kind, index).kind));
            weights.fold((1, 0), |sum, weight| (sum.0 + 1 + weight.0, sum.1.saturating_add(weight.1)))
        }
    }
}

fn part_type(kind: &Kind, index: usize) -> &Type {
    match kind {
        Kind::Struct(inner) => &inner.fields[index].ty,
        Kind::List(item) | Kind::Map(item) => item,
        _ => unreachable!("`{kind}` has no parts"),
    }
}

/// What a value of `kind` may be a round number of, coarsest first. The last is 1.
fn units(kind: &Kind) -> Vec<i128> {
    let one = one(kind);
    let mut units = match kind {
        Kind::Decimal { scale, .. } => (0..=*scale).rev().map(crate::columns::scaled::power_of_ten).collect(),
        _ if (is_instant(kind) && *kind != Kind::Date) || matches!(kind, Kind::TimeDelta(_)) => {
            vec![day(kind), 3600 * one, 60 * one, one, one / 1000, 1]
        }
        _ => vec![1],
    };
    units.dedup();
    units
}

/// From `from` to just short of `to`, in ever smaller steps of whole `unit`s.
fn approach(from: i128, to: i128, unit: i128) -> impl Iterator<Item = i128> {
    let distances = std::iter::successors(Some(to.saturating_sub(from) / unit), |distance| Some(distance / 2));
    distances.take_while(|&distance| distance != 0).map(move |distance| to - distance * unit)
}

/// `items` without each of its halves, quarters and so on, down to each item.
pub fn removals(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let sizes = std::iter::successors(Some(length).filter(|&length| length > 0), |&size| {
        (size > 1).then_some(size.div_ceil(2))
    });
    sizes.flat_map(move |size| (0..length).step_by(size).map(move |start| start..(start + size).min(length)))
}

fn without_parts<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    removals(items.len()).map(|gone| [&items[..gone.start], &items[gone.end..]].concat())
}

fn with_each<T: Clone>(items: &[T], plain: T) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).map(move |index| [&items[..index], std::slice::from_ref(&plain), &items[index + 1..]].concat())
}

/// Boldest first. `known` are further values to try, and `origin` is the number to move towards.
pub fn simpler(value: &Datum, ty: &Type, origin: &Datum, known: &[Datum]) -> Vec<Datum> {
    let kind = &ty.kind;
    let mut values: Vec<_> = ty.nullable.then_some(Datum::Null).into_iter().chain([origin.clone()]).collect();
    let mut known = known.to_vec();
    known.sort_by_cached_key(|value| weight(value, kind));
    match (value, origin) {
        (&Datum::Whole(stored), &Datum::Whole(origin)) => {
            let units = units(kind);
            let nearby = [origin + units[0], origin - units[0], -stored];
            values.extend(nearby.into_iter().filter_map(|stored| super::edges::whole(stored, kind)).chain(known));
            let rounded =
                units.iter().flat_map(|unit| [stored - stored % unit, stored - stored % unit + stored.signum() * unit]);
            let unit = units.iter().copied().find(|unit| stored % unit == 0).unwrap_or(1);
            let closer =
                approach(origin, stored, units[0]).chain(approach(origin, stored, unit).filter(|_| unit != units[0]));
            values.extend(rounded.chain(closer).filter_map(|stored| super::edges::whole(stored, kind)));
        }
        (&Datum::Float(value), _) => {
            values.extend([1.0, -1.0, value.abs(), 0.5].map(|value| float(value, kind)).into_iter().chain(known));
            let rounded = [1.0, 10.0, 100.0]
                .into_iter()
                .flat_map(|scale| [(value * scale).floor() / scale, (value * scale).ceil() / scale]);
            let closer = approach(0, value.clamp(-1e15, 1e15) as i128, 1).map(|whole| whole as f64);
            values.extend(rounded.chain(closer).map(|value| float(value, kind)));
        }
        (Datum::Text(text), _) => {
            let chars: Vec<_> = text.chars().collect();
            let texts = without_parts(&chars).chain([vec!['a'; chars.len()]]).chain(with_each(&chars, 'a'));
            values.extend(
                [Datum::text("a")]
                    .into_iter()
                    .chain(known)
                    .chain(texts.map(|chars| Datum::text(&String::from_iter(chars)))),
            );
        }
        (Datum::Bytes(bytes), _) => {
            values.extend(without_parts(bytes).chain(with_each(bytes, b'a')).map(|bytes| Datum::Bytes(bytes.into())))
        }
        (Datum::Parts(parts), _) => {
            if !matches!(kind, Kind::Struct(_)) {
                values.extend(without_parts(parts).map(|parts| Datum::parts(kind, parts)));
            }
            for (index, part) in parts.iter().enumerate() {
                let ty = part_type(kind, index);
                let with = |part| Datum::parts(kind, [&parts[..index], &[part], &parts[index + 1..]].concat());
                values.extend(simpler(part, ty, &Datum::plainest(&ty.kind), &[]).into_iter().map(with));
            }
        }
        _ => {}
    }
    let own = weight(value, kind);
    let mut seen = std::collections::BTreeSet::new();
    values.retain(|candidate| weight(candidate, kind) < own && seen.insert(candidate.clone()));
    values
}
