//! Finds the style that best predicts a movetext, and lists the edits that remain.
//! Any choice of style is correct. A good one only makes the edits few.

use super::main_line::{MainLine, Ply};
use crate::game::style::{
    BlackNumbers, Castling, Dots, Edit, Notation, Numbers, PlyPart, Signs, Style, StyleChoices,
};
use crate::game::{ParsedGame, is_same};
use crate::pgn::read::template::{self, ValueSpans};
use crate::pgn::render::predict::{self, Numbering, UsualNotes};
use crate::pgn::render::template::{LICHESS_NOTES, Values, expand, is_literal};
use crate::pgn::swar::ShortText;
use crate::rules::cpu;
use crate::word::Color;

/// Remembers the last style, so that a game which gives no evidence shares it.
#[derive(Default)]
pub struct StyleFitter {
    style: Style,
    notes: UsualNotes,
    scratch: Vec<u8>,
}

/// Where a style failed in one game.
#[derive(Default)]
struct Missed {
    lead: bool,
    moves: bool,
    /// For each kind of note, the misses less the hits.
    notes: [isize; 3],
}

impl StyleFitter {
    /// Whether the last style writes a move as its SAN, with no need of its word.
    pub fn writes_san(&self) -> bool {
        let StyleChoices { notation, signs, castling, .. } = self.style.choices;
        (notation, signs, castling) == (Notation::San, Signs::Both, Castling::Letter)
    }

    /// Fills in the style and the edits that make `text` from the game's main line.
    pub fn fit(&mut self, text: &[u8], line: &MainLine, game: &mut ParsedGame) {
        self.fit_with(false, text, line, game);
    }

    /// Like `fit`, but it takes any note of the usual length for the usual one. The result has to
    /// be checked.
    pub fn fit_in_haste(&mut self, text: &[u8], line: &MainLine, game: &mut ParsedGame) {
        self.fit_with(true, text, line, game);
    }

    fn fit_with(&mut self, is_hasty: bool, text: &[u8], line: &MainLine, game: &mut ParsedGame) {
        if let Some(numbering) = line.numbering {
            let list_edits = |fitter: &mut StyleFitter, game: &mut ParsedGame| {
                cpu::tuned(
                    #[inline(always)]
                    || fitter.list_edits(is_hasty, text, line, numbering, game),
                )
            };
            let missed = list_edits(self, game);
            if self.learn(&missed, text, line, numbering, game) {
                list_edits(self, game);
            }
        }
        self.reuse_style(text, line, game);
    }

    /// Tries other choices where the style failed. Returns whether it has changed.
    fn learn(
        &mut self,
        missed: &Missed,
        text: &[u8],
        line: &MainLine,
        numbering: Numbering,
        game: &ParsedGame,
    ) -> bool {
        let plies = &line.plies;
        let choices = self.style.choices;
        let mut has_new_note = false;
        if missed.lead {
            learn_numbers(&mut self.style.choices, text, plies, numbering);
        }
        if missed.moves {
            learn_moves(&mut self.style.choices, text, plies, game, &mut self.scratch);
        }
        // No template can beat one that fits half of its notes.
        for kind in (0..LICHESS_NOTES.len()).filter(|&kind| missed.notes[kind] > 0) {
            has_new_note |= self.learn_note(kind, text, line, game);
        }
        has_new_note || self.style.choices != choices
    }

    /// Fills in the last style, with this game's ending.
    pub fn reuse_style(&self, text: &[u8], line: &MainLine, game: &mut ParsedGame) {
        let ending = line.plies.last().map_or(0, |ply| ply.note().end)..text.len();
        let spans = ValueSpans { result: line.result.clone(), ..ValueSpans::default() };
        game.style.clone_from(&self.style);
        let values = Values { outcome: game.outcome, ..Values::default() };
        template::make(text, ending, &spans, values, &mut game.style.ending);
    }

    /// How many notes of a kind a template fails to predict, and the ply of the last.
    fn misses(
        &mut self,
        template: &[u8],
        kind: usize,
        text: &[u8],
        plies: &[Ply],
        game: &ParsedGame,
    ) -> (usize, usize) {
        let template = if template.is_empty() { LICHESS_NOTES[kind] } else { template };
        let mut missed = (0, 0);
        for (index, ply) in plies.iter().enumerate() {
            let values = predict::values(game, index);
            if values.note_kind() == Some(kind) {
                self.scratch.clear();
                expand(template, values, &mut self.scratch);
                if self.scratch != text[ply.note()] {
                    missed = (missed.0 + 1, index);
                }
            }
        }
        missed
    }

    /// Returns whether it found a better template.
    fn learn_note(&mut self, kind: usize, text: &[u8], line: &MainLine, game: &ParsedGame) -> bool {
        let plies = &line.plies;
        // Longer notes are prose, and trying them on every ply would not take linear time.
        const LONGEST: usize = 128;
        let mut best = std::mem::take(&mut self.style.notes[kind]);
        let (mut fewest, mut example) = self.misses(&best, kind, text, plies, game);
        let at_first = fewest;
        for _ in 0..3 {
            if fewest == 0 {
                break;
            }
            let is_short = |&index: &usize| {
                predict::values(game, index).note_kind() == Some(kind)
                    && plies[index].note().len() <= LONGEST
            };
            let Some(index) = (0..=example).rev().find(is_short) else { break };
            let mut trial = Vec::new();
            let ply = &plies[index];
            template::make(
                text,
                ply.note(),
                &line.spans(index),
                predict::values(game, index),
                &mut trial,
            );
            if trial == LICHESS_NOTES[kind] {
                trial.clear();
            }
            let (count, last) = self.misses(&trial, kind, text, plies, game);
            if count < fewest {
                best = trial;
                fewest = count;
                example = last;
            } else {
                example = index / 2;
            }
        }
        self.style.notes[kind] = best;
        fewest < at_first
    }

    #[inline(always)]
    fn list_edits(
        &mut self,
        is_hasty: bool,
        text: &[u8],
        line: &MainLine,
        numbering: Numbering,
        game: &mut ParsedGame,
    ) -> Missed {
        let plies = &line.plies;
        game.edits.clear_pieces();
        let writes_san = self.writes_san();
        let style = &self.style;
        self.notes.set(style);
        let guess = &mut self.scratch;
        let mut previous = 0..0;
        let mut missed = Missed::default();
        let is_literal = is_literal(text);
        for (index, ply) in plies.iter().enumerate() {
            let values = predict::values(game, index);
            let mut edit = |piece, text| game.edits.push(Edit { ply: index, piece, text });

            let lead = &text[previous.end..ply.move_text().start];
            let predicted = numbering.lead(&style.choices, index, &text[previous.clone()]);
            let is_hit = match predicted {
                Some(short) => short.is_at(text, previous.end..ply.move_text().start),
                None => {
                    guess.clear();
                    numbering.write_lead(&style.choices, index, &text[previous], guess);
                    guess == lead
                }
            };
            if !is_hit {
                missed.lead = true;
                edit(PlyPart::Lead, lead);
            }

            let san = game.trace.sans[index];
            let is_hit = if writes_san {
                ShortText { letters: san.bits(), len: san.len() }.is_at(text, ply.move_text())
            } else {
                guess.clear();
                predict::write_move(&style.choices, game.words[index], san, guess);
                is_same(guess, &text[ply.move_text()])
            };
            if !is_hit {
                missed.moves = true;
                edit(PlyPart::Move, &text[ply.move_text()]);
            }

            previous = ply.note();
            let Some(kind) = values.note_kind() else {
                if is_literal && !previous.is_empty() {
                    game.edits.push_from(index, PlyPart::Note, text, ply.note());
                } else if !previous.is_empty() {
                    guess.clear();
                    template::quote(&text[ply.note()], guess);
                    game.edits.push(Edit { ply: index, piece: PlyPart::Note, text: guess });
                }
                continue;
            };
            let is_hit = if is_hasty {
                let ValueSpans { clock, eval, .. } = line.spans(index);
                previous.len() == self.notes.text_len(kind) + clock.len() + eval.len()
            } else {
                guess.clear();
                self.notes.write(values, guess);
                is_same(guess, &text[ply.note()])
            };
            missed.notes[kind] += if is_hit { -1 } else { 1 };
            if !is_hit {
                guess.clear();
                template::make(text, ply.note(), &line.spans(index), values, guess);
                game.edits.push(Edit { ply: index, piece: PlyPart::Note, text: guess });
            }
        }
        missed
    }
}

/// Counts evidence for each value of one of the choices in `StyleChoices`.
#[derive(Default)]
struct Votes([u32; 3]);

impl Votes {
    fn add(&mut self, value: u8) {
        self.0[usize::from(value)] += 1;
    }

    /// The value with most votes. `current` wins a tie.
    fn winner<T: Copy + PartialEq>(&self, all: &[T], current: T) -> T {
        let best = all.iter().zip(self.0).max_by_key(|&(&value, votes)| (votes, value == current));
        best.map_or(current, |(&value, _)| value)
    }
}

fn learn_numbers(choices: &mut StyleChoices, text: &[u8], plies: &[Ply], numbering: Numbering) {
    let mut numbers = Votes::default();
    let mut black = Votes::default();
    let mut dots = Votes::default();
    let mut previous = 0..0;
    for (index, ply) in plies.iter().enumerate() {
        let lead = &text[previous.end..ply.move_text().start];
        let tight = lead.ends_with(b".");
        let spaced = lead.ends_with(b". ");
        if numbering.mover(index) == Color::White {
            numbers.add(if spaced {
                Numbers::Spaced
            } else if tight {
                Numbers::Tight
            } else {
                Numbers::None
            } as u8);
        } else {
            let numbered = tight || spaced;
            black.add(if numbered { BlackNumbers::Always } else { BlackNumbers::Never } as u8);
            if numbered == predict::ends_in_comment(&text[previous]) {
                black.add(BlackNumbers::AfterComment as u8);
            }
            if numbered {
                dots.add(if tight {
                    Dots::Tight
                } else if lead.ends_with(b" ... ") {
                    Dots::Apart
                } else {
                    Dots::Spaced
                } as u8);
            }
        }
        previous = ply.note();
    }
    choices.numbers = numbers.winner(Numbers::ALL, choices.numbers);
    choices.black_numbers = black.winner(BlackNumbers::ALL, choices.black_numbers);
    choices.dots = dots.winner(Dots::ALL, choices.dots);
}

fn learn_moves(
    choices: &mut StyleChoices,
    text: &[u8],
    plies: &[Ply],
    game: &ParsedGame,
    guess: &mut Vec<u8>,
) {
    let mut misses = |choices: &StyleChoices, count: usize| {
        let wrong = |&(index, ply): &(usize, &Ply)| {
            guess.clear();
            predict::write_move(choices, game.words[index], game.trace.sans[index], guess);
            *guess != text[ply.move_text()]
        };
        plies.iter().enumerate().take(count).filter(wrong).count()
    };
    let mut fewest = misses(choices, plies.len());
    // Each trial changes one of the three choices.
    let changes = (Notation::ALL.iter().map(|&notation| (Some(notation), None, None)))
        .chain(Signs::ALL.iter().map(|&signs| (None, Some(signs), None)))
        .chain(Castling::ALL.iter().map(|&castling| (None, None, Some(castling))));
    for (notation, signs, castling) in changes {
        let trial = StyleChoices {
            notation: notation.unwrap_or(choices.notation),
            signs: signs.unwrap_or(choices.signs),
            castling: castling.unwrap_or(choices.castling),
            ..*choices
        };
        // A few plies are enough to rule out most trials.
        if fewest > 0 && trial != *choices && misses(&trial, 8) < fewest {
            let count = misses(&trial, plies.len());
            if count < fewest {
                *choices = trial;
                fewest = count;
            }
        }
    }
}
