//! A topic that lives for one run.

use std::time::{Duration, Instant};

use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication, TopicResult};
use rdkafka::error::{KafkaError, KafkaResult};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rdkafka::types::RDKafkaErrorCode;

use super::client::{Client, Context, PATIENCE};
use crate::Failure;
use crate::delta::RUNTIME;
use crate::program::complain;

const PAUSE: Duration = Duration::from_millis(10);

/// It is deleted when this is dropped.
pub struct ScratchTopic<'a> {
    pub name: String,
    partitions: usize,
    client: &'a Client,
    admin: AdminClient<Context>,
    is_ours: bool,
}

fn options() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(PATIENCE)).operation_timeout(Some(PATIENCE))
}

fn outcome(results: KafkaResult<Vec<TopicResult>>) -> KafkaResult<()> {
    results?.into_iter().try_for_each(|result| result.map(drop).map_err(|(_, code)| KafkaError::AdminOp(code)))
}

impl<'a> ScratchTopic<'a> {
    pub fn create(client: &'a Client, name: String, partitions: usize) -> Result<Self, Failure> {
        let failed = |cause: &dyn std::fmt::Display| client.failure("cannot create a topic", cause);
        if client.partitions(&name)?.is_some() {
            return Err(failed(&format!("`{name}` exists")));
        }
        let mut topic = Self { name, partitions, client, admin: client.make()?, is_ours: false };
        // The broker's own number of replicas.
        let new = NewTopic::new(&topic.name, partitions as i32, TopicReplication::Fixed(-1));
        let created = outcome(RUNTIME.block_on(topic.admin.create_topics([&new], &options())));
        // Unless the broker has refused, the topic may be there.
        topic.is_ours = !matches!(created, Err(KafkaError::AdminOp(code)) if !is_time_out(code));
        created.map_err(|error| failed(&error))?;
        let start = Instant::now();
        while client.partitions(&topic.name)? != Some(partitions) {
            if start.elapsed() > PATIENCE {
                return Err(failed(&"it did not appear"));
            }
            std::thread::sleep(PAUSE);
        }
        Ok(topic)
    }

    /// Deals `messages` out to the partitions in turn. `check` is called meanwhile, and its error ends the sending.
    pub fn fill(&self, messages: &[Vec<u8>], check: &dyn Fn() -> Result<(), Failure>) -> Result<(), Failure> {
        let failed = |cause: &dyn std::fmt::Display| self.client.failure("cannot send the cases", cause);
        let producer: BaseProducer<Context> = self.client.make()?;
        let wait = || {
            producer.poll(PAUSE);
            self.client.undelivered().map_or_else(check, |error| Err(failed(&error)))
        };
        for (number, message) in messages.iter().enumerate() {
            let partition = (number % self.partitions) as i32;
            while let Err((error, _)) =
                producer.send(BaseRecord::<(), _>::to(&self.name).payload(message).partition(partition))
            {
                match error.rdkafka_error_code() {
                    Some(RDKafkaErrorCode::QueueFull) => wait()?,
                    _ => return Err(failed(&format!("case {}: {error}", number + 1))),
                }
            }
        }
        while producer.in_flight_count() > 0 {
            wait()?;
        }
        let mut held = 0;
        for partition in 0..self.partitions {
            held += self.client.extent(&self.name, partition)?.1;
        }
        if held != messages.len() as i64 {
            return Err(failed(&format!("{} were sent, and the broker says that it has {held}", messages.len())));
        }
        Ok(())
    }
}

fn is_time_out(code: RDKafkaErrorCode) -> bool {
    matches!(code, RDKafkaErrorCode::OperationTimedOut | RDKafkaErrorCode::RequestTimedOut)
}

impl Drop for ScratchTopic<'_> {
    fn drop(&mut self) {
        if self.is_ours
            && let Err(error) = outcome(RUNTIME.block_on(self.admin.delete_topics(&[&self.name], &options())))
        {
            complain(
                "warning",
                &self.client.failure(&format!("the topic `{}` may be left", self.name), &error).to_string(),
            );
        }
    }
}
