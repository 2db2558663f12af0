//! Who played, and their ratings. Players come back soon, often for a rematch,
//! and with their last rating plus their last difference.

use crate::best1::coder::Coder;
use crate::best1::mixer::{Mixer, context, squash};
use crate::offsets::Offsets;
use crate::part::{unzigzag, zigzag};
use crate::tags::{Cell, Kind, PackedCell, SIDES, TagTable};
use p16_chess::word::Outcome;

/// The tags that share the column of ratings, in the order in which a game's are coded.
pub const RATINGS: [&[u8]; 4] = [b"WhiteElo", b"BlackElo", b"WhiteRatingDiff", b"BlackRatingDiff"];

/// For each of some tags, the games that have it. Empty for one that has no column.
fn presences<const N: usize>(table: &TagTable, names: [&[u8]; N]) -> [Vec<bool>; N] {
    names.map(|name| {
        table.place(name).map(|place| table.presence(place).collect()).unwrap_or_default()
    })
}

/// Codes White's cells and Black's.
pub fn code_players<C: Coder>(coder: C, table: &TagTable, cells: &mut [Vec<PackedCell>; 2]) -> C {
    // The mixer's topics.
    const IS_REMATCH: usize = 0;
    const IS_NEW: usize = 1;
    const RECENCY: usize = 2;
    /// A player who is not among this many of the latest is named by number.
    const LATEST: usize = 1024;
    let games = table.shape_of.len();
    let present = presences(table, SIDES);
    let mut mixer = Mixer::new(coder, 2 * games);
    // The players so far, the most recent last.
    let mut latest = Vec::<u32>::new();
    // By player: the last opponent, and whether the player then had White.
    let mut opponents = Vec::<Option<(u32, bool)>>::new();
    for game in 0..games {
        let given = table.players_of(game);
        let mut players = [None; 2];
        let mut white_recency = 0;
        for side in (0..2).filter(|&side| present[side].get(game) == Some(&true)) {
            let given = given[side].unwrap_or(0) as u32;
            let known = opponents.len() as u32;
            let rival = players[0].and_then(|white: u32| opponents[white as usize]);
            let recency_of =
                |player| latest.iter().rev().take(LATEST).position(|&other| other == player);
            let is_rematch = |mixer: &mut Mixer<C>, &(rival, was_white): &(u32, bool)| {
                let has_not_played_since =
                    opponents[rival as usize].map(|(other, _)| other) == players[0];
                let state = u64::from(has_not_played_since) * 2 + u64::from(was_white);
                mixer.flag(
                    IS_REMATCH,
                    &[state, context([state, white_recency]), rival.into()],
                    given == rival,
                )
            };
            let contexts = [
                side as u64,
                context([side as u64, white_recency]),
                u64::from((known + 1).ilog2()),
            ];
            let player =
                if let Some((rival, _)) = rival.filter(|rival| is_rematch(&mut mixer, rival)) {
                    rival
                } else if known == 0 || mixer.flag(IS_NEW, &contexts, given == known) {
                    opponents.push(None);
                    known
                } else {
                    let recency = if C::DECODES { 0 } else { recency_of(given).unwrap_or(LATEST) };
                    let recency = mixer.number(RECENCY, &contexts, 2, recency as u64) as usize;
                    white_recency = 1 + u64::from((recency + 1).ilog2());
                    let recent = latest.iter().rev().take(LATEST).nth(recency).copied();
                    recent.unwrap_or_else(|| mixer.coder.uniform(known.into(), given.into()) as u32)
                };
            if let Some(recency) = (player < known).then(|| recency_of(player)).flatten() {
                latest.remove(latest.len() - 1 - recency);
            }
            latest.push(player);
            players[side] = Some(player);
        }
        if let [Some(white), Some(black)] = players {
            opponents[white as usize] = Some((black, true));
            opponents[black as usize] = Some((white, false));
        }
        for (cells, player) in cells.iter_mut().zip(players) {
            cells.push(player.map_or(Cell::Absent, |player| Cell::Number(player.into())).pack());
        }
    }
    mixer.coder
}

/// What is known of a player from earlier games of the block.
#[derive(Clone, Copy, Default)]
struct RatingHistory {
    /// The rating after the last game, if that is known.
    rating: Option<i64>,
    /// That game's TimeControl. Another speed has another rating.
    control: u64,
    /// Decaying sums of the differences, in 256ths, and of how far each result was from its
    /// expectation.
    change: i64,
    surprise: i64,
}

impl RatingHistory {
    fn record(&mut self, difference: i64, surprise: i64, memory: i64) {
        self.change += 256 * difference.abs().min(1000) - self.change / memory;
        self.surprise += surprise.abs() - self.surprise / memory;
    }
}

/// Codes the cells of `RATINGS`. The table must have those of its players and of TimeControl.
pub fn code_ratings<C: Coder>(
    coder: C,
    table: &TagTable,
    offsets: &Offsets,
    cells: &mut [Vec<PackedCell>; 4],
) -> C {
    // The mixer's topics. A signed number takes two.
    const IS_TEXT: usize = 0;
    const TEXT: usize = 1;
    const RETURNING: usize = 2;
    const NEWCOMER: usize = 4;
    const DIFFERENCE: usize = 6;
    let present = presences(table, RATINGS);
    let columns = RATINGS.map(|name| table.column(name));
    let mut mixer = Mixer::new(coder, 4 * offsets.games());
    let mut histories = vec![RatingHistory::default(); 2 * offsets.games() + 1];
    let mut everyone = RatingHistory::default();
    for game in 0..offsets.games() {
        let control =
            table.column(b"TimeControl").map_or(0, |column| column.cell(game).pack().bits());
        // The last entry is for a game that names no player.
        let players = table.players_of(game).map(|player| {
            player.map_or(usize::MAX, |player| player as usize).min(histories.len() - 1)
        });
        let before = players.map(|player| histories[player]);
        let mut ratings = [None; 2];
        let mut white_error = 0;
        for tag in 0..4 {
            let side = tag % 2;
            let given = columns[tag].map_or(Cell::Absent, |column| column.cell(game));
            let history = before[side];
            let number =
                if let Cell::Number(number) | Cell::Text(number) = given { number } else { 0 };
            let cell = if present[tag].get(game) != Some(&true) {
                Cell::Absent
            } else if mixer.flag(IS_TEXT, &[tag as u64 / 2], matches!(given, Cell::Text(_))) {
                Cell::Text(mixer.number(TEXT, &[tag as u64], 8, number))
            } else if Kind::of(RATINGS[tag]) == Kind::Count {
                let other = ratings[1 - side].or(before[1 - side].rating);
                let (topic, base, state) = match (history.rating, other) {
                    (Some(rating), _) => (RETURNING, rating, u64::from(history.control == control)),
                    (None, other) => (NEWCOMER, other.unwrap_or(1500), u64::from(other.is_some())),
                };
                let contexts =
                    [state, context([state, control]), context([state, base as u64 / 200])];
                let rating = (base + mixer.signed(topic, &contexts, 2, number as i64 - base))
                    .clamp(0, 1 << 40);
                ratings[side] = Some(rating);
                histories[players[side]].rating = Some(rating);
                histories[players[side]].control = control;
                Cell::Number(rating as u64)
            } else {
                let score = match (offsets.outcome(game), side) {
                    (Outcome::WhiteWon, 0) | (Outcome::BlackWon, 1) => 256,
                    (Outcome::WhiteWon | Outcome::BlackWon, _) => 0,
                    _ => 128,
                };
                // The odds of Elo's formula, in natural logarithms times 256.
                let lead = ratings[side]
                    .zip(ratings[1 - side])
                    .map_or(0, |(ours, theirs)| (ours - theirs).clamp(-2000, 2000));
                let surprise = score - i64::from(squash(lead as i32 * 3 / 2) >> 8);
                let expect = |history: RatingHistory| {
                    (history.change * surprise.abs() / history.surprise.max(1) + 128) / 256
                };
                let expected =
                    expect(if history.surprise > 0 { history } else { everyone }).min(1000);
                let sign = if surprise < 0 { -1 } else { 1 };
                let size = u64::from((expected + 1).ilog2());
                let is_known = u64::from(history.surprise > 0);
                let contexts = [
                    is_known,
                    context([is_known, size]),
                    context([is_known, expected as u64]),
                    context([is_known, white_error]),
                ];
                let error = mixer
                    .signed(DIFFERENCE, &contexts, 2, sign * unzigzag(number) - expected)
                    .clamp(-1 << 40, 1 << 40);
                let difference = sign * (expected + error);
                white_error = 1 + zigzag(error.clamp(-4, 4));
                let history = &mut histories[players[side]];
                history.rating = ratings[side].map(|rating| rating + difference);
                history.record(difference, surprise, 2);
                // A new player's rating jumps, which says nothing of how the next one's will move.
                everyone.record(difference.abs().min(2 * expect(everyone) + 2), surprise, 64);
                Cell::Number(zigzag(difference))
            };
            cells[tag].push(cell.pack());
        }
    }
    mixer.coder
}
