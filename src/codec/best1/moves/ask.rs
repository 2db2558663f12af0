//! States the question that the network is asked about a position: what it sees, and what sets
//! each move apart.

use super::features::{
    AGE, ARRIVES, BECOMES, DUTIES, ENDS, EXCHANGE, FATE, HANGING, HISTORY, LANDS, LAST_ORIGIN,
    LEAVES, MATERIAL, PROMOTES, RECENT, STANDS, STRIKES, THREATENED, TRADES,
};
use super::menu::Menu;
use super::story::{Story, fate};
use super::survey::{Survey, dearest, reach};
use super::traits::{List, MOST_MOVES, Traits, Work};
use crate::codec::best1::net::{Listener, Node, bucket};
use crate::rules::attacks;
use crate::rules::lanes::{self, LANES};
use crate::rules::{Board, NO_PIECE};
use crate::word::{Action, Role, Square, Word};

/// States questions, and keeps the room that that takes.
pub struct Asker {
    list: Box<List>,
    traits: Vec<Traits>,
    /// The move of each choice in the last question.
    pub words: Vec<Word>,
}

impl Default for Asker {
    fn default() -> Asker {
        let list = Box::new(List { len: 0, moves: [0; _], attacked: [0; _] });
        Asker { list, traits: vec![Traits::default(); MOST_MOVES / LANES], words: Vec::new() }
    }
}

#[inline(always)]
fn state_inputs(board: &Board, survey: &Survey, story: &Story, listener: &mut impl Listener) {
    let side = board.turn();
    for (feature, pieces) in [(THREATENED, survey.threatened), (HANGING, survey.hanging)] {
        for square in Square::each(pieces) {
            listener.input(
                feature
                    .at([usize::from(board.piece_at(square)).min(5), square.seen_by(side).index()]),
            );
        }
    }
    for (back, past) in story.recent.iter().enumerate() {
        listener.input(RECENT.at([back, past.mover.into(), past.word.to().seen_by(side).index()]));
    }
    let [last, before, _] = story.recent;
    listener.input(LAST_ORIGIN.at([last.word.from().seen_by(side).index()]));
    listener.input(EXCHANGE.at([last.victim.into(), before.victim.into(), survey.is_check.into()]));
    let (mut ours, mut theirs) = (0, 0);
    for (role, worth) in Role::ALL.into_iter().zip([1, 3, 3, 5, 9]) {
        ours += worth * (board.role(role) & board.us()).count_ones() as i32;
        theirs += worth * (board.role(role) & board.them()).count_ones() as i32;
    }
    let lead = bucket(ours - theirs, [-14, -8, -5, -3, -2, -1, 0, 1, 2, 3, 4, 6, 9, 15]);
    listener.input(MATERIAL.at([lead, ((ours + theirs) as usize / 10).min(7)]));
    let age = if story.ply < 32 { story.ply / 2 } else { (14 + story.ply / 16).min(23) };
    listener.input(AGE.at([side as usize, age]));
    let left = bucket(
        (story.plies - story.ply).min(999) as i32,
        [2, 3, 4, 5, 6, 7, 9, 11, 14, 18, 24, 32, 44, 60, 84],
    );
    listener.input(FATE.at([fate(story.outcome, side), left]));
}

impl Asker {
    /// States the question for a position, less its pieces. In a position with more moves than
    /// any real one has, some are left out.
    #[inline(always)]
    pub fn ask(
        &mut self,
        board: &Board,
        survey: &Survey,
        menu: &Menu,
        story: &Story,
        listener: &mut impl Listener,
    ) {
        state_inputs(board, survey, story, listener);
        self.list.len = 0;
        for from in Square::each(menu.movers) {
            let (role, targets) =
                (Role::ALL[usize::from(board.piece_at(from)).min(5)], menu.targets[from.index()]);
            let attacked = survey.attacks[from.index()];
            let node = state_piece(board, survey, story, (role, from, attacked), listener);
            self.list_moves(
                from.index() as u64 | (role as u64) << 16 | u64::from(node.0) << 32,
                targets,
                attacked,
            );
        }
        let (list, traits) = (&*self.list, &mut self.traits[..self.list.len.div_ceil(LANES)]);
        lanes::run(Work { board, survey, story, list, traits });
        let first = listener.offer_all(traits.iter().map(|traits| &traits.nodes), list.len);
        self.words.clear();
        self.words.extend(list.moves[..list.len].iter().map(|&bits| Word::from_bits(bits as u16)));

        for (start, traits) in (0..list.len).step_by(64).zip(traits.chunks(64 / LANES)) {
            let mut loud = 0;
            for (batch, traits) in traits.iter().enumerate() {
                for (lane, &noise) in traits.noise.iter().enumerate() {
                    loud |= u64::from(noise != 0) << (batch * LANES + lane);
                }
            }
            for place in Square::each(loud & !0 >> 64usize.saturating_sub(list.len - start))
                .map(Square::index)
            {
                let (traits, choice) = (&traits[place / LANES], start + place);
                let (noise, word) = (traits.noise[place % LANES], self.words[choice]);
                let mut node = Node(first.0 + choice as u16);
                if noise & 3 != 0 {
                    node = state_strike(
                        board,
                        survey,
                        story,
                        (word, noise & 1 != 0, traits.verdicts[place % LANES] as usize),
                        node,
                        listener,
                    );
                }
                listener.replace(choice, node);
                // A word's own promotion field means a knight.
                for &role in &Role::ALL[1..if noise & 4 != 0 { 5 } else { 1 }] {
                    let node = listener.node(
                        node,
                        PROMOTES.at([role as usize]),
                        [BECOMES.at([role as usize])],
                    );
                    if role == Role::Knight {
                        listener.replace(choice, node);
                    } else {
                        listener.offer(node);
                        self.words.push(Word::promotion(word.from(), word.to(), role));
                    }
                }
            }
        }
        for &word in &menu.others {
            let role = if let Action::Drop { role, .. } = word.action() { role } else { Role::King }
                as usize;
            let lands = LANDS.at([role, NO_PIECE.into(), survey.control_of(word.to())]);
            let node = listener.node(
                Node::ROOT,
                ARRIVES.at([1, role, word.to().seen_by(board.turn()).index()]),
                [lands],
            );
            listener.offer(node);
            self.words.push(word);
        }
    }

    /// Writes four moves at a time, whether there are so many or not, to save on branches.
    #[inline(always)]
    fn list_moves(&mut self, piece: u64, mut targets: u64, attacked: u64) {
        let (mut at, list) = (self.list.len, &mut *self.list);
        list.len = (at + targets.count_ones() as usize).min(MOST_MOVES);
        loop {
            for bits in &mut list.moves[at..at + 4] {
                *bits = piece | (Square::first(targets).index() as u64) << 6;
                targets &= targets.wrapping_sub(1);
            }
            list.attacked[at..at + 4].fill(attacked);
            at += 4;
            if targets == 0 {
                return;
            }
        }
    }
}

/// The node that all moves of a piece share. It is given with what it attacks.
#[inline(always)]
fn state_piece(
    board: &Board,
    survey: &Survey,
    story: &Story,
    (role, from, attacked): (Role, Square, u64),
    listener: &mut impl Listener,
) -> Node {
    let ([last, ours, earlier], kind) = (story.recent, role as usize);
    // In Atomic the last mover may be gone, and what the survey has for its square is then stale.
    let is_attacked_by_last = (survey.attacks[last.word.to().index()] & from.bit() != 0)
        & (last.mover.wrapping_sub(1) < 5)
        & (board.them() & !board.role(Role::Pawn) & last.word.to().bit() != 0);
    let history = usize::from(ours.word.to() == from)
        | usize::from(is_attacked_by_last) << 1
        | usize::from(
            attacked & (last.word.to().bit() | earlier.word.to().bit()) & board.them() != 0,
        ) << 2;
    let guarded = attacked & board.us() & survey.theirs & !board.role(Role::King);
    let biases = [
        STANDS.at([kind, survey.control_of(from), usize::from(survey.screens & from.bit() != 0)]),
        HISTORY.at([kind, history, usize::from(survey.threatened & from.bit() != 0)]),
        DUTIES.at([kind, dearest(board, guarded), dearest(board, attacked & survey.prey[kind])]),
    ];
    listener.node(Node::ROOT, LEAVES.at([kind, from.seen_by(board.turn()).index()]), biases)
}

/// The further node of a capture or a check. It is given with whether it checks, and its verdict.
#[inline(always)]
fn state_strike(
    board: &Board,
    survey: &Survey,
    story: &Story,
    (word, checks, verdict): (Word, bool, usize),
    parent: Node,
    listener: &mut impl Listener,
) -> Node {
    let (from, to, last) = (word.from(), word.to(), story.recent[0]);
    let (kind, victim) =
        (usize::from(board.piece_at(from)).min(5), usize::from(board.piece_at(to)).min(6));
    // A check that leaves no flight, from a square where the checker is safe, is mostly mate.
    let may_mate = checks && {
        let (king, control) =
            (Square::first(board.role(Role::King) & board.them()), survey.control_of(to));
        let covered = reach(Role::ALL[kind], to, board.occupied() & !from.bit() & !king.bit());
        let is_safe = control & 7 == 0 || control & 0x2F == 0x25;
        is_safe && attacks::king(king) & !board.them() & !survey.ours & !covered == 0
    };
    let check = usize::from(checks) + usize::from(may_mate);
    let retaken = if last.word.to() == to { usize::from(last.victim) } else { 7 };
    let biases = [
        ENDS.at([
            (story.plies - story.ply - 1).min(5),
            fate(story.outcome, board.turn()),
            check,
            verdict,
        ]),
        TRADES.at([kind, victim, retaken, verdict]),
    ];
    listener.node(parent, STRIKES.at([kind, victim, verdict, check]), biases)
}
