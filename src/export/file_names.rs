//! Turns the values of a key into names of files. No name leaves its folder, hides, or is taken
//! for a flag or a device, and no two are the same on a file system that ignores case or accents.

use std::collections::{HashMap, HashSet};

use crate::sys::is_ordinary_name;
use p16_chess::game::fold_name;

const LONGEST_STEM: usize = 150;
/// The stem for the games that have no value.
const NO_VALUE: &str = "unknown";

fn safe_stem(value: &str) -> String {
    let is_safe = |letter: char| letter.is_alphanumeric() || " -_+,.'()=".contains(letter);
    let mut stem: String = value.chars().map(|it| if is_safe(it) { it } else { '_' }).collect();
    stem.truncate(stem.floor_char_boundary(LONGEST_STEM));
    if stem.is_empty() || stem.starts_with(['.', '-', ' ']) || !is_ordinary_name(&stem) {
        stem.insert(0, '_');
    }
    stem
}

/// A name for each value. Of values that would share one, a value that needed no change keeps it,
/// and the others get `~2`, `~3` and so on, in the order of the values themselves.
pub fn for_values(values: &[Option<&str>], extension: &str) -> Vec<String> {
    let mut names: Vec<_> =
        values.iter().map(|value| safe_stem(value.unwrap_or(NO_VALUE))).collect();
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by_key(|&at| (values[at] != Some(&names[at]), values[at]));
    let mut uses: HashMap<String, usize> = HashMap::new();
    for at in order {
        let count = uses.entry(fold_name(&names[at])).or_default();
        *count += 1;
        // No safe stem has a `~`.
        let suffix = if *count > 1 { format!("~{count}") } else { String::new() };
        names[at] += &format!("{suffix}.{extension}");
    }
    debug_assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len());
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_gets_a_safe_name_of_its_own() {
        let long = "é".repeat(200);
        let cases = [
            (Some("B20"), "B20"),
            (Some("a/b"), "a_b~2"),
            (Some("a_b"), "a_b"),
            (Some("../x"), "_.._x"),
            (Some(""), "_~2"),
            (Some("_"), "_"),
            (None, "unknown~2"),
            (Some("Unknown"), "Unknown"),
            (Some("réti"), "réti~3"),
            (Some("Reti"), "Reti"),
            (Some("reti"), "reti~2"),
            (Some("-rf \u{1b}\n\\$~2"), "_-rf _____2"),
            (Some(&long), &long[..150]),
        ];
        let names = for_values(&cases.map(|(value, _)| value), "pgn");
        assert_eq!(names, cases.map(|(_, stem)| format!("{stem}.pgn")));
    }
}
