//! Inputs and archives at addresses, against a server on loopback that misbehaves to order.
//! `tests/servers` has the tests against nginx and an S3 server.

#[path = "../common/mod.rs"]
mod common;

mod archives;
mod credentials;
mod downloads;
mod faults;
mod folders;
mod hosts;
mod secrets;
mod server;
