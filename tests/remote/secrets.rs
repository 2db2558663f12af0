//! Credentials go to their own host alone, and are never printed. Proxies come from the environment.

use std::process::Output;

use crate::archives::{ARCHIVE, packed};
use crate::common::Folder;
use crate::server::{Reply, Server};

fn everything(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

fn redirect_to(from: &Server, to: &Server) {
    let base = format!("http://{}", to.host);
    from.spoil(move |request, reply| {
        *reply = Reply::new(302, b"").with("Location", format!("{base}{}", request.target));
    });
}

#[test]
fn a_password_or_a_query_is_sent_but_never_shown() {
    let folder = packed("fast");
    let server = Server::new();
    server.put("x.p16a", ARCHIVE.clone());
    server.put("x.p16i", folder.read("x.p16i"));
    server.put("y.pgn", "1. e4 e5 2. Ke3 *\n");
    let svg = folder.path("chart.svg");
    for name in ["x.p16a", "y.pgn", "missing.p16a"] {
        let url = format!("http://ann:secret@{}/{name}?key=secret", server.host);
        for command in [
            &["info"][..],
            &["info", "--json"],
            &["verify", "--json", "--progress", "0"],
            &["get", "--id", "AAAAAAAA"],
            &["find", "--json", "--limit", "1"],
            &["pack", "-f", "--json", "--progress", "0"],
            &["unpack", "-f", "--json"],
            &["salvage", "-fo", "z.p16a"],
            &["compare", "--sample", "1K", "-f", "--svg", svg.to_str().unwrap()],
            &["repack"],
            &["index"],
            &["get", "x.p16a"],
            &["mirror", "z", "--base-url"],
        ] {
            let said = everything(&folder.run(&[command, &[&url]].concat()));
            assert!(!said.is_empty() && !said.contains("secret"), "{command:?}: {said}");
        }
    }
    assert!(!std::fs::read_to_string(svg).unwrap().contains("secret"));
    assert!(folder.names().iter().all(|name| !name.contains("secret")));
    let (requests, _) = server.take_log();
    assert!(requests.iter().any(|request| request.target == "/x.p16i?key=secret"));
    assert!(requests.iter().all(|it| it.header("authorization") == Some("Basic YW5uOnNlY3JldA==")));
}

#[test]
fn a_redirect_is_followed_once_and_takes_no_password_along() {
    let (server, other) = (Server::new(), Server::new());
    other.put("x.p16a", ARCHIVE.clone());
    redirect_to(&server, &other);
    Folder::new().ok(&["unpack", "-c", &format!("http://ann:secret@{}/x.p16a", server.host)]);
    let (requests, _) = other.take_log();
    assert!(requests.len() > server.take_log().0.len());
    assert!(
        requests.iter().all(|it| it.header("authorization").or(it.header("referer")).is_none())
    );
}

#[test]
fn the_credentials_of_s3_stay_with_their_endpoint() {
    let (server, other) = (Server::new(), Server::new());
    server.put("games/x.p16a", ARCHIVE.clone());
    let folder = Folder::new();
    let run = |address: &str| {
        let mut command = folder.command(&["find", "--count", address]);
        let variables = [
            ("AWS_ENDPOINT_URL", server.url("")),
            ("AWS_ACCESS_KEY_ID", "secret-id".to_owned()),
            ("AWS_SECRET_ACCESS_KEY", "secret-key".to_owned()),
            ("AWS_SESSION_TOKEN", "secret-token".to_owned()),
        ];
        let output = command.env_clear().envs(variables).output().unwrap();
        assert!(!everything(&output).contains("secret"), "{}", everything(&output));
        (output.status.code().unwrap(), everything(&output))
    };
    assert_eq!(run("s3://games/x.p16a").0, 0);
    let signed = server.take_log().0.remove(0).target;
    assert!(signed.contains("X-Amz-Security-Token=secret-token") && !signed.contains("secret-key"));

    redirect_to(&server, &other);
    for address in ["s3://games/x.p16a", "s3://games/"] {
        let (status, said) = run(address);
        assert!(status == 1 && said.contains("must not see the credentials"), "{said}");
    }
    assert!(other.take_log().0.is_empty());
    server.spoil(|request, reply| {
        *reply =
            Reply::new(301, request.target.as_bytes()).with("x-amz-bucket-region", "eu-west-3");
    });
    assert!(run("s3://games/x.p16a").1.contains("the bucket is in eu-west-3"));
    assert_eq!(run("s3://games/../x.p16a").0, 2);
}

#[test]
fn the_proxy_of_the_environment_is_used_unless_the_host_is_excepted() {
    let (server, proxy) = (Server::new(), Server::new());
    let url = server.put("x.p16a", ARCHIVE.clone());
    proxy.put("x.p16a", ARCHIVE.clone());
    let folder = Folder::new();
    for (excepted, asked, spared) in [("", &proxy, &server), ("127.0.0.1", &server, &proxy)] {
        let mut command = folder.command(&["get", &url, "1"]);
        command.env_clear().env("http_proxy", proxy.url("")).env("no_proxy", excepted);
        assert!(command.output().unwrap().status.success());
        assert!(!asked.take_log().0.is_empty() && spared.take_log().0.is_empty());
    }
}
