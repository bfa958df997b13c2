//! The values that are plainer than a given one. Each is strictly so, so that shrinking ends.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Datum;
use super::edges::{day, floats, is_instant, one, wholes};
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
fn approach(from: i128, to: i128, unit: i128) -> Vec<i128> {
    let (mut steps, mut distance) = (Vec::new(), to.saturating_sub(from) / unit);
    while distance != 0 {
        steps.push(to - distance * unit);
        distance /= 2;
    }
    steps
}

/// `items` without each of its halves, quarters and so on, down to each item.
pub fn removals(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length).filter(|&length| length > 0), |&size| {
        (size > 1).then_some(size.div_ceil(2))
    });
    sizes.flat_map(move |size| (0..length).step_by(size).map(move |start| start..(start + size).min(length)))
}

/// `items`, with the one at `index` replaced.
fn with<T: Clone>(items: &[T], index: usize, item: T) -> Vec<T> {
    let mut items = items.to_vec();
    items[index] = item;
    items
}

fn without<T: Clone>(items: &[T], gone: Range<usize>) -> Vec<T> {
    [&items[..gone.start], &items[gone.end..]].concat()
}

/// Boldest first. `known` are further values to try, and `origin` is the number to move towards.
pub fn simpler(value: &Datum, ty: &Type, origin: &Datum, known: &[Datum]) -> Vec<Datum> {
    let kind = &ty.kind;
    let (own, mut values, mut seen) = (weight(value, kind), Vec::new(), BTreeSet::new());
    let mut offer = |candidate: Datum| {
        if weight(&candidate, kind) < own && seen.insert(vec![candidate.clone()]) {
            values.push(candidate);
        }
    };
    if ty.nullable {
        offer(Datum::Null);
    }
    offer(origin.clone());
    let mut known = known.to_vec();
    known.sort_by_cached_key(|value| weight(value, kind));
    match (value, origin) {
        (&Datum::Whole(stored), &Datum::Whole(origin)) => {
            let units = units(kind);
            let mut further = Vec::new();
            for unit in &units {
                further.extend_from_slice(&[stored - stored % unit, stored - stored % unit + stored.signum() * unit]);
            }
            further.append(&mut approach(origin, stored, units[0]));
            further.append(&mut approach(origin, stored, *units.iter().find(|&unit| stored % unit == 0).unwrap_or(&1)));
            let nearby = wholes(&[origin + units[0], origin - units[0], -stored], kind);
            for candidate in [nearby, known, wholes(&further, kind)].concat() {
                offer(candidate);
            }
        }
        (&Datum::Float(value), _) => {
            let mut further = Vec::new();
            for scale in &[1.0, 10.0, 100.0] {
                further.extend_from_slice(&[(value * scale).floor() / scale, (value * scale).ceil() / scale]);
            }
            for whole in approach(0, value.clamp(-1e15, 1e15) as i128, 1) {
                further.push(whole as f64);
            }
            for candidate in [floats(&[1.0, -1.0, value.abs(), 0.5], kind), known, floats(&further, kind)].concat() {
                offer(candidate);
            }
        }
        (Datum::Text(text), _) => {
            offer(Datum::text("a"));
            for candidate in known {
                offer(candidate);
            }
            let chars: Vec<_> = text.chars().collect();
            let mut offer = |chars: Vec<char>| offer(Datum::text(&String::from_iter(chars)));
            for gone in removals(chars.len()) {
                offer(without(&chars, gone));
            }
            offer(vec!['a'; chars.len()]);
            for index in 0..chars.len() {
                offer(with(&chars, index, 'a'));
            }
        }
        (Datum::Bytes(bytes), _) => {
            for gone in removals(bytes.len()) {
                offer(Datum::Bytes(without(bytes, gone).into()));
            }
            for index in 0..bytes.len() {
                offer(Datum::Bytes(with(bytes, index, b'a').into()));
            }
        }
        (Datum::Parts(parts), _) => {
            for gone in removals(if matches!(kind, Kind::Struct(_)) { 0 } else { parts.len() }) {
                offer(Datum::parts(kind, without(parts, gone)));
            }
            for (index, part) in parts.iter().enumerate() {
                let ty = part_type(kind, index);
                for part in simpler(part, ty, &Datum::plainest(&ty.kind), &[]) {
                    offer(Datum::parts(kind, with(parts, index, part)));
                }
            }
        }
        _ => {}
    }
    values
}
