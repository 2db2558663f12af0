//! A server's fault gives the right answer or exit status 1. It is never called damage.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::archives::{ARCHIVE, packed};
use crate::common::Folder;
use crate::server::{Reply, Request, Server, Spoiler};

const COMMANDS: [&[&str]; 4] =
    [&["find", "--elo", "1500..", "--count"], &["get", "2000"], &["verify"], &["unpack", "-c"]];

/// Whether a request comes after the archive was opened.
fn is_for_block(request: &Request) -> bool {
    request.start().is_some_and(|start| start > 0)
}

#[track_caller]
fn all_fail(url: &str, cause: &str) {
    for command in COMMANDS {
        let message = Folder::new().fails(1, &[&[command[0], url], &command[1..]].concat());
        assert!(message.contains(url) && message.contains(cause), "{command:?}: {message}");
        assert!(!message.contains("damaged") && message.lines().count() == 1, "{message}");
    }
}

#[test]
fn wrong_replies_are_named_at_the_start_and_later() {
    let faults: [(Spoiler, &str); 8] = [
        (|reply| *reply = Reply::new(200, &ARCHIVE), "ignores requests for a range"),
        (|reply| reply.body.truncate(5), "cut short after"),
        (|reply| resize(reply, 5), "cut short after 5 of bytes"),
        (|reply| resize(reply, 1 << 20), "sent more than bytes"),
        (|reply| shift_range(reply), "sent other bytes than"),
        (|reply| _ = reply.headers.remove("Content-Range"), "sent other bytes than"),
        (|reply| *reply = Reply::new(502, b""), "HTTP 502 Bad Gateway (4 tries)"),
        (|reply| *reply = Reply::new(404, b""), "HTTP 404 Not Found"),
    ];
    std::thread::scope(|scope| {
        for ((fault, cause), is_late) in faults.iter().flat_map(|it| [(it, false), (it, true)]) {
            scope.spawn(move || {
                let server = Server::new();
                let fault = *fault;
                server.spoil(move |request, reply| {
                    if !is_late || is_for_block(request) {
                        fault(reply);
                    }
                });
                all_fail(&server.put("x.p16a", ARCHIVE.clone()), cause);
            });
        }
    });
}

fn resize(reply: &mut Reply, len: usize) {
    reply.body.resize(len, 0);
    reply.headers.insert("Content-Length", len.to_string());
}

fn shift_range(reply: &mut Reply) {
    reply.headers.entry("Content-Range").and_modify(|it| *it = it.replace("bytes ", "bytes 1"));
}

#[test]
fn a_file_that_is_replaced_is_noticed_whatever_the_server_says_of_versions() {
    let mut same_length = ARCHIVE.clone();
    same_length.rotate_left(1000);
    let strips: [fn(&mut Reply); 3] =
        [|_| {}, |reply| _ = reply.headers.remove("ETag"), Reply::drop_validators];
    for other in [same_length, ARCHIVE[..ARCHIVE.len() / 9].to_vec()] {
        for strip in strips {
            let server = Server::new();
            let other = other.clone();
            server.spoil(move |request, reply| {
                if is_for_block(request) {
                    *reply = Reply::of_file(request, &other);
                }
                strip(reply);
            });
            all_fail(&server.put("x.p16a", ARCHIVE.clone()), "changed on the server");
        }
    }
}

#[test]
fn faults_that_pass_and_plain_servers_change_no_answer() {
    let folder = Folder::new();
    folder.write("x.p16a", &*ARCHIVE);
    let expected = folder.ok(&["find", "x.p16a", "--elo", "1500.."]);
    let server = Server::new();
    let url = server.put("x.p16a", ARCHIVE.clone());
    let check = || assert!(folder.ok(&["find", &url, "--elo", "1500.."]) == expected);
    let count = AtomicUsize::new(0);
    server.spoil(move |_, reply| match count.fetch_add(1, Relaxed) {
        0 | 6 => *reply = Reply::new(429, b""),
        3 | 9 => reply.body.truncate(3),
        _ => {}
    });
    check();
    server.spoil(|request, reply| {
        if request.start().is_none() {
            *reply = Reply::new(400, b"");
        }
        reply.drop_validators();
    });
    check();
}

#[test]
fn real_damage_is_still_damage_and_a_bad_index_is_passed_over() {
    let folder = packed("fast");
    let server = Server::new();
    let mut damaged = ARCHIVE.clone();
    damaged[ARCHIVE.len() / 2] ^= 1;
    assert!(folder.fails(3, &["verify", &server.put("y.p16a", damaged)]).contains("damaged"));

    let url = server.put("x.p16a", ARCHIVE.clone());
    server.put("x.p16i", folder.read("x.p16i"));
    server.spoil(|request, reply| {
        if request.target.ends_with("p16i") && is_for_block(request) {
            reply.body.truncate(1);
        }
    });
    let output = folder.run(&["explore", &url, "--json"]);
    assert_eq!(output.stdout, folder.ok(&["explore", "x.p16a", "--json"]));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("the index cannot be read: cut short")
    );
    assert!(!folder.fails(1, &["verify", &url]).contains("damaged"));
}

#[test]
fn a_length_that_no_file_has_is_not_allocated_for() {
    let server = Server::new();
    server.spoil(|_, reply| {
        let total = format!("/{}", ARCHIVE.len());
        let range = reply.headers.entry("Content-Range");
        range.and_modify(|it| *it = it.replace(&total, &format!("/{}", u64::MAX)));
    });
    all_fail(&server.put("x.p16a", ARCHIVE.clone()), "server");
}
