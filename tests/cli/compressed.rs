//! Compressed inputs: whole, cut short and corrupt.

use std::io::{Cursor, Read, Write};

use crate::common::Folder;
use crate::support::{games, refused, run_with_stdin, stderr};

fn all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn zstd(text: &[u8]) -> Vec<u8> {
    let mut zstd = zstd::bulk::Compressor::new(1).unwrap();
    zstd.include_checksum(true).unwrap();
    zstd.compress(text).unwrap()
}

pub fn pzstd(text: &[u8]) -> Vec<u8> {
    let frame = zstd(text);
    [&b"\x50\x2A\x4D\x18\x04\0\0\0"[..], &(frame.len() as u32).to_le_bytes(), &frame].concat()
}

pub fn gzip(text: &[u8]) -> Vec<u8> {
    all(flate2::read::GzEncoder::new(text, Default::default()))
}

pub fn bzip2(text: &[u8]) -> Vec<u8> {
    all(bzip2::read::BzEncoder::new(text, Default::default()))
}

pub fn xz(text: &[u8]) -> Vec<u8> {
    all(liblzma::read::XzEncoder::new(text, 0))
}

pub fn deflate(text: &[u8]) -> Vec<u8> {
    all(flate2::read::DeflateEncoder::new(text, Default::default()))
}

fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A text in each format. All but zip have several streams, whose borders fall inside games.
fn in_every_format(text: &str) -> [(&'static str, Vec<u8>); 6] {
    let streams = |encode: fn(&[u8]) -> Vec<u8>| {
        text.as_bytes().chunks(text.len() / 5 + 1).flat_map(encode).collect()
    };
    [
        ("zstd", streams(zstd)),
        ("zstd", streams(pzstd)),
        ("gzip", streams(gzip)),
        ("bzip2", streams(bzip2)),
        ("xz", streams(xz)),
        ("zip", zip(&[("games.pgn", text)])),
    ]
}

#[test]
fn every_format_is_known_by_its_content_and_gives_the_same_archive() {
    let folder = Folder::new();
    folder.write("plain.gz", games(0..100));
    let archive = folder.ok(&["pack", "plain.gz", "-o", "-"]);
    for (format, bytes) in in_every_format(games(0..100)) {
        assert!(run_with_stdin(&folder, &["pack", "-"], &bytes).stdout == archive, "{format}");
        folder.write("x.pgn", bytes);
        assert!(folder.ok(&["pack", "x.pgn", "-o", "-"]) == archive, "{format}");
    }
}

#[test]
fn zstd_may_mix_its_framings_and_ask_for_a_large_window() {
    let folder = Folder::new();
    let text = games(0..9).as_bytes();
    // One raw block, in a frame that declares a window of 2 GiB.
    let wide = [&b"\x28\xB5\x2F\xFD\0\xA8\x41\0\0"[..], &text[..8]].concat();
    let frames = [pzstd(b""), wide, pzstd(&text[8..99]), zstd(&text[99..999]), pzstd(&text[999..])];
    folder.write("x.zst", frames.concat());
    folder.ok(&["pack", "x.zst"]);
    assert!(folder.ok(&["unpack", "-c", "x.p16a"]) == text);
}

#[test]
fn a_cut_download_fails_and_partial_takes_what_is_there() {
    let text = games(0..200);
    for (format, bytes) in in_every_format(text) {
        for (len, least) in [(bytes.len() - 1, 0.75), (bytes.len() * 7 / 10, 0.55), (20, 0.0)] {
            let folder = Folder::new();
            folder.write("x", &bytes[..len]);
            refused(&folder, 1, &["pack", "x"], &format!("the {format} data is cut short"));
            refused(&folder, 1, &["encode", "x"], "x: ");
            let output = folder.run(&["pack", "-q", "--partial", "x"]);
            assert!(output.status.success() && stderr(&output).contains("marked as partial"));
            assert_eq!(folder.json(&["info", "--json", "x.p16a"])[0]["partial"], true);
            let kept = folder.text(&["unpack", "-c", "x.p16a"]);
            assert!(text.starts_with(&kept), "{format}");
            assert!(kept.len() as f64 >= least * text.len() as f64, "{format}: {}", kept.len());
        }
    }
}

#[test]
fn a_pzstd_header_with_no_frame_is_a_cut() {
    let folder = Folder::new();
    let frame = pzstd(games(0..2).as_bytes());
    for len in 1..=13 {
        folder.write("x.zst", [&frame, &frame[..len]].concat());
        refused(&folder, 1, &["pack", "x.zst"], "cut short");
    }
}

#[test]
fn a_corrupt_download_fails() {
    let folder = Folder::new();
    for (format, mut bytes) in in_every_format(games(0..100)) {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 4;
        folder.write("x", bytes);
        refused(&folder, 1, &["pack", "x"], &format!("the {format} data is "));
    }
}

#[test]
fn a_whole_download_is_not_marked_as_partial() {
    let folder = Folder::new();
    folder.write("x.zst", pzstd(games(0..2).as_bytes()));
    assert_eq!(folder.json(&["pack", "--partial", "--json", "x.zst"])[0]["partial"], false);
}

#[test]
fn what_a_zip_holds_besides_pgn_is_named_and_keeps_it_from_removal() {
    let folder = Folder::new();
    let members = [("a.pgn", "1. e4"), ("notes.txt", "1. c4"), ("in/B.PGN", "1. d4")];
    folder.write("x.zip", zip(&members));
    for command in [&["pack", "-q", "--rm", "x.zip"][..], &["encode", "-q", "x.zip"]] {
        assert!(stderr(&folder.run(command)).contains("x.zip: notes.txt: left out"));
    }
    assert_eq!(folder.names(), ["x.p16", "x.p16a", "x.zip"]);
    assert_eq!(folder.text(&["get", "x.p16a", "1-", "--format", "san"]), "e4\nd4\n");
}

#[test]
fn streams_may_be_padded_with_zeros_and_differ_in_format() {
    let folder = Folder::new();
    let text = games(0..4).as_bytes();
    let formats = [zstd, pzstd, gzip, bzip2, xz];
    for first in formats {
        for second in formats {
            let streams = [first(&text[..999]), vec![0; 3], second(&text[999..]), vec![0; 513]];
            folder.write("x", streams.concat());
            folder.ok(&["pack", "-f", "--rm", "x"]);
            assert!(folder.ok(&["unpack", "-c", "x.p16a"]) == text);
            assert_eq!(folder.names(), ["x.p16a"]);
        }
    }
}

#[test]
fn other_data_after_a_stream_is_refused() {
    let folder = Folder::new();
    let more = games(2..3);
    for compress in [zstd, pzstd, gzip, bzip2, xz] {
        for (rest, format) in [(more.into(), "uncompressed"), (zip(&[("b.pgn", more)]), "zip")] {
            folder.write("x", [compress(games(0..2).as_bytes()), vec![0; 8], rest].concat());
            refused(&folder, 1, &["pack", "x"], &format!("data is followed by {format}"));
        }
    }
}
