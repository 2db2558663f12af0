//! Plays the moves of several games at once, in the lanes of a vector. Any game that a lane cannot
//! settle is left to `Player::play_written`, which gives the same result for one game at a time.

use super::SeenNotation;
use crate::game::ParsedGame;
use crate::game::style::Notation;
use crate::pgn::swar::EACH_BYTE;
use crate::rules::RankKey;
use crate::rules::lanes::{
    self, FILE_A, Kernel, LANES, LaneStart, Moves, Played, Positions, RANK_1, Simd, Vector, bit,
};
use crate::word::{Color, Word};

/// A longer game would leave the other lanes idle for too long.
const MOST_PLIES: usize = 1000;

/// A game with the text of its moves in its trace.
pub struct Lane<'a> {
    pub start: LaneStart<'a>,
    pub game: &'a mut ParsedGame,
    /// Set if all of the game's moves were legal and rightly written.
    pub seen: &'a mut Option<SeenNotation>,
}

impl Lane<'_> {
    #[inline(always)]
    fn plies(&self) -> usize {
        self.game.trace.sans.len()
    }
}

/// Fills in the words and rank keys of those games that it can settle.
pub fn play_in_lanes(mut games: Vec<Lane<'_>>, rows: &mut Vec<[u64; LANES]>) {
    games.retain(|lane| lanes::are_quicker() && (1..=MOST_PLIES).contains(&lane.plies()));
    lanes::sort_by_length(&mut games, Lane::plies);
    for group in games.chunks_mut(LANES) {
        lanes::run(Group { games: group, rows });
    }
}

struct Group<'a, 'b> {
    games: &'a mut [Lane<'b>],
    /// By ply: first each lane's text, or 0 past its end, and then its result: the word in bits
    /// 0 to 15, the rank key's `target` in bits 16 to 31, and its `place` in bits 32 to 47.
    rows: &'a mut Vec<[u64; LANES]>,
}

/// Plays a guess at each move. Its text is compared afterwards, so a wrong guess does no harm.
#[inline(always)]
fn play<S: Simd>(
    positions: &mut Positions<S>,
    side: Color,
    text: Vector<S>,
) -> (Moves<S>, Played<S>) {
    // The bit that small letters and digits have, and capitals lack.
    const SMALL: u64 = 0x20;
    let is_pawn = text & SMALL;
    let rest = is_pawn.pick(text, text >> 8);
    // The last small letter is the target's file. Small letters, unlike digits, also have 0x40.
    let small = rest & rest >> 1 & (EACH_BYTE * SMALL);
    let small = small | small >> 8;
    let offset = ((small | small >> 16).count_ones() - 1) << 3 & 56;
    // The low three bits of `a` and of `1` are 1, so this leaves the file and rank from 0.
    let name = (rest >> offset) - 0x0101;
    let square = (name & 7) << 3 | name >> 8 & 7;

    // What stands before the target may name the origin's file (0x6_) and rank (0x3_).
    let hint = is_pawn.pick(rest & 255, rest & (bit(offset) - 1));
    let is_no_file = hint & 0x50 ^ 0x40;
    let files = is_no_file.pick(!0, (((hint - 1) & 7) << 3).shifts_left(FILE_A));
    let hint = is_no_file.pick(hint, hint >> 8);
    let ranks = (hint & 0x70 ^ 0x30).pick(!0, ((hint - 1) & 7).shifts_left(RANK_1));

    let first = text & 255;
    let (diagonal, straight) = (positions.diagonal, positions.straight);
    let role = (first ^ u64::from(b'N')).pick(positions.pawns, positions.knights);
    let role = (first ^ u64::from(b'B')).pick(role, diagonal & !straight);
    let role = (first ^ u64::from(b'R')).pick(role, straight & !diagonal);
    let role = (first ^ u64::from(b'Q')).pick(role, straight & diagonal);
    let role = (first ^ u64::from(b'K')).pick(role, positions.king(side));
    let castles = (first ^ u64::from(b'O')).or_else(1);
    let target = positions.target(side, square, castles, text >> 32);
    let from = positions.unpinned(side, &target, target.reachers & role & files & ranks);
    let moves = positions.moves(side, target, from);
    (moves, positions.play(side, moves))
}

/// The games of one vector, as they are played.
struct Progress<'a, 'b, S: Simd> {
    positions: Positions<S>,
    /// The games that have not ended, the longest first.
    running: &'a mut [Lane<'b>],
    /// For each lane, non-zero once a move was unsettled, or was not in each of two notations.
    unsettled: Vector<S>,
    not_short: Vector<S>,
    not_long: Vector<S>,
}

impl<S: Simd> Progress<'_, '_, S> {
    /// Replaces the texts of a ply by their results.
    #[inline(always)]
    fn play(&mut self, side: Color, ply: usize, row: &mut [u64]) {
        let text = Vector::load(self.unsettled.simd(), row);
        let (moves, played) = play(&mut self.positions, side, text);
        self.unsettled = self.unsettled | played.illegal | played.unsettled;
        self.not_short = self.not_short | played.named.san ^ text;
        self.not_long = self.not_long | played.named.long_san ^ text;
        (played.word | moves.key << 16 | played.place << 32).store(row);
        while let Some(Lane { game, seen, .. }) = self
            .running
            .last()
            .is_some_and(|it| it.plies() == ply + 1)
            .then(|| self.running.split_off_last_mut())
            .flatten()
        {
            std::hint::cold_path();
            let lane = self.running.len();
            let last = game.trace.sans[ply];
            let end = self.positions.end(side.other(), lane);
            // A legal reply has proved that each earlier check was no mate.
            let is_sound =
                self.unsettled.lane(lane) == 0 && end.is_mate() == (last != last.without_mate());
            let notation = match (self.not_short.lane(lane), self.not_long.lane(lane)) {
                (0, 0) if is_sound => None,
                (0, _) if is_sound => Some(Notation::San),
                (_, 0) if is_sound => Some(Notation::SanWithSquares),
                _ => continue,
            };
            **seen = Some(SeenNotation(notation));
            game.trace.end = Some(end);
            game.trace.last_pieces = Some(self.positions.pieces(side.other(), lane));
        }
    }
}

impl Kernel for Group<'_, '_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Group { games, rows } = self;
        rows.clear();
        rows.resize(games[0].plies().next_multiple_of(2), [0; LANES]);
        let mut starts = [LaneStart::USUAL; LANES];
        for (lane, Lane { start, game, .. }) in games.iter().enumerate().take(LANES) {
            let moves = &game.trace.sans;
            starts[lane] = *start;
            rows.iter_mut().zip(moves).for_each(|(row, san)| row[lane] = san.bits());
            rows[moves.len() - 1][lane] = moves[moves.len() - 1].without_mate().bits();
        }
        let width = Vector::<S>::WIDTH;
        for (first, running) in (0..LANES).step_by(width).zip(games.chunks_mut(width)) {
            // A few games are played faster one at a time.
            if 2 * running.len() <= width {
                break;
            }
            let moves = running[0].plies().div_ceil(2);
            let zero = Vector::splat(simd, 0);
            let mut progress = Progress {
                positions: Positions::new(simd, &starts[first..first + width]),
                running,
                unsettled: zero,
                not_short: zero,
                not_long: zero,
            };
            for (number, [white, black]) in rows.as_chunks_mut().0[..moves].iter_mut().enumerate() {
                progress.play(Color::White, 2 * number, &mut white[first..]);
                progress.play(Color::Black, 2 * number + 1, &mut black[first..]);
            }
        }
        for (lane, Lane { game, seen, .. }) in games.iter_mut().enumerate().take(LANES) {
            if seen.is_none() {
                continue;
            }
            let results = rows[..game.trace.sans.len()].iter().map(|row| row[lane]);
            game.words.clear();
            game.words.extend(results.clone().map(|result| Word::from_bits(result as u16)));
            game.trace.rank_keys.extend(results.map(|result| RankKey {
                target: (result >> 16) as u16,
                place: (result >> 32) as u16,
            }));
        }
    }
}
