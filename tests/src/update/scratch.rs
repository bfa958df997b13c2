//! A user's crate, in a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub struct Scratch(PathBuf);

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Whether it succeeded, and all that it printed.
pub fn outcome(output: std::io::Result<Output>) -> (bool, String) {
    let Output { status, stdout, stderr } = output.unwrap();
    (status.success(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

impl Scratch {
    /// `source` is compiled into two test binaries.
    pub fn new(name: &str, source: &str) -> Self {
        let scratch = Self(std::env::temp_dir().join(format!("pipeline-test-{name}-{}", std::process::id())));
        let runtime = workspace().join("runtime");
        let manifest = format!(
            "package = {{ name = {name:?}, edition = '2024' }}
             test = [{{ name = 'twin', path = 'twin.rs' }}]
             dependencies.pipeline-test.path = {runtime:?}
             profile.dev = {{ debug = false, incremental = false }}
             [workspace]"
        );
        fs::create_dir_all(scratch.0.join("src")).unwrap();
        fs::write(scratch.0.join("Cargo.toml"), manifest).unwrap();
        fs::write(scratch.0.join("twin.rs"), "#[path = \"src/lib.rs\"] mod twin;").unwrap();
        fs::copy(workspace().join("Cargo.lock"), scratch.0.join("Cargo.lock")).unwrap();
        scratch.write(source);
        scratch
    }

    pub fn write(&self, source: &str) {
        fs::write(self.0.join("src/lib.rs"), source).unwrap();
    }

    pub fn read(&self) -> String {
        assert_eq!(fs::read_dir(self.0.join("src")).unwrap().count(), 1, "a stray file is left");
        fs::read_to_string(self.0.join("src/lib.rs")).unwrap()
    }

    /// Of the variables that matter to updating, it has only those in `set`.
    pub fn command(&self, program: &str, set: &[(&str, &str)]) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env_remove("CI").env_remove("UPDATE_EXPECT").envs(set.iter().copied());
        command.env("CARGO_TARGET_DIR", workspace().join("target/scratch")).env("CARGO_TERM_COLOR", "never");
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn cargo_test(&self, arguments: &[&str], set: &[(&str, &str)]) -> (bool, String) {
        outcome(self.command(env!("CARGO"), set).args(["test", "--offline"]).args(arguments).output())
    }

    /// The path of the library's test binary.
    pub fn build(&self) -> String {
        let (_, printed) = self.cargo_test(&["--lib", "--no-run"], &[]);
        let path = printed.split_once("Executable").and_then(|(_, line)| line.split_once('(')?.1.rsplit_once(')'));
        path.unwrap_or_else(|| panic!("{printed}")).0.into()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}
