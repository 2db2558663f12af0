//! Writes the texts of a game's edits from the columns `notes` and `lines`.

use super::LineCoder;
use super::branches::{Branches, Origin};
use super::line::LineForm;
use super::list::{List, Taken};
use super::predict::{GIVEN_LISTS, Given, History, Predictor};
use super::template::{Field, LINE_LISTS, Templates};
use crate::part::{CUT_SHORT, OUT_OF_RANGE, PartReader, unzigzag};
use crate::strings::FirstUse;
use crate::{BlockCodec, DecodeError, DecodeResult, Extent};
use p16_chess::game::ParsedGame;
use p16_chess::game::style::{Edits, PlyPart};
use p16_chess::word::Word;

const BAD_LINE: DecodeError = DecodeError::Corrupt("a line of moves cannot be replayed");

/// How far the lists have been read.
#[derive(Clone, Default)]
struct Place {
    edit: usize,
    /// By list, what the edits before it have taken.
    taken: Vec<Taken>,
}

pub struct NoteDecoder {
    templates: Templates,
    template_of: Vec<u32>,
    /// These two have an entry for each given list too.
    predictors: Vec<Predictor>,
    lists: Vec<List>,
    place: Place,
    /// The place at the start of the last game, which is often asked for twice.
    last_game: Place,
    history: History,
    branches: Branches,
    shared: Vec<Word>,
}

/// What is left of one game's new moves.
struct NewMoves<'a> {
    bytes: &'a [u8],
    /// `None` until the game's first line.
    model: Option<Option<Box<dyn LineCoder + 'a>>>,
    codec: &'static dyn BlockCodec,
}

impl NoteDecoder {
    pub fn new(mut input: PartReader<'_>, extent: Extent) -> DecodeResult<NoteDecoder> {
        let mut predictors = vec![Predictor::default(); GIVEN_LISTS.into()];
        for &bytes in input.byte_list(6 * (256 - predictors.len()))?.as_chunks().0 {
            predictors.push(Predictor::from_bytes(bytes).ok_or(OUT_OF_RANGE)?);
        }
        let stored = input.strings(3 * extent.plies)?;
        let mut templates = Templates::default();
        stored.iter().try_for_each(|template| templates.push(template, predictors.len()))?;

        // A few bytes can stand for any amount of text, so all that they stand for is added up.
        let mut room = 4 * extent.longest_part();
        let mut spend =
            |amount: usize| room.checked_sub(amount).map(|left| room = left).ok_or(OUT_OF_RANGE);
        let (mut first_use, mut template_of) = (FirstUse::default(), Vec::new());
        for reference in input.numbers(3 * extent.plies)? {
            let template = first_use.number(reference) as usize;
            spend(stored.get(template).ok_or(OUT_OF_RANGE)?.len())?;
            template_of.push(template as u32);
        }
        let mut lists = vec![List::default(); GIVEN_LISTS.into()];
        let mut most_numbers = 2 * extent.source_bytes;
        while lists.len() < predictors.len() {
            let list = List::read(&mut input, most_numbers)?;
            most_numbers -= list.len();
            lists.push(list);
        }
        let mut counts_moves = [false; 256];
        for item in (0..templates.len() as u32).flat_map(|template| templates.items(template)) {
            if let Field::Line { list, .. } = item.field {
                counts_moves[usize::from(list) + 1..][..2].fill(true);
            }
        }
        for (list, _) in lists.iter().zip(counts_moves).filter(|it| it.1) {
            list.numbers().try_for_each(|moves| spend((moves as usize).saturating_mul(2)))?;
        }

        let place = Place { edit: 0, taken: vec![Taken::default(); lists.len()] };
        Ok(NoteDecoder {
            templates,
            template_of,
            predictors,
            lists,
            last_game: place.clone(),
            place,
            history: History::default(),
            branches: Branches::default(),
            shared: Vec::new(),
        })
    }

    /// Goes to the start of the game whose first edit has this number in the block.
    fn seek(&mut self, edit: usize) -> DecodeResult<()> {
        if edit < self.place.edit {
            self.place.clone_from(&self.last_game);
        }
        if edit < self.place.edit {
            self.place = Place { edit: 0, taken: vec![Taken::default(); self.lists.len()] };
        }
        for &template in self.template_of.get(self.place.edit..edit).ok_or(CUT_SHORT)? {
            for item in self.templates.items(template) {
                let (list, count) = match item.field {
                    Field::Number { list, .. } => (list, 1),
                    Field::Line { list, .. } => (list, LINE_LISTS),
                    Field::End => continue,
                };
                for list in (usize::from(list)..).take(count.into()) {
                    self.lists[list].take(&mut self.place.taken[list]).ok_or(CUT_SHORT)?;
                }
            }
        }
        self.place.edit = edit;
        self.last_game.clone_from(&self.place);
        Ok(())
    }

    /// Adds a game's edits to `edits`. `places` has the ply and the part of each, and `first_edit`
    /// is the number of the first in the block. `game` must have its start, words, clocks and
    /// evaluations. `bytes` are its new moves.
    pub fn fill(
        &mut self,
        (first_edit, places): (usize, impl Iterator<Item = (usize, PlyPart)>),
        game: &ParsedGame,
        (bytes, codec): (&[u8], &'static dyn BlockCodec),
        edits: &mut Edits,
    ) -> DecodeResult<()> {
        self.seek(first_edit)?;
        let plies_before = game.start.position().ok_or(BAD_LINE)?.plies_before();
        let given = Given { plies_before, clocks: &game.clocks, evals: &game.evals };
        self.history.start_game(self.lists.len());
        self.branches.start_game();
        let mut new_moves = NewMoves { bytes, model: None, codec };
        for (ply, part) in places {
            let template = *self.template_of.get(self.place.edit).ok_or(CUT_SHORT)?;
            self.place.edit += 1;
            self.history.start_note(ply, given);
            self.branches.start_text(ply);
            edits.push_with(ply, part, |out| self.write(template, game, &mut new_moves, out))?;
        }
        Ok(())
    }

    fn write(
        &mut self,
        template: u32,
        game: &ParsedGame,
        new_moves: &mut NewMoves<'_>,
        out: &mut Vec<u8>,
    ) -> DecodeResult<()> {
        let NoteDecoder { templates, lists, place, history, branches, shared, .. } = self;
        let mut take = |list: u8| {
            lists[usize::from(list)].take(&mut place.taken[usize::from(list)]).ok_or(CUT_SHORT)
        };
        for item in templates.items(template) {
            templates.write_text(item, out);
            match item.field {
                Field::Number { list, form } => {
                    let predictor = self.predictors[usize::from(list)];
                    let guess = predictor.predict(list, history.side, |it| history.past(it));
                    let number = form.to_units(guess).wrapping_add(unzigzag(take(list)?));
                    history.push(list, form.to_thousandths(number));
                    form.write(number, out);
                }
                Field::Line { list, form, origin } => {
                    let counts =
                        [take(list)? as usize, take(list + 1)? as usize, take(list + 2)? as usize];
                    new_moves
                        .write_line((form, origin), counts, game, (branches, shared), out)
                        .ok_or(BAD_LINE)?;
                }
                Field::End => {}
            }
        }
        Ok(())
    }
}

impl NewMoves<'_> {
    fn write_line(
        &mut self,
        (form, origin): (LineForm, Origin),
        [back, known, new]: [usize; 3],
        game: &ParsedGame,
        (branches, shared): (&mut Branches, &mut Vec<Word>),
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let (start, first) = (branches.start(origin, game)?, branches.words.len());
        let len = Some(known + new).filter(|&len| len > 0)?;
        branches.repeatable(back, start.ply, game).get(..known)?.clone_into(shared);
        branches.words.extend_from_slice(shared);
        let (codec, bytes) = (self.codec, self.bytes);
        if let Some(model) = self.model.get_or_insert_with(|| codec.line_decoder(game, bytes)) {
            branches.words.resize(first + len, Word::NULL);
            model.code(start, &mut branches.words[first..], known)?;
        }
        form.write(start, (&mut branches.words, first), len, &mut self.bytes, out)?;
        branches.open(origin, start, first);
        branches.remember(start.ply, first..first + len);
        Some(())
    }
}
