//! Looks for a position, a placement or a material in a game's main line, and gives up as soon
//! as pawns or material rule it out.

use super::Position;
use super::material::Material;
use super::origins::Origins;
use crate::codec::{Block, Fault};
use crate::rules::{AnyPosition, Board, Rules, Start, Variant};
use crate::word::{Bitboard, Color, Role, Word};

const SIDES: [Color; 2] = [Color::White, Color::Black];
/// Counting material is dear, and is done once in this many plies.
const STRIDE: usize = 8;

#[derive(Debug)]
enum Goal {
    Position(Position),
    /// At least these pieces on these squares.
    Pieces(Board),
    Material,
}

/// What is looked for, and what any board on the way to it must have.
#[derive(Debug)]
pub(super) struct Target {
    goal: Goal,
    material: Material,
    /// By side, all pieces of `material`.
    totals: [u32; 2],
    /// For games without pawns on a first rank, and for games with them.
    origins: [Origins; 2],
}

/// The moves of one game so far, and its rights, which are worked out only when they are asked for.
#[derive(Default)]
pub(super) struct Trail {
    start: Start,
    words: Vec<Word>,
    /// With the number of words played on it.
    position: Option<(AnyPosition, usize)>,
}

impl Trail {
    pub fn plies(&self) -> usize {
        self.words.len()
    }

    pub fn board(&self) -> Board {
        let mut board = self.start.board();
        self.words.iter().for_each(|&word| _ = board.play(word));
        board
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

impl Target {
    /// `board` has the pieces whose squares are known.
    fn new(goal: Goal, material: Material, board: &Board) -> Target {
        let origins = [false, true].map(|from_first_rank| Origins::new(board, from_first_rank));
        Target { goal, material, totals: material.totals(), origins }
    }

    pub fn position(position: Position) -> Target {
        let board = *position.board();
        Target::new(Goal::Position(position), Material::of(&board), &board)
    }

    pub fn pieces(board: Board) -> Target {
        Target::new(Goal::Pieces(board), Material::of(&board), &board)
    }

    pub fn material(material: Material) -> Target {
        Target::new(Goal::Material, material, &Board::empty(Color::White, false))
    }

    /// The material, if that is all that is looked for.
    pub fn exact_material(&self) -> Option<&Material> {
        matches!(self.goal, Goal::Material).then_some(&self.material)
    }

    /// Whether a game reaches the target. If so, `trail` holds the moves up to its first visit.
    pub fn is_reached(
        &self,
        block: &mut Block,
        game: usize,
        trail: &mut Trail,
    ) -> Result<bool, Fault> {
        let covers = |board: &Board, goal: &Board| {
            let sides = SIDES.map(|side| goal.color(side) & !board.color(side));
            (sides[0] | sides[1]).is_empty()
                && Role::ALL.iter().all(|&role| (goal.role(role) & !board.role(role)).is_empty())
        };
        match &self.goal {
            Goal::Pieces(goal) => self.follow(block, game, trail, |board, _| covers(board, goal)),
            _ if self.ends_too_rich(block, game)? => Ok(false),
            Goal::Material => self.follow(block, game, trail, |board, _| {
                board.occupied().count() == self.totals[0] + self.totals[1]
                    && Material::of(board) == self.material
            }),
            Goal::Position(goal) => self.follow(block, game, trail, |board, trail| {
                let variant = trail.start.variant;
                board.occupied() == goal.board().occupied()
                    && covers(board, goal.board())
                    && goal.turn().is_none_or(|turn| turn == board.turn())
                    && (!goal.names_rights()
                        || trail.position().is_some_and(|it| goal.has_rights_of(it, variant)))
            }),
        }
    }

    /// Whether a side never gets down to as few pieces as the target has.
    #[inline]
    fn ends_too_rich(&self, block: &mut Block, game: usize) -> Result<bool, Fault> {
        let ([white, black], most) = (block.fewest_pieces(game)?, self.totals);
        Ok((white > most[0]) | (black > most[1]))
    }

    #[inline]
    fn follow(
        &self,
        block: &mut Block,
        game: usize,
        trail: &mut Trail,
        is_goal: impl Fn(&Board, &mut Trail) -> bool,
    ) -> Result<bool, Fault> {
        let start = block.start(game);
        let Some(first) = start.valid_board() else { return Ok(false) };
        trail.start.variant = start.variant;
        trail.start.fen.clone_from(&start.fen);
        trail.words.clear();
        trail.position = None;
        if is_goal(&first, trail) {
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
                if !has_drops & !origins.are_manned(board) {
                    return false;
                }
                trail.words.push(word);
                is_reached = is_goal(board, trail);
                !is_reached
                    && (!trail.plies().is_multiple_of(STRIDE)
                        || has_drops
                        || self.is_rich_enough(board))
            },
        )?;
        Ok(is_reached)
    }

    #[inline(never)]
    fn is_rich_enough(&self, board: &Board) -> bool {
        Material::of(board).may_yield(&self.material)
    }
}
