//! Looks for a position, a placement or a material in a game's main line, and gives up as soon
//! as pawns or material rule it out.

use super::bound::{PruningBound, keeps_too_many_pieces};
use super::matcher::QueryStep;
use super::material::Material;
use super::position::Position;
use p16_chess::rules::{AnyPosition, Board, Rules, Start, Variant};
use p16_chess::word::Word;
use p16_codec::{Block, DecodeResult};

/// Counting material is slow, so it is done only once in this many plies.
const MATERIAL_CHECK_PLIES: usize = 8;

#[derive(Clone, Debug)]
enum Goal {
    Position(Position),
    /// At least these pieces on these squares.
    Pieces(Board),
    Material,
}

/// What is looked for, and what any board on the way to it must have.
#[derive(Clone, Debug)]
pub struct SearchTarget {
    goal: Goal,
    bound: PruningBound,
}

/// The moves of one game so far. The full position, with its castling and en passant rights,
/// is worked out only when it is asked for.
#[derive(Default)]
pub struct MoveHistory {
    start: Start,
    words: Vec<Word>,
    /// The position that was last worked out, and the number of moves played to reach it.
    position: Option<(AnyPosition, usize)>,
}

impl MoveHistory {
    fn restart(&mut self, start: &Start) {
        self.start.variant = start.variant;
        self.start.fen.clone_from(&start.fen);
        self.words.clear();
        self.position = None;
    }

    /// Takes all the moves of a game.
    pub fn read_all(&mut self, block: &mut Block, game: usize) -> DecodeResult<()> {
        self.restart(block.start(game));
        block.read_words(game, &mut self.words)
    }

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
    pub fn position(position: Position) -> SearchTarget {
        SearchTarget {
            bound: PruningBound::of_placement(position.board()),
            goal: Goal::Position(position),
        }
    }

    pub fn pieces(board: Board) -> SearchTarget {
        SearchTarget { bound: PruningBound::of_placement(&board), goal: Goal::Pieces(board) }
    }

    pub fn material(material: Material) -> SearchTarget {
        SearchTarget { bound: PruningBound::of_material(material), goal: Goal::Material }
    }

    /// A step that finds these pieces or this material for either side. `None` for a position.
    pub fn for_either_side(&self) -> Option<QueryStep> {
        let material = self.bound.material;
        match self.goal {
            Goal::Position(_) => None,
            Goal::Pieces(board) => Some(QueryStep {
                placements: vec![board, board.mirrored()],
                ..QueryStep::default()
            }),
            Goal::Material => Some(QueryStep {
                materials: vec![material, material.mirrored()],
                ..QueryStep::default()
            }),
        }
    }

    /// The position, if that is what is looked for.
    pub fn exact_position(&self) -> Option<&Position> {
        if let Goal::Position(position) = &self.goal { Some(position) } else { None }
    }

    /// The material, if that is all that is looked for.
    pub fn exact_material(&self) -> Option<&Material> {
        matches!(self.goal, Goal::Material).then_some(&self.bound.material)
    }

    fn is_on(&self, board: &Board) -> bool {
        match &self.goal {
            Goal::Pieces(goal) => board.covers(goal),
            Goal::Material => Material::of(board) == self.bound.material,
            Goal::Position(goal) => goal.has_board(board),
        }
    }

    /// Whether a board has these pieces or this material, with its colours as they are or swapped.
    pub fn is_on_either_side(&self, board: &Board) -> bool {
        self.is_on(board) || self.is_on(&board.mirrored())
    }

    /// Whether a position is the target.
    pub fn is_at(&self, position: &AnyPosition, variant: Variant) -> bool {
        self.is_on(&position.board())
            && self.exact_position().is_none_or(|goal| goal.has_details_of(position, variant))
    }

    /// Whether a game reaches the target. If so, `history` holds the moves up to its first visit.
    pub fn is_reached(
        &self,
        block: &mut Block,
        game: usize,
        history: &mut MoveHistory,
    ) -> DecodeResult<bool> {
        let PruningBound { material, totals, .. } = self.bound;
        match &self.goal {
            Goal::Pieces(goal) => {
                self.replay_until(block, game, history, |board, _| board.covers(goal))
            }
            _ if keeps_too_many_pieces(block, game, totals)? => Ok(false),
            Goal::Material => self.replay_until(block, game, history, |board, _| {
                board.occupied().count() == totals[0] + totals[1] && Material::of(board) == material
            }),
            Goal::Position(goal) => self.replay_until(block, game, history, |board, history| {
                let variant = history.start.variant;
                goal.has_board(board)
                    && (!goal.has_details_for(variant)
                        || history.position().is_some_and(|it| goal.has_details_of(it, variant)))
            }),
        }
    }

    /// Replays a game until a board passes `is_goal`, or until the target is out of reach.
    #[inline]
    fn replay_until(
        &self,
        block: &mut Block,
        game: usize,
        history: &mut MoveHistory,
        is_goal: impl Fn(&Board, &mut MoveHistory) -> bool,
    ) -> DecodeResult<bool> {
        let start = block.start(game);
        let Some(first) = start.valid_board() else { return Ok(false) };
        history.restart(start);
        if is_goal(&first, history) {
            return Ok(true);
        }
        let has_drops = start.variant == Variant::Crazyhouse;
        let origins = self.bound.origins(&first);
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
                        || self.bound.has_enough_material(board))
            },
        )?;
        Ok(is_reached)
    }
}
