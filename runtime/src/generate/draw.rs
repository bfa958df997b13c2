//! Draws the tables of one case: edge cases first, then tables of values from small shared pools.

use std::collections::BTreeSet;

use proptest::prelude::Rng;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::pool::Source;
use super::spec::key;
use super::{Clues, Datum, Domain, Rows, Spec};
use crate::engine::Binding;

/// The most rows of a table that has no `.rows(…)`. Most have at most `USUAL_ROWS`.
const DEFAULT_MOST_ROWS: usize = 24;
const USUAL_ROWS: usize = 8;
/// The rows of each case that walks through the edges and literals.
const SWEPT_ROWS: usize = 3;
/// How often a case is drawn again, with more rows, when constraints leave a table too small.
const ATTEMPTS: usize = 24;

pub struct Random {
    pub runner: TestRunner,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        // This generator needs a seed that is not zero, and gives like numbers for like seeds.
        let mixed = (u128::from(seed) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835);
        let rng = TestRng::from_seed(RngAlgorithm::XorShift, &mixed.to_le_bytes());
        Self { runner: TestRunner::new_with_rng(Config { failure_persistence: None, ..Config::default() }, rng) }
    }

    /// `bound` is less than 2^32.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.runner.rng().next_u32()) * bound as u64) >> 32) as usize
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn up_to(&mut self, most: u128) -> u128 {
        let rng = self.runner.rng();
        let bits = u128::from(rng.next_u64()) << 64 | u128::from(rng.next_u64());
        most.checked_add(1).map_or(bits, |count| bits % count)
    }
}

/// What kind of case is being drawn.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Empty,
    OneRow,
    Duplicates,
    Nulls,
    /// This table is empty, and the others are not.
    EmptyTable(usize),
    Longest,
    /// Each column goes through its edges and literals, from this one on.
    Sweep(usize),
    Random,
}

pub struct Drawer {
    /// For each column of each table.
    pub(super) sources: Vec<Vec<Source>>,
    edge_cases: Vec<Shape>,
}

/// The values that each column of a case has to choose from.
struct Pools<'a> {
    drawn: Vec<(&'a Source, Vec<Datum>)>,
    /// How likely a column is to hold its type's edges, in percent.
    wildness: usize,
}

impl Drawer {
    /// Edge cases take up to half of `cases`.
    pub fn new(specs: &[Spec], clues: &Clues, cases: usize) -> Self {
        let table = |spec: &Spec| {
            spec.fields().iter().zip(&spec.domains).map(|(field, domain)| Source::new(field, domain, clues)).collect()
        };
        let sources: Vec<Vec<_>> = specs.iter().map(table).collect();
        let mut edge_cases = vec![Shape::Empty, Shape::OneRow, Shape::Duplicates, Shape::Nulls];
        edge_cases.extend((0..specs.len()).filter(|_| specs.len() > 1).map(Shape::EmptyTable));
        edge_cases.push(Shape::Longest);
        let longest = sources.iter().flatten().map(|source| swept(source).count()).max().unwrap_or(0);
        let step = specs
            .iter()
            .map(|spec| spec.most_rows.unwrap_or(SWEPT_ROWS).clamp(1, SWEPT_ROWS))
            .min()
            .unwrap_or(SWEPT_ROWS);
        edge_cases.extend((0..longest).step_by(step).take(cases / 2).map(Shape::Sweep));
        Self { sources, edge_cases }
    }

    pub fn edge_cases(&self) -> usize {
        self.edge_cases.len()
    }

    /// The rows of each table of case `number`, and the same as bindings. The error has the table that is at fault.
    pub fn draw(
        &self,
        specs: &[Spec],
        number: usize,
        random: &mut Random,
    ) -> Result<(Vec<Rows>, Vec<Binding>), (usize, String)> {
        let mut short = (0, 0);
        'attempts: for attempt in 0..ATTEMPTS {
            let shape = self.edge_cases.get(number).copied().filter(|_| attempt == 0).unwrap_or(Shape::Random);
            let mut pools = Pools {
                drawn: Vec::new(),
                wildness: if shape == Shape::Random { [0, 15, 15, 40, 100][random.below(5)] } else { 0 },
            };
            let (mut tables, mut bindings) = (Vec::new(), Vec::new());
            for (index, spec) in specs.iter().enumerate() {
                // A later table that was left too small may need more of this one.
                let needed = if index < short.0 { specs[short.0].least_rows << (attempt / 4) } else { 0 };
                let rows = row_count(spec, shape, index, random).max(needed).min(spec.most_rows.unwrap_or(usize::MAX));
                let table = Table { spec, sources: &self.sources[index], shape };
                let rows = table.draw(rows, &mut pools, &bindings, random).map_err(|problem| (index, problem))?;
                if rows.len() < spec.least_rows {
                    short = (index, rows.len());
                    continue 'attempts;
                }
                bindings.push(spec.binding(&rows));
                tables.push(rows);
            }
            return Ok((tables, bindings));
        }
        let (wanted, found) = (specs[short.0].least_rows, short.1);
        Err((
            short.0,
            format!("`.rows(…)` asks for at least {wanted}, but its `in` and `.unique(…)` leave room for {found}"),
        ))
    }
}

fn swept(source: &Source) -> impl Iterator<Item = &Datum> + Clone {
    source.edges.iter().chain(&source.literals).chain(&source.near)
}

fn row_count(spec: &Spec, shape: Shape, index: usize, random: &mut Random) -> usize {
    let least = spec.least_rows;
    let most = spec.most_rows.unwrap_or(least + DEFAULT_MOST_ROWS);
    let rows = match shape {
        Shape::Empty => 0,
        Shape::EmptyTable(empty) if empty == index => 0,
        Shape::OneRow => 1,
        Shape::Duplicates | Shape::Nulls | Shape::EmptyTable(_) => 2,
        Shape::Longest => most,
        Shape::Sweep(_) => SWEPT_ROWS,
        Shape::Random if random.chance(2) => 0,
        Shape::Random if random.chance(6) => least + random.below(most - least + 1),
        Shape::Random => least.max(1) + random.below(USUAL_ROWS),
    };
    rows.clamp(least, most)
}

impl<'a> Pools<'a> {
    /// A few values for `source`, many of them those of the columns that it meets.
    fn add(&mut self, source: &'a Source, size: usize, random: &mut Random) -> Result<Vec<Datum>, String> {
        let (mut related, mut alike) = (Vec::new(), Vec::new());
        for (other, values) in &self.drawn {
            if other.ty.kind == source.ty.kind {
                let is_related = other.family.contains(&source.family[0]);
                if is_related { &mut related } else { &mut alike }.extend_from_slice(values);
            }
        }
        let is_wild = random.chance(self.wildness);
        let mut pool = Vec::with_capacity(size);
        for _ in 0..size {
            let shared = if !related.is_empty() && random.chance(70) {
                &related[..]
            } else if random.chance(15) {
                &alike[..]
            } else {
                &[]
            };
            let value = shared.get(random.below(shared.len())).filter(|value| source.domain.admits(value, &source.ty));
            let known = if pool.is_empty() { if related.is_empty() { &alike } else { &related } } else { &pool };
            pool.push(match value {
                Some(value) => value.clone(),
                None => source.draw(random, is_wild, known)?,
            });
        }
        self.drawn.push((source, pool.clone()));
        Ok(pool)
    }
}

struct Table<'a> {
    spec: &'a Spec,
    sources: &'a [Source],
    shape: Shape,
}

impl<'a> Table<'a> {
    /// `wanted` rows, or as many as the constraints allow.
    fn draw(
        &self,
        wanted: usize,
        pools: &mut Pools<'a>,
        earlier: &[Binding],
        random: &mut Random,
    ) -> Result<Rows, String> {
        let spec = self.spec;
        let parents: Vec<_> = spec.references.iter().map(|reference| spec.parent_keys(reference, earlier)).collect();
        if wanted == 0 || parents.iter().any(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let wanted = spec.scarcest_key().map_or(wanted, |(_, size)| wanted.min(size.try_into().unwrap_or(usize::MAX)));
        let holds_key = |columns: &[usize]| spec.unique.iter().any(|key| key.iter().all(|part| columns.contains(part)));
        let scarce = spec.references.iter().zip(&parents).filter(|(reference, _)| holds_key(&reference.columns));
        let wanted = scarce.fold(wanted, |wanted, (_, keys)| wanted.min(keys.len()));
        let mut choices = Vec::with_capacity(self.sources.len());
        for (column, source) in self.sources.iter().enumerate() {
            let is_key = spec.unique.iter().any(|key| key[..] == [column]);
            let size = if is_key { wanted + 1 } else { 1 + random.below(wanted.min(4) + wanted / 4) };
            choices.push(if let Domain::Referenced = source.domain {
                vec![Datum::Null]
            } else {
                pools.add(source, size, random)?
            });
        }
        let mut rows: Rows = Vec::with_capacity(wanted);
        let mut taken = vec![BTreeSet::new(); spec.unique.len()];
        // Finding the last few values of a scarce key takes about as many draws as the key has values.
        let mut retries = if spec.least_rows > 0 { 200 + 30 * wanted } else { 8 + 2 * wanted };
        while rows.len() < wanted {
            let mut row = match rows.last() {
                Some(last) if self.shape == Shape::Duplicates || (self.shape == Shape::Random && random.chance(6)) => {
                    last.clone()
                }
                _ => self.row(rows.len(), &choices, &parents, random),
            };
            let mut is_retry = false;
            while let Some(clash) =
                spec.unique.iter().zip(&taken).find(|(columns, taken)| taken.contains(&key(&row, columns)))
            {
                let Some(left) = retries.checked_sub(1) else { return Ok(rows) };
                for &column in clash.0 {
                    row[column] = if is_retry {
                        self.sources[column].fresh(random)?
                    } else {
                        choices[column][random.below(choices[column].len())].clone()
                    };
                }
                self.refer(&mut row, &parents, random);
                (retries, is_retry) = (left, true);
            }
            for (columns, taken) in spec.unique.iter().zip(&mut taken) {
                taken.insert(key(&row, columns));
            }
            rows.push(row);
        }
        Ok(rows)
    }

    fn row(&self, number: usize, choices: &[Vec<Datum>], parents: &[Rows], random: &mut Random) -> Vec<Datum> {
        let mut row = Vec::with_capacity(choices.len());
        for (source, pool) in self.sources.iter().zip(choices) {
            let fixed = match self.shape {
                Shape::Nulls if source.domain.allows_null(&source.ty) => Some(&Datum::Null),
                Shape::Sweep(first) => swept(source).cycle().nth(first + number),
                _ => None,
            };
            row.push(fixed.unwrap_or_else(|| &pool[random.below(pool.len())]).clone());
        }
        self.refer(&mut row, parents, random);
        row
    }

    /// Gives `row` a key of each parent.
    fn refer(&self, row: &mut [Datum], parents: &[Rows], random: &mut Random) {
        for (reference, keys) in self.spec.references.iter().zip(parents) {
            let may_be_null = reference.columns.iter().all(|&column| self.sources[column].ty.nullable);
            let is_null = may_be_null && (self.shape == Shape::Nulls || random.chance(15));
            for (&column, cell) in reference.columns.iter().zip(&keys[random.below(keys.len())]) {
                row[column] = if is_null { Datum::Null } else { cell.clone() };
            }
        }
    }
}
