//! Looks for moves by a pattern of their SAN and their mark. The texts come with the decoded moves,
//! which at `fast` is quicker than a replay that names them.

use super::wildcard;
use p16_chess::game::{Mark, MarkSpelling, ParsedGame};
use p16_chess::rules::San;
use p16_chess::word::{Bitboard, Role};
use p16_codec::{Block, DecodeResult, Need};

#[derive(Debug)]
pub struct SanPattern {
    /// SAN in which `*` stands for any text.
    text: Vec<u8>,
    /// The mark that the move must have, such as `??`, however the game spells it.
    pub(super) glyph: Option<&'static str>,
}

/// The verdicts on recent moves, each in a slot picked by a hash. A few thousand texts make up
/// nearly all moves.
#[derive(Default)]
pub struct Verdicts {
    slots: Vec<(San, bool)>,
    game: ParsedGame,
}

const SLOT_BITS: u32 = 13;

impl SanPattern {
    /// Fails if no move could ever fit.
    pub fn read(text: &str) -> Result<SanPattern, String> {
        let (san, mark) = text.split_at(text.trim_end_matches(['!', '?']).len());
        let glyph = Mark::from_glyph(mark.as_bytes(), MarkSpelling::Glyph).map(Mark::glyph);
        if glyph.is_none() && !mark.is_empty() {
            return Err(format!("{mark} is no mark; the marks are !, ?, !!, ??, !? and ?!"));
        }
        let mut bytes = san.replace('0', "O").into_bytes();
        bytes.dedup_by(|a, b| *a == b'*' && *b == b'*');
        if bytes.starts_with(b"@") {
            bytes.insert(0, b'P');
        }
        let pattern = SanPattern { text: bytes, glyph };
        let fits_with_sign = |bare: Vec<u8>| {
            [b'+', b'#'].iter().any(|&sign| pattern.fits(San::new(&[&bare[..], &[sign]].concat())))
        };
        if pattern.text.len() > 16 || !move_texts().any(fits_with_sign) {
            return Err("no move is written so; expected SAN with * for any text, \
                like Ke2, Nxf7+, *=N, N*# or Q*??"
                .to_owned());
        }
        Ok(pattern)
    }

    pub(super) fn fits(&self, san: San) -> bool {
        [san, san.without_sign()]
            .iter()
            .any(|it| wildcard::fits(&self.text, &it.padded()[..it.len()]))
    }

    /// The parts of a game that `find` reads.
    pub fn need(&self) -> Need<'static> {
        Need { moves: true, marks: self.glyph.is_some(), ..Need::default() }
    }

    /// Appends the plies of a game's first `most` moves that fit. `verdicts` must serve no other pattern.
    pub fn find(
        &self,
        block: &mut Block,
        game: usize,
        verdicts: &mut Verdicts,
        most: usize,
        plies: &mut Vec<usize>,
    ) -> DecodeResult<()> {
        let Verdicts { slots, game: parsed } = verdicts;
        if let Some(glyph) = self.glyph {
            // Few games have the mark, and the others need no moves decoded.
            block.fill(game, Need { marks: true, ..Need::default() }, parsed)?;
            if !parsed.marks.iter().any(|mark| mark.glyph() == glyph) {
                return Ok(());
            }
        }
        block.fill(game, Need { moves: true, ..Need::default() }, parsed)?;
        slots.resize(1 << SLOT_BITS, (San::default(), false));
        let sans = parsed.sans();
        let fitting = sans.iter().enumerate().filter(|&(ply, &san)| {
            let hash = san.bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS);
            let slot = &mut slots[hash as usize];
            if slot.0 != san {
                *slot = (san, self.fits(san));
            }
            slot.1 && self.glyph.is_none_or(|glyph| parsed.mark(ply).glyph() == glyph)
        });
        plies.extend(fitting.map(|(ply, _)| ply).take(most));
        Ok(())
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
