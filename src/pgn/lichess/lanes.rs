//! The second pass for eight games at once, in the lanes of a vector. Any game that a lane cannot
//! settle is left to `moves`, which gives the same result for one game at a time.

use super::moves::SeenNotation;
use crate::game::ParsedGame;
use crate::game::style::Notation;
use crate::pgn::swar::EACH_BYTE;
use crate::rules::lanes::{self, FILE_A, Kernel, LANES, Played, Positions, RANK_1, Vector};
use crate::rules::{RankKey, San};
use crate::word::{Color, Word};

/// A game of standard chess from the usual position, with at least one move.
pub struct Lane<'a> {
    pub moves: &'a [San],
    pub game: &'a mut ParsedGame,
    /// Set if all of the game's moves were legal and rightly written.
    pub seen: &'a mut Option<SeenNotation>,
}

/// Fills in the words and rank keys of those games that it can settle.
pub fn play_all(games: &mut [Lane<'_>], rows: &mut Vec<[u64; LANES]>) {
    if !lanes::are_quicker() {
        return;
    }
    lanes::sort_by_length(games, |lane| lane.moves.len());
    for group in games.chunks_mut(LANES) {
        lanes::run(Group { games: group, rows });
    }
}

struct Group<'a, 'b> {
    games: &'a mut [Lane<'b>],
    /// By ply: first each lane's text, or 0 past its end, and then its result: the word in bits
    /// 0 to 15, the rank key's `key` in bits 16 to 31, and its `place` in bits 32 to 47.
    rows: &'a mut Vec<[u64; LANES]>,
}

/// Plays a guess at each move. Its text is compared afterwards, so a wrong guess does no harm.
#[inline(always)]
fn play<V: Vector>(positions: &mut Positions<V>, side: Color, text: V) -> Played<V> {
    // The bit that small letters and digits have, and capitals lack.
    const SMALL: u64 = 0x20;
    let is_pawn = text & SMALL;
    let rest = is_pawn.pick(text, text >> 8);
    // The last small letter is the target's file. Small letters, unlike digits, also have 0x40.
    let small = rest & rest >> 1 & (EACH_BYTE * SMALL);
    let small = small | small >> 8;
    let offset = ((small | small >> 16).count_ones() - 1) << 3;
    // The low three bits of `a` and of `1` are 1, so this leaves the file and rank from 0.
    let name = (rest >> offset) - 0x0101;
    let square = (name & 7) << 3 | name >> 8 & 7;

    // What stands before the target may name the origin's file (0x6_) and rank (0x3_).
    let hint = is_pawn.pick(rest & 255, rest & ((V::splat(1) << offset) - 1));
    let is_no_file = hint & 0x50 ^ 0x40;
    let files = is_no_file.pick(V::splat(!0), V::splat(FILE_A) << (((hint - 1) & 7) << 3));
    let hint = is_no_file.pick(hint, hint >> 8);
    let ranks = (hint & 0x70 ^ 0x30).pick(V::splat(!0), V::splat(RANK_1) << ((hint - 1) & 7));

    let first = text & 255;
    let Positions { diagonal, straight, .. } = *positions;
    let role = (first ^ u64::from(b'N')).pick(positions.pawns, positions.knights);
    let role = (first ^ u64::from(b'B')).pick(role, diagonal & !straight);
    let role = (first ^ u64::from(b'R')).pick(role, straight & !diagonal);
    let role = (first ^ u64::from(b'Q')).pick(role, straight & diagonal);
    let role = (first ^ u64::from(b'K')).pick(role, positions.kings);
    let castles = (first ^ u64::from(b'O')).or_else(V::splat(1));
    let target = positions.target(side, square, castles, text >> 32);
    positions.play(side, target, target.reachers & role & files & ranks)
}

impl Kernel for Group<'_, '_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Group { games, rows } = self;
        rows.clear();
        rows.resize(games[0].moves.len(), [0; LANES]);
        for (lane, Lane { moves, .. }) in games.iter().enumerate().take(LANES) {
            rows.iter_mut().zip(*moves).for_each(|(row, san)| row[lane] = san.bits());
            rows[moves.len() - 1][lane] = moves[moves.len() - 1].without_mate().bits();
        }
        // For each lane, non-zero once a move was unsettled, or was not in each of two notations.
        let mut unsettled = V::splat(0);
        let mut not_short = V::splat(0);
        let mut not_long = V::splat(0);
        let mut positions = Positions::<V>::start();
        let mut running = games.len();
        let mut ends_rightly = [false; LANES];
        for (ply, row) in rows.iter_mut().enumerate() {
            let text = V::load(*row);
            let (played, next) = match ply % 2 {
                0 => (play(&mut positions, Color::White, text), Color::Black),
                _ => (play(&mut positions, Color::Black, text), Color::White),
            };
            unsettled = unsettled | text.then(played.unsettled);
            not_short = not_short | text.then(played.san ^ text);
            not_long = not_long | text.then(played.long_san ^ text);
            *row = (played.word | played.key << 16 | played.place << 32).store();
            // A legal reply has proved that each earlier check was no mate.
            while running > 0 && games[running - 1].moves.len() == ply + 1 {
                running -= 1;
                let last = games[running].moves[ply];
                ends_rightly[running] =
                    positions.is_mated(next, running) == (last != last.without_mate());
            }
        }
        let unsettled = unsettled.store();
        let not_short = not_short.store();
        let not_long = not_long.store();
        for (lane, Lane { moves, game, seen }) in games.iter_mut().enumerate().take(LANES) {
            let notation = match (not_short[lane], not_long[lane]) {
                _ if unsettled[lane] != 0 || !ends_rightly[lane] => continue,
                (0, 0) => None,
                (0, _) => Some(Notation::San),
                (_, 0) => Some(Notation::SanWithSquares),
                _ => continue,
            };
            let results = || rows[..moves.len()].iter().map(|row| row[lane]);
            game.words.extend(results().map(|result| Word::from_bits(result as u16)));
            game.trace.rank_keys.extend(results().map(|result| RankKey {
                target: (result >> 16) as u16,
                place: (result >> 32) as u16,
            }));
            **seen = Some(SeenNotation(notation));
        }
    }
}
