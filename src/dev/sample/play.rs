//! Plays the sample's games. A player looks one move ahead, and errs more the lower its rating.

use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Move, Position, Role, Square};

use crate::rules::random::Random;
use crate::word::Outcome;

/// In seconds.
#[derive(Clone, Copy)]
pub struct Control {
    pub base: usize,
    pub increment: usize,
}

pub struct Ply {
    pub san: SanPlus,
    pub clock: Option<usize>,
    /// In centipawns for White. A mate has none.
    pub eval: Option<i32>,
}

pub struct Played {
    pub plies: Vec<Ply>,
    pub outcome: Outcome,
    pub is_forfeit: bool,
}

/// `ratings` are White's and Black's.
pub fn game(
    random: &mut Random,
    book: &str,
    ratings: [i32; 2],
    control: Option<Control>,
) -> Played {
    let (mut position, mut book, mut plies) = (Chess::new(), book.split(' '), Vec::new());
    let mut clocks = [control.map(|control| control.base); 2];
    // Some resign a piece down, and some play on to mate.
    let hopeless = [250, 250, 250, 450, 450, i32::MAX][random.below(6)];
    let (outcome, is_forfeit) = loop {
        let (turn, side) = (position.turn(), plies.len() % 2);
        let lost = turn.fold_wb(Outcome::BlackWon, Outcome::WhiteWon);
        if position.is_checkmate() || standing(&position) < -hopeless && random.one_in(2) {
            break (lost, false);
        }
        let is_agreed = plies.len() > 60 && standing(&position).abs() < 100 && random.one_in(60);
        if position.is_game_over() || position.halfmoves() >= 40 || is_agreed {
            break (Outcome::Draw, false);
        }
        let known = book.next().and_then(|san| SanPlus::from_ascii(san.as_bytes()).ok());
        let known = known.and_then(|known| known.san.to_move(&position).ok());
        let m = known.unwrap_or_else(|| choose(random, &position, ratings[side]));
        if let (Some(left), Some(control), 2..) = (&mut clocks[side], control, plies.len()) {
            let spent = if known.is_some() { 0 } else { thought(random, *left, control, m) };
            if spent > *left {
                break (lost, true);
            }
            *left = *left - spent + control.increment;
        }
        let san = SanPlus::from_move_and_play_unchecked(&mut position, m);
        let eval = standing(&position) * turn.fold_wb(-1, 1) + 5 * random.below(8) as i32;
        let eval = (!position.is_checkmate()).then_some(eval);
        plies.push(Ply { san, clock: clocks[side], eval });
    };
    Played { plies, outcome, is_forfeit }
}

/// The seconds spent on a move.
fn thought(random: &mut Random, left: usize, control: Control, m: Move) -> usize {
    let pace = left.div_ceil(60) + control.increment / 2;
    match random.below(12) {
        0 => pace * 4 + 1,
        _ if m.is_capture() => pace / 3,
        _ => pace,
    }
}

fn worth(role: Role) -> i32 {
    [100, 300, 310, 500, 900, 0][role as usize - 1]
}

/// What the side to move wins by its best capture, if it is then taken back where it can be.
fn best_gain(position: &Chess) -> i32 {
    let (board, them) = (position.board(), !position.turn());
    let gain = |m: &Move| {
        let occupied = board.occupied().without(m.from().unwrap_or(m.to()));
        let is_guarded = board.attacks_to(m.to(), them, occupied).any();
        m.capture().map_or(0, worth) - if is_guarded { worth(m.role()) } else { 0 }
    };
    position.capture_moves().iter().map(gain).fold(0, i32::max)
}

/// How far ahead the side to move is.
fn standing(position: &Chess) -> i32 {
    let pieces = position.board().into_iter();
    let signed = pieces.map(|(_, piece)| match piece.color == position.turn() {
        true => worth(piece.role),
        false => -worth(piece.role),
    });
    signed.sum::<i32>() + best_gain(position)
}

/// What speaks for a move, apart from material.
fn promise(position: &Chess, m: Move) -> i32 {
    let (board, turn) = (position.board(), position.turn());
    let (from, to) = (m.from().unwrap_or(m.to()), m.to());
    let is_late = board.occupied().count() <= 14;
    let nears = |goal: Square| from.distance(goal) as i32 - to.distance(goal) as i32;
    let hunts = board.king_of(!turn).map_or(0, nears);
    let centres = nears(Square::D4) + nears(Square::E5);
    let develops = i32::from(from.rank() == Color::backrank(turn));
    let trades = 25 * i32::from(m.is_capture());
    trades
        + match m.role() {
            _ if m.is_castle() => 70,
            Role::Pawn if is_late => 30,
            Role::Pawn => 6 + 4 * centres,
            Role::Knight | Role::Bishop => 30 * develops + 6 * centres + 3 * hunts,
            Role::King if is_late => 12 * hunts,
            Role::King => -50,
            Role::Rook | Role::Queen => 3 * centres + 4 * hunts,
        }
}

fn choose(random: &mut Random, position: &Chess, rating: i32) -> Move {
    let is_careless = random.one_in(rating as usize / 250);
    let mut moves = position.legal_moves();
    // shakmaty promises no order.
    moves.sort_by_cached_key(|&m| (m.from(), m.to(), m.promotion()));
    let score = |&m: &Move| {
        let mut after = position.clone();
        after.play_unchecked(m);
        let won = m.capture().map_or(0, worth) + m.promotion().map_or(0, worth);
        let risked = if is_careless { 0 } else { best_gain(&after) };
        let forcing = if after.is_checkmate() { 9999 } else { 15 * i32::from(after.is_check()) };
        won - risked + forcing + promise(position, m) + random.below(16) as i32
    };
    moves.into_iter().max_by_key(score).expect("a game that is not over has a move")
}
