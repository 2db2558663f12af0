//! Files at `http://`, `https://` and `s3://` addresses. [`open`] reads one by ranges, and a
//! [`Download`] reads one from start to end. S3 differs from HTTP only in how a request is signed.

mod address;
mod cache;
mod client;
mod credentials;
mod download;
mod error;
mod file;
mod profile;
mod route;
mod s3;
mod session;
mod throttle;
mod version;

pub use address::{is_loopback, parse_http};
pub use client::{Client, ClientSettings};
pub use download::{Download, Downloader};
pub use file::open;
pub use s3::list_folder;
pub use session::{read_short, waiting_threads};
pub use version::has_changed;
