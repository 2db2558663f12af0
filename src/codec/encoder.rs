//! Turns the games of one block into its columns.

use super::clocks::ClockEncoder;
use super::dictionary::Players;
use super::evals::EvalEncoder;
use super::layout::LayoutEncoder;
use super::marks::MarkEncoder;
use super::modelled::ModelEncoder;
use super::moves::MoveEncoder;
use super::offsets::Offsets;
use super::part::{Effort, PartWriter};
use super::problems::Problems;
use super::starts::StartEncoder;
use super::tags::TagBuilder;
use super::{Column, ColumnId, Level, Method, Summary};
use crate::game::ParsedGame;

pub struct Encoder {
    method: Method,
    offsets: Offsets,
    starts: StartEncoder,
    moves: MoveEncoder,
    marks: MarkEncoder,
    clocks: ClockEncoder,
    evals: EvalEncoder,
    layout: LayoutEncoder,
    problems: Problems,
    tags: TagBuilder,
    summary: Summary,
    models: Option<Box<ModelEncoder>>,
}

/// A block that lacks only its roster, for which it must wait its turn in the group.
#[derive(Default)]
pub struct Draft {
    /// The moves come first.
    pub columns: Vec<Column>,
    pub players: Players,
    pub games: usize,
    pub plies: usize,
    pub problems: usize,
    pub summary: Summary,
}

impl Draft {
    /// A block with no games, for an input that is all white space.
    pub fn blank(text: &[u8], method: Method) -> Draft {
        let column = PartWriter::new(method.level).run(text, Effort::Prose).finish(ColumnId::Blank);
        Draft { columns: vec![column], ..Draft::default() }
    }
}

impl Encoder {
    pub fn new(method: Method) -> Encoder {
        Encoder {
            method,
            offsets: Offsets::default(),
            starts: StartEncoder::default(),
            moves: MoveEncoder::new(method),
            marks: MarkEncoder::default(),
            clocks: ClockEncoder::default(),
            evals: EvalEncoder::default(),
            layout: LayoutEncoder::default(),
            problems: Problems::default(),
            tags: TagBuilder::new(method.level),
            models: (method.level == Level::Best).then(|| Box::new(ModelEncoder::new())),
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
        self.tags.push(game);
        self.models.iter_mut().for_each(|models| models.push(game));
        self.summary.add_game(game);
    }

    pub fn finish(mut self) -> Draft {
        let (level, tags) = (self.method.level, self.tags.finish());
        self.summary.add_tags(&tags);
        let mut columns = self.moves.finish();
        columns.push(self.offsets.encode(level));
        columns.extend(self.starts.finish(level));
        columns.extend(self.marks.finish(level));
        columns.extend(self.clocks.finish(level));
        columns.extend(self.evals.finish(level));
        columns.extend(self.layout.finish(level));
        columns.extend(self.problems.encode(level));
        columns.push(tags.encode_shapes(level));
        columns.extend(tags.encode_cells(level, &self.offsets));
        if let Some(models) = self.models {
            models.improve(&mut columns, &self.offsets, &tags);
        }
        Draft {
            columns,
            players: Players::new(tags.players),
            games: self.offsets.games(),
            plies: self.offsets.total(),
            problems: self.problems.count(),
            summary: self.summary,
        }
    }
}
