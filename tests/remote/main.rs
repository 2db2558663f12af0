//! Inputs and archives at addresses, against a server on loopback that misbehaves to order.
//! `tests/servers` has the tests against nginx and an S3 server.

#[path = "../common/mod.rs"]
mod common;

mod archives;
mod downloads;
mod faults;
mod secrets;
mod server;
