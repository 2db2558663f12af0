//! The name of a position's opening: from the built-in table, or else from its games' tags.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::line::{Line, read_start};
use super::summary::batch_of;
use crate::codec::Need;
use crate::error::Result;
use crate::query::{Game, NotableGame};
use crate::rules::{Variant, VariantRules};

/// By placement and side to move, the ECO code and the name. `scripts/name-openings` makes it.
static TABLE: LazyLock<HashMap<&str, (&str, &str)>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let (position, rest) = line.split_once('\t')?;
        Some((position, rest.split_once('\t')?))
    };
    include_str!("../../data/opening-names.tsv").lines().filter_map(row).collect()
});

/// No position of the table is later.
const LAST_NAMED_PLY: usize = 32;

fn opening(eco: &str, name: &str) -> Value {
    json!({ "eco": eco, "name": name })
}

/// The opening that this very position defines.
pub fn defined_by(variant: Variant, position: &VariantRules) -> Option<Value> {
    use Variant::{Antichess, Atomic, Horde, RacingKings};
    if matches!(variant, Antichess | Atomic | Horde | RacingKings) {
        return None;
    }
    let epd = position.epd();
    let mut fields = epd.split(' ');
    let placement = fields.next()?.split('[').next()?;
    let (eco, name) = TABLE.get(&*format!("{placement} {}", fields.next()?))?;
    Some(opening(eco, name))
}

/// That of the last named position of a line.
pub fn of_line(line: &Line) -> Option<Value> {
    let early = line.positions().take(LAST_NAMED_PLY + 1).collect::<Vec<_>>();
    early.into_iter().rev().find_map(|position| defined_by(line.variant, position))
}

/// A game's tags may name a later position than this, so they count only if the games agree.
pub fn of_line_or_games(line: &Line, games: &[NotableGame]) -> Result<Option<Value>> {
    const MOST_ASKED: usize = 4;
    let named = of_line(line);
    let usual_start = read_start(line.variant, "").map(|start| start.epd());
    if named.is_some() || usual_start == Ok(line.end().epd()) {
        return Ok(named);
    }
    let mut agreed = None;
    for game in games.iter().take(MOST_ASKED) {
        let Some(tagged) = in_tags(game)? else { return Ok(None) };
        if *agreed.get_or_insert_with(|| tagged.clone()) != tagged {
            return Ok(None);
        }
    }
    Ok(agreed)
}

fn in_tags(notable: &NotableGame) -> Result<Option<Value>> {
    let need = Need { tags: &[b"ECO", b"Opening"], ..Need::default() };
    let mut game = Game::blank();
    batch_of(&notable.archive, notable.number).fill(0, need, &mut game)?;
    let known = |name| game.tag(name).filter(|value| !matches!(&**value, "" | "?"));
    Ok(known("ECO").zip(known("Opening")).map(|(eco, name)| opening(&eco, &name)))
}
