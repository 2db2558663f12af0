//! DuckDB's second C API. Every handle here comes from DuckDB, and is used only during the callback
//! that it was lent to, or is `Owned`.

mod handle;
mod register;
mod table_function;
mod value;
