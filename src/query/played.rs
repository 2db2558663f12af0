//! Looks for a move by a pattern of its SAN. The texts come with the decoded moves, which at
//! `fast` is quicker than a replay that names them.

use super::wildcard;
use crate::codec::{Block, Fault, Need};
use crate::game::ParsedGame;
use crate::rules::San;
use crate::word::{Bitboard, Role};

/// SAN in which `*` stands for any text.
#[derive(Debug)]
pub(super) struct SanPattern(Vec<u8>);

/// The verdicts on recent moves, each in a slot picked by a hash. A few thousand texts make up
/// nearly all moves.
#[derive(Default)]
pub(super) struct Verdicts {
    slots: Vec<(San, bool)>,
    game: ParsedGame,
}

const SLOT_BITS: u32 = 13;

impl SanPattern {
    /// Fails if no move could ever fit.
    pub fn read(text: &str) -> Result<SanPattern, String> {
        let mut bytes = text.trim_end_matches(['!', '?']).replace('0', "O").into_bytes();
        bytes.dedup_by(|a, b| *a == b'*' && *b == b'*');
        if bytes.starts_with(b"@") {
            bytes.insert(0, b'P');
        }
        let pattern = SanPattern(bytes);
        let fits_with_sign = |bare: Vec<u8>| {
            [b'+', b'#'].iter().any(|&sign| pattern.fits(San::new(&[&bare[..], &[sign]].concat())))
        };
        if pattern.0.len() > 16 || !move_texts().any(fits_with_sign) {
            return Err("no move is written so; expected SAN with * for any text, \
                like Ke2, Nxf7+, *=N or N*#"
                .to_owned());
        }
        Ok(pattern)
    }

    fn fits(&self, san: San) -> bool {
        [san, san.without_sign()].iter().any(|it| wildcard::fits(&self.0, &it.padded()[..it.len()]))
    }

    /// The ply of a game's first move that fits. `verdicts` must serve no other pattern.
    pub fn find(
        &self,
        block: &mut Block,
        game: usize,
        verdicts: &mut Verdicts,
    ) -> Result<Option<usize>, Fault> {
        let Verdicts { slots, game: parsed } = verdicts;
        block.fill(game, Need { moves: true, ..Need::default() }, parsed)?;
        slots.resize(1 << SLOT_BITS, (San::default(), false));
        Ok(parsed.sans().iter().position(|&san| {
            let hash = san.bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS);
            let slot = &mut slots[hash as usize];
            if slot.0 != san {
                *slot = (san, self.fits(san));
            }
            slot.1
        }))
    }
}

/// Every text that has the form of SAN, without a sign. The common forms come first.
fn move_texts() -> impl Iterator<Item = Vec<u8>> {
    let squares = || Bitboard::FULL.squares().map(|square| square.name().to_vec());
    let letters = |range: std::ops::RangeInclusive<u8>| range.map(|letter| vec![letter]);
    let pieces = || Role::ALL[1..].iter().map(|role| role.letter());
    let pawn_moves = std::iter::once(Vec::new())
        .chain(letters(b'a'..=b'h').map(|file| [&file[..], b"x"].concat()))
        .flat_map(move |start| squares().map(move |to| [&start[..], &to].concat()))
        .flat_map(move |text| {
            let promotes = text.ends_with(b"1") || text.ends_with(b"8");
            let endings = pieces().filter(move |_| promotes).map(|piece| vec![b'=', piece]);
            endings.chain((!promotes).then(Vec::new)).map(move |end| [&text[..], &end].concat())
        });
    let origins = [Vec::new()].into_iter().chain(letters(b'a'..=b'h')).chain(letters(b'1'..=b'8'));
    let piece_starts = origins.chain(squares()).flat_map(move |origin| {
        let with_origin = move |piece| [&[piece], &origin[..]].concat();
        pieces().map(with_origin).flat_map(|start| [[&start[..], b"x"].concat(), start])
    });
    let drop_starts = Role::ALL[..5].iter().map(|role| vec![role.letter(), b'@']);
    let starts = drop_starts.chain(piece_starts);
    [b"O-O".to_vec(), b"O-O-O".to_vec(), b"--".to_vec()]
        .into_iter()
        .chain(pawn_moves)
        .chain(starts.flat_map(move |start| squares().map(move |to| [&start[..], &to].concat())))
}
