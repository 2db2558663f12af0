//! Turns a position into the network's features: inputs for the position, a node for each piece
//! that can move, below it a node for each move, and further nodes for captures, checks and
//! promotions.

use super::features::{
    FORCING, GAME_END, HANGING_PIECE, LAST_ORIGIN, MATERIAL, ORIGIN, ORIGIN_CONTROL, PIECE_DUTIES,
    PIECE_HISTORY, PLY, PROMOTION, PROMOTION_BIAS, RECENT_MOVE, RECENT_VICTIMS, RESULT, TARGET,
    TARGET_CONTROL, THREATENED_PIECE, TRADE,
};
use super::history::result_for;
use super::move_features::{
    CAPTURES, CHECKS, MAX_MOVES, MoveFeatureKernel, MoveFeatures, MoveList, PROMOTES, PositionView,
};
use super::threats::{control, top_class};
use crate::best1::net::{BATCH, FeatureSink, Node, bucket};
use p16_chess::rules::{Board, LegalMoves, NO_PIECE, attacks, lanes};
use p16_chess::word::{Action, Bitboard, Role, Square, Word};

/// Holds the buffers that extraction reuses.
pub struct FeatureExtractor {
    list: Box<MoveList>,
    batches: Vec<MoveFeatures>,
    /// The move of each choice in the last position.
    pub words: Vec<Word>,
}

impl Default for FeatureExtractor {
    fn default() -> FeatureExtractor {
        FeatureExtractor {
            list: Box::new(MoveList::EMPTY),
            batches: vec![MoveFeatures::default(); MAX_MOVES / BATCH],
            words: Vec::new(),
        }
    }
}

impl FeatureExtractor {
    /// Gives `sink` all features but the inputs for the pieces, which callers keep up to date
    /// themselves. Moves beyond `MAX_MOVES` are left out.
    #[inline(always)]
    pub fn extract(
        &mut self,
        view: PositionView<'_>,
        legal: &LegalMoves,
        sink: &mut impl FeatureSink,
    ) {
        let board = view.board;
        position_inputs(view, sink);
        self.list.len = 0;
        for from in legal.movers.squares() {
            let role = Role::ALL[role_number(board, from)];
            let attacked = view.map.from_square[from.index()];
            let node = piece_node(view, role, from, attacked, sink);
            self.list.push_piece(view, from, role, node, legal.targets_of(from));
        }
        let list = &*self.list;
        let batches = &mut self.batches[..list.len.div_ceil(BATCH)];
        lanes::run(MoveFeatureKernel { view, list, batches });
        let first_node = sink.add_choices(batches.iter().map(|batch| &batch.nodes), list.len);
        self.words.clear();
        self.words.extend(list.moves[..list.len].iter().map(|&bits| Word::from_bits(bits & 0xFFF)));

        // Few moves have any flag. A mask of those among each 64 saves a branch for the rest.
        for (start, batches) in (0..list.len).step_by(64).zip(batches.chunks(64 / BATCH)) {
            let mut flagged = 0u64;
            for (number, batch) in batches.iter().enumerate() {
                flagged |= batch.flagged << (number * BATCH);
            }
            flagged &= !0 >> 64usize.saturating_sub(list.len - start);
            while flagged != 0 {
                let place = flagged.trailing_zeros() as usize;
                flagged &= flagged - 1;
                let batch = &batches[place / BATCH];
                let flags = batch.flags[place % BATCH];
                let choice = start + place;
                let word = self.words[choice];
                let mut node = Node(first_node.0 + choice as u16);
                if flags & (CHECKS | CAPTURES) != 0 {
                    let exchange = batch.exchanges[place % BATCH] as usize;
                    node = forcing_node(view, word, flags & CHECKS != 0, exchange, node, sink);
                }
                sink.replace_choice(choice, node);
                if flags & PROMOTES == 0 {
                    continue;
                }
                for role in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
                    let kind = [role as usize];
                    let node = sink.node(node, PROMOTION.at(kind), [PROMOTION_BIAS.at(kind)]);
                    // The listed word has a promotion field of 0, which means a knight.
                    if role == Role::Knight {
                        sink.replace_choice(choice, node);
                    } else {
                        sink.add_choice(node);
                        self.words.push(Word::promotion(word.from(), word.to(), role));
                    }
                }
            }
        }
        for &word in &legal.others {
            let role = match word.action() {
                Action::Drop { role, .. } => role as usize,
                _ => Role::King as usize,
            };
            let control = view.threats.control_of(word.to()) as usize;
            let row = TARGET.at([1, role, word.to().seen_by(board.turn()).index()]);
            let node =
                sink.node(Node::ROOT, row, [TARGET_CONTROL.at([role, NO_PIECE.into(), control])]);
            sink.add_choice(node);
            self.words.push(word);
        }
    }
}

/// The role of the piece on an occupied square. The cap lets the compiler drop bounds checks.
#[inline(always)]
fn role_number(board: &Board, square: Square) -> usize {
    usize::from(board.piece_at(square)).min(Role::King as usize)
}

#[inline(always)]
fn position_inputs(view: PositionView<'_>, sink: &mut impl FeatureSink) {
    let PositionView { board, map, threats, history } = view;
    let side = board.turn();
    for (feature, pieces) in
        [(THREATENED_PIECE, threats.threatened), (HANGING_PIECE, threats.hanging)]
    {
        for square in pieces.squares() {
            sink.input(feature.at([role_number(board, square), square.seen_by(side).index()]));
        }
    }
    for (back, past) in history.recent.iter().enumerate() {
        sink.input(RECENT_MOVE.at([back, past.mover.into(), past.word.to().seen_by(side).index()]));
    }
    let [last, before, _] = history.recent;
    sink.input(LAST_ORIGIN.at([last.word.from().seen_by(side).index()]));
    sink.input(RECENT_VICTIMS.at([last.victim.into(), before.victim.into(), map.is_check.into()]));
    let mut ours = 0;
    let mut theirs = 0;
    for (role, value) in Role::ALL.into_iter().zip([1, 3, 3, 5, 9]) {
        ours += value * (board.role(role) & board.us()).count() as i32;
        theirs += value * (board.role(role) & board.them()).count() as i32;
    }
    let lead = bucket(ours - theirs, [-14, -8, -5, -3, -2, -1, 0, 1, 2, 3, 4, 6, 9, 15]);
    sink.input(MATERIAL.at([lead, ((ours + theirs) as usize / 10).min(7)]));
    let stage = if history.ply < 32 { history.ply / 2 } else { (14 + history.ply / 16).min(23) };
    sink.input(PLY.at([side as usize, stage]));
    let plies_left = bucket(
        (history.plies - history.ply).min(999) as i32,
        [2, 3, 4, 5, 6, 7, 9, 11, 14, 18, 24, 32, 44, 60, 84],
    );
    sink.input(RESULT.at([result_for(history.outcome, side), plies_left]));
}

/// The node that all moves of a piece share. `attacked` is what the piece attacks now.
#[inline(always)]
fn piece_node(
    view: PositionView<'_>,
    role: Role,
    from: Square,
    attacked: Bitboard,
    sink: &mut impl FeatureSink,
) -> Node {
    let PositionView { board, map, threats, history } = view;
    let [their_last, our_last, their_earlier] = history.recent;
    let role = role as usize;
    let last_target = their_last.word.to();
    // In Atomic the last mover may have exploded, and the map's entry for its square is then stale.
    let is_attacked_by_last = map.from_square[last_target.index()].contains(from)
        & (Role::Knight as u8..=Role::King as u8).contains(&their_last.mover)
        & (board.them() & !board.role(Role::Pawn)).contains(last_target);
    let has_just_moved = our_last.word.to() == from;
    let recent_movers = (last_target.bit() | their_earlier.word.to().bit()) & board.them();
    let involvement = usize::from(has_just_moved)
        | usize::from(is_attacked_by_last) << 1
        | usize::from(attacked.intersects(recent_movers)) << 2;
    let guarded = attacked & board.us() & map.theirs.all & !board.role(Role::King);
    let biases = [
        ORIGIN_CONTROL.at([
            role,
            threats.control_of(from) as usize,
            threats.discoverers.contains(from).into(),
        ]),
        PIECE_HISTORY.at([role, involvement, threats.threatened.contains(from).into()]),
        PIECE_DUTIES.at([
            role,
            top_class(board, guarded),
            top_class(board, attacked & threats.prey[role]),
        ]),
    ];
    sink.node(Node::ROOT, ORIGIN.at([role, from.seen_by(board.turn()).index()]), biases)
}

/// The extra node of a capture or a check. `exchange` is as in `MoveFeatures::exchanges`.
#[inline(always)]
fn forcing_node(
    view: PositionView<'_>,
    word: Word,
    checks: bool,
    exchange: usize,
    parent: Node,
    sink: &mut impl FeatureSink,
) -> Node {
    /// In `TRADE`: the move does not take the last mover.
    const NO_RECAPTURE: usize = 7;
    let PositionView { board, map, threats, history } = view;
    let (from, to) = (word.from(), word.to());
    let last = history.recent[0];
    let role = role_number(board, from);
    let victim = usize::from(board.piece_at(to).min(NO_PIECE));
    // A check that leaves no flight square, from a square where the checker is safe, is usually
    // mate.
    let may_mate = checks && {
        let king = (board.role(Role::King) & board.them()).first();
        let covered =
            attacks::non_pawn(Role::ALL[role], to, board.occupied() & !from.bit() & !king.bit());
        let bits = threats.control_of(to);
        let is_unattacked = bits & control::THEIR_CHEAPEST == 0;
        // Only their king attacks the square, and a second piece of ours defends it.
        let is_backed = bits
            & (control::THEIR_CHEAPEST | control::THEIRS_TWICE | control::OURS_TWICE)
            == control::THEIR_KING | control::OURS_TWICE;
        let flights = attacks::king(king) & !board.them() & !map.ours.all & !covered;
        (is_unattacked || is_backed) && flights.is_empty()
    };
    let check = usize::from(checks) + usize::from(may_mate);
    let recaptured = if last.word.to() == to { usize::from(last.victim) } else { NO_RECAPTURE };
    let plies_left = (history.plies - history.ply - 1).min(5);
    let biases = [
        GAME_END.at([plies_left, result_for(history.outcome, board.turn()), check, exchange]),
        TRADE.at([role, victim, recaptured, exchange]),
    ];
    sink.node(parent, FORCING.at([role, victim, exchange, check]), biases)
}
