//! Turns the games of one block into its columns.

use super::block_codec::MoveEncoder;
use super::clocks::ClockEncoder;
use super::dictionary::Players;
use super::edit_texts::EditTextEncoder;
use super::evals::EvalEncoder;
use super::layout::LayoutEncoder;
use super::marks::MarkEncoder;
use super::offsets::Offsets;
use super::part::{Effort, PartWriter};
use super::problems::Problems;
use super::starts::StartEncoder;
use super::tags::TagBuilder;
use super::{BlockCodec, Column, ColumnId, Method, Summary};
use p16_chess::game::ParsedGame;

pub struct Encoder {
    codec: &'static dyn BlockCodec,
    offsets: Offsets,
    starts: StartEncoder,
    moves: Box<dyn MoveEncoder>,
    marks: MarkEncoder,
    clocks: ClockEncoder,
    evals: EvalEncoder,
    layout: LayoutEncoder,
    edit_texts: EditTextEncoder,
    problems: Problems,
    tags: TagBuilder,
    summary: Summary,
}

/// A block that lacks only its roster, which depends on the earlier blocks of its group.
#[derive(Default)]
pub struct EncodedGames {
    /// The moves come first.
    pub columns: Vec<Column>,
    pub players: Players,
    pub games: usize,
    pub plies: usize,
    pub problems: usize,
    pub summary: Summary,
}

impl EncodedGames {
    /// A block with no games, for an input that is all white space.
    pub fn blank(text: &[u8], method: Method) -> EncodedGames {
        let column = PartWriter::new(method.codec().packing())
            .byte_list(text, Effort::Prose)
            .finish(ColumnId::Blank);
        EncodedGames { columns: vec![column], ..EncodedGames::default() }
    }
}

impl Encoder {
    pub fn new(method: Method) -> Encoder {
        let codec = method.codec();
        Encoder {
            codec,
            offsets: Offsets::default(),
            starts: StartEncoder::default(),
            moves: codec.move_encoder(),
            marks: MarkEncoder::default(),
            clocks: ClockEncoder::default(),
            evals: EvalEncoder::default(),
            layout: LayoutEncoder::default(),
            edit_texts: EditTextEncoder::new(codec),
            problems: Problems::default(),
            tags: TagBuilder::new(),
            summary: Summary::default(),
        }
    }

    pub fn games(&self) -> usize {
        self.offsets.games()
    }

    pub fn push(&mut self, game: &ParsedGame) {
        if let Some(cause) = &game.problem {
            self.problems.push(self.games(), cause);
        }
        self.offsets.push(game);
        self.starts.push(&game.start);
        self.moves.push(game);
        self.marks.push(&game.marks);
        self.clocks.push(&game.clocks);
        self.evals.push(&game.evals);
        self.layout.push(game);
        self.edit_texts.push(game);
        self.tags.push(game, self.codec);
        self.summary.add_game(game);
    }

    pub fn finish(mut self) -> EncodedGames {
        let packing = self.codec.packing();
        let (tags, derived) = self.tags.finish();
        self.summary.lacks_notes =
            self.layout.lacks_notes() && !tags.shapes.iter().any(|shape| shape.has_comment);
        self.summary.add_tags(&tags);
        let mut columns = vec![self.offsets.encode(packing)];
        columns.extend(self.starts.finish(packing));
        columns.extend(self.marks.finish(packing));
        columns.extend(self.clocks.finish(packing));
        columns.extend(self.evals.finish(packing));
        columns.push(self.layout.finish(packing));
        columns.extend(self.edit_texts.finish());
        columns.extend(self.problems.encode(packing));
        columns.push(tags.encode_shapes(packing));
        columns.extend(derived.encode(self.offsets.games(), packing));
        columns.extend(self.codec.encode_tags(&tags, &self.offsets));
        EncodedGames {
            columns: self.moves.finish(columns, &self.offsets, &tags),
            players: Players::new(tags.players),
            games: self.offsets.games(),
            plies: self.offsets.total(),
            problems: self.problems.count(),
            summary: self.summary,
        }
    }
}
