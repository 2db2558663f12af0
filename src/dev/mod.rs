//! What maintainers' programs need from the inside of the crate. It is not a stable API.

pub mod fuzz;
pub mod generate;
pub mod sample;
pub mod train;
pub mod variety;
