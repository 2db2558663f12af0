//! `pack` of an address gives the bytes of packing the file, whatever happens on the way.

use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::common::{Folder, sample, sample_text};
use crate::server::{Reply, Server};

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A text as pzstd writes it, in frames that end inside games.
fn pzstd(text: &[u8]) -> Vec<u8> {
    let framed = |text| {
        let frame = zstd::encode_all(text, 1).unwrap();
        [b"\x50\x2A\x4D\x18\x04\0\0\0", &(frame.len() as u32).to_le_bytes()[..], &frame].concat()
    };
    text.chunks(3_000_001).flat_map(framed).collect()
}

fn packed_from_file(dump: &[u8]) -> Vec<u8> {
    let folder = Folder::new();
    folder.write("x", dump);
    folder.ok(&["pack", "x", "-o", "-"])
}

/// A dump and its archive.
struct Dump(Vec<u8>, Vec<u8>);

impl Dump {
    fn new(bytes: Vec<u8>) -> Dump {
        let archive = packed_from_file(&bytes);
        Dump(bytes, archive)
    }

    /// Packs its address, and returns the report.
    #[track_caller]
    fn pack(&self, folder: &Folder, url: &str) -> serde_json::Value {
        let report = folder.json(&["pack", url, "--json", "--sha256", &sha256(&self.0)]).remove(0);
        assert!(folder.read("x.p16a") == self.1);
        assert_eq!(folder.names(), ["x.p16a"]);
        report
    }
}

static SHORT: LazyLock<Dump> = LazyLock::new(|| Dump::new(std::fs::read(sample()).unwrap()));

/// It has a problem game, and then a quarter more text than comes before the first checkpoint.
static LONG: LazyLock<Dump> = LazyLock::new(|| {
    let text = sample_text();
    let copies = pzstd(&text).repeat((170 << 20) / text.len());
    Dump::new([pzstd(b"1. e4 e4 *\n\n"), copies].concat())
});

fn starts(server: &Server) -> Vec<Option<usize>> {
    server.take_log().0.iter().map(|request| request.start()).collect()
}

fn cut(reply: &mut Reply) {
    reply.body.truncate(1000);
}

#[test]
fn every_form_of_dump_gives_the_bytes_of_its_file() {
    let text = &sample_text()[..300_000];
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("a.pgn", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut zip, text).unwrap();
    for bytes in [text.to_vec(), pzstd(text), zip.finish().unwrap().into_inner(), SHORT.0.clone()] {
        let server = Server::new();
        Dump::new(bytes.clone()).pack(&Folder::new(), &server.put("x.pgn.zst", bytes));
        assert_eq!(starts(&server), [None]);
    }
}

#[test]
fn cuts_and_busy_servers_are_retried_from_the_last_byte() {
    let server = Server::new();
    let busy: fn(&mut Reply) = |reply| *reply = Reply::new(429, b"");
    server.spoil_next(vec![|reply| *reply = Reply::new(502, b""), cut, busy, cut]);
    SHORT.pack(&Folder::new(), &server.put("x.pgn.zst", SHORT.0.clone()));
    assert_eq!(starts(&server), [None, None, Some(1000), Some(1000), Some(2000)]);
}

#[test]
fn a_server_with_no_ranges_or_no_versions_is_read_again_and_compared() {
    let server = Server::new();
    let url = server.put("x.pgn.zst", SHORT.0.clone());
    server.spoil_next(vec![cut, |reply| *reply = Reply::new(200, &SHORT.0)]);
    SHORT.pack(&Folder::new(), &url);
    assert_eq!(starts(&server), [None, Some(1000)]);

    server.spoil_next(vec![|reply| {
        cut(reply);
        reply.drop_validators();
        reply.body[999] ^= 1;
    }]);
    assert!(Folder::new().fails(1, &["pack", &url]).contains("changed on the server"));
    assert_eq!(starts(&server), [None, None]);
}

#[test]
fn a_changed_file_a_wrong_checksum_or_a_failed_server_leaves_nothing() {
    let folder = Folder::new();
    let server = Server::new();
    let url = server.put("x.pgn.zst", SHORT.0.clone());
    let message = folder.fails(1, &["pack", &url, "--sha256", &sha256(b"other")]);
    assert!(message.contains(&format!("{url}: its SHA-256 is {}, not", sha256(&SHORT.0))));

    server.spoil_next(vec![cut, |reply| _ = reply.headers.insert("ETag", "\"new\"".to_owned())]);
    assert!(folder.fails(1, &["pack", &url]).contains("changed on the server"));
    // The file is not broken, so this is no case for --partial.
    server.spoil_next(vec![|reply| reply.body.truncate(400_000), |it| *it = Reply::new(403, b"")]);
    assert!(folder.fails(1, &["pack", &url, "--partial"]).ends_with("HTTP 403 Forbidden\n"));
    assert!(folder.fails(1, &["pack", &server.url("y.pgn")]).contains("HTTP 404"));
    assert!(folder.fails(2, &["pack", &url, "--rm"]).contains("cannot be removed"));
    assert!(folder.fails(2, &["pack", &url, "--sha256", "abc"]).contains("64 hexadecimal"));
    let local = sample().display().to_string();
    folder.fails(2, &["pack", &local, "-o", "x.p16a", "--sha256", &sha256(&SHORT.0)]);
    assert_eq!(folder.names(), [""; 0]);
}

/// Lets the download stall near its end, and kills the run once it has made a checkpoint.
fn kill_after_checkpoint(folder: &Folder, server: &Server, url: &str, dump: &[u8]) {
    server.spoil_next(vec![|reply| {
        reply.body.pop();
        reply.stalls = true;
    }]);
    let mut command = folder.command(&["pack", url, "-T1", "--sha256", &sha256(dump)]);
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let log = folder.path("x.p16a.p16-resume");
    while std::fs::read_to_string(&log).unwrap_or_default().matches('\n').count() < 2 {
        assert!(child.try_wait().unwrap().is_none(), "the run ended with no checkpoint");
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    server.take_log();
}

#[test]
fn after_a_kill_a_pzstd_dump_is_not_fetched_again() {
    let (folder, server) = (Folder::new(), Server::new());
    let url = server.put("x.pgn.zst", LONG.0.clone());
    kill_after_checkpoint(&folder, &server, &url, &LONG.0);
    // A server that is down does not cost the checkpoint.
    server.spoil_next(vec![|reply| *reply = Reply::new(404, b"")]);
    let message = folder.fails(1, &["pack", &url, "--sha256", &sha256(&LONG.0)]);
    assert!(message.contains("goes on from its checkpoint"), "{message}");
    server.take_log();

    let report = LONG.pack(&folder, &url);
    assert!(report["resumed_bytes"].as_u64().unwrap() >= 128 << 20);
    assert_eq!(report["problems"][0]["cause"], "illegal move 1... e4");
    let (requests, bytes) = server.take_log();
    assert!(requests.len() == 1 && requests[0].header("if-range").is_some());
    assert!(bytes < LONG.0.len() / 3, "{bytes} of {}", LONG.0.len());
}

#[test]
fn after_a_kill_another_version_is_packed_from_its_start() {
    let (folder, server) = (Folder::new(), Server::new());
    let url = server.put("x.pgn.zst", LONG.0.clone());
    kill_after_checkpoint(&folder, &server, &url, &LONG.0);
    server.put("x.pgn.zst", SHORT.0.clone());
    assert_eq!(SHORT.pack(&folder, &url)["resumed_bytes"], 0);
}

#[test]
fn after_a_kill_any_other_dump_is_fetched_again_but_not_packed_again() {
    let (folder, server) = (Folder::new(), Server::new());
    let text = sample_text();
    let dump = Dump::new(zstd::encode_all(&text[..], 1).unwrap().repeat((170 << 20) / text.len()));
    let url = server.put("x.pgn.zst", dump.0.clone());
    kill_after_checkpoint(&folder, &server, &url, &dump.0);
    assert!(dump.pack(&folder, &url)["resumed_bytes"].as_u64().unwrap() >= 128 << 20);
    assert_eq!(starts(&server), [None]);
}

#[test]
fn an_archive_of_an_address_can_be_skipped_appended_to_and_indexed() {
    let (folder, server) = (Folder::new(), Server::new());
    let url = server.put("x.pgn.zst", SHORT.0.clone());
    let skips = || folder.json(&["pack", &url, "--skip-existing", "--json"])[0]["skipped"] == true;
    assert!(!skips() && skips());
    let sum = "0".repeat(64);
    assert!(
        folder.fails(1, &["pack", &url, "--skip-existing", "--sha256", &sum]).contains("SHA-256")
    );
    server.put("x.pgn.zst", "1. d4 *\n");
    assert!(folder.fails(1, &["pack", &url, "--skip-existing"]).contains("would be lost"));
    folder.ok(&["pack", &url, "--skip-existing", "-f"]);
    assert!(skips());
    folder.ok(&["pack", &server.put("y.pgn", "1. c4 *\n"), "--append", "--index", "-o", "x.p16a"]);
    assert_eq!(folder.text(&["unpack", "-c", "x.p16a"]), "1. d4 *\n1. c4 *\n");
    assert_eq!(folder.names(), ["x.p16a", "x.p16i"]);
}

#[test]
fn after_a_kill_an_address_with_another_query_is_fetched_from_its_start() {
    let (folder, server) = (Folder::new(), Server::new());
    let url = server.put("x.pgn.zst", LONG.0.clone());
    kill_after_checkpoint(&folder, &server, &format!("{url}?file=1"), &LONG.0);
    LONG.pack(&folder, &format!("{url}?file=2"));
    assert_eq!(starts(&server), [None]);
}

#[test]
fn a_download_whose_end_cannot_be_known_gets_a_warning() {
    let (folder, server) = (Folder::new(), Server::new());
    let url = server.put("x.pgn", "1. d4 *\n");
    server.spoil_next(vec![|reply| _ = reply.headers.remove("Content-Length")]);
    let message = folder.fails(0, &["pack", &url]);
    assert_eq!(message.matches("may have been cut at byte 8").count(), 1, "{message}");
    assert!(!folder.fails(0, &["pack", "-f", &url]).contains("cut"));
}

#[test]
fn a_large_dump_is_skipped_unread_only_while_the_server_has_the_same_file() {
    let (folder, server) = (Folder::new(), Server::new());
    let text = sample_text();
    let dump = pzstd(&text).repeat((65 << 20) / text.len() + 1);
    let url = server.put("x.pgn.zst", dump.clone());
    let pack = |dump: &[u8]| {
        let sum = sha256(dump);
        folder.json(&["pack", &url, "--skip-existing", "--json", "--sha256", &sum]).remove(0)
    };
    let games = pack(&dump)["games"].as_u64().unwrap();
    if rustix::fs::getxattr(folder.path("x.p16a"), "user.p16.origin", &mut [0; 256][..]).is_ok() {
        // A run that read these bytes would fail.
        server.spoil_next(vec![|reply| reply.body.fill(0)]);
        assert_eq!(pack(&dump)["skipped"], true);
    }
    let longer = [dump, pzstd(b"1. e4 *\n")].concat();
    server.put("x.pgn.zst", longer.clone());
    assert_eq!(pack(&longer)["games"], games + 1);
}
