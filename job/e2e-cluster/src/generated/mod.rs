//! Seeded plans: tables whose cells often collide, through any steps.

mod steps;

use pipeline_test::prelude::*;

pub use self::steps::{BINARY, UNARY};

#[derive(Schema, Clone, Debug)]
pub struct Place {
    pub lat: Option<f64>,
    pub names: Vec<String>,
}

#[derive(Schema, Clone, Debug)]
pub struct Row {
    pub n: i64,
    pub k: Option<i64>,
    pub x: f64,
    pub s: Option<String>,
    pub at: Timestamp,
    pub price: Decimal,
    pub place: Option<Place>,
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % end as u64) as usize
    }

    fn of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.below(4) > 0).then(|| make(self))
    }

    fn float(&mut self) -> f64 {
        self.of(&[0.0, -0.0, 0.1, 0.2, 1e17, -1e17, 1.5, 1.5, f64::NAN, -f64::NAN, f64::INFINITY])
    }

    fn text(&mut self) -> String {
        self.of(&["", "a", "a\0", "é", "a b c", "a text that no view holds", "a text that no view holds too"]).into()
    }

    fn row(&mut self) -> Row {
        let place = |random: &mut Self| Place {
            lat: random.maybe(Self::float),
            names: (0..random.below(3)).map(|_| random.text()).collect(),
        };
        Row {
            n: if self.below(60) == 0 { self.of(&[i64::MAX, i64::MIN]) } else { self.below(100) as i64 },
            k: self.maybe(|random| random.of(&[-1, 0, 1, 2, 256, i64::MIN])),
            x: self.float(),
            s: self.maybe(Self::text),
            at: Timestamp::UNIX_EPOCH + TimeDelta::seconds(self.below(40) as i64 - 10),
            price: Decimal::new(self.of(&[0, 1, -250, 1999, i64::MAX / 1000]), 2),
            place: self.maybe(place),
        }
    }

    fn table(&mut self) -> Table<Row> {
        let rows = self.of(&[0, 1, 2, 7, 20, 20, 45, 45]);
        steps::same((0..rows).map(|_| self.row()).collect::<Vec<_>>())
    }
}

/// So many steps in a row, each of which moves the rows.
pub fn chain(steps: u64) -> Table<Row> {
    let rows: Vec<_> = (0..20).map(|seed| Random(seed).row()).collect();
    (0..steps).fold(steps::same(rows), |rows, _| steps::numbered(rows))
}

/// The plan of this seed, and the names of its steps.
pub fn plan(seed: u64) -> (Table<Row>, Vec<&'static str>) {
    let mut random = Random(seed);
    let (mut flows, mut names) = (vec![random.table(), random.table()], Vec::new());
    for _ in 0..=random.below(5) {
        let last = flows[flows.len() - 1].clone();
        let (name, flow) = if random.below(3) == 0 {
            let ((name, step), other) = (random.of(BINARY), random.of(&flows));
            let flow = if random.below(2) == 0 { step(last, other) } else { step(other, last) };
            (name, steps::bounded(flow))
        } else {
            let (name, step) = random.of(UNARY);
            (name, step(last))
        };
        flows.push(flow);
        names.push(name);
    }
    (flows.pop().expect("there is a flow"), names)
}
