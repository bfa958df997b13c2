//! Where one column's values come from.

use super::domain::next_float;
use super::edges::{USUAL_DAY, day, edges, float, is_instant, limits, one, whole};
use super::hints::{self, Clues};
use super::{Datum, Domain, Random};
use crate::columns::{Field, Kind, Name, Type};

const WORDS: [&str; 8] = ["a", "b", "c", "ab", "Ab", "xyz", "hello", "two words"];

/// What is known about a column before any case is drawn. Every value here is in its domain.
pub struct Source {
    pub ty: Type,
    pub domain: Domain,
    /// The columns that it is joined to, or becomes.
    pub family: Vec<Name>,
    pub edges: Vec<Datum>,
    /// The literals that are written beside it.
    pub literals: Vec<Datum>,
    /// Their neighbours.
    pub near: Vec<Datum>,
    /// The other literals of the test, and their neighbours.
    far: Vec<Datum>,
    /// The distances between two values that the test may care about.
    steps: Vec<i128>,
}

impl Source {
    pub fn new(field: &Field, domain: &Domain, clues: &Clues) -> Self {
        let (ty, kind, family) = (&field.ty, &field.ty.kind, clues.relatives(&field.name));
        let admitted = |values: Vec<Datum>| {
            let mut kept: Vec<Datum> = Vec::new();
            for value in values {
                if domain.admits(&value, ty) && !kept.iter().any(|known| known.is_same(&value)) {
                    kept.push(value);
                }
            }
            kept
        };
        let (beside, elsewhere) = (clues.hints(&family, true), clues.hints(&family, false));
        let mut literals: Vec<_> = clues.cells(&family, kind, true).collect();
        let (mut near, mut steps) = (Vec::new(), Vec::new());
        for hint in &beside {
            let mut values = hints::values(hint, ty).into_iter();
            literals.extend(values.next());
            near.extend(values);
            if is_instant(kind) {
                steps.extend(hints::spans(hint, kind));
            }
        }
        let mut far: Vec<_> = clues.cells(&family, kind, false).collect();
        far.extend(elsewhere.iter().flat_map(|hint| hints::values(hint, ty)));
        if is_instant(kind) && steps.is_empty() {
            steps.extend(elsewhere.iter().flat_map(|hint| hints::spans(hint, kind)));
        }
        let edges = match domain {
            Domain::List(values) => values.clone(),
            Domain::Range(start, end) => {
                let inside = [neighbour(start, kind, true), neighbour(end, kind, false)];
                admitted(
                    [start.clone(), end.clone()]
                        .into_iter()
                        .chain(edges(kind))
                        .chain(inside.into_iter().flatten())
                        .collect(),
                )
            }
            Domain::Any => edges(kind),
            Domain::Strategy(_) | Domain::Referenced => Vec::new(),
        };
        far.retain(|value| domain.admits(value, ty));
        Self {
            ty: ty.clone(),
            domain: domain.clone(),
            edges,
            literals: admitted(literals),
            near: admitted(near),
            far,
            steps,
            family,
        }
    }

    /// One value. Only if `is_wild` is it an edge of its type. `known` are values that it may repeat or come close to.
    pub fn draw(&self, random: &mut Random, is_wild: bool, known: &[Datum]) -> Result<Datum, String> {
        if let Domain::Strategy(sample) = &self.domain {
            return Ok(sample(&mut random.runner, 0)?.remove(0));
        }
        if self.domain.allows_null(&self.ty) && random.chance(if is_wild { 30 } else { 12 }) {
            return Ok(Datum::Null);
        }
        let choices = match random.below(100) {
            _ if is_wild && random.chance(60) => &self.edges[..],
            0..30 => &self.literals,
            30..48 => &self.near,
            48..56 => &self.far,
            56..72 if !known.is_empty() => {
                let close = self.close_to(&known[random.below(known.len())], random);
                if let Some(close) = close.filter(|close| self.domain.admits(close, &self.ty)) {
                    return Ok(close);
                }
                &[]
            }
            // The ends of a range are ordinary values of it.
            72..82 if matches!(self.domain, Domain::Range(..)) => &self.edges[..self.edges.len().min(2)],
            _ => &[],
        };
        Ok(if choices.is_empty() {
            self.ordinary(random, is_wild)
        } else {
            choices[random.below(choices.len())].clone()
        })
    }

    /// A value that differs from `value` by as little as the code may notice, or be meant to overlook.
    fn close_to(&self, value: &Datum, random: &mut Random) -> Option<Datum> {
        let kind = &self.ty.kind;
        match value {
            Datum::Text(text) => Some(Datum::text(&match (random.below(5), &self.literals[..]) {
                (0, _) => text.to_uppercase(),
                (1, _) => format!("{text} "),
                (2, _) | (_, []) => format!("{text}{}", WORDS[random.below(WORDS.len())]),
                (_, literals) => match &literals[random.below(literals.len())] {
                    Datum::Text(literal) => format!("{text}{literal}"),
                    _ => return None,
                },
            })),
            &Datum::Whole(stored) if is_instant(kind) => {
                let usual = [1, 60 * one(kind), day(kind) / 2, day(kind), 31 * day(kind), 365 * day(kind)];
                let steps = if self.steps.is_empty() || random.chance(25) { &usual[..] } else { &self.steps };
                let step = steps[random.below(steps.len())] + [0, 0, 0, 1, -1][random.below(5)];
                whole(if random.chance(50) { stored + step } else { stored - step }, kind)
            }
            &Datum::Whole(stored) if random.chance(25) => whole(-stored, kind),
            _ => neighbour(value, kind, random.chance(50)),
        }
    }

    fn ordinary(&self, random: &mut Random, is_wild: bool) -> Datum {
        let kind = &self.ty.kind;
        match &self.domain {
            Domain::List(values) => values[random.below(values.len())].clone(),
            Domain::Range(start, end) => {
                let usual = ordinary(kind, random, is_wild);
                if random.chance(50) && self.domain.admits(&usual, &self.ty) {
                    usual
                } else {
                    between(start, end, kind, random)
                }
            }
            _ => ordinary(kind, random, is_wild),
        }
    }

    /// A value that is unlikely to have been drawn before, for a unique key.
    pub fn fresh(&self, random: &mut Random) -> Result<Datum, String> {
        let kind = &self.ty.kind;
        Ok(match (&self.domain, Datum::plainest(kind)) {
            (_, _) if self.domain.allows_null(&self.ty) && random.chance(5) => Datum::Null,
            (Domain::Range(start, end), _) => uniform(start, end, kind, random),
            (Domain::Any, Datum::Whole(_) | Datum::Float(_)) => {
                // Far from the limits where there is room, since a key is often added to.
                let (least, most) = limits(kind);
                let modest = |sign: i128| {
                    if kind.is_float() {
                        Some(Datum::Float(sign as f64 * 1e6))
                    } else {
                        whole(sign * one(kind).saturating_mul(1_000_000), kind)
                    }
                };
                uniform(&modest(-1).unwrap_or(least), &modest(1).unwrap_or(most), kind, random)
            }
            (Domain::Any, Datum::Text(_)) => Datum::text(&format!("k{}", random.below(1 << 24))),
            (Domain::Any, Datum::Bytes(_)) => Datum::Bytes(random.below(1 << 24).to_le_bytes()[..3].into()),
            _ => return self.draw(random, false, &[]),
        })
    }
}

fn neighbour(value: &Datum, kind: &Kind, is_up: bool) -> Option<Datum> {
    match *value {
        Datum::Whole(stored) => {
            let step = if let Kind::Decimal { .. } = kind { (one(kind) / 100).max(1) } else { 1 };
            whole(if is_up { stored + step } else { stored - step }, kind)
        }
        Datum::Float(value) => Some(Datum::Float(next_float(value, kind, is_up))),
        _ => None,
    }
}

fn uniform(start: &Datum, end: &Datum, kind: &Kind, random: &mut Random) -> Datum {
    match (start, end) {
        (&Datum::Whole(least), &Datum::Whole(most)) => {
            let stored = least.wrapping_add_unsigned(random.up_to(most.abs_diff(least)));
            // Too many digits for a `Decimal` are cut down to whole units.
            let readable = whole(stored, kind).or_else(|| whole(stored - stored % one(kind), kind));
            readable.filter(|value| start <= value && value <= end).unwrap_or(start.clone())
        }
        (&Datum::Float(least), &Datum::Float(most)) => {
            let share = random.below(1 << 30) as f64 / f64::from(1 << 30);
            float(least.max(f64::MIN) * (1.0 - share) + most.min(f64::MAX) * share, kind)
                .clamp(start.clone(), end.clone())
        }
        _ => unreachable!("only numbers and times have ranges"),
    }
}

/// Any value of a range, but mostly a round one, as people's data has them.
fn between(start: &Datum, end: &Datum, kind: &Kind, random: &mut Random) -> Datum {
    let value = uniform(start, end, kind, random);
    let round = match (&value, kind) {
        (&Datum::Float(value), _) => float((value * 100.0).round() / 100.0, kind),
        (&Datum::Whole(stored), Kind::Decimal { .. }) => Datum::Whole(stored - stored % (one(kind) / 100).max(1)),
        (&Datum::Whole(stored), _) => Datum::Whole(stored - stored % one(kind)),
        _ => return value,
    };
    if *start <= round && round <= *end && round != Datum::Float(f64::INFINITY) && random.chance(85) {
        round
    } else {
        value
    }
}

fn ordinary(kind: &Kind, random: &mut Random, is_wild: bool) -> Datum {
    let part = |ty: &Type, random: &mut Random| match ty {
        _ if ty.nullable && random.chance(20) => Datum::Null,
        _ if is_wild && random.chance(50) => {
            let edges = edges(&ty.kind);
            edges[random.below(edges.len())].clone()
        }
        _ => ordinary(&ty.kind, random, is_wild),
    };
    // From -3 to 10 mostly, and now and then up to 1,000.
    let small = if random.chance(70) { random.below(14) as i128 - 3 } else { random.below(1001) as i128 };
    let hundredths = if random.chance(50) { small * 100 } else { small * 100 + random.below(100) as i128 };
    let stored = match kind {
        Kind::String => return Datum::text(WORDS[random.below(WORDS.len())]),
        Kind::Bytes => return Datum::Bytes(WORDS[random.below(WORDS.len())].as_bytes().into()),
        Kind::F32 | Kind::F64 => return float(hundredths as f64 / 100.0, kind),
        Kind::List(item) | Kind::Map(item) => {
            return Datum::parts(kind, (0..random.below(4)).map(|_| part(item, random)).collect());
        }
        Kind::Struct(inner) => return Datum::Parts(inner.fields.iter().map(|field| part(&field.ty, random)).collect()),
        Kind::Bool => random.below(2) as i128,
        Kind::Enum(inner) => random.below(inner.variants.len()) as i128,
        Kind::Decimal { .. } => hundredths.saturating_mul(one(kind)) / 100,
        Kind::Date => USUAL_DAY + small,
        Kind::TimeDelta(_) => small * [1, 60, 3600][random.below(3)] * one(kind),
        _ if is_instant(kind) => (USUAL_DAY + small) * day(kind) + random.below(86_400) as i128 * one(kind),
        _ => small,
    };
    whole(stored, kind).or_else(|| whole(-stored, kind)).unwrap_or(Datum::Whole(0))
}
