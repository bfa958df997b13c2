use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use pipeline_test::prelude::*;
use pipeline_test_job::Delta;
use rdkafka::ClientConfig;
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(60);

pub fn broker() -> String {
    std::env::var("BROKER").expect("BROKER is the address of a broker; see examples/ad-billing/with-broker")
}

fn client(broker: &str) -> ClientConfig {
    let mut config = ClientConfig::new();
    // Tansu's memory store needs the second.
    config
        .set("bootstrap.servers", broker)
        .set("batch.num.messages", "1")
        .set("max.in.flight", "1")
        .set("linger.ms", "0");
    config
}

pub fn topic_names() -> Vec<String> {
    let producer: BaseProducer = client(&broker()).create().unwrap();
    producer.client().fetch_metadata(None, PATIENCE).unwrap().topics().iter().map(|topic| topic.name().into()).collect()
}

pub struct Topic {
    pub url: String,
    name: String,
    producer: BaseProducer,
}

impl Topic {
    pub fn new(partitions: i32) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Self::on(
            &broker(),
            format!("test-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed)),
            partitions,
        )
    }

    pub fn on(broker: &str, name: String, partitions: i32) -> Self {
        let admin: AdminClient<_> = client(broker).create().unwrap();
        let new = NewTopic::new(&name, partitions, TopicReplication::Fixed(1));
        let created = admin.create_topics([&new], &AdminOptions::new());
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(created).unwrap().remove(0).unwrap();
        Self { url: format!("kafka://{broker}/{name}"), name, producer: client(broker).create().unwrap() }
    }

    pub fn send(&self, partition: i32, messages: impl IntoIterator<Item = impl AsRef<[u8]>>) -> &Self {
        for message in messages {
            self.producer
                .send(BaseRecord::<(), _>::to(&self.name).partition(partition).payload(message.as_ref()))
                .unwrap();
        }
        // `flush` would wait in steps of 100 ms.
        while self.producer.in_flight_count() > 0 {
            self.producer.poll(Duration::from_millis(1));
        }
        self
    }
}

pub fn ids(ids: impl IntoIterator<Item = i64>) -> Vec<String> {
    ids.into_iter().map(|id| format!(r#"{{"id":{id}}}"#)).collect()
}

/// A click so many seconds into 2027.
pub fn click(second: i64, user: &str) -> String {
    format!(r#"{{"at":"{}","user":"{user}"}}"#, time(second))
}

pub fn time(second: i64) -> Timestamp {
    "2027-01-01T00:00:00Z".parse::<Timestamp>().unwrap() + TimeDelta::seconds(second)
}

#[derive(Schema, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id {
    pub id: i64,
}

#[derive(Schema, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count {
    pub window_start: Timestamp,
    pub user: String,
    pub n: i64,
}

pub fn count(minute: i64, user: &str, n: i64) -> Count {
    Count { window_start: time(60 * minute), user: user.into(), n }
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never came about");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A process that is killed when this is dropped.
pub struct Running(Option<Child>);

impl Running {
    pub fn of(command: &mut Command) -> Self {
        Self(Some(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    pub fn ending(mut self) -> (Option<i32>, String, String) {
        wait_until(|| self.0.as_mut().unwrap().try_wait().unwrap().is_some());
        let Output { status, stdout, stderr } = self.0.take().unwrap().wait_with_output().unwrap();
        (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    pub fn signalled(self, signal: Signal) -> (Option<i32>, String, String) {
        kill_process(Pid::from_child(self.0.as_ref().unwrap()), signal).unwrap();
        self.ending()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }
}

/// A scratch folder, in which programs run. Its `tmp` is their temporary folder.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap()).with("kafka.properties", "batch.num.messages=1\n");
        fs::create_dir(folder.path("tmp")).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, text: &str) -> Self {
        fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The sorted rows of a Delta table, or none if it is not there yet.
    pub fn rows<R: Schema + Ord>(&self, table: &str) -> Vec<R> {
        let is_there = self.path(table).join("_delta_log/00000000000000000000.json").exists();
        let mut rows = if is_there { Delta::new(self.path(table)).rows().unwrap() } else { Vec::new() };
        rows.sort();
        rows
    }

    pub fn ids(&self, table: &str) -> Vec<i64> {
        self.rows(table).into_iter().map(|Id { id }| id).collect()
    }

    /// Starts a shell's command line, in which `job NAME …` replaces the shell with the program of that name.
    /// `$DATA` is the folder of the tests' files.
    pub fn start(&self, line: &str) -> Running {
        let script = format!("job() {{ export PROGRAM=$1; shift; exec \"$JOB\" \"$@\"; }}; {line}");
        let mut shell = Command::new("bash");
        shell.args(["-c", &script]).current_dir(self.path("")).env("TMPDIR", self.path("tmp"));
        shell.env("PYTHONWARNINGS", "ignore::DeprecationWarning");
        shell
            .env("JOB", env!("CARGO_BIN_EXE_e2e-streams"))
            .env("DATA", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data"));
        Running::of(&mut shell)
    }

    /// What the line prints. It must succeed, and say nothing on standard error.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let (code, stdout, stderr) = self.start(line).ending();
        assert_eq!((code, stderr.as_str()), (Some(0), ""), "{line}");
        stdout
    }

    /// The line must fail with `code`, and its message, which this gives, must have each of `parts`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, parts: &[&str]) -> String {
        let (found, _, stderr) = self.start(line).ending();
        assert_eq!(found, Some(code), "{line}: {stderr}");
        for part in parts {
            assert!(stderr.contains(part), "{line}: no {part:?} in: {stderr}");
        }
        stderr
    }
}

pub fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

/// A broker of its own, on files in `folder`.
pub fn tansu(folder: &Folder, address: &str) -> Running {
    let url = format!("tcp://{address}");
    let mut command = Command::new("tansu");
    command.args(["broker", "--silent", "--storage-engine", "sqlite://tansu.db", "--listener-url", &url]);
    let broker = Running::of(
        command.args(["--advertised-listener-url", &url]).env("RUST_LOG", "off").current_dir(folder.path("")),
    );
    wait_until(|| TcpStream::connect(address).is_ok());
    broker
}

/// `run` of a program on `topic`, into the table `out`.
pub fn stream(program: &str, topic: &Topic, more: &str) -> String {
    format!("job {program} run --events {} --output delta://out --checkpoint state {more}", topic.url)
}

/// `regress` of a program, as the run `results/ID`.
pub fn regress(program: &str, id: &str, more: &str) -> String {
    format!(
        "job {program} regress --broker $BROKER --kafka-config kafka.properties --results results --run-id {id} {more}"
    )
}
