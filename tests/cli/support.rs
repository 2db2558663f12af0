//! Texts to pack, and checks that many topics share.

use std::io::Write;
use std::ops::Range;
use std::process::{Output, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::common::{Folder, sample_text};

pub static SAMPLE: LazyLock<String> = LazyLock::new(|| String::from_utf8(sample_text()).unwrap());
pub const SAMPLE_GAMES: usize = 3000;

/// The text of some games of the sample, counted from 0.
pub fn games(range: Range<usize>) -> &'static str {
    static STARTS: LazyLock<Vec<usize>> = LazyLock::new(|| {
        SAMPLE.match_indices("[Event ").map(|(at, _)| at).chain([SAMPLE.len()]).collect()
    });
    &SAMPLE[STARTS[range.start]..STARTS[range.end]]
}

/// Writes the sample's first games as `0.pgn`, `1.pgn` and so on.
pub fn write_parts(folder: &Folder, parts: usize, games_each: usize) -> Vec<String> {
    let write = |part: usize| {
        let name = format!("{part}.pgn");
        folder.write(&name, games(part * games_each..(part + 1) * games_each));
        name
    };
    (0..parts).map(write).collect()
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// `pack` with some flags and inputs.
pub fn pack_command<'a>(flags: &[&'a str], inputs: &'a [String]) -> Vec<&'a str> {
    ["pack"].iter().chain(flags).copied().chain(inputs.iter().map(String::as_str)).collect()
}

/// The same, with a block for each input.
pub fn pack_blocks<'a>(flags: &[&'a str], inputs: &'a [String]) -> Vec<&'a str> {
    pack_command(&[&["--block-per-input"], flags].concat(), inputs)
}

/// Packs a text as `x.p16a`, checks that it comes back, and returns the report.
#[track_caller]
pub fn round_trip(folder: &Folder, text: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    folder.write("x.pgn", &text);
    let report = folder.json(&[&["pack", "-f", "--json", "x.pgn"], flags].concat()).remove(0);
    assert!(folder.ok(&["unpack", "-c", "x.p16a"]) == text.as_ref(), "the text has changed");
    report
}

/// Checks that a run fails with one line that holds `cause`, and leaves nothing behind.
#[track_caller]
pub fn refused(folder: &Folder, status: i32, arguments: &[&str], cause: &str) {
    let before = folder.names();
    let message = folder.fails(status, arguments);
    assert!(message.contains(cause) && message.lines().count() == 1, "{arguments:?}: {message}");
    assert_eq!(folder.names(), before, "{arguments:?}");
}

pub fn run_with_stdin(folder: &Folder, arguments: &[&str], input: &[u8]) -> Output {
    let mut command = folder.command(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

/// Sets a file's modification time to so many seconds ago.
pub fn set_age(folder: &Folder, name: &str, seconds: u64) {
    let time = SystemTime::now() - Duration::from_secs(seconds);
    std::fs::File::options()
        .write(true)
        .open(folder.path(name))
        .unwrap()
        .set_modified(time)
        .unwrap();
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Seeded random numbers, by xorshift. The library's own are not part of its interface.
pub struct Dice(pub u64);

impl Dice {
    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % bound as u64) as usize
    }
}

/// Sets a file's mode. On Windows, which has none, this and `assert_mode` do nothing.
pub fn set_mode(folder: &Folder, name: &str, mode: u32) {
    #[cfg(unix)]
    std::fs::set_permissions(folder.path(name), std::os::unix::fs::PermissionsExt::from_mode(mode))
        .unwrap();
    let _ = (folder, name, mode);
}

#[track_caller]
pub fn assert_mode(folder: &Folder, name: &str, mode: u32) {
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&folder.path(name).metadata().unwrap()) & 0o777,
        mode,
        "{name}"
    );
    let _ = (folder, name, mode);
}
