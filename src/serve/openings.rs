//! The names of openings, as the server's answers have them.

use serde::Serialize;

use super::line::Line;
use p16_chess::rules::{Variant, VariantRules};
use p16_read::opening;

#[derive(Serialize)]
pub struct Opening {
    eco: &'static str,
    name: &'static str,
}

/// The opening that this very position defines.
pub fn defined_by(variant: Variant, position: &VariantRules) -> Option<Opening> {
    opening::of_position(variant, position).map(|it| Opening { eco: it.eco, name: it.name })
}

/// The opening of the last named position of a line.
pub fn of_line(line: &Line) -> Option<Opening> {
    line.positions().rev().find_map(|position| defined_by(line.variant, position))
}
