//! Servers that behave as real hosts are reported to: overloaded, redirecting, or signing.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::archives::{ARCHIVE, packed};
use crate::common::{Folder, sample_text};
use crate::server::{Reply, Server};

const SCAN: [&str; 4] = ["find", "--played", "O-O-O", "--count"];

#[track_caller]
fn check_scan(url: &str) {
    let folder = Folder::new();
    folder.write("x.p16a", &*ARCHIVE);
    let [remote, local] = [url, "x.p16a"].map(|place| folder.text(&[&SCAN[..], &[place]].concat()));
    assert_eq!(remote, local);
}

#[test]
fn a_scan_outlasts_half_a_minute_of_slow_down_with_few_requests() {
    let server = Server::new();
    let start = OnceLock::new();
    server.spoil(move |request, reply| {
        let is_for_block = request.start().is_some_and(|start| start > 0);
        if is_for_block && start.get_or_init(Instant::now).elapsed() < Duration::from_secs(30) {
            *reply = Reply::new(503, b"<Error><Code>SlowDown</Code></Error>");
        }
    });
    check_scan(&server.put("x.p16a", ARCHIVE.clone()));
    assert!(server.take_log().0.len() < 400);
}

#[test]
fn retry_after_is_honoured_in_both_forms_and_a_wait_of_hours_is_refused() {
    for asked in ["2", "Mon, 01 Jan 2024 00:00:02 GMT"] {
        let (server, times) = (Server::new(), Arc::new(Mutex::new(Vec::new())));
        let noted = Arc::clone(&times);
        server.spoil(move |request, reply| {
            let mut times = noted.lock().unwrap();
            times.extend((request.start() == Some(0)).then(Instant::now));
            if request.start() == Some(0) && times.len() == 1 {
                let refusal = Reply::new(429, b"").with("Date", "Mon, 01 Jan 2024 00:00:00 GMT");
                *reply = refusal.with("Retry-After", asked);
            }
        });
        check_scan(&server.put("x.p16a", ARCHIVE.clone()));
        let times = times.lock().unwrap();
        assert!(times[1] - times[0] >= Duration::from_secs(2), "{asked}");
    }
    let server = Server::new();
    server.spoil(|_, reply| *reply = Reply::new(429, b"").with("Retry-After", 7200));
    assert!(Folder::new().fails(1, &["info", &server.url("x.p16a")]).contains("a wait of 7200 s"));
}

#[test]
fn a_redirect_is_resolved_without_a_range_and_again_only_when_it_expires() {
    let (hub, store) = (Server::new(), Server::new());
    let file = store.put("x.p16a", ARCHIVE.clone());
    // A signature holds for its range, if it has one, and expires at the tenth request.
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&requests);
    hub.spoil(move |request, reply| {
        let (range, is_late) =
            (request.header("range").unwrap_or("any"), counted.load(Relaxed) >= 10);
        *reply = Reply::new(302, b"").with("Location", format!("{file}?{range}&{is_late}"));
    });
    store.spoil(move |request, reply| {
        let is_late = requests.fetch_add(1, Relaxed) >= 10;
        let is_signed_for = |range| request.target.contains(&format!("?{range}&"));
        let has_expired = is_late && request.target.ends_with("false");
        if has_expired
            || !is_signed_for("any") && !request.header("range").is_some_and(is_signed_for)
        {
            *reply = Reply::new(403, b"");
        }
    });
    check_scan(&hub.url("x.p16a"));
    let asked = hub.take_log().0;
    let resolutions = asked.iter().filter(|request| request.header("range").is_none()).count();
    assert!(resolutions == 2 && asked.len() <= 4, "{asked:?}");
}

#[test]
fn a_listing_is_read_in_any_namespace_and_over_several_pages() {
    let server = Server::new();
    server.put("games/a/1%20x.p16a", ARCHIVE.clone());
    server.put("games/a/2.p16a", ARCHIVE.clone());
    server.spoil(|request, reply| {
        let page = match request.target.contains("continuation-token=next") {
            false => {
                "<IsTruncated>true</IsTruncated><NextContinuationToken>next</NextContinuationToken>\
                <EncodingType>url</EncodingType><Contents><Key>a/1+x.p16a</Key></Contents>"
            }
            true => "<Contents><Key>a/2.p16a</Key><Generation>1</Generation></Contents>",
        };
        if request.target.contains("list-type=2") {
            let space = "http://doc.s3.amazonaws.com/2006-03-01";
            let xml = format!(
                "<?xml version='1.0'?><ListBucketResult xmlns='{space}'>{page}</ListBucketResult>"
            );
            *reply = Reply::new(200, xml.as_bytes());
        }
    });
    let folder = Folder::new();
    let mut command = folder.command(&["info", "--total", "--json", "s3://games/a/"]);
    let output = command
        .env_clear()
        .env("HOME", folder.path(""))
        .env("AWS_ENDPOINT_URL", server.url(""))
        .output();
    assert!(String::from_utf8_lossy(&output.unwrap().stdout).contains("\"archives\":2"));
}

/// A SOCKS 5 proxy for one connection to an IPv4 address.
fn relay(mut client: TcpStream) -> std::io::Result<u64> {
    let (mut greeting, mut request) = ([0; 2], [0; 10]);
    client.read_exact(&mut greeting)?;
    client.read_exact(&mut vec![0; greeting[1].into()])?;
    client.write_all(&[5, 0])?;
    client.read_exact(&mut request)?;
    let mut server =
        TcpStream::connect(("127.0.0.1", u16::from_be_bytes([request[8], request[9]])))?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    let (mut from, mut to) = (server.try_clone()?, client.try_clone()?);
    std::thread::spawn(move || std::io::copy(&mut from, &mut to));
    std::io::copy(&mut client, &mut server)
}

#[test]
fn a_socks_proxy_is_used() {
    let (proxy, connections) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let (address, counted) = (proxy.local_addr().unwrap(), Arc::clone(&connections));
    std::thread::spawn(move || {
        for client in proxy.incoming().flatten() {
            counted.fetch_add(1, Relaxed);
            std::thread::spawn(|| relay(client));
        }
    });
    let folder = Folder::new();
    let mut command = folder.command(&["info", &Server::new().put("x.p16a", ARCHIVE.clone())]);
    let output =
        command.env_clear().env("all_proxy", format!("socks5://{address}")).output().unwrap();
    assert!(output.status.success() && connections.load(Relaxed) > 0, "{output:?}");
}

#[test]
fn a_weak_etag_leads_to_no_if_range_and_an_escaped_name_to_a_plain_one() {
    let (folder, server, is_first) = (Folder::new(), Server::new(), AtomicUsize::new(0));
    server.spoil(move |_, reply| {
        reply.headers.insert("ETag", "W/\"1\"".to_owned());
        if is_first.fetch_add(1, Relaxed) == 0 {
            reply.body.truncate(100_000);
        }
    });
    folder.ok(&["pack", &server.put("My%20Games.pgn", sample_text())]);
    assert!(folder.ok(&["unpack", "-c", "My Games.p16a"]) == sample_text());
    let requests = server.take_log().0;
    assert!(requests.len() == 2 && requests[1].header("if-range").is_none());
}

#[test]
fn a_presigned_address_says_that_it_has_no_index_where_one_would_help() {
    let (folder, server) = (packed("fast"), Server::new());
    let url = server.put("x.p16a", ARCHIVE.clone()) + "?X-Amz-Signature=secret";
    server.spoil(|request, reply| {
        if request.target.contains(".p16i") {
            *reply = Reply::new(403, b"");
        }
    });
    let said = |command| String::from_utf8(folder.run(&[command, &url]).stderr).unwrap();
    assert!(said("explore").contains("x.p16a: a presigned address cannot reach an index"));
    assert!(!said("explore").contains("secret") && !said("stats").contains("presigned"));
}
