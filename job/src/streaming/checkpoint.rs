//! The file that a streaming job goes on from. Any change to it needs a new [`VERSION`].
//!
//! It is a line with `MAGIC` and the version, a line of JSON, the state of each result, and a CRC-32 of all that.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Failure, whole};

const MAGIC: &str = "pipeline-test job checkpoint ";
const VERSION: &str = "1";

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    /// The name that stamps this job's commits.
    pub writer: String,
    /// It counts from 1. A job that has yet to save one is at 0.
    pub number: i64,
    pub is_closed: bool,
    pub topics: Vec<Position>,
    pub results: Vec<Progress>,
}

#[derive(Serialize, Deserialize)]
pub struct Position {
    pub topic: String,
    /// The next offset of each partition.
    pub offsets: Vec<i64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    /// The numbers of the last two checkpoints that had rows for the table, or 0.
    pub last: i64,
    pub before_last: i64,
    pub state_bytes: usize,
    #[serde(skip)]
    pub state: Vec<u8>,
}

impl Checkpoint {
    pub fn first(program: &str, topics: &[&str], results: usize) -> Self {
        Self {
            // Not random, so that a job which has lost its checkpoint knows its own rows in a table.
            writer: format!("pipeline-test:{program}:{}", topics.join(",")),
            number: 0,
            is_closed: false,
            topics: topics.iter().map(|&topic| Position { topic: topic.into(), offsets: Vec::new() }).collect(),
            results: vec![Progress::default(); results],
        }
    }

    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes =
            format!("{MAGIC}{VERSION}\n{}\n", serde_json::to_string(self).expect("it is plain data")).into_bytes();
        self.results.iter().for_each(|result| bytes.extend_from_slice(&result.state));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        const DAMAGED: &str = "the checkpoint is truncated or damaged";
        let (body, sum) = bytes.split_last_chunk().ok_or(DAMAGED)?;
        let mut parts = body.splitn(3, |&byte| byte == b'\n');
        let version =
            parts.next().and_then(|line| line.strip_prefix(MAGIC.as_bytes())).ok_or("this is no job's checkpoint")?;
        if version != VERSION.as_bytes() {
            let version = pipeline_test::job::excerpt(&String::from_utf8_lossy(version));
            return Err(format!("the checkpoint has format version {version}, but only version {VERSION} can be read"));
        }
        if crc32fast::hash(body) != u32::from_le_bytes(*sum) {
            return Err(DAMAGED.into());
        }
        let mut checkpoint: Self = parts.next().and_then(|json| serde_json::from_slice(json).ok()).ok_or(DAMAGED)?;
        let mut states = parts.next().ok_or(DAMAGED)?;
        for result in &mut checkpoint.results {
            result.state = states.split_off(..result.state_bytes).ok_or(DAMAGED)?.into();
        }
        Ok(checkpoint)
    }
}

/// The folder of a job's checkpoint, which no other job can have meanwhile.
pub struct Store {
    pub path: PathBuf,
    _lock: File,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self, Failure> {
        let failed = |cause: io::Error| Failure::at(folder, cause);
        fs::create_dir_all(folder).map_err(failed)?;
        let lock = File::options().create(true).append(true).open(folder.join("lock")).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: folder.join("checkpoint"), _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Failure::at(folder, "another job is running on this checkpoint")),
            Err(TryLockError::Error(cause)) => Err(failed(cause)),
        }
    }

    /// The saved checkpoint, which must be of these `topics` and so many `results`.
    pub fn load(&self, topics: &[&str], results: usize) -> Result<Option<Checkpoint>, Failure> {
        let failed = |cause: String| Failure::at(&self.path, cause);
        let saved = match fs::read(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => Checkpoint::from_bytes(&read.map_err(|cause| failed(cause.to_string()))?).map_err(failed)?,
        };
        let theirs: Vec<_> = saved.topics.iter().map(|position| position.topic.as_str()).collect();
        if theirs != topics {
            return Err(failed(format!(
                "the checkpoint is of `{}`, not `{}`",
                theirs.join("`, `"),
                topics.join("`, `")
            )));
        }
        if saved.results.len() != results {
            return Err(failed("the checkpoint is of a pipeline with another number of results".into()));
        }
        Ok(Some(saved))
    }

    pub fn save(&self, checkpoint: &Checkpoint) -> Result<(), Failure> {
        whole::write(&self.path, &checkpoint.to_bytes())
    }
}
