//! Whether rows stand in the expected order. The actual rows come in runs of ties, within which any order will do.

use super::Comparison;

impl Comparison<'_> {
    /// For tables of equal length: the first expected row that is not in its run, and the actual row in its place.
    /// `run_ends` has the row at which each run ends.
    pub fn first_out_of_place(&self, run_ends: &[usize]) -> Option<(usize, usize)> {
        let mut start = 0;
        for &end in run_ends {
            if let Err(matching) = self.find_among(start..end, start..end) {
                return matching.missing().zip(matching.extra()).next();
            }
            start = end;
        }
        None
    }

    /// How many of the expected rows, from the first, are among the actual rows in the same order.
    pub fn found_in_order(&self, run_ends: &[usize]) -> usize {
        let (mut found, mut start) = (0, 0);
        for &end in run_ends {
            // It never hurts to take as many rows from a run as it has. Doubling and halving finds how many that is.
            let most = (self.expected_rows - found).min(end - start);
            let fits = |count: usize| match count {
                1 => (start..end).any(|row| self.rows_match(found, row)),
                _ => count <= most && self.find_among(found..found + count, start..end).is_ok(),
            };
            if most > 0 && fits(1) {
                let mut count = 1;
                while fits(count * 2) {
                    count *= 2;
                }
                let mut step = count / 2;
                while step > 0 {
                    count += if fits(count + step) { step } else { 0 };
                    step /= 2;
                }
                found += count;
            }
            start = end;
        }
        found
    }
}
