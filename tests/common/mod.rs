//! What the tests of the command line share.

#![allow(dead_code, reason = "each test program uses its own part of this")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The synthetic sample that ships with the project.
pub fn sample() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data/sample.pgn.zst")
}

pub fn sample_text() -> Vec<u8> {
    text_of(&sample())
}

/// A file's bytes, decompressed if it is named `.zst`.
pub fn text_of(path: &Path) -> Vec<u8> {
    let bytes = fs::read(path).unwrap();
    match path.extension() {
        Some(extension) if extension == "zst" => zstd::decode_all(&bytes[..]).unwrap(),
        _ => bytes,
    }
}

/// A place in the folder of real games. Tests that need it are marked `#[ignore]`.
pub fn real_games(path: &str) -> PathBuf {
    let folder = std::env::var_os("P16_REAL_GAMES").expect("P16_REAL_GAMES names no folder");
    Path::new(&folder).join(path)
}

/// A temporary folder to run `p16` in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names of its files, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `P16_TEST_RUNNER` may name an emulator that starts the command.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let (runner, p16) = (std::env::var_os("P16_TEST_RUNNER"), env!("CARGO_BIN_EXE_p16"));
        let mut command = Command::new(runner.as_deref().unwrap_or(p16.as_ref()));
        command.args(runner.is_some().then_some(p16));
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The stdout of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Vec<u8> {
        let output = self.run(arguments);
        assert!(
            output.status.success(),
            "{arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output.stdout
    }

    /// The same, as text.
    #[track_caller]
    pub fn text(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.ok(arguments)).unwrap()
    }

    /// The same, as a JSON value for each line.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Vec<serde_json::Value> {
        self.text(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The stderr of a run that must exit with `status`.
    #[track_caller]
    pub fn fails(&self, status: i32, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}: {message}");
        message
    }
}

/// The flags of every level and layout.
pub const LEVELS: &[&[&str]] = &[
    &["--level", "store"],
    &["--level", "store", "--layout", "san"],
    &["--level", "fast"],
    &["--level", "best"],
];
