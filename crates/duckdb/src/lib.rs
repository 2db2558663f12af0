//! p16's extension for DuckDB. `scripts/build-duckdb` builds it, and `docs/sql.md` is its manual.
//!
//! `p16_games` and `p16_positions` are macros around one table function, `p16_scan`. DuckDB's
//! threads take the partitions of a query from it one by one, and turn each into rows.
//!
//! - `request` says what the macros take, and turns their arguments into a query.
//! - `scan` hands out the partitions and their rows.
//! - `api` is all that touches DuckDB's C interface, and the only module with unsafe code.

#[allow(unsafe_code)]
mod api;
mod request;
mod scan;

/// A message for the user. DuckDB raises it as an SQL error.
pub struct SqlError(String);

pub type Result<T> = std::result::Result<T, SqlError>;

impl<E: std::fmt::Display> From<E> for SqlError {
    fn from(cause: E) -> SqlError {
        SqlError(cause.to_string())
    }
}
