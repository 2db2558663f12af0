//! The names of openings, as the server's answers have them.

use serde_json::{Value, json};

use super::line::Line;
use crate::opening;
use p16_chess::rules::{Variant, VariantRules};

/// The opening that this very position defines.
pub fn defined_by(variant: Variant, position: &VariantRules) -> Option<Value> {
    opening::of_position(variant, position).map(|it| json!({ "eco": it.eco, "name": it.name }))
}

/// The opening of the last named position of a line.
pub fn of_line(line: &Line) -> Option<Value> {
    line.positions().rev().find_map(|position| defined_by(line.variant, position))
}
