//! Client settings, and errors that give no secret of theirs away.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clap::{Arg, ArgMatches, value_parser};
use pipeline_test::job::harmless;
use rdkafka::config::{FromClientConfigAndContext, RDKafkaLogLevel};
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};
use rdkafka::error::KafkaError;
use rdkafka::producer::{DeliveryResult, ProducerContext};
use rdkafka::types::RDKafkaConfRes;
use rdkafka::{ClientConfig, ClientContext};

use crate::Failure;

/// How long a broker has to answer.
pub const PATIENCE: Duration = Duration::from_secs(5);

/// The file may change these.
const USUAL: [(&str, &str); 6] = [
    ("group.id", "pipeline-test"),
    ("fetch.wait.max.ms", "100"),
    ("fetch.queue.backoff.ms", "5"),
    // For each partition.
    ("queued.max.messages.kbytes", "4096"),
    // A retry must not put the cases in another order.
    ("max.in.flight", "1"),
    ("message.timeout.ms", "10000"),
];

/// No row is lost or doubled only with these.
const FIXED: [(&str, &str); 4] = [
    ("enable.auto.commit", "false"),
    ("enable.partition.eof", "true"),
    ("auto.offset.reset", "error"),
    ("allow.auto.create.topics", "false"),
];

/// Parts of the name of a setting whose value is secret.
const SECRET: [&str; 6] = ["password", "passphrase", "secret", "key.pem", "oauthbearer.config", "extensions"];

/// librdkafka's settings, from the file of `--kafka-config`.
#[derive(Clone, Default)]
pub struct Settings(Vec<(String, String)>);

impl Settings {
    pub fn option() -> Arg {
        let option = Arg::new("kafka-config").long("kafka-config").value_name("FILE");
        let help = "Settings of the Kafka client, such as SASL and TLS: a `name=value` of librdkafka on each line";
        option.value_parser(value_parser!(std::path::PathBuf)).help(help)
    }

    pub fn given(matches: &ArgMatches) -> Result<Self, Failure> {
        matches.get_one::<std::path::PathBuf>("kafka-config").map_or(Ok(Self::default()), |path| Self::read(path))
    }

    /// Its errors quote nothing but the names that librdkafka knows, since any other text may be a secret.
    fn read(path: &Path) -> Result<Self, Failure> {
        let text = std::fs::read_to_string(path).map_err(|cause| Failure::at(path, cause))?;
        let mut settings = Vec::new();
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        for (number, line) in (1..).zip(lines.map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let refuse = |problem: &str| Failure::at(path, format!("line {number} {problem}"));
            let (name, value) = line.split_once('=').ok_or_else(|| refuse("is no `name=value`"))?;
            let (name, value) = (name.trim(), value.trim());
            if name == "sasl.jaas.config" {
                return Err(refuse("is for Java's client; write `sasl.username` and `sasl.password`"));
            }
            match ClientConfig::new().set(name, value).create_native_config() {
                Ok(_) => settings.push((name.into(), value.into())),
                Err(KafkaError::ClientConfig(RDKafkaConfRes::RD_KAFKA_CONF_INVALID, ..)) => {
                    return Err(refuse(&format!("has a value that `{name}` does not take in this build")));
                }
                Err(_) => return Err(refuse("names no setting of librdkafka")),
            }
        }
        Ok(Self(settings))
    }

    /// `text` without any secret of these settings.
    pub fn redacted(&self, text: &str) -> String {
        let is_secret = |name: &str| SECRET.iter().any(|part| name.contains(part));
        let secrets = self.0.iter().filter(|(name, value)| is_secret(name) && !value.is_empty());
        let mut secrets: Vec<_> = secrets.map(|(_, value)| value).collect();
        // One may be a part of another.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.iter().fold(text.into(), |text, secret| text.replace(*secret, "[hidden]"))
    }
}

/// Keeps a client's last complaint, which says more than the error that follows it. The rest of its log is dropped.
#[derive(Clone, Default)]
pub struct Context(Arc<Mutex<Complaints>>);

#[derive(Default)]
struct Complaints {
    last: Option<String>,
    undelivered: Option<KafkaError>,
}

impl Context {
    fn complaints(&self) -> std::sync::MutexGuard<'_, Complaints> {
        self.0.lock().expect("nothing panics while it holds the lock")
    }
}

impl ClientContext for Context {
    fn log(&self, _: RDKafkaLogLevel, facility: &str, message: &str) {
        if facility == "FAIL" {
            self.complaints().last = Some(message.split_once("]: ").map_or(message, |(_thread, rest)| rest).into());
        }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        use rdkafka::types::RDKafkaErrorCode::{AllBrokersDown, PartitionEOF};
        if !matches!(error.rdkafka_error_code(), Some(AllBrokersDown | PartitionEOF)) {
            self.complaints().last = Some(reason.into());
        }
    }
}

impl ConsumerContext for Context {}

impl ProducerContext for Context {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        if let Err((error, _)) = result {
            self.complaints().undelivered = Some(error.clone());
        }
    }
}

/// A connection that asks the brokers about topics, and makes other clients for them.
pub struct Client {
    brokers: String,
    settings: Settings,
    config: ClientConfig,
    context: Context,
    /// Its own, so that no question waits behind a fetch.
    pub(super) asker: Option<BaseConsumer<Context>>,
}

impl Client {
    pub fn new(brokers: &str, settings: &Settings) -> Result<Self, Failure> {
        let mut config = ClientConfig::new();
        let own = settings.0.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in USUAL.into_iter().chain(own).chain(FIXED) {
            config.set(name, value);
        }
        // Other names for what is set here, of which librdkafka would take any.
        config.remove("metadata.broker.list").remove("auto.commit.enable").set("bootstrap.servers", brokers);
        config.set_log_level(RDKafkaLogLevel::Info);
        let (brokers, settings) = (brokers.into(), settings.clone());
        let mut client = Self { brokers, settings, config, context: Context::default(), asker: None };
        client.asker = Some(client.make()?);
        Ok(client)
    }

    pub(super) fn make<T: FromClientConfigAndContext<Context>>(&self) -> Result<T, Failure> {
        self.config
            .create_with_context(self.context.clone())
            .map_err(|error| self.failure("cannot make a client", &error))
    }

    pub(super) fn asker(&self) -> &BaseConsumer<Context> {
        self.asker.as_ref().expect("it is made with the client")
    }

    pub(super) fn undelivered(&self) -> Option<KafkaError> {
        self.context.complaints().undelivered.take()
    }

    pub(super) fn failure(&self, what: &str, cause: &dyn std::fmt::Display) -> Failure {
        // Complaints reach the context only when the client is polled.
        self.asker.iter().for_each(|asker| (0..1000).for_each(|_| drop(asker.poll(Duration::ZERO))));
        let reason = self.context.complaints().last.take().map(|reason| format!("; {reason}")).unwrap_or_default();
        Failure::Run(harmless(&self.settings.redacted(&format!("{}: {what}: {cause}{reason}", self.brokers))))
    }

    /// How many partitions `topic` has, if it exists.
    pub(super) fn partitions(&self, topic: &str) -> Result<Option<usize>, Failure> {
        use rdkafka::types::RDKafkaErrorCode::{self, LeaderNotAvailable, UnknownTopicOrPartition};
        let metadata = self.asker().fetch_metadata(Some(topic), PATIENCE);
        let metadata = metadata.map_err(|error| self.failure("cannot reach the broker", &error))?;
        let Some(found) = metadata.topics().first() else { return Ok(None) };
        match found.error().map(RDKafkaErrorCode::from) {
            None => Ok(Some(found.partitions().len()).filter(|&count| count > 0)),
            Some(UnknownTopicOrPartition | LeaderNotAvailable) => Ok(None),
            Some(error) => Err(self.failure(&format!("cannot look at the topic `{topic}`"), &error)),
        }
    }

    /// The offset of the first message that a partition still has, and that of its next.
    pub(super) fn extent(&self, topic: &str, partition: usize) -> Result<(i64, i64), Failure> {
        let extent = self.asker().fetch_watermarks(topic, partition as i32, PATIENCE);
        extent.map_err(|error| self.failure(&format!("cannot get the offsets of `{topic}`"), &error))
    }
}
