//! Tables that are no files: `delta://PATH` and `kafka://HOST:PORT/TOPIC`.

use std::path::{Path, PathBuf};

use crate::Failure;

#[cfg_attr(not(feature = "kafka"), expect(dead_code))]
pub enum Address {
    Delta(PathBuf),
    Topic { brokers: String, name: String },
}

fn needs(feature: &str, is_on: bool) -> Result<(), Failure> {
    let fix = format!("add `features = [\"{feature}\"]` to pipeline-test-job in Cargo.toml");
    if is_on { Ok(()) } else { Err(Failure::Usage(format!("{feature}:// needs the feature `{feature}`; {fix}"))) }
}

pub fn is_host_and_port(address: &str) -> bool {
    let is_host = |host: &str| host.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._[]:".contains(letter));
    address
        .rsplit_once(':')
        .is_some_and(|(host, port)| !host.is_empty() && is_host(host) && port.parse::<u16>().is_ok())
}

/// Refuses what is no `HOST:PORT,…`. It never repeats the text, which may hold a password.
pub fn check_brokers(brokers: &str) -> Result<(), Failure> {
    if brokers.split(',').all(is_host_and_port) {
        return Ok(());
    }
    Err(Failure::Usage(
        "a broker is written HOST:PORT, with commas between several; a login goes in --kafka-config".into(),
    ))
}

/// Whether Kafka takes this in a topic's name.
pub fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._-".contains(letter)
}

impl Address {
    /// `None` for an ordinary path.
    pub fn of(path: &Path) -> Result<Option<Self>, Failure> {
        match path.to_str().and_then(|text| text.split_once("://")) {
            Some(("delta", folder)) => {
                needs("delta", cfg!(feature = "delta"))?;
                if folder.is_empty() || folder.contains("://") {
                    return Err(Failure::Usage("delta:// is followed by the path of a folder on this machine".into()));
                }
                Ok(Some(Self::Delta(folder.into())))
            }
            Some(("kafka", rest)) => {
                needs("kafka", cfg!(feature = "kafka"))?;
                let (brokers, name) = rest.split_once('/').unwrap_or((rest, ""));
                check_brokers(brokers)?;
                if name.is_empty() || !name.chars().all(is_plain) {
                    let rule = "whose name has only letters, digits, `.`, `_` and `-`";
                    return Err(Failure::Usage(format!("write kafka://HOST:PORT/TOPIC, with a topic {rule}")));
                }
                Ok(Some(Self::Topic { brokers: brokers.into(), name: name.into() }))
            }
            _ => Ok(None),
        }
    }

    /// The address that stands alone for a table, or `None` if all `paths` are ordinary.
    pub fn of_all(paths: &[&PathBuf]) -> Result<Option<Self>, Failure> {
        for path in paths {
            match Self::of(path)? {
                Some(_) if paths.len() > 1 => {
                    return Err(Failure::Usage("a topic or a Delta table stands alone for its parameter".into()));
                }
                None => {}
                address => return Ok(address),
            }
        }
        Ok(None)
    }
}
