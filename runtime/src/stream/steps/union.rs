//! The rows of two inputs as they come, with the lesser of their watermarks.

use crate::columns::{Batch, Field};
use crate::plan::Error;
use crate::stream::codec::{Durable, Loader, Saver};
use crate::stream::operator::{Chunk, Operator, advance};
use crate::stream::time::{START, Time};

pub struct Union<'a> {
    fields: &'a [Field],
    watermarks: [Time; 2],
}

impl<'a> Union<'a> {
    pub fn new(fields: &'a [Field]) -> Self {
        Self { fields, watermarks: [START; 2] }
    }
}

impl Operator for Union<'_> {
    fn push(&mut self, inputs: &[&Chunk]) -> Result<Chunk, Error> {
        let of_side = |side: usize| inputs[side].marks.iter().map(move |&(tick, time)| (tick, side, time));
        let mut moves: Vec<_> = of_side(0).chain(of_side(1)).collect();
        moves.sort();
        let (mut least, mut marks) = (self.watermarks[0].min(self.watermarks[1]), Vec::new());
        for (tick, side, time) in moves {
            self.watermarks[side] = time;
            advance(&mut least, &mut marks, tick, time.min(self.watermarks[1 - side]));
        }
        let batch = Batch::concat(self.fields, &[inputs[0].batch.clone(), inputs[1].batch.clone()]);
        Ok(Chunk { batch, ticks: [&inputs[0].ticks[..], &inputs[1].ticks].concat(), marks }.sorted())
    }
}

impl Durable for Union<'_> {
    fn save(&self, saver: &mut Saver) {
        self.watermarks.iter().for_each(|&watermark| saver.number(watermark));
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        self.watermarks = [loader.number()?, loader.number()?];
        Some(())
    }
}
