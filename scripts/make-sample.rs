//! Writes the synthetic sample.

fn main() {}
