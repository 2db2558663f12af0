//! All that tells apart the visits to one placement: the rest of the FEN, the rules, and whether
//! the game has a result.

use twox_hash::XxHash3_128;

use super::bits::{BitReader, BitWriter};
use super::class::VariantClass;
use p16_chess::rules::{Extras, Rights};
use p16_chess::word::{Color, Square};

/// The state of a game when it visited a placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VisitState {
    /// From the low bits up: the side to move (1), the files of White's and of Black's castling
    /// rooks (8 each), 1 plus the en passant square (7), the variant (4), `fields` less 1 (2), the
    /// placement's check bits (16), whether the game has no result (1), and `fields_without_extras`
    /// less `fields` (3). `first_with` explains the two numbers of fields.
    pub bits: u64,
    /// The `extras_key` of its pockets or check counts.
    pub extras: u32,
}

/// The bits that every stored state has. The other three are 0 unless its variant has extras.
const COMMON_BITS: u32 = 47;
const CHECK_BITS: u64 = 0xFFFF << 30;
const HAS_NO_RESULT: u64 = 1 << 46;

/// 0 for the default, and else a hash that is never 0.
fn extras_key(extras: Extras) -> u32 {
    if extras == Extras::default() {
        return 0;
    }
    (XxHash3_128::oneshot(&Vec::from_iter(extras.bytes())) as u32).max(1)
}

impl VisitState {
    /// By the number of fields less 1, the bits that a FEN with so many speaks of.
    pub const FEN_MASKS: [u64; 4] = [0, 1, (1 << 17) - 1, (1 << 24) - 1];

    pub fn new(turn: Color, rights: Rights, variant: VariantClass, check_bits: u16) -> VisitState {
        let rook = |square: Square| 1u64 << (square.file() + 8 * u8::from(square.rank() > 0));
        let castling: u64 = rights.castling.squares().map(rook).sum();
        let en_passant = rights.en_passant.map_or(0, |square| square.index() as u64 + 1);
        let bits = turn as u64
            | castling << 1
            | en_passant << 17
            | u64::from(variant.0) << 24
            | u64::from(check_bits) << 30;
        VisitState { bits, extras: 0 }
    }

    pub fn with_extras(self, extras: Extras) -> VisitState {
        VisitState { extras: extras_key(extras), ..self }
    }

    pub fn with_result(self, has_result: bool) -> VisitState {
        VisitState { bits: self.bits | if has_result { 0 } else { HAS_NO_RESULT }, ..self }
    }

    /// A game counts with its first visit, and which visit that is depends on how much a FEN says.
    /// This marks a visit as the first for a FEN that has the extras and at least `fields` fields,
    /// and for one that lacks the extras and has at least `fields_without_extras`, where 5 is never.
    pub fn first_with(self, fields: u64, fields_without_extras: u64) -> VisitState {
        let marks = (fields - 1) << 28 | (fields_without_extras - fields) << COMMON_BITS;
        VisitState { bits: self.bits | marks, ..self }
    }

    pub fn variant(self) -> VariantClass {
        VariantClass((self.bits >> 24 & 15) as u8)
    }

    pub fn has_result(self) -> bool {
        self.bits & HAS_NO_RESULT == 0
    }

    /// Whether this is a game's first visit to `wanted`, of which 1 to 4 fields are given, and
    /// perhaps the extras.
    pub fn is_first_visit_to(
        self,
        wanted: VisitState,
        fields: usize,
        extras: Option<Extras>,
    ) -> bool {
        let more_fields = if extras.is_some() { 0 } else { self.bits >> COMMON_BITS };
        (self.bits ^ wanted.bits) & (VisitState::FEN_MASKS[fields - 1] | CHECK_BITS) == 0
            && (self.bits >> 28 & 3) + more_fields < fields as u64
            && extras.is_none_or(|extras| extras_key(extras) == self.extras)
    }

    pub fn write(self, bits: &mut BitWriter) {
        bits.fixed(self.bits % (1 << COMMON_BITS), COMMON_BITS);
        if Extras::vary_in(self.variant().variant()) {
            bits.fixed(self.bits >> COMMON_BITS, 3);
            bits.fixed((self.extras != 0).into(), 1);
            bits.fixed(self.extras.into(), if self.extras != 0 { 32 } else { 0 });
        }
    }

    pub fn read(bits: &mut BitReader<'_>) -> Option<VisitState> {
        let mut state = VisitState { bits: bits.fixed(COMMON_BITS)?, extras: 0 };
        if Extras::vary_in(state.variant().variant()) {
            state.bits |= bits.fixed(3)? << COMMON_BITS;
            let width = 32 * bits.fixed(1)? as u32;
            state.extras = bits.fixed(width)? as u32;
        }
        Some(state)
    }
}
