//! Checks and names one move in any variant or from any FEN, without listing the others.
//! It answers only for legal moves, and only as `VariantRules` would. All else is left to that: a
//! move that is at fault, a null move, and a start that is in check or has an en passant square.

use shakmaty::Position;

use super::fen::our_bitboard;
use super::lanes::LaneStart;
use super::{Board, NO_PIECE, Pattern, RankKey, San, Step, Variant, VariantRules, attacks};
use crate::word::{Action, Bitboard, Color, Role, Square, Word};

const CENTRE: Bitboard = Bitboard(
    (Bitboard::file(3).0 | Bitboard::file(4).0) & (Bitboard::rank(3).0 | Bitboard::rank(4).0),
);
/// Where Racing Kings ends.
const GOAL: Bitboard = Bitboard::rank(7);

#[derive(Clone, Copy, Debug)]
pub struct QuickRules {
    board: Board,
    variant: Variant,
    /// The rooks that may still castle.
    castling: Bitboard,
    castles_as_chess960: bool,
    is_check: bool,
    /// Whether the game has ended by its variant's own rule.
    is_over: bool,
    /// In Crazyhouse, by side and role number.
    pockets: [[u8; 8]; 2],
    promoted: Bitboard,
    /// In Three-check, by side.
    checks_left: [u8; 2],
}

impl QuickRules {
    pub fn new(variant: Variant, start: &VariantRules) -> Option<QuickRules> {
        let position = start.position();
        if position.is_check() || position.maybe_ep_square().is_some() {
            return None;
        }
        let sides = [shakmaty::Color::White, shakmaty::Color::Black];
        let pocket = |side| {
            let mut counts = [0; 8];
            let held = position.pockets().into_iter().flat_map(|pockets| pockets[side]);
            counts.iter_mut().zip(held).for_each(|(count, held)| *count = held);
            counts
        };
        let checks = |side| position.remaining_checks().map_or(0, |it| u32::from(it[side]) as u8);
        Some(QuickRules {
            board: start.board(),
            variant,
            castling: our_bitboard(position.castles().castling_rights()),
            castles_as_chess960: start.castles_as_chess960(),
            is_check: false,
            is_over: position.is_variant_end(),
            pockets: sides.map(pocket),
            promoted: our_bitboard(position.promoted()),
            checks_left: sides.map(checks),
        })
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// This position for the vector lanes, if they know its rules and no move was played yet.
    pub fn lane_start(&self) -> Option<LaneStart<'_>> {
        let QuickRules { ref board, castling, castles_as_chess960, .. } = *self;
        let is_chess = matches!(self.variant, Variant::Standard | Variant::Chess960);
        (is_chess && board.turn() == Color::White).then_some(LaneStart {
            board,
            castling,
            castles_as_chess960,
        })
    }

    /// Plays a move that is written as `San::plain` writes it, with any one sign or none, if no
    /// other piece of its kind reaches the target. Any other text changes nothing.
    #[inline(always)]
    pub fn play_written(&mut self, written: San) -> Option<(Word, San, RankKey)> {
        let bare = written.without_sign();
        let board = &self.board;
        let side = board.turn();
        let (mover, files, to) = bare.guess_plain();
        let reachers = board.reachers(to);
        let movers = reachers & board.role(mover) & files;
        let from = movers.first();
        let victim = board.piece_at(to);
        let mut san = San::plain(mover as u8, victim != NO_PIECE, from, to);
        let is_plain = (movers == from.bit())
            & (san == bare)
            & !board.us().contains(to)
            & !board.is_rare_pawn_move(from, to)
            & !self.is_over;
        if !is_plain || !self.is_legal(from, to) {
            return None;
        }
        let word = Word::new(from, to);
        self.keep_books(word, victim);
        let step = Step { mover: mover as u8, victim };
        match self.variant {
            Variant::Atomic => _ = self.board.play(word),
            _ => _ = self.board.slide(side, from, to),
        }
        san.push(self.sign());
        Some((word, san, RankKey::plain(step, to.seen_by(side), reachers.count_before(from))))
    }

    /// Plays the one legal move that fits a pattern. If there is none, nothing changes.
    pub fn make(&mut self, pattern: Pattern) -> Option<(Word, San, RankKey)> {
        let (word, mut san) = self.find(pattern)?;
        let victim = match word.action() {
            Action::Move { from, to, .. } if self.board.is_en_passant(from, to) => Role::Pawn as u8,
            Action::Move { to, .. } if self.board.them().contains(to) => self.board.piece_at(to),
            _ => NO_PIECE,
        };
        self.keep_books(word, victim);
        let rank_key = RankKey::play(&mut self.board, word);
        san.push(self.sign());
        Some((word, san, rank_key))
    }

    /// Plays a word, if it is a legal move, and returns its text. Otherwise the position is lost.
    #[inline(always)]
    pub fn play(&mut self, word: Word) -> Option<San> {
        let board = &self.board;
        let pattern = match word.action() {
            Action::Null => return None,
            Action::Drop { role, to } => Pattern::Drop { role, to },
            Action::Move { from, to, .. } if board.is_castling(from, to) => {
                Pattern::Castle { long: to < from }
            }
            Action::Move { from, to, promotion } => {
                let (mover, victim) = (board.piece_at(from), board.piece_at(to));
                let promotion = board.is_promotion(from, to).then_some(promotion);
                let plain = San::plain(mover, victim != NO_PIECE, from, to);
                if let Some((played, san, _)) = self.play_written(plain) {
                    return (played == word).then_some(san);
                }
                Pattern::Move { role: None, from: from.bit(), to, promotion }
            }
        };
        self.make(pattern).filter(|made| made.0 == word).map(|made| made.1)
    }

    /// The move, and its text without a sign.
    fn find(&self, pattern: Pattern) -> Option<(Word, San)> {
        let board = &self.board;
        match pattern {
            _ if self.is_over => None,
            Pattern::Null => None,
            Pattern::Castle { long } => {
                Some((self.castling(long)?, San::new(if long { b"O-O-O" } else { b"O-O" })))
            }
            Pattern::Drop { role, to } => {
                self.may_drop(role, to).then(|| (Word::drop(role, to), San::drop(role, to)))
            }
            Pattern::Move { role, from, to, promotion } => {
                let on_origin = || Role::ALL.get(usize::from(board.piece_at(from.first())));
                let role = role.or_else(|| on_origin().copied())?;
                let origins = self.origins(board.role(role), to);
                let from = Some(origins & from).filter(|set| set.count() == 1)?.first();
                let captures = board.them().contains(to) || board.is_en_passant(from, to);
                let mut san = San::plain(role as u8, captures, from, to);
                if role != Role::Pawn {
                    san.disambiguate(from, origins & !from.bit());
                }
                let word = match (board.is_promotion(from, to), promotion) {
                    (false, None) => Word::new(from, to),
                    (true, Some(Role::King)) if self.variant != Variant::Antichess => return None,
                    (true, Some(role)) if role != Role::Pawn => {
                        san.push(b'=');
                        san.push(role.letter());
                        Word::promotion(from, to, role)
                    }
                    _ => return None,
                };
                Some((word, san))
            }
        }
    }

    /// The pieces in `among` that can legally move to a square, castling apart.
    fn origins(&self, among: Bitboard, to: Square) -> Bitboard {
        let board = &self.board;
        let side = board.turn();
        if board.us().contains(to) {
            return Bitboard::EMPTY;
        }
        let pawns = board.role(Role::Pawn) & board.us();
        let mut reachers = board.reachers(to);
        // A pawn of the Horde may take two steps from the first rank, and is not taken en passant.
        if board.passed().contains(to) && to.seen_by(side).rank() != 5 {
            reachers &= !pawns;
        }
        if to.seen_by(side).rank() == 2 && !board.occupied().contains(to) {
            let passed = attacks::forward(side.other(), to.bit()) & !board.occupied();
            reachers |= attacks::forward(side.other(), passed) & pawns;
        }
        let legal = (reachers & among).squares().filter(|&from| self.is_legal(from, to));
        legal.fold(Bitboard::EMPTY, |set, from| set | from.bit())
    }

    /// Whether a move that a piece can reach is legal.
    #[inline(always)]
    fn is_legal(&self, from: Square, to: Square) -> bool {
        let board = &self.board;
        let side = board.turn();
        let is_safe = || {
            !(self.is_check | board.may_expose_king(from, to))
                || self.king(side).is_empty()
                || board.is_safe(from, to)
        };
        match self.variant {
            Variant::Antichess => {
                board.them().contains(to) || board.is_en_passant(from, to) || !self.can_capture()
            }
            // A king that captures explodes.
            Variant::Atomic => self.survives(Word::new(from, to)),
            Variant::RacingKings => {
                let occupied = board.occupied() & !from.bit() | to.bit();
                let king = board.king(side.other());
                let role = Role::ALL[usize::from(board.piece_at(from).min(5))];
                let checks = attacks::non_pawn(role, to, occupied).contains(king)
                    || board.may_uncover(side.other(), from)
                        && board.attackers(king, side, occupied).intersects(!from.bit());
                !checks && is_safe()
            }
            _ => is_safe(),
        }
    }

    /// In Atomic, whether a move leaves its own king whole, and safe unless the other is gone.
    fn survives(&self, word: Word) -> bool {
        let side = self.board.turn();
        let mut after = *self;
        after.board.play(word);
        let king = after.king(side);
        king.any() && !after.is_attacked(king.first(), side.other(), after.board.occupied())
    }

    #[inline(always)]
    fn king(&self, side: Color) -> Bitboard {
        self.board.role(Role::King) & self.board.color(side)
    }

    /// Whether a king on a square would be in check by `side`.
    #[inline(always)]
    fn is_attacked(&self, square: Square, side: Color, occupied: Bitboard) -> bool {
        let other = self.king(side);
        let is_immune = self.variant == Variant::Atomic
            && (other.is_empty() || attacks::king(square).intersects(other));
        !is_immune && self.board.attackers(square, side, occupied).any()
    }

    /// Whether any piece but a pawn attacks one of some squares.
    #[inline(always)]
    fn pieces_attack(&self, targets: Bitboard) -> bool {
        let board = &self.board;
        let occupied = board.occupied();
        let hits = |set: Bitboard, attacked: &dyn Fn(Square) -> Bitboard| {
            (set & board.us()).squares().any(|from| attacked(from).intersects(targets))
        };
        hits(board.role(Role::Knight), &attacks::knight)
            || hits(board.role(Role::King), &attacks::king)
            || hits(board.diagonal_sliders(), &|from| attacks::bishop(from, occupied))
            || hits(board.straight_sliders(), &|from| attacks::rook(from, occupied))
    }

    #[inline(always)]
    fn pawns_can_capture(&self) -> bool {
        let board = &self.board;
        let attacked = attacks::pawns(board.turn(), board.role(Role::Pawn) & board.us());
        attacked.intersects(board.them() | board.passed())
    }

    #[inline(always)]
    fn can_capture(&self) -> bool {
        self.pawns_can_capture() || self.pieces_attack(self.board.them())
    }

    fn castling(&self, long: bool) -> Option<Word> {
        let side = self.board.turn();
        let king = self.board.king(side);
        let rooks = self.castling & Bitboard::rank(7 * side as u8);
        let rook = rooks.squares().find(|&rook| (rook < king) == long)?;
        let [king_to, rook_to] =
            (if long { [2, 3] } else { [6, 5] }).map(|file| Square::at(file, king.rank()));
        let king_path = attacks::between(king, king_to);
        let path = king_path | king_to.bit() | attacks::between(rook, rook_to) | rook_to.bit();
        let others = self.board.occupied() ^ king.bit();
        let is_attacked = |square, occupied| self.is_attacked(square, side.other(), occupied);
        let word = Word::new(king, if self.castles_as_chess960 { rook } else { king_to });
        let is_legal = !path.intersects(others & !rook.bit())
            && !is_attacked(king_to, others ^ rook.bit() ^ rook_to.bit())
            && !(king_path | king.bit()).squares().any(|square| is_attacked(square, others))
            && (self.variant != Variant::Atomic || self.survives(word));
        is_legal.then_some(word)
    }

    fn may_drop(&self, role: Role, to: Square) -> bool {
        let board = &self.board;
        let side = board.turn();
        self.pockets[side as usize][role as usize] > 0
            && !board.occupied().contains(to)
            && (role != Role::Pawn || !Bitboard::BACK_RANKS.contains(to))
            && !self.is_attacked(board.king(side), side.other(), board.occupied() | to.bit())
    }

    /// Brings the rights and the pockets up to date, before the board is.
    #[inline(always)]
    fn keep_books(&mut self, word: Word, victim: u8) {
        let side = self.board.turn();
        let pocket = &mut self.pockets[side as usize];
        match word.action() {
            Action::Null => {}
            Action::Drop { role, .. } => pocket[role as usize] -= 1,
            Action::Move { from, to, .. } => {
                let moves_king = self.board.role(Role::King).contains(from);
                let home = Bitboard(u64::from(moves_king) * Bitboard::rank(7 * side as u8).0);
                self.castling &= !(from.bit() | to.bit() | home);
                if self.variant != Variant::Crazyhouse {
                    return;
                }
                if victim != NO_PIECE {
                    let role = if self.promoted.contains(to) { Role::Pawn as u8 } else { victim };
                    pocket[usize::from(role & 7)] += 1;
                }
                let promoted = self.promoted.contains(from) | self.board.is_promotion(from, to);
                self.promoted &= !(from.bit() | to.bit());
                self.promoted |= Bitboard(u64::from(promoted) << to.index());
            }
        }
    }

    /// Works out what the last move did to the game, and returns its sign, or 0. A win by a
    /// variant's own rule counts as mate.
    #[inline(always)]
    fn sign(&mut self) -> u8 {
        let board = &self.board;
        let side = board.turn();
        let king = self.king(side);
        // A rook may have exploded.
        self.castling &= board.role(Role::Rook);
        self.is_check = !matches!(self.variant, Variant::Antichess | Variant::RacingKings)
            && king.any()
            && self.is_attacked(king.first(), side.other(), board.occupied());
        self.is_over = match self.variant {
            Variant::Antichess => {
                let ahead = attacks::forward(side, board.role(Role::Pawn) & board.us());
                !(ahead.intersects(!board.occupied())
                    || self.pawns_can_capture()
                    || self.pieces_attack(!board.us()))
            }
            Variant::Atomic => king.is_empty(),
            Variant::Horde => board.us().is_empty(),
            Variant::KingOfTheHill => board.role(Role::King).intersects(CENTRE),
            Variant::RacingKings => board.role(Role::King).intersects(GOAL) && self.is_race_over(),
            Variant::ThreeCheck => {
                self.checks_left[side.other() as usize] -= u8::from(self.is_check);
                self.checks_left.contains(&0)
            }
            _ => false,
        };
        if self.is_over {
            let is_draw = self.variant == Variant::RacingKings
                && (board.role(Role::King) & GOAL).count() == 2;
            return if is_draw { 0 } else { b'#' };
        }
        match self.is_check {
            false => 0,
            true if self.has_evasion() => b'+',
            true => b'#',
        }
    }

    /// With a king in the goal. If it is White's, Black has one move to draw level.
    fn is_race_over(&self) -> bool {
        let board = &self.board;
        let steps = attacks::king(board.king(Color::Black)) & GOAL & !board.color(Color::Black);
        board.turn() == Color::White
            || self.king(Color::Black).intersects(GOAL)
            || steps.squares().all(|to| self.is_attacked(to, Color::White, board.occupied()))
    }

    /// Whether the side to move, which is in check, has a legal move.
    #[inline(never)]
    fn has_evasion(&self) -> bool {
        let board = &self.board;
        let king = board.king(board.turn());
        if (attacks::king(king) & !board.us()).squares().any(|to| self.is_legal(king, to)) {
            return true;
        }
        let checkers = board.attackers(king, board.turn().other(), board.occupied());
        let blocks = attacks::between(king, checkers.first());
        // An explosion may take the checker or its king from any neighbouring square.
        let captures = if self.variant == Variant::Atomic { board.them() } else { checkers };
        (blocks | captures | board.passed()).squares().any(|to| self.origins(!king.bit(), to).any())
            || blocks.squares().any(|to| Role::ALL.iter().any(|&role| self.may_drop(role, to)))
    }
}
