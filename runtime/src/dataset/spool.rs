//! A copy on disk of what came through a pipe.

use std::io::{self, Read};
use std::path::PathBuf;

/// It is deleted when dropped. On Linux it has no name, so it is also gone if the process is killed.
pub struct Spool {
    pub path: PathBuf,
    _file: Box<dyn Send + Sync>,
}

impl Spool {
    #[cfg(target_os = "linux")]
    pub fn of(pipe: &mut dyn Read) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        io::copy(pipe, &mut file)?;
        let path = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file)).into();
        Ok(Self { path, _file: Box::new(file) })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn of(pipe: &mut dyn Read) -> io::Result<Self> {
        let mut file = tempfile::NamedTempFile::new()?;
        io::copy(pipe, &mut file)?;
        Ok(Self { path: file.path().into(), _file: Box::new(file) })
    }
}
