//! Plays the sample's games. A player looks one move ahead, and errs more the lower its rating.

use p16_chess::rules::random::Random;
use p16_chess::rules::{Board, LegalMoves, Rules, San, Standard};
use p16_chess::word::{Bitboard, Color, Outcome, Role, Square, Word};

/// In seconds.
#[derive(Clone, Copy)]
pub struct SampleControl {
    pub base: usize,
    pub increment: usize,
}

pub struct Ply {
    pub san: San,
    pub clock: Option<usize>,
    /// In centipawns for White. A mate has none.
    pub eval: Option<i32>,
}

pub struct PlayedGame {
    pub plies: Vec<Ply>,
    pub outcome: Outcome,
    pub is_forfeit: bool,
}

/// `opening` is the first moves in SAN, and `ratings` are White's and Black's.
pub fn game(
    random: &mut Random,
    opening: &str,
    ratings: [i32; 2],
    control: Option<SampleControl>,
) -> PlayedGame {
    let mut position = Standard::START;
    let mut opening = opening.split(' ');
    let mut plies = Vec::new();
    let mut clocks = [control.map(|control| control.base); 2];
    // The plies since the last capture or pawn move.
    let mut quiet_plies = 0;
    // Some resign a piece down, and some play on to mate.
    let hopeless = [250, 250, 250, 450, 450, i32::MAX][random.below(6)];
    let (outcome, is_forfeit) = loop {
        let board = *position.board();
        let side = board.turn() as usize;
        let lost = [Outcome::BlackWon, Outcome::WhiteWon][side];
        if position.is_mated() || evaluate(&position) < -hopeless && random.one_in(2) {
            break (lost, false);
        }
        let is_agreed = plies.len() > 60 && evaluate(&position).abs() < 100 && random.one_in(60);
        let legal = LegalMoves::words(&position);
        if legal.is_empty() || is_dead(&board) || quiet_plies >= 40 || is_agreed {
            break (Outcome::Draw, false);
        }
        let from_book = opening.next().and_then(|text| {
            let text = San::new(text.as_bytes()).without_sign();
            legal
                .iter()
                .copied()
                .find(|&word| { position }.play(word).map(San::without_sign) == Some(text))
        });
        let word = from_book.unwrap_or_else(|| choose(random, &position, legal, ratings[side]));
        let captures = victim(&board, word).is_some();
        if let (Some(left), Some(control), 2..) = (&mut clocks[side], control, plies.len()) {
            let spent = if from_book.is_some() {
                0
            } else {
                seconds_spent(random, *left, control, captures)
            };
            if spent > *left {
                break (lost, true);
            }
            *left = *left - spent + control.increment;
        }
        quiet_plies =
            if captures || mover(&board, word) == Role::Pawn { 0 } else { quiet_plies + 1 };
        let san = position.play(word).expect("the move is legal");
        let eval = evaluate(&position) * [-1, 1][side] + 5 * random.below(8) as i32;
        plies.push(Ply { san, clock: clocks[side], eval: (!position.is_mated()).then_some(eval) });
    };
    PlayedGame { plies, outcome, is_forfeit }
}

fn seconds_spent(
    random: &mut Random,
    left: usize,
    control: SampleControl,
    captures: bool,
) -> usize {
    let pace = left.div_ceil(60) + control.increment / 2;
    match random.below(12) {
        0 => pace * 4 + 1,
        _ if captures => pace / 3,
        _ => pace,
    }
}

/// Whether neither side has the material to mate.
fn is_dead(board: &Board) -> bool {
    const DARK_SQUARES: Bitboard = Bitboard(0xAA55_AA55_AA55_AA55);
    let pieces = board.occupied() & !board.role(Role::King);
    let bishops = board.role(Role::Bishop);
    let is_lone_knight = pieces == board.role(Role::Knight) && pieces.count() == 1;
    is_lone_knight || pieces == bishops & DARK_SQUARES || pieces == bishops & !DARK_SQUARES
}

fn mover(board: &Board, word: Word) -> Role {
    Role::ALL[usize::from(board.piece_at(word.from()))]
}

fn victim(board: &Board, word: Word) -> Option<Role> {
    let en_passant = board.is_en_passant(word.from(), word.to()).then_some(Role::Pawn);
    Role::from_index(board.piece_at(word.to())).or(en_passant)
}

fn value(role: Role) -> i32 {
    [100, 300, 310, 500, 900, 0][role as usize]
}

/// What the side to move wins by its best capture, if it is then taken back where it can be.
fn best_gain(position: &Standard) -> i32 {
    let board = position.board();
    let gain = |word: Word| {
        let won = value(victim(board, word)?);
        let defenders =
            board.attackers(word.to(), board.turn().other(), board.occupied() & !word.from().bit());
        Some(won - if defenders.any() { value(mover(board, word)) } else { 0 })
    };
    LegalMoves::words(position).into_iter().filter_map(gain).fold(0, i32::max)
}

/// How far ahead the side to move is, in centipawns.
fn evaluate(position: &Standard) -> i32 {
    let board = position.board();
    let material = |side: Bitboard| {
        Role::ALL
            .map(|role| value(role) * (board.role(role) & side).count() as i32)
            .iter()
            .sum::<i32>()
    };
    material(board.us()) - material(board.them()) + best_gain(position)
}

/// A move's merit apart from material.
fn positional_bonus(board: &Board, word: Word) -> i32 {
    let (from, to) = (word.from(), word.to());
    let is_endgame = board.occupied().count() <= 14;
    let distance = |a: Square, b: Square| {
        i32::from(a.file().abs_diff(b.file()).max(a.rank().abs_diff(b.rank())))
    };
    let approach = |goal: Square| distance(from, goal) - distance(to, goal);
    let to_king = approach(board.king(board.turn().other()));
    let to_centre = approach(Square::at(3, 3)) + approach(Square::at(4, 4));
    let develops = i32::from(from.rank() == if board.turn() == Color::White { 0 } else { 7 });
    let trades = 25 * i32::from(victim(board, word).is_some());
    trades
        + match mover(board, word) {
            _ if board.is_castling(from, to) => 70,
            Role::Pawn if is_endgame => 30,
            Role::Pawn => 6 + 4 * to_centre,
            Role::Knight | Role::Bishop => 30 * develops + 6 * to_centre + 3 * to_king,
            Role::King if is_endgame => 12 * to_king,
            Role::King => -50,
            Role::Rook | Role::Queen => 3 * to_centre + 4 * to_king,
        }
}

fn choose(random: &mut Random, position: &Standard, mut legal: Vec<Word>, rating: i32) -> Word {
    let board = position.board();
    let is_careless = random.one_in(rating as usize / 250);
    // Each move draws a random number, so their order decides the sample. It is by origin and then
    // by target, ranks first, and the target of castling is the rook's corner.
    legal.sort_by_key(|word| {
        let (from, to) = (word.from(), word.to());
        let file = match board.is_castling(from, to) {
            true if to < from => 0,
            true => 7,
            false => to.file(),
        };
        (from.rank(), from.file(), to.rank(), file, word.promotion_field())
    });
    let score = |&word: &Word| {
        let mut after = *position;
        after.advance(word);
        let promotion = board.is_promotion(word.from(), word.to()).then(|| word.promotion_field());
        let won = victim(board, word).map_or(0, value) + promotion.map_or(0, value);
        let risked = if is_careless { 0 } else { best_gain(&after) };
        let forcing = if after.is_mated() { 9999 } else { 15 * i32::from(after.checkers().any()) };
        won - risked + forcing + positional_bonus(board, word) + random.below(16) as i32
    };
    legal.into_iter().max_by_key(score).expect("a game that is not over has a move")
}
