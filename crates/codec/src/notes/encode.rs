//! Turns the texts of a block's edits into the columns `notes` and `lines`.

use std::ops::Range;

use super::LineCoder;
use super::branches::{Branches, RECENT_LINES};
use super::choose::Chooser;
use super::cursor::Cursor;
use super::learn::Learner;
use super::list::ListWriter;
use super::number::NumberForm;
use super::predict::{GIVEN_LISTS, Given, History, Predictor};
use super::template::{Field, Templates};
use crate::moves::ranks;
use crate::offsets::PerPly;
use crate::part::{Effort, PartWriter, zigzag};
use crate::strings::{FirstUse, Interner};
use crate::{BlockCodec, Column, ColumnId, Strings};
use p16_chess::game::{Clock, PackedEval, ParsedGame};

/// So many of each side's last templates are tried on a text before a new one is made.
const RECENT_TEMPLATES: usize = 8;

/// A line of the text that is being read.
struct FoundLine {
    list: u8,
    start: Cursor,
    /// Its place in `Branches::words`.
    words: Range<usize>,
}

/// The numbers of all notes so far, with what is needed to predict them.
#[derive(Default)]
struct Numbers {
    /// For each game that has edits: `Given::plies_before`, its clocks and evaluations, and the ply
    /// and template of each edit.
    plies_before: Vec<u64>,
    clocks: PerPly<Clock>,
    evals: PerPly<PackedEval>,
    notes: PerPly<(u32, u32)>,
    values: Vec<i64>,
}

impl Numbers {
    /// Passes on each number with its list, its form and what came before it.
    #[inline(always)]
    fn replay(
        &self,
        templates: &Templates,
        lists: usize,
        mut each: impl FnMut(u8, NumberForm, i64, &History),
    ) {
        let (mut history, mut values) = (History::default(), self.values.iter());
        for (game, &plies_before) in self.plies_before.iter().enumerate() {
            let given =
                Given { plies_before, clocks: self.clocks.of(game), evals: self.evals.of(game) };
            history.start_game(lists);
            for &(ply, template) in self.notes.of(game) {
                history.start_note(ply as usize, given);
                for item in templates.items(template) {
                    if let Field::Number { list, form } = item.field
                        && let Some(&number) = values.next()
                    {
                        each(list, form, number, &history);
                        history.push(list, form.to_thousandths(number));
                    }
                }
            }
        }
    }
}

pub struct NoteEncoder {
    codec: &'static dyn BlockCodec,
    learner: Learner,
    stored: Interner,
    templates: Templates,
    /// By side, the last used first.
    recent: [Vec<u32>; 2],
    numbers: Numbers,
    lists: Vec<ListWriter>,
    branches: Branches,
    found: Vec<FoundLine>,
    /// For each of `Branches::words`, its byte at level `fast`.
    move_bytes: Vec<u8>,
    /// By list, the line that its last line repeated.
    last_repeated: [u8; 256],
    /// For each game that has edits, its new moves.
    lines: Strings,
    scratch: Vec<u8>,
}

impl NoteEncoder {
    pub fn new(codec: &'static dyn BlockCodec) -> NoteEncoder {
        NoteEncoder {
            codec,
            learner: Learner::default(),
            stored: Interner::default(),
            templates: Templates::default(),
            recent: Default::default(),
            numbers: Numbers::default(),
            lists: vec![ListWriter::default(); 256],
            branches: Branches::default(),
            found: Vec::new(),
            move_bytes: Vec::new(),
            last_repeated: [0; 256],
            lines: Strings::default(),
            scratch: Vec::new(),
        }
    }

    /// The length of all templates, which is the text that was not understood.
    pub fn template_bytes(&self) -> usize {
        self.stored.strings().bytes().len()
    }

    /// Adds a game that has edits. After `None`, the encoder is of no use.
    pub fn push(&mut self, game: &ParsedGame) -> Option<()> {
        let plies_before = game.start.position()?.plies_before();
        self.branches.start_game();
        let (mut model, mut bytes) = (None, Vec::new());
        for edit in game.edits.iter() {
            let template = self.read(edit.text, edit.ply, game)?;
            self.numbers.notes.values.push((edit.ply as u32, template));
            for line in 0..self.found.len() {
                let model = model.get_or_insert_with(|| self.codec.line_encoder(game));
                self.store_line(line, game, model, &mut bytes)?;
            }
        }
        self.lines.push(&model.flatten().map_or(bytes, LineCoder::finish));
        self.numbers.plies_before.push(plies_before);
        self.numbers.clocks.push_game(&game.clocks);
        self.numbers.evals.push_game(&game.evals);
        self.numbers.notes.end_game();
        Some(())
    }

    /// Finds or makes a template for a text, and takes the text's numbers and lines.
    fn read(&mut self, text: &[u8], ply: usize, game: &ParsedGame) -> Option<u32> {
        for place in 0..self.recent[ply % 2].len() {
            let template = self.recent[ply % 2][place];
            if self.read_by(template, text, ply, game) {
                self.recent[ply % 2][..=place].rotate_right(1);
                return Some(template);
            }
        }
        let mut stored = Vec::new();
        self.branches.start_text(ply);
        self.learner.learn(text, &mut self.branches, game, &mut stored);
        let template = self.stored.intern(&stored);
        if template as usize == self.templates.len() {
            self.templates.push(&stored, self.learner.lists.len()).ok()?;
        }
        self.recent[ply % 2].truncate(RECENT_TEMPLATES - 1);
        self.recent[ply % 2].insert(0, template);
        self.read_by(template, text, ply, game).then_some(template)
    }

    /// Whether a template fits a text. If so, its numbers were added and its lines are in `found`.
    fn read_by(&mut self, template: u32, text: &[u8], ply: usize, game: &ParsedGame) -> bool {
        let NoteEncoder { templates, branches, found, move_bytes, scratch, .. } = self;
        let values = &mut self.numbers.values;
        branches.start_text(ply);
        move_bytes.truncate(branches.words.len());
        found.clear();
        let earlier_values = values.len();
        let end = templates.items(template).iter().try_fold(0, |at, item| {
            let at = templates.read_text(item, text, at)?;
            match item.field {
                Field::Number { form, .. } => {
                    let (number, end) = form.read(text, at)?;
                    values.push(number);
                    Some(end)
                }
                Field::Line { list, form, origin } => {
                    let (start, first) = (branches.start(origin, game)?, branches.words.len());
                    let end =
                        form.read((text, at), start, &mut branches.words, move_bytes, scratch);
                    (end > at).then(|| {
                        branches.open(origin, start, first);
                        found.push(FoundLine { list, start, words: first..branches.words.len() });
                        end
                    })
                }
                Field::End => Some(at),
            }
        });
        if end != Some(text.len()) {
            values.truncate(earlier_values);
        }
        end == Some(text.len())
    }

    fn store_line(
        &mut self,
        line: usize,
        game: &ParsedGame,
        model: &mut Option<Box<dyn LineCoder>>,
        bytes: &mut Vec<u8>,
    ) -> Option<()> {
        let FoundLine { list, start, words: place } = &self.found[line];
        let (list, words) = (usize::from(*list), &self.branches.words[place.clone()]);
        let shared_with = |back: usize| {
            let earlier = self.branches.repeatable(back, start.ply, game);
            (earlier.iter().zip(words).take_while(|(a, b)| a == b).count(), back)
        };
        // Of equals, the last choice is kept, because that is the cheapest to store.
        let mut best = shared_with(self.last_repeated[list].into());
        for other in (0..=RECENT_LINES).map(shared_with) {
            best = if other.0 > best.0 { other } else { best };
        }
        let (shared, back) = best;
        self.last_repeated[list] = back as u8;
        for (list, number) in
            self.lists[list..].iter_mut().zip([back, shared, words.len() - shared])
        {
            list.push(number as u64);
        }
        match model {
            Some(model) => model.code(*start, &mut self.branches.words[place.clone()], shared)?,
            None => {
                ranks::put_words(&words[shared..], &self.move_bytes[place.clone()][shared..], bytes)
            }
        }
        self.branches.remember(start.ply, place.clone());
        Some(())
    }

    fn choose_predictors(&self) -> Vec<Predictor> {
        let mut uses = vec![0; self.templates.len()];
        self.numbers.notes.values.iter().for_each(|&(_, template)| uses[template as usize] += 1);
        let mut counts = [0; 256];
        for (template, uses) in (0..).zip(uses) {
            for item in self.templates.items(template) {
                if let Field::Number { list, .. } = item.field {
                    counts[usize::from(list)] += uses;
                }
            }
        }
        let lists = (0..).zip(&self.learner.lists).zip(counts);
        let mut choosers: Vec<Chooser> = lists
            .map(|((list, info), count)| Chooser::new(list, &info.neighbours, count))
            .collect();
        self.numbers.replay(&self.templates, choosers.len(), |list, form, number, history| {
            choosers[usize::from(list)].see(number, form, history);
        });
        choosers.iter().map(Chooser::choose).collect()
    }

    pub fn finish(mut self) -> Vec<Column> {
        let predictors = self.choose_predictors();
        self.numbers.replay(&self.templates, predictors.len(), |list, form, number, history| {
            let guess =
                predictors[usize::from(list)].predict(list, history.side, |it| history.past(it));
            self.lists[usize::from(list)].push(zigzag(number.wrapping_sub(form.to_units(guess))));
        });
        let mut first_use = FirstUse::default();
        let notes = self.numbers.notes.values.iter();
        let references: Vec<u64> = notes.map(|it| first_use.reference(it.1.into())).collect();
        let stored = usize::from(GIVEN_LISTS)..predictors.len();
        let predictors: Vec<u8> =
            predictors[stored.clone()].iter().flat_map(|it| it.to_bytes()).collect();

        let mut writer = PartWriter::new(self.codec.packing());
        writer.byte_list(&predictors, Effort::Names);
        writer.strings(self.stored.strings(), Effort::Prose).numbers(&references);
        self.lists.drain(stored).for_each(|list| list.finish(&mut writer));
        let notes = writer.finish(ColumnId::Notes);
        let has_lines = !self.lines.bytes().is_empty();
        let lines =
            has_lines.then(|| writer.strings(&self.lines, Effort::Noise).finish(ColumnId::Lines));
        [notes].into_iter().chain(lines).collect()
    }
}
