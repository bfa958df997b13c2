//! Reads the partitions of a topic from known offsets, each at its own pace.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rdkafka::consumer::base_consumer::PartitionQueue;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::KafkaError;
use rdkafka::{Message as _, Offset, TopicPartitionList};

use super::client::{Client, Context, PATIENCE};
use crate::Failure;

/// A block ends at either. The same backlog is so cut into the same blocks on every run.
const BLOCK_MESSAGES: usize = 4096;
const BLOCK_BYTES: usize = 4 << 20;

/// How long the other partitions wait for a block of one that has a backlog.
const BLOCK_WAIT: Duration = Duration::from_secs(1);

/// For so many surveys, which are at least a second apart, a broker may withhold the messages that it has.
const MOST_SILENT_SURVEYS: u32 = 20;

pub struct Message {
    pub offset: i64,
    /// `None` for a tombstone.
    pub value: Option<Vec<u8>>,
}

pub struct Partition {
    queue: PartitionQueue<Context>,
    /// The offset after the last message that has been dealt with.
    pub next: i64,
    pub end_at_start: i64,
    block: Vec<Message>,
    block_bytes: usize,
    /// Since when a full block has been awaited.
    backlog_since: Option<Instant>,
    /// Whether the broker has said that there is no message after those received.
    is_at_end: bool,
    /// Where the broker says that it ends, and since when it has said so.
    quiet: Option<(i64, Instant)>,
    pub is_idle: bool,
    /// How many surveys in a row have found it short of its end, with no message received.
    silent_surveys: u32,
}

impl Partition {
    fn is_full(&self) -> bool {
        self.block.len() >= BLOCK_MESSAGES || self.block_bytes >= BLOCK_BYTES
    }

    fn receive(&mut self) -> Result<(), KafkaError> {
        while !self.is_full() {
            match self.queue.poll(Duration::ZERO) {
                None => break,
                Some(Ok(message)) => {
                    self.block_bytes += message.payload_len();
                    self.block.push(Message { offset: message.offset(), value: message.payload().map(<[u8]>::to_vec) });
                    (self.is_at_end, self.quiet, self.is_idle, self.silent_surveys) = (false, None, false, 0);
                }
                Some(Err(KafkaError::PartitionEOF(_))) => {
                    (self.is_at_end, self.backlog_since, self.quiet) = (true, None, None)
                }
                Some(Err(error)) => return Err(error),
            }
        }
        if !self.is_full() {
            self.backlog_since.take_if(|since| since.elapsed() > BLOCK_WAIT);
        }
        Ok(())
    }

    /// Takes note of where the broker says that it ends, if it was asked and has answered.
    fn survey(&mut self, end: Option<i64>, idle: Duration) {
        // The end has moved, and nothing has arrived to say so.
        self.is_at_end &= self.quiet.is_none_or(|(before, _)| end.is_none_or(|end| end <= before));
        let since = self.quiet.filter(|quiet| Some(quiet.0) == end).map_or_else(Instant::now, |quiet| quiet.1);
        self.quiet = end.filter(|_| self.is_at_end).map(|end| (end, since));
        self.is_idle = self.quiet.is_some() && since.elapsed() >= idle;
        let is_silent = !self.is_at_end && self.block.is_empty();
        self.silent_surveys = if is_silent { self.silent_surveys + 1 } else { 0 };
    }

    /// Whether it has messages, or is about to.
    pub fn has_more(&self) -> bool {
        self.backlog_since.is_some() || !self.block.is_empty()
    }

    pub fn has_block(&self) -> bool {
        self.is_full() || (self.backlog_since.is_none() && !self.block.is_empty())
    }

    pub fn take_block(&mut self) -> Vec<Message> {
        self.backlog_since = (self.is_full() && !self.is_at_end).then(Instant::now);
        self.block_bytes = 0;
        std::mem::take(&mut self.block)
    }

    pub fn is_caught_up(&self) -> bool {
        self.is_at_end && self.block.is_empty()
    }
}

pub struct Topic {
    pub name: String,
    pub partitions: Vec<Partition>,
    consumer: Arc<BaseConsumer<Context>>,
    client: Client,
}

impl Topic {
    /// `offsets` say where the first partitions go on. The others start at their oldest message.
    pub fn open(client: Client, name: &str, offsets: &[i64]) -> Result<Self, Failure> {
        let mut topic = Self { name: name.into(), partitions: Vec::new(), consumer: Arc::new(client.make()?), client };
        topic.add_partitions(offsets)?;
        Ok(topic)
    }

    fn add_partitions(&mut self, offsets: &[i64]) -> Result<(), Failure> {
        let Self { name, partitions, consumer, client } = self;
        let refuse = |problem: &str| client.failure(&format!("cannot read `{name}`"), &problem);
        let count = client.partitions(name)?.ok_or_else(|| refuse("there is no such topic"))?;
        if count < offsets.len() {
            return Err(refuse(&format!("the checkpoint has {} partitions, and the topic {count}", offsets.len())));
        }
        let mut assigned = TopicPartitionList::new();
        for number in partitions.len()..count {
            let (first, end) = client.extent(name, number)?;
            let next = offsets.get(number).copied().unwrap_or(first);
            if next < first || next > end {
                let cause = if next < first { "messages were deleted unread" } else { "the topic was made anew" };
                let holds = format!("the checkpoint is at offset {next}, but the broker has {first} to {end}");
                return Err(refuse(&format!("in partition {number} {holds}, so {cause}")));
            }
            assigned.add_partition_offset(name, number as i32, Offset::Offset(next)).expect("it is not negative");
            // Before it is assigned, so that no message of it reaches the common queue.
            let queue = consumer.split_partition_queue(name, number as i32).expect("a consumer has such queues");
            let (block, backlog_since) = (Vec::new(), Some(Instant::now()));
            let (is_at_end, quiet, is_idle) = (false, None, false);
            partitions.push(Partition {
                queue,
                next,
                end_at_start: end,
                block,
                block_bytes: 0,
                backlog_since,
                is_at_end,
                quiet,
                is_idle,
                silent_surveys: 0,
            });
        }
        if assigned.count() > 0 {
            consumer.incremental_assign(&assigned).map_err(|error| refuse(&error.to_string()))?;
        }
        Ok(())
    }

    /// Takes in what has arrived, with no wait.
    pub fn receive(&mut self) -> Result<(), Failure> {
        let Self { name, partitions, consumer, client } = self;
        while let Some(event) = consumer.poll(Duration::ZERO) {
            match event {
                Ok(_) => unreachable!("each partition has a queue of its own"),
                Err(error @ KafkaError::MessageConsumptionFatal(_)) => {
                    return Err(client.failure("cannot go on", &error));
                }
                // librdkafka connects again by itself, and `survey` tells if that fails.
                Err(_) => {}
            }
        }
        for (number, partition) in partitions.iter_mut().enumerate() {
            let failed = |error| client.failure(&format!("cannot read partition {number} of `{name}`"), &error);
            partition.receive().map_err(failed)?;
        }
        Ok(())
    }

    /// Asks the broker for new partitions, and which have had no message for as long as `idle`. Silence alone does not
    /// show that, since a lost connection is silent too.
    pub fn survey(&mut self, idle: Duration) -> Result<(), Failure> {
        let ends = self.add_partitions(&[]).and_then(|()| self.ends());
        for (number, partition) in self.partitions.iter_mut().enumerate() {
            let end = ends.as_ref().ok().and_then(|ends| ends.find_partition(&self.name, number as i32));
            partition.survey(end.and_then(|end| end.offset().to_raw()).filter(|&end| end >= 0), idle);
        }
        ends?;
        // librdkafka tries a failed fetch again for ever, and says nothing.
        let Some(number) = self.partitions.iter().position(|it| it.silent_surveys > MOST_SILENT_SURVEYS) else {
            return Ok(());
        };
        let cause = format!("the broker answers, but sends no message from offset {}", self.partitions[number].next);
        Err(self.client.failure(&format!("cannot read partition {number} of `{}`", self.name), &cause))
    }

    /// Where each partition that is caught up ends.
    fn ends(&self) -> Result<TopicPartitionList, Failure> {
        let mut asked = TopicPartitionList::new();
        for (number, _) in self.partitions.iter().enumerate().filter(|(_, partition)| partition.is_caught_up()) {
            asked.add_partition_offset(&self.name, number as i32, Offset::End).expect("the end is an offset");
        }
        if asked.count() == 0 {
            return Ok(asked);
        }
        let ends = self.client.asker().offsets_for_times(asked, PATIENCE);
        ends.map_err(|error| self.client.failure(&format!("cannot get the offsets of `{}`", self.name), &error))
    }
}
