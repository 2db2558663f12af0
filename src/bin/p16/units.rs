//! Formats sizes, counts and ratios for messages and tables.

use std::fmt;

use indicatif::{DecimalBytes, HumanCount};

/// A number of bytes, in powers of 1000.
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&DecimalBytes(self.0).to_string())
    }
}

/// `1 game`, `2,000 games`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}

/// `a / b`, or 0 if `b` is 0.
pub fn ratio(a: u64, b: u64) -> f64 {
    if b == 0 { 0.0 } else { a as f64 / b as f64 }
}
