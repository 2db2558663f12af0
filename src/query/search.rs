//! Looks for a position, a placement or a material in a game's main line, and gives up as soon
//! as pawns or material rule it out.

use super::Position;
use super::material::Material;
use super::pawn_origins::PawnOrigins;
use crate::codec::{Block, Fault};
use crate::rules::{AnyPosition, Board, Rules, Start, Variant};
use crate::word::{Bitboard, Color, Role, Word};

const SIDES: [Color; 2] = [Color::White, Color::Black];
/// Counting material is slow, so it is done only once in this many plies.
const MATERIAL_CHECK_PLIES: usize = 8;

#[derive(Debug)]
enum Goal {
    Position(Position),
    /// At least these pieces on these squares.
    Pieces(Board),
    Material,
}

/// What is looked for, and what any board on the way to it must have.
#[derive(Debug)]
pub(super) struct SearchTarget {
    goal: Goal,
    material: Material,
    /// The number of pieces in `material`, for White and for Black.
    totals: [u32; 2],
    /// For games without pawns on a first rank, and for games with them.
    origins: [PawnOrigins; 2],
}

/// The moves of one game so far. The full position, with its castling and en passant rights,
/// is worked out only when it is asked for.
#[derive(Default)]
pub(super) struct MoveHistory {
    start: Start,
    words: Vec<Word>,
    /// The position that was last worked out, and the number of moves played to reach it.
    position: Option<(AnyPosition, usize)>,
}

impl MoveHistory {
    pub fn plies(&self) -> usize {
        self.words.len()
    }

    pub fn variant(&self) -> Variant {
        self.start.variant
    }

    /// The position after the moves so far.
    pub fn position(&mut self) -> Option<&AnyPosition> {
        if self.position.is_none() {
            self.position = Some((self.start.position()?, 0));
        }
        let (position, played) = self.position.as_mut()?;
        for &word in &self.words[std::mem::replace(played, self.words.len())..] {
            match position {
                AnyPosition::Standard(position) => _ = position.advance(word),
                AnyPosition::Variant(position) => _ = position.play(word)?,
            }
        }
        Some(position)
    }
}

impl SearchTarget {
    /// `board` has the pieces whose squares are known.
    fn new(goal: Goal, material: Material, board: &Board) -> SearchTarget {
        let origins = [false, true].map(|from_first_rank| PawnOrigins::new(board, from_first_rank));
        SearchTarget { goal, material, totals: material.totals(), origins }
    }

    pub fn position(position: Position) -> SearchTarget {
        let board = *position.board();
        SearchTarget::new(Goal::Position(position), Material::of(&board), &board)
    }

    pub fn pieces(board: Board) -> SearchTarget {
        SearchTarget::new(Goal::Pieces(board), Material::of(&board), &board)
    }

    pub fn material(material: Material) -> SearchTarget {
        SearchTarget::new(Goal::Material, material, &Board::empty(Color::White, false))
    }

    /// The position, if that is what is looked for.
    pub fn exact_position(&self) -> Option<&Position> {
        if let Goal::Position(position) = &self.goal { Some(position) } else { None }
    }

    /// The material, if that is all that is looked for.
    pub fn exact_material(&self) -> Option<&Material> {
        matches!(self.goal, Goal::Material).then_some(&self.material)
    }

    /// Whether a game reaches the target. If so, `history` holds the moves up to its first visit.
    pub fn is_reached(
        &self,
        block: &mut Block,
        game: usize,
        history: &mut MoveHistory,
    ) -> Result<bool, Fault> {
        // Whether a board has every piece of the goal on its square.
        let covers = |board: &Board, goal: &Board| {
            let missing = SIDES.map(|side| goal.color(side) & !board.color(side));
            (missing[0] | missing[1]).is_empty()
                && Role::ALL.iter().all(|&role| (goal.role(role) & !board.role(role)).is_empty())
        };
        match &self.goal {
            Goal::Pieces(goal) => {
                self.replay_until(block, game, history, |board, _| covers(board, goal))
            }
            _ if self.keeps_too_many_pieces(block, game)? => Ok(false),
            Goal::Material => self.replay_until(block, game, history, |board, _| {
                board.occupied().count() == self.totals[0] + self.totals[1]
                    && Material::of(board) == self.material
            }),
            Goal::Position(goal) => self.replay_until(block, game, history, |board, history| {
                let variant = history.start.variant;
                board.occupied() == goal.board().occupied()
                    && covers(board, goal.board())
                    && goal.turn().is_none_or(|turn| turn == board.turn())
                    && (!goal.names_rights()
                        || history.position().is_some_and(|it| goal.has_rights_of(it, variant)))
            }),
        }
    }

    /// Whether a side never gets down to as few pieces as the target has.
    #[inline]
    fn keeps_too_many_pieces(&self, block: &mut Block, game: usize) -> Result<bool, Fault> {
        let [white, black] = block.fewest_pieces(game)?;
        Ok((white > self.totals[0]) | (black > self.totals[1]))
    }

    /// Replays a game until a board passes `is_goal`, or until the target is out of reach.
    #[inline]
    fn replay_until(
        &self,
        block: &mut Block,
        game: usize,
        history: &mut MoveHistory,
        is_goal: impl Fn(&Board, &mut MoveHistory) -> bool,
    ) -> Result<bool, Fault> {
        let start = block.start(game);
        let Some(first) = start.valid_board() else { return Ok(false) };
        history.start.variant = start.variant;
        history.start.fen.clone_from(&start.fen);
        history.words.clear();
        history.position = None;
        if is_goal(&first, history) {
            return Ok(true);
        }
        let has_drops = start.variant == Variant::Crazyhouse;
        // Only in Horde can a pawn step onto its second rank.
        let origins =
            &self.origins[usize::from(first.role(Role::Pawn).intersects(Bitboard::BACK_RANKS))];
        let mut is_reached = false;
        block.replay(
            game,
            #[inline(always)]
            |word, board| {
                if !has_drops & !origins.can_all_arrive(board) {
                    return false;
                }
                history.words.push(word);
                is_reached = is_goal(board, history);
                !is_reached
                    && (!history.plies().is_multiple_of(MATERIAL_CHECK_PLIES)
                        || has_drops
                        || self.has_enough_material(board))
            },
        )?;
        Ok(is_reached)
    }

    #[inline(never)]
    fn has_enough_material(&self, board: &Board) -> bool {
        Material::of(board).can_reach(&self.material)
    }
}
