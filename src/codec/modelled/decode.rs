//! Decodes a block's modelled columns a segment at a time, and keeps what it has decoded.

use super::{SEGMENT, Streams, segment_games, tagged_setting};
use crate::codec::best1::best;
use crate::codec::best1::coder::Decoder;
use crate::codec::best1::moves::{MoveModel, MoveStats};
use crate::codec::best1::notes::clocks::{self, Control, Setting};
use crate::codec::best1::notes::{Known, evals, marks};
use crate::codec::offsets::{Offsets, PerPly};
use crate::codec::starts::Starts;
use crate::codec::tags::TagTable;
use crate::codec::{Extent, Fault};
use crate::game::{Clock, Mark, PackedEval};
use crate::word::Word;

/// The moves of a block.
pub struct Modelled {
    streams: Streams,
    model: MoveModel,
    segments: Vec<Option<(PerPly<Word>, PerPly<MoveStats>)>>,
}

impl Modelled {
    pub fn new(bytes: &[u8], extent: Extent) -> Result<Modelled, Fault> {
        let streams = Streams::decode(bytes, 0, extent)?;
        Ok(Modelled {
            segments: streams.ends.iter().map(|_| None).collect(),
            streams,
            model: best::moves(),
        })
    }

    fn segment(
        &mut self,
        segment: usize,
        offsets: &Offsets,
        starts: &Starts,
    ) -> Result<&(PerPly<Word>, PerPly<MoveStats>), Fault> {
        let slot = match &mut self.segments[segment] {
            Some(decoded) => return Ok(decoded),
            slot => slot,
        };
        let (mut words, mut move_stats) = (PerPly::default(), PerPly::default());
        let mut coder = Decoder::new(self.streams.get(segment));
        self.model.restart();
        for game in segment_games(segment, offsets.games()) {
            let room = words.push_room(offsets.plies(game).len(), Word::NULL);
            self.model
                .code(
                    &mut coder,
                    starts.of(game),
                    offsets.outcome(game),
                    room,
                    &mut move_stats.values,
                )
                .ok_or(Fault::Corrupt("a stream of moves does not decode"))?;
            move_stats.end_game();
        }
        Ok(slot.insert((words, move_stats)))
    }

    pub fn words(
        &mut self,
        game: usize,
        offsets: &Offsets,
        starts: &Starts,
    ) -> Result<&[Word], Fault> {
        Ok(self.segment(game / SEGMENT, offsets, starts)?.0.of(game % SEGMENT))
    }
}

/// All that the notes of a block are decoded from, besides their own streams.
pub struct Basis<'a> {
    pub moves: &'a mut Modelled,
    pub offsets: &'a Offsets,
    pub starts: &'a Starts,
}

/// One kind of note in a block.
pub struct Notes<T> {
    streams: Streams,
    segments: Vec<Option<PerPly<T>>>,
}

impl<T: Copy + Default> Notes<T> {
    /// `lists` is how many lists the column has.
    pub fn new(bytes: &[u8], lists: usize, extent: Extent) -> Result<Notes<T>, Fault> {
        let streams = Streams::decode(bytes, lists, extent)?;
        Ok(Notes { segments: streams.ends.iter().map(|_| None).collect(), streams })
    }

    /// `decoder` makes what decodes one game after another from a stream.
    fn of<'a, D: FnMut(Known<'_>, usize, &mut [T])>(
        &'a mut self,
        game: usize,
        Basis { moves, offsets, starts }: Basis<'_>,
        decoder: impl FnOnce(&'a Streams, Decoder<'a>) -> D,
    ) -> Result<&'a [T], Fault> {
        let (streams, segment) = (&self.streams, game / SEGMENT);
        let slot = match &mut self.segments[segment] {
            _ if streams.lists[0][game] == 0 => return Ok(&[]),
            Some(decoded) => return Ok(decoded.of(game % SEGMENT)),
            slot => slot,
        };
        let (mut notes, mut decode) =
            (PerPly::default(), decoder(streams, Decoder::new(streams.get(segment))));
        let (_, move_stats) = moves.segment(segment, offsets, starts)?;
        for game in segment_games(segment, offsets.games()) {
            let known =
                Known { move_stats: move_stats.of(game % SEGMENT), outcome: offsets.outcome(game) };
            let len = if streams.lists[0][game] == 0 { 0 } else { known.move_stats.len() };
            decode(known, game, notes.push_room(len, T::default()));
        }
        Ok(slot.insert(notes).of(game % SEGMENT))
    }
}

impl Notes<Clock> {
    pub const LISTS: usize = 4;

    pub fn clocks(
        &mut self,
        game: usize,
        basis: Basis<'_>,
        tags: &TagTable,
    ) -> Result<&[Clock], Fault> {
        self.of(game, basis, |streams, coder| {
            let mut coding = best::clocks(coder);
            move |known, game, values| {
                let (tagged, stored) =
                    (tagged_setting(tags, game), |list: usize| streams.lists[list][game] as u32);
                let control = Control {
                    base: stored(2).checked_sub(1).unwrap_or(tagged.control.base),
                    increment: stored(3).checked_sub(1).unwrap_or(tagged.control.increment),
                };
                clocks::code(
                    &mut coding,
                    Setting { control, parts: 10u32.pow(stored(1) % 4), ..tagged },
                    known,
                    values,
                );
            }
        })
    }
}

impl Notes<PackedEval> {
    pub fn evals(&mut self, game: usize, basis: Basis<'_>) -> Result<&[PackedEval], Fault> {
        self.of(game, basis, |_, coder| {
            let mut coding = best::evals(coder);
            move |known, _, values| evals::code(&mut coding, known, values)
        })
    }
}

impl Notes<Mark> {
    /// The games whose evaluations `marks` needs.
    pub fn companions(&self, game: usize) -> std::ops::Range<usize> {
        let is_needed = self.streams.lists[0][game] != 0 && self.segments[game / SEGMENT].is_none();
        segment_games(game / SEGMENT, if is_needed { self.streams.lists[0].len() } else { 0 })
    }

    /// `evals` are those of `companions`.
    pub fn marks(
        &mut self,
        game: usize,
        basis: Basis<'_>,
        evals: &PerPly<PackedEval>,
    ) -> Result<&[Mark], Fault> {
        self.of(game, basis, |_, coder| {
            let mut coding = best::marks(coder);
            move |known, game, values| {
                marks::code(&mut coding, known, evals.of(game % SEGMENT), values)
            }
        })
    }
}
