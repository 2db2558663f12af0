//! Picks the columns of a table by the names that a user gives.

use p16_chess::error::{Error, Result};

/// The named columns in that order, or all of them if none is named.
pub fn choose<C>(
    all: &'static [C],
    name_of: fn(&C) -> &str,
    names: &[impl AsRef<str>],
) -> Result<Vec<&'static C>> {
    let mut chosen: Vec<&C> = Vec::new();
    for name in names.iter().map(AsRef::as_ref) {
        let Some(column) = all.iter().find(|column| name_of(column) == name) else {
            let known = all.iter().map(name_of).collect::<Vec<_>>().join(", ");
            return Err(Error::argument(format_args!(
                "there is no column \"{name}\"; there are {known}"
            )));
        };
        if chosen.iter().any(|other| name_of(other) == name) {
            return Err(Error::argument(format_args!("the column {name} is named twice")));
        }
        chosen.push(column);
    }
    Ok(if chosen.is_empty() { all.iter().collect() } else { chosen })
}
