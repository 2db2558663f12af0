//! Where the credentials for S3 come from. Every service here is a mock on loopback.

use crate::archives::ARCHIVE;
use crate::common::Folder;
use crate::server::{Reply, Server};

struct Cloud {
    home: Folder,
    s3: Server,
    /// It stands for STS, a container's host and a machine's metadata service.
    roles: Server,
}

fn grant(id: &str, expiration: &str) -> String {
    format!(
        r#"{{"AccessKeyId":"{id}","SecretAccessKey":"secret","Token":"secret","Expiration":"{expiration}"}}"#
    )
}

impl Cloud {
    fn new() -> Cloud {
        let (home, s3, roles) = (Folder::new(), Server::new(), Server::new());
        std::fs::create_dir(home.path(".aws")).unwrap();
        home.write("token", "secret-jwt\n");
        s3.put("games/x.p16a", ARCHIVE.clone());
        roles.put("container", grant("CONTAINER", "2999-01-01T00:00:00Z"));
        roles.put("latest/api/token", "secret-session");
        roles.put("latest/meta-data/iam/security-credentials/", "reader\n");
        roles.put(
            "latest/meta-data/iam/security-credentials/reader",
            grant("MACHINE", "2999-01-01T00:00:00Z"),
        );
        roles.put(
            "sts",
            "<R xmlns='https://sts.amazonaws.com/doc/2011-06-15/'><S><Credentials><AccessKeyId>WEB</AccessKeyId>\
            <SecretAccessKey>secret</SecretAccessKey><SessionToken>secret</SessionToken></Credentials></S></R>",
        );
        Cloud { home, s3, roles }
    }

    /// The key that signed the last request, or else the error message.
    fn key(&self, variables: &[(&str, &str)]) -> Result<String, String> {
        let mut command =
            self.home.command(&["find", "--count", "--played", "O-O", "s3://games/x.p16a"]);
        command
            .env_clear()
            .env("HOME", self.home.path(""))
            .env("AWS_ENDPOINT_URL_S3", self.s3.url(""));
        command.env("AWS_ENDPOINT_URL_STS", self.roles.url("sts"));
        command.env("AWS_EC2_METADATA_SERVICE_ENDPOINT", self.roles.url(""));
        let output = command.envs(variables.iter().copied()).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(!message.contains("secret"), "{message}");
        let last = self.s3.take_log().0.pop().filter(|_| output.status.success()).ok_or(message)?;
        let credential = last.target.split_once("X-Amz-Credential=").map_or("anonymous", |it| it.1);
        Ok(credential.split('%').next().unwrap().to_owned())
    }
}

#[test]
fn the_order_is_the_environment_a_profile_a_role_and_then_none() {
    let cloud = Cloud::new();
    let key = |variables: &[(&str, &str)]| cloud.key(variables).unwrap();
    assert_eq!(key(&[]), "anonymous");
    assert!(cloud.roles.take_log().0.is_empty());

    let mut variables = vec![("AWS_EC2_METADATA_DISABLED", "false")];
    assert_eq!(key(&variables), "MACHINE");
    let asked = cloud.roles.take_log().0;
    assert!(
        asked.len() == 3 && asked[2].header("x-aws-ec2-metadata-token") == Some("secret-session")
    );

    let container = cloud.roles.url("container");
    variables.extend([
        ("AWS_CONTAINER_CREDENTIALS_FULL_URI", &*container),
        ("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", "token"),
    ]);
    assert_eq!(key(&variables), "CONTAINER");
    assert_eq!(cloud.roles.take_log().0[0].header("authorization"), Some("secret-jwt"));

    variables.extend([("AWS_ROLE_ARN", "arn:reader"), ("AWS_WEB_IDENTITY_TOKEN_FILE", "token")]);
    assert_eq!(key(&variables), "WEB");
    assert!(cloud.roles.take_log().0[0].body.ends_with("WebIdentityToken=secret-jwt"));

    let keys = "\u{FEFF}# mine\r\n[default]\r\naws_access_key_id = DEFAULT\r\naws_secret_access_key=secret#;\r\n";
    cloud.home.write(".aws/credentials", keys);
    assert_eq!(key(&variables), "DEFAULT");

    cloud.home.write("my grant", grant("PROCESS", "2999-01-01T00:00:00+00:00"));
    cloud.home.write(
        ".aws/config",
        "[profile work]\ns3 =\n  region = a b\ncredential_process = /bin/cat 'my grant'\n",
    );
    variables.push(("AWS_PROFILE", "work"));
    assert_eq!(key(&variables), "PROCESS");

    variables.extend([("AWS_ACCESS_KEY_ID", "OWN"), ("AWS_SECRET_ACCESS_KEY", "secret")]);
    assert_eq!(key(&variables), "OWN");
    assert!(cloud.roles.take_log().0.is_empty());
}

#[test]
fn credentials_that_expire_are_fetched_again_during_a_scan() {
    let cloud = Cloud::new();
    cloud.roles.put("container", grant("OLD", "2020-01-01T00:00:00Z"));
    let roles = cloud.roles.clone();
    cloud.s3.spoil(move |request, _| {
        if request.target.contains("OLD") {
            roles.put("container", grant("NEW", "2999-01-01T00:00:00Z"));
            std::thread::sleep(std::time::Duration::from_millis(1100));
        }
    });
    let container = cloud.roles.url("container");
    assert_eq!(cloud.key(&[("AWS_CONTAINER_CREDENTIALS_FULL_URI", &container)]).unwrap(), "NEW");
}

#[test]
fn credentials_that_cannot_be_had_are_an_error_that_says_why() {
    let cloud = Cloud::new();
    cloud.home.write(".aws/config", "[profile sso]\nsso_session = x\n");
    let missing = cloud.roles.url("missing");
    for (variable, cause) in [
        (("AWS_PROFILE", "typo"), "AWS_PROFILE names the profile typo"),
        (
            ("AWS_PROFILE", "sso"),
            "credential_process = aws configure export-credentials --profile sso",
        ),
        (
            ("AWS_CONTAINER_CREDENTIALS_FULL_URI", &missing),
            "cannot get the credentials of the role: HTTP 404",
        ),
    ] {
        let message = cloud.key(&[variable]).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    cloud.s3.spoil(|_, reply| {
        *reply =
            Reply::new(400, b"<Error><Code>ExpiredToken</Code><Token-0>secret</Token-0></Error>");
    });
    let keys = [
        ("AWS_ACCESS_KEY_ID", "OWN"),
        ("AWS_SECRET_ACCESS_KEY", "secret"),
        ("AWS_SESSION_TOKEN", "secret"),
    ];
    assert!(cloud.key(&keys).unwrap_err().contains("the session token has expired"));
}
