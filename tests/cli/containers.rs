//! Zips, tars and joined files: every byte is packed, is framing, or is named in a message.

use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use p16::{Archive, ErrorKind, Job, PackOptions};

use crate::common::Folder;
use crate::compressed::{bzip2, deflate, gzip, pzstd, xz, zstd};
use crate::support::{Dice, SAMPLE, games, refused, round_trip, run_with_stdin, stderr};

type Members<'a> = &'a [(&'a str, &'a [u8])];

fn game(number: usize) -> &'static [u8] {
    games(number..number + 1).as_bytes()
}

/// How `zip_with` writes members.
#[derive(Clone, Copy)]
struct Style {
    method: u16,
    encode: fn(&[u8]) -> Vec<u8>,
    /// If the lengths follow the data: the descriptor's signature, and the bytes of a length.
    descriptor: Option<(&'static [u8], usize)>,
}

const STORED: Style = Style { method: 0, encode: <[u8]>::to_vec, descriptor: None };
const DEFLATED: Style = Style { method: 8, encode: deflate, descriptor: None };
const STREAMED: Style = Style { descriptor: Some((b"PK\x07\x08", 4)), ..DEFLATED };

/// Little-endian numbers, each with its length in bytes.
fn fields(fields: &[(usize, usize)]) -> Vec<u8> {
    fields.iter().flat_map(|&(value, len)| value.to_le_bytes().into_iter().take(len)).collect()
}

/// A zip that libraries may refuse to write. Its directory omits members named `unlisted.pgn`.
fn zip_with(style: Style, members: Members) -> Vec<u8> {
    let mut zip = Vec::new();
    let mut directory = Vec::new();
    for &(name, text) in members {
        let data = (style.encode)(text);
        let sizes = |width| {
            fields(&[(crc32fast::hash(text) as usize, 4), (data.len(), width), (text.len(), width)])
        };
        let flags = if style.descriptor.is_some() { 8 } else { 0 };
        let kind = fields(&[(20, 2), (flags, 2), (style.method.into(), 2), (0, 4)]);
        let lens = fields(&[(name.len(), 2), (0, 2)]);
        if name != "unlisted.pgn" {
            let place = fields(&[(0, 6), (0, 4), (zip.len(), 4)]);
            let start = b"PK\x01\x02\x14\0";
            directory.push([start, &kind[..], &sizes(4), &lens, &place, name.as_bytes()].concat());
        }
        let (before, after) = match style.descriptor {
            Some((signature, width)) => (vec![0; 12], [signature, &sizes(width)].concat()),
            None => (sizes(4), Vec::new()),
        };
        let start = b"PK\x03\x04";
        zip.extend([start, &kind[..], &before, &lens, name.as_bytes(), &data, &after].concat());
    }
    let count = (directory.len(), 2);
    let directory = directory.concat();
    let end = fields(&[(0, 4), count, count, (directory.len(), 4), (zip.len(), 4), (0, 2)]);
    [&zip[..], &directory, b"PK\x05\x06", &end].concat()
}

fn zip(members: Members) -> Vec<u8> {
    zip_with(DEFLATED, members)
}

fn tar(members: Members) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for &(name, data) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(data.len() as u64);
        tar.append_data(&mut header, name, data).unwrap();
    }
    tar.into_inner().unwrap()
}

/// Checks that a file and a pipe give `text` with just these warnings, and that the file is
/// removed only if there are none.
#[track_caller]
fn packs(bytes: &[u8], text: &str, warnings: &[&str]) {
    let folder = Folder::new();
    folder.write("x", bytes);
    let output = folder.run(&["pack", "-q", "--rm", "x"]);
    let messages = stderr(&output);
    assert!(output.status.success(), "{messages}");
    assert!(warnings.iter().all(|warning| messages.contains(warning)), "{messages}");
    assert_eq!(messages.matches("left out").count(), warnings.len(), "{messages}");
    assert_eq!(folder.path("x").exists(), !warnings.is_empty(), "{messages}");
    assert!(folder.text(&["unpack", "-c", "x.p16a"]) == text, "the text differs");
    assert!(run_with_stdin(&folder, &["pack", "-"], bytes).stdout == folder.read("x.p16a"));
}

#[test]
fn members_with_repeated_or_odd_names_are_all_packed() {
    let names = ["a.pgn", "a.pgn", "../a.pgn", "b\\a.PGN", "._a.pgn", "__MACOSX/a", "\0.pgn"];
    let members: Vec<_> = names.into_iter().zip((0..).map(game)).collect();
    packs(&zip(&members), games(0..7), &[]);
    packs(&zip(&[("a.pgn", game(0)), ("a.pgn", game(0))]), &games(0..1).repeat(2), &[]);
    packs(&tar(&members[..2]), games(0..2), &[]);
    packs(&tar(&[(&"long".repeat(50), game(0))]), games(0..1), &[]);
}

#[test]
fn a_member_named_like_a_folder_counts_if_it_holds_data() {
    packs(&zip(&[("in/", b""), ("in/a.pgn", game(0))]), games(0..1), &[]);
    packs(&zip(&[("a.pgn", game(0)), ("b.pgn/", game(1))]), games(0..1), &["x: b.pgn/: left out"]);
    packs(&zip(&[("a/", game(0))]), games(0..1), &[]);
}

#[test]
fn what_a_zip_does_not_list_is_read_or_named() {
    let first = zip(&[("a.pgn", game(0))]);
    let second = zip(&[("a.pgn", game(1))]);
    let stray = format!("x: bytes {} to {}: left", first.len() + 1, first.len() + 5);
    packs(&[&first[..], &second, &[0; 99]].concat(), games(0..2), &[]);
    packs(&[&first, game(1)].concat(), games(0..2), &[]);
    packs(&[&first, game(1), &zip(&[("a.pgn", game(2))])].concat(), games(0..3), &[]);
    packs(&[&first[..], b"notes", &second].concat(), games(0..2), &[&stray]);
    let unlisted = zip(&[("unlisted.pgn", game(1)), ("a.pgn", game(0))]);
    packs(&unlisted, games(0..1), &["x: unlisted.pgn: left out, as the zip's directory"]);
    let comment = [&first[..first.len() - 2], &fields(&[(game(1).len(), 2)]), game(1)].concat();
    packs(&comment, games(0..2), &[]);
    packs(&[&first[..first.len() - 2], b"\x02\0hi"].concat(), games(0..1), &[]);
}

#[test]
fn what_macos_adds_needs_no_warning() {
    let members: Members = &[
        ("._a.pgn", b"\0\x05\x16\x07\0\x02\0\0Mac OS X"),
        ("a.pgn", game(0)),
        ("__MACOSX/._a.pgn", b"\0\x05\x16\x07\0\x02\0\0Mac OS X"),
        ("in/.DS_Store", b"\0\0\0\x01Bud1"),
    ];
    packs(&zip(members), games(0..1), &[]);
    packs(&tar(members), games(0..1), &[]);
}

#[test]
fn other_members_are_named_without_their_control_characters() {
    let members: Members = &[("\x1B[2Jnotes", b"1. c4"), ("a.pgn", game(0))];
    packs(&zip(members), games(0..1), &["x: \u{FFFD}[2Jnotes: left out"]);
    packs(&tar(members), games(0..1), &["x: \u{FFFD}[2Jnotes: left out"]);
    let folder = Folder::new();
    folder.write("x", tar(&[("notes", b"hello")]));
    refused(&folder, 1, &["pack", "x"], "x: not PGN: none of its members was read");
}

#[test]
fn zip_members_may_use_any_common_method_and_descriptor() {
    let members: Members = &[("a.pgn", game(0)), ("in/", b""), ("b.pgn", game(1))];
    for style in [
        Style { method: 12, encode: bzip2, ..STORED },
        Style { method: 93, encode: zstd, ..STORED },
        Style { method: 95, encode: xz, ..STORED },
        Style { descriptor: Some((b"", 4)), ..DEFLATED },
        Style { descriptor: Some((b"PK\x07\x08", 8)), ..STORED },
        STREAMED,
    ] {
        packs(&zip_with(style, members), games(0..2), &[]);
    }
    let mut zip64 = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip64.start_file("a.pgn", zip::write::SimpleFileOptions::default().large_file(true)).unwrap();
    zip64.write_all(game(0)).unwrap();
    packs(&zip64.finish().unwrap().into_inner(), games(0..1), &[]);
}

#[test]
fn deflate64_is_read() {
    // A stored block, and then a match of 1,000 bytes, which deflate cannot express.
    let encode = |_: &[u8]| b"\0\x08\0\xF7\xFF1. e4 * \x1B\x2D\x1F\0\0".to_vec();
    let text = format!("1. e4 * {}", " ".repeat(1000));
    let style = Style { method: 9, encode, descriptor: None };
    packs(&zip_with(style, &[("a.pgn", text.as_bytes())]), &text, &[]);
}

#[test]
fn containers_and_their_members_may_be_compressed() {
    let members: Members = &[
        ("a.pgn.zst", &pzstd(game(0))),
        ("b.pgn", game(1)),
        ("c.zip", &zip_with(STREAMED, &[("c.pgn.bz2", &bzip2(game(2)))])),
        ("d.tgz", &gzip(&tar(&[("games", game(3))]))),
    ];
    packs(
        &zip_with(Style { descriptor: STREAMED.descriptor, ..STORED }, members),
        games(0..4),
        &[],
    );
    for compress in [<[u8]>::to_vec, gzip, zstd, pzstd, bzip2, xz] {
        packs(&compress(&tar(members)), games(0..4), &[]);
    }
}

#[test]
fn nesting_has_a_limit() {
    let nested = (0..8).fold(game(0).to_vec(), |bytes, _| gzip(&bytes));
    packs(&nested, games(0..1), &[]);
    let folder = Folder::new();
    folder.write("x", zip(&[("a.pgn", &nested)]));
    refused(&folder, 1, &["pack", "x"], "x: a.pgn: compressions and containers nest more than 8");
}

#[test]
fn what_follows_a_tar_is_read_or_named() {
    let first = tar(&[("a.pgn", game(0))]);
    let second = tar(&[("a.pgn", game(1))]);
    for rest in [&second, game(1), &gzip(&second), &zip(&[("b.pgn", game(1))])] {
        packs(&[&first, rest].concat(), games(0..2), &[]);
    }
    packs(&[gzip(&first), gzip(&second)].concat(), games(0..2), &[]);
    let warning = format!("x: the data after byte {}: left out", first.len());
    packs(&[&first[..], b"junk"].concat(), games(0..1), &[&warning]);
}

#[test]
fn partial_takes_every_whole_member() {
    let members: Members =
        &[("a.pgn", game(0)), ("notes", b"hello"), ("b.pgn", game(1)), ("c.pgn", game(2))];
    let stored = Style { descriptor: STREAMED.descriptor, ..STORED };
    for bytes in [zip_with(STREAMED, members), zip_with(stored, members), tar(members)] {
        let folder = Folder::new();
        let last = bytes.windows(5).position(|name| name == b"c.pgn").unwrap();
        folder.write("x", &bytes[..last + 300]);
        refused(&folder, 1, &["pack", "x"], "data is cut short");
        let messages = stderr(&folder.run(&["pack", "--partial", "x"]));
        assert!(messages.contains("as partial") && messages.contains("notes: left"), "{messages}");
        let kept = folder.text(&["unpack", "-c", "x.p16a"]);
        assert!(kept.starts_with(games(0..2)) && games(0..3).starts_with(&kept));
    }
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn text_that_is_joined_to_utf16_is_read_in_its_own_encoding() {
    let folder = Folder::new();
    let marked = format!("\u{FEFF}{}", games(1..3));
    // The first text is longer than a step of the conversion.
    let chinese =
        format!("\u{FEFF}{}1. e4 {{戳…… 上崢\u{3000}中国象棋 Привет}} *\n", games(0..200));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        for rest in [
            games(1..3).as_bytes(),
            marked.as_bytes(),
            b"1. d4 *\n\n1. c4 *",
            &utf16(&marked, u16::to_le_bytes),
            &utf16(games(1..3), u16::to_le_bytes),
            &utf16(&marked, u16::to_be_bytes),
            &utf16(games(1..3), u16::to_be_bytes),
        ] {
            round_trip(&folder, [&utf16(&chinese, order), rest].concat(), &["--strict"]);
            assert_eq!(folder.json(&["info", "--json", "x.p16a"])[0]["games"], 203);
        }
        for (rest, name) in [(gzip(game(1)), "gzip"), (tar(&[("a.pgn", game(1))]), "tar")] {
            folder.write("y", [utf16(&marked, order), rest].concat());
            refused(&folder, 1, &["pack", "y"], &format!("y: {name} data is joined to its UTF-16"));
        }
    }
}

#[test]
fn progress_follows_the_text_that_is_packed() {
    // Most of this is comments, which are quick to pack.
    let mut dice = Dice(5);
    let mut text = Vec::new();
    while text.len() < 14 << 20 {
        text.extend(b"[Event \"a\"]\n\n1. e4 {");
        text.extend((0..2000).flat_map(|_| &SAMPLE.as_bytes()[dice.below(4)..][1..5]));
        text.extend(b"} *\n\n");
    }
    let members: Members = &[("a.pgn", &text)];
    let fast_gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
    };
    let folder = Folder::new();
    for bytes in [
        &text,
        &zstd(&text),
        &pzstd(&text),
        &fast_gzip(&tar(members)),
        &zstd(&zip_with(STORED, members)),
    ] {
        let mut shares = Vec::new();
        let mut job = Job::new().threads(2).overwrite(true).on_progress(|progress| {
            shares.push(progress.done as f64 / bytes.len() as f64);
            ControlFlow::Continue(())
        });
        job.encode(folder.write("x", bytes), folder.path("y"), Default::default()).unwrap();
        drop(job);
        let expected = [4.0 / 14.0, 8.0 / 14.0, 12.0 / 14.0, 1.0];
        let is_close = shares.iter().zip(expected).all(|(share, it)| (share - it).abs() < 0.03);
        assert!(shares.len() == expected.len() && is_close, "{shares:?}");
    }
}

#[test]
fn a_cut_or_mutated_container_loses_nothing_in_silence() {
    let members: Members = &[("a.pgn", game(0)), ("in/", b""), ("b.pgn.gz", &gzip(game(1)))];
    let first: Members = &members[..1];
    let last: Members = &members[2..];
    // All of these have checksums over their text.
    let containers = [
        zip(members),
        zip_with(STREAMED, members),
        zip_with(Style { descriptor: Some((b"", 4)), ..STORED }, members),
        zip(&[("all.tar", &tar(members))]),
        [zip_with(STORED, first), zip(last)].concat(),
        tar(&[("a.pgn.xz", &xz(game(0))), ("b.zip", &zip(last))]),
        gzip(&tar(members)),
        pzstd(&zip(members)),
        bzip2(&[tar(first), tar(last)].concat()),
    ];
    let folder = Folder::new();
    let mut dice = Dice(0xC0FFEE);
    for round in 0..2700 {
        let mut bytes = containers[round % containers.len()].clone();
        let at = 1 + dice.below(bytes.len() - 1);
        let end = bytes.len().min(at + 1 + dice.below(40));
        match dice.below(5) {
            // Two joined zips that are cut between them are one whole zip.
            0 if !bytes[at..].starts_with(b"PK\x03\x04") => bytes.truncate(at),
            1 => _ = bytes.drain(at..end),
            2 => bytes[at..end].fill(0xFF),
            3 => _ = bytes.splice(at..at, *b"PK\x03\x04"),
            _ => bytes[at] ^= 1 << dice.below(8),
        }
        let options = PackOptions::new().partial(dice.below(2) == 0);
        let mut job = Job::new().threads(1).overwrite(true);
        match job.pack(&[folder.write("x", &bytes)], folder.path("y"), options) {
            Ok(packed) if packed.warnings.is_empty() && packed.problems.is_empty() => {
                let archive = Archive::open(folder.path("y")).unwrap();
                let text =
                    (1..=packed.info.games).flat_map(|n| archive.game(n).unwrap().pgn().unwrap());
                assert!(text.eq(games(0..2).bytes()), "round {round}");
            }
            Ok(_) => {}
            Err(error) => {
                let is_expected =
                    matches!(error.kind(), ErrorKind::BadInput | ErrorKind::BrokenStream);
                assert!(is_expected, "round {round}: {error}");
            }
        }
    }
}

#[test]
fn plain_games_after_utf16_are_read_whatever_precedes_them() {
    let folder = Folder::new();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        for prose in ["Café notes\n".repeat(400), "Café notes\n".repeat(401), "é ".repeat(99_999)]
        {
            for rest in [games(1..3), "1. d4 *\n\n1. c4 *"] {
                let text = [&utf16(games(0..1), order), prose.as_bytes(), rest.as_bytes()].concat();
                assert_eq!(round_trip(&folder, text, &["--strict"])["games"], 3);
            }
        }
    }
}

#[test]
fn a_member_that_is_only_named_like_metadata_gets_a_warning() {
    for name in ["._b.pgn", "__MACOSX/notes.doc", ".DS_Store"] {
        let members: Members = &[("a.pgn", game(0)), (name, b"Club night\n\n1.Sf3 d5 2.g3 1-0\n")];
        packs(&zip(members), games(0..1), &[name]);
        packs(&tar(members), games(0..1), &[name]);
    }
}

#[test]
fn the_label_of_a_tar_is_framing() {
    let mut label = [0; 512];
    label[..3].copy_from_slice(b"lab");
    label[156] = b'V';
    let mut label = tar::Header::from_byte_slice(&label).clone();
    label.set_cksum();
    packs(&[&label.as_bytes()[..], &tar(&[("a.pgn", game(0))])].concat(), games(0..1), &[]);
}

#[test]
fn an_input_that_must_stay_is_not_appended_with_rm() {
    let folder = Folder::new();
    folder.write("x.zip", zip(&[("a.pgn", game(0)), ("notes.txt", b"hello")]));
    let message = folder.fails(1, &["pack", "x.zip", "--append", "--rm", "-o", "all.p16a"]);
    assert!(message.contains("nothing was appended") && message.contains("notes.txt"), "{message}");
    assert_eq!(folder.names(), ["x.zip"]);
}
