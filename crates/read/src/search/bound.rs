//! What every board on the way to a wanted placement or material must have. Searches use it to
//! skip a game, or to give up on one early.

use super::material::Material;
use super::pawn_origins::PawnOrigins;
use p16_chess::rules::Board;
use p16_chess::word::{Bitboard, Color, Role};
use p16_codec::{Block, DecodeResult};

/// It says nothing about Crazyhouse, where pieces come back.
#[derive(Clone, Debug)]
pub struct PruningBound {
    pub material: Material,
    /// The number of pieces in `material`, for White and for Black.
    pub totals: [u32; 2],
    /// For games without pawns on a first rank, and for games with them.
    origins: [PawnOrigins; 2],
}

impl PruningBound {
    /// `board` has the pieces whose squares are known.
    fn new(material: Material, board: &Board) -> PruningBound {
        let origins = [false, true].map(|from_first_rank| PawnOrigins::new(board, from_first_rank));
        PruningBound { material, totals: material.totals(), origins }
    }

    pub fn of_placement(board: &Board) -> PruningBound {
        PruningBound::new(Material::of(board), board)
    }

    pub fn of_material(material: Material) -> PruningBound {
        PruningBound::new(material, &Board::empty(Color::White, false))
    }

    /// The origins of the wanted pawns in a game that starts with this board.
    #[inline]
    pub fn origins(&self, first: &Board) -> &PawnOrigins {
        // Only in Horde can a pawn step onto its second rank.
        &self.origins[usize::from(first.role(Role::Pawn).intersects(Bitboard::BACK_RANKS))]
    }

    #[inline(never)]
    pub fn has_enough_material(&self, board: &Board) -> bool {
        Material::of(board).can_reach(&self.material)
    }
}

/// Whether a side never gets down to as few pieces as `totals` gives it.
#[inline]
pub fn keeps_too_many_pieces(
    block: &mut Block,
    game: usize,
    totals: [u32; 2],
) -> DecodeResult<bool> {
    let [white, black] = block.fewest_pieces(game)?;
    Ok((white > totals[0]) | (black > totals[1]))
}
