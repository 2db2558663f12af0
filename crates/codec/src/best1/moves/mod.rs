//! The model of human play: a weight for each legal move, from a network and an opening book.

pub mod book;
mod extract;
pub mod features;
pub mod history;
mod move_features;
pub mod replay;
mod threats;

use super::coder::Coder;
use super::net::{Evaluator, Net, Sums, TOP_WEIGHT};
use features::{HIDDEN, SHAPE, piece_input};
use history::PastMove;
use p16_chess::rules::{Board, NO_PIECE, Start, cpu};
use p16_chess::word::{Color, Outcome, Role, Word};
use replay::{Replay, Scratch};

/// The network counts for this many games beside those of the book.
const NET_GAMES: u64 = 24;
/// With this many games, the book is asked first, and the network only if the move is not in it.
const BOOK_ONLY_GAMES: u32 = 300;
/// The chances, in 65,536, that a game has null moves and that one of its moves is then null.
const GAME_HAS_NULL_CHANCE: u16 = 16;
const MOVE_IS_NULL_CHANCE: u16 = 2048;
/// Trust is counted in quarters of a bit, and stays within this much of 0.
const MAX_TRUST: i32 = 160;

/// What the model found out about one move. The models of annotations take it as input.
#[derive(Clone, Copy, Debug, Default)]
pub struct MoveStats {
    /// What the move cost to code, in quarters of a bit.
    pub surprise: u8,
    /// What the likeliest move would have cost. It is high where no move is obvious.
    pub uncertainty: u8,
    /// How many moves there were to choose from.
    pub choices: u8,
    /// In role numbers or `NO_PIECE`.
    pub mover: u8,
    pub victim: u8,
    pub is_recapture: bool,
    pub was_check: bool,
    pub is_book: bool,
    /// The pieces on the board after the move.
    pub pieces: u8,
}

/// The base-2 logarithm of a number that is not 0, in quarters and about right.
#[inline(always)]
pub fn quarter_bits(number: u32) -> i32 {
    let whole = number.ilog2();
    (whole * 4 + (((u64::from(number) << 2) >> whole) as u32 & 3)) as i32
}

/// Codes the moves of games. It is the same code at both ends of a stream.
pub struct MoveModel {
    evaluator: Box<Evaluator<HIDDEN>>,
    book: &'static [u8],
    scratch: Scratch,
    /// The last position that the network evaluated.
    last_board: Board,
    /// By side, the sum of the inputs for the pieces of `last_board` as that side sees them.
    piece_sums: [Sums<HIDDEN>; 2],
    /// The bits that the network has lately saved against equal weights. Below 0, equal weights are
    /// used, so that play which is nothing like people's costs little more than its legal moves.
    trust: i32,
}

impl MoveModel {
    /// Takes the files of the network and of the book.
    pub fn new(net: &'static [u8], book: &'static [u8]) -> MoveModel {
        MoveModel {
            evaluator: Evaluator::new(Net::new(net, SHAPE)),
            book,
            scratch: Scratch::default(),
            last_board: Board::empty(Color::White, false),
            piece_sums: [Sums::ZERO; 2],
            trust: MAX_TRUST,
        }
    }

    /// Forgets earlier games.
    pub fn restart(&mut self) {
        self.trust = MAX_TRUST;
    }

    /// Codes `words.len()` moves, which a decoder writes into `words`, and appends the stats of
    /// each.
    /// `None` if they cannot be those of a game.
    pub fn code(
        &mut self,
        coder: &mut impl Coder,
        start: &Start,
        outcome: Outcome,
        words: &mut [Word],
        move_stats: &mut Vec<MoveStats>,
    ) -> Option<()> {
        if words.is_empty() {
            return Some(());
        }
        let mut replay = Replay::new(start, words.len(), outcome)?;
        let has_nulls = coder.bit(GAME_HAS_NULL_CHANCE, words.contains(&Word::NULL));
        cpu::widest(
            #[inline(always)]
            || {
                // The book is given up after two positions in a row that it does not know.
                let mut misses = if start.is_usual() { 0 } else { 2 };
                for word in words {
                    let mut stats = MoveStats::default();
                    if has_nulls && coder.bit(MOVE_IS_NULL_CHANCE, *word == Word::NULL) {
                        *word = Word::NULL;
                    } else {
                        stats = self.code_move(
                            coder,
                            &replay,
                            misses < 2 && replay.history.ply < book::DEPTH,
                            word,
                        )?;
                    }
                    misses = if stats.is_book { 0 } else { misses + 1 };
                    let last = replay.history.recent[0];
                    replay.play(*word)?;
                    let PastMove { mover, victim, .. } = replay.history.recent[0];
                    let is_recapture = last.victim != NO_PIECE && last.word.to() == word.to();
                    let pieces = replay.board().occupied().count() as u8;
                    move_stats.push(MoveStats { mover, victim, is_recapture, pieces, ..stats });
                }
                Some(())
            },
        )
    }

    /// Codes one move in any position, without the book.
    pub fn code_one(
        &mut self,
        coder: &mut impl Coder,
        replay: &Replay,
        word: &mut Word,
    ) -> Option<()> {
        cpu::widest(
            #[inline(always)]
            || self.code_move(coder, replay, false, word).map(drop),
        )
    }

    #[inline(always)]
    fn code_move(
        &mut self,
        coder: &mut impl Coder,
        replay: &Replay,
        uses_book: bool,
        word: &mut Word,
    ) -> Option<MoveStats> {
        let board = replay.board();
        let mut played = uses_book.then(|| book::moves(self.book, book::key(board)));
        if let Some(book_moves) = played.take_if(|played| {
            played.clone().map(|(_, games)| games).sum::<u32>() >= BOOK_ONLY_GAMES
        }) && let Some(stats) = code_from_book(coder, book_moves, word)
        {
            return Some(stats);
        }
        self.update_piece_inputs(board);
        self.evaluator.begin(&self.piece_sums[board.turn() as usize]);
        replay.extract(&mut self.scratch, &mut *self.evaluator);
        let words = self.scratch.words();
        let (weights, mut total) = self.evaluator.weigh();
        let is_book = played.is_some_and(|played| blend(weights, &mut total, words, played));
        let place = choice_of(coder, words, *word)
            .filter(|_| !words.is_empty() && words.len() == weights.len())?;
        let place = match self.trust {
            0.. => coder.choice(weights, total, place),
            _ => coder.uniform(words.len() as u64, place as u64) as usize,
        };
        *word = words[place];
        let cost = |weight| quarter_bits(total) - quarter_bits(weight);
        let surprise = cost(weights[place]);
        self.trust =
            (self.trust + quarter_bits(words.len() as u32) - surprise).clamp(-MAX_TRUST, MAX_TRUST);
        Some(MoveStats {
            surprise: surprise as u8,
            uncertainty: cost(if is_book {
                weights.iter().copied().fold(1, u32::max)
            } else {
                TOP_WEIGHT
            }) as u8,
            choices: words.len().min(255) as u8,
            was_check: self.scratch.is_check(),
            is_book,
            ..MoveStats::default()
        })
    }

    /// Brings `piece_sums` up to date, by the squares that have changed.
    #[inline(always)]
    fn update_piece_inputs(&mut self, board: &Board) {
        let MoveModel { last_board: before, piece_sums: sums, evaluator, .. } = self;
        let mut changed = before.color(Color::White) ^ board.color(Color::White);
        for role in Role::ALL {
            changed |= before.role(role) ^ board.role(role);
        }
        for (board, sign) in [(&*before, -1), (board, 1)] {
            for square in (changed & board.occupied()).squares() {
                let owner = if board.color(Color::White).contains(square) {
                    Color::White
                } else {
                    Color::Black
                };
                for viewer in [Color::White, Color::Black] {
                    evaluator.net.add(
                        &mut sums[viewer as usize],
                        piece_input(viewer, owner, board.piece_at(square).min(5), square),
                        sign,
                    );
                }
            }
        }
        *before = *board;
    }
}

/// Where the move that is being encoded is among the choices. A decoder has no need to know.
#[inline(always)]
fn choice_of<C: Coder>(_: &C, words: &[Word], word: Word) -> Option<usize> {
    if C::DECODES {
        return Some(0);
    }
    // With no early exit, the loop is vectorised.
    let mut found = 0;
    for (place, &other) in (1..u16::MAX).zip(words) {
        found = found.max(if other == word { place } else { 0 });
    }
    usize::from(found).checked_sub(1)
}

/// Codes one of the book's moves, or that the move is none of them.
#[inline(always)]
fn code_from_book(
    coder: &mut impl Coder,
    played: impl Iterator<Item = (Word, u32)> + Clone,
    word: &mut Word,
) -> Option<MoveStats> {
    // A move that the book lacks is about as likely as all those that it saw just once.
    let mut weights = [0; 256];
    let mut count = 0;
    let mut place = None;
    let mut unseen = 1;
    for (other, games) in played.clone() {
        weights[count] = games;
        unseen += u32::from(games == 1);
        place = place.or((other == *word).then_some(count));
        count += 1;
    }
    let best = weights[..count].iter().copied().fold(1, u32::max);
    let seen = weights[..count].iter().sum::<u32>();
    weights[count] = unseen + seen / 1024;
    let total = seen + weights[count];
    let place = coder.choice(&weights[..=count], total, place.unwrap_or(count));
    *word = { played }.nth(place)?.0;
    let cost = |weight| (quarter_bits(total) - quarter_bits(weight)) as u8;
    Some(MoveStats {
        surprise: cost(weights[place]),
        uncertainty: cost(best),
        choices: count as u8,
        is_book: true,
        ..MoveStats::default()
    })
}

/// Mixes the book's games into the weights. Returns whether there were any.
#[inline(always)]
fn blend(
    weights: &mut [u32],
    total: &mut u32,
    words: &[Word],
    played: impl Iterator<Item = (Word, u32)> + Clone,
) -> bool {
    const NEW_TOTAL: u64 = 1 << 24;
    let games: u64 = played.clone().map(|(_, games)| u64::from(games)).sum();
    if games == 0 || weights.is_empty() {
        return false;
    }
    let per_game = NEW_TOTAL / (games + NET_GAMES);
    let scale = ((per_game * NET_GAMES) << 16) / u64::from(*total);
    weights
        .iter_mut()
        .for_each(|weight| *weight = ((u64::from(*weight) * scale) >> 16) as u32 + 16);
    for (word, games) in played {
        if let Some((_, weight)) =
            words.iter().zip(weights.iter_mut()).find(|(other, _)| **other == word)
        {
            *weight += games * per_game as u32;
        }
    }
    *total = weights.iter().sum();
    true
}
