//! The loop of a streaming job.

use std::time::{Duration, Instant};

use pipeline_test::job::{Codec, Plan, Unfit, harmless};

use super::checkpoint::{Checkpoint, Store};
use super::dead_letters;
use super::outlet::Outlet;
use crate::kafka::{Message, Topic};
use crate::program::complain;
use crate::{Failure, signals};

const PAUSE: Duration = Duration::from_millis(2);
const SURVEY_EVERY: Duration = Duration::from_secs(1);

/// A commit waits for at least so many times as long as the last one took, so that a large state leaves time to read.
const COMMIT_SPACING: u32 = 4;

pub struct Pace {
    pub commit_every: Duration,
    pub idle: Duration,
    /// Whether the job ends once it has caught up, and whether it then closes its windows.
    pub stops: bool,
    pub closes: bool,
}

pub struct Inlet<'a> {
    pub topic: Topic,
    pub source: &'a Plan,
    pub codec: Box<dyn Codec>,
    /// Which partitions the plans take to be idle.
    pub told_idle: Vec<bool>,
}

pub struct Job<'a> {
    inlets: Vec<Inlet<'a>>,
    /// The last is that of the dead letters.
    outlets: Vec<Outlet<'a>>,
    letters: &'a Plan,
    store: Store,
    saved: Checkpoint,
    pace: Pace,
    /// Whether anything has happened since the last commit.
    has_news: bool,
    /// How many blocks have been read.
    turns: usize,
}

impl<'a> Job<'a> {
    pub fn new(
        inlets: Vec<Inlet<'a>>,
        outlets: Vec<Outlet<'a>>,
        letters: &'a Plan,
        store: Store,
        saved: Checkpoint,
        pace: Pace,
    ) -> Self {
        Self { inlets, outlets, letters, store, has_news: saved.number == 0, saved, pace, turns: 0 }
    }

    pub fn run(mut self) -> Result<(), Failure> {
        let is_stopped = signals::watch()?;
        self.outlets.iter_mut().try_for_each(|outlet| outlet.pay(&self.saved))?;
        if self.saved.is_closed {
            let problem = "the job has closed its windows for good, so it cannot read more";
            return if self.pace.closes {
                self.check_nothing_is_new(problem)
            } else {
                Err(Failure::at(&self.store.path, problem))
            };
        }
        let (mut next_commit, mut next_survey) = (Instant::now(), Instant::now() + SURVEY_EVERY);
        let mut is_cut_off = false;
        while !is_stopped() {
            if Instant::now() >= next_survey {
                is_cut_off = self.survey(is_cut_off)?;
                next_survey = Instant::now() + SURVEY_EVERY;
            }
            self.receive()?;
            match self.next_partition() {
                Some((inlet, partition)) => self.read_block(inlet, partition)?,
                None if self.pace.stops && self.is_caught_up() => return self.finish(),
                None => std::thread::sleep(PAUSE),
            }
            if Instant::now() >= next_commit && self.has_news {
                let start = Instant::now();
                self.commit()?;
                next_commit = Instant::now() + self.pace.commit_every.max(start.elapsed() * COMMIT_SPACING);
            }
        }
        self.commit()?;
        if self.pace.stops { Err(Failure::Run("the job was stopped before the end".into())) } else { Ok(()) }
    }

    fn is_caught_up(&self) -> bool {
        self.inlets.iter().flat_map(|inlet| &inlet.topic.partitions).all(|partition| partition.is_caught_up())
    }

    /// Lets a job that was stopped just after it closed be run again.
    fn check_nothing_is_new(&self, problem: &str) -> Result<(), Failure> {
        let has_more = self.inlets.iter().flat_map(|inlet| &inlet.topic.partitions).any(|it| it.next < it.end_at_start);
        if has_more { Err(Failure::at(&self.store.path, problem)) } else { Ok(()) }
    }

    /// Whether a broker is out of reach, or withholds messages. A job with no end waits for it.
    fn survey(&mut self, was_cut_off: bool) -> Result<bool, Failure> {
        let surveys: Vec<_> = self.inlets.iter_mut().map(|inlet| inlet.topic.survey(self.pace.idle)).collect();
        let Some(failure) = surveys.into_iter().find_map(Result::err) else { return Ok(false) };
        if self.pace.stops {
            return Err(failure);
        }
        if !was_cut_off {
            complain("warning", &format!("{failure}; the job keeps trying"));
        }
        Ok(true)
    }

    fn receive(&mut self) -> Result<(), Failure> {
        for Inlet { topic, source, told_idle, .. } in &mut self.inlets {
            topic.receive()?;
            let idle = || topic.partitions.iter().map(|partition| partition.is_idle);
            if !idle().eq(told_idle.iter().copied()) {
                self.has_news |= !told_idle.is_empty();
                *told_idle = idle().collect();
                self.outlets.iter_mut().try_for_each(|outlet| outlet.running.set_idle(source, told_idle))?;
            }
        }
        Ok(())
    }

    /// The partition that is furthest behind in event time goes first, so that no other runs ahead and fills the state.
    fn next_partition(&mut self) -> Option<(usize, usize)> {
        let (mut untimed, mut earliest) = (Vec::new(), None);
        for (inlet, Inlet { topic, source, .. }) in self.inlets.iter().enumerate() {
            for (number, partition) in topic.partitions.iter().enumerate().filter(|(_, it)| it.has_more()) {
                match self.outlets.iter_mut().filter_map(|outlet| outlet.running.latest(source, number)).min() {
                    Some(time) => earliest = earliest.into_iter().chain([(time, inlet, number)]).min(),
                    None => untimed.extend(partition.has_block().then_some((inlet, number))),
                }
            }
        }
        let earliest = earliest.map(|(_, inlet, number)| (inlet, number));
        untimed.extend(earliest.filter(|&(inlet, number)| self.inlets[inlet].topic.partitions[number].has_block()));
        untimed.get(self.turns.checked_rem(untimed.len())?).copied()
    }

    fn read_block(&mut self, inlet: usize, partition: usize) -> Result<(), Failure> {
        self.turns += 1;
        let block = self.inlets[inlet].topic.partitions[partition].take_block();
        self.read(inlet, partition, &block)
    }

    /// Messages that do not decode together are tried in halves.
    fn read(&mut self, inlet: usize, partition: usize, messages: &[Message]) -> Result<(), Failure> {
        let Inlet { topic, source, codec, .. } = &self.inlets[inlet];
        let values: Option<Vec<_>> = messages.iter().map(|message| message.value.as_deref()).collect();
        let rows = values.ok_or_else(|| Unfit("it has no value".into())).and_then(|values| codec.decode(&values));
        let (first, last) = (messages[0].offset, messages[messages.len() - 1].offset);
        let place = format!("`{}`, partition {partition}", topic.name);
        let letters = self.outlets.last_mut().expect("the dead letters are a result");
        match (rows, messages) {
            (Ok(rows), _) => {
                let sent = self.outlets.iter_mut().try_for_each(|outlet| outlet.running.send(source, partition, &rows));
                sent.map_err(|error| Failure::Run(format!("{error}\n\n  in {place}, offsets {first} to {last}")))?;
            }
            (Err(Unfit(reason)), [message]) if letters.has_table() => {
                let row = dead_letters::row(self.letters, &topic.name, partition, message, &reason);
                letters.running.send(self.letters, 0, &row)?;
            }
            (Err(Unfit(reason)), [_]) => {
                self.commit()?;
                let fix = "to set such messages aside, give --dead-letter delta://PATH";
                return Err(Failure::Run(harmless(&format!("{place}, offset {first}: {reason}\n  {fix}"))));
            }
            (Err(_), _) => {
                let (earlier, later) = messages.split_at(messages.len() / 2);
                return self.read(inlet, partition, earlier).and_then(|()| self.read(inlet, partition, later));
            }
        }
        (self.inlets[inlet].topic.partitions[partition].next, self.has_news) = (last + 1, true);
        Ok(())
    }

    fn finish(mut self) -> Result<(), Failure> {
        if self.pace.closes {
            for Inlet { source, .. } in &self.inlets {
                self.outlets.iter_mut().try_for_each(|outlet| outlet.running.close(source))?;
            }
            (self.saved.is_closed, self.has_news) = (true, true);
        }
        self.commit()
    }

    fn commit(&mut self) -> Result<(), Failure> {
        if !std::mem::take(&mut self.has_news) {
            return Ok(());
        }
        self.saved.number += 1;
        for (position, inlet) in self.saved.topics.iter_mut().zip(&self.inlets) {
            position.offsets = inlet.topic.partitions.iter().map(|partition| partition.next).collect();
        }
        for (outlet, progress) in self.outlets.iter_mut().zip(&mut self.saved.results) {
            outlet.prepare(progress, self.saved.number)?;
        }
        self.store.save(&self.saved)?;
        self.outlets.iter_mut().try_for_each(|outlet| outlet.pay(&self.saved))
    }
}
