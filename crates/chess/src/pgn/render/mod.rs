//! Writes a parsed game back as its original text: what its style predicts, changed by its edits.
//!
//! **This folder is frozen.** It is part of the archive format, so its output must never change.
//! It may be made faster, and it uses nothing from `read`.

pub mod encoding;
pub mod line_end;
pub mod predict;
pub mod quick;
pub mod template;
pub mod values;
pub mod wrap;

use predict::{Numbering, UsualNotes};
use wrap::Wrapper;

use crate::game::style::{Breaks, PlyPart};
use crate::game::{Mark, ParsedGame, append};
use crate::rules::{San, cpu};

/// The moves cannot be played, or the text is too long: the game comes from damaged data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RenderError;

/// Holds the buffers that rendering reuses.
#[derive(Default)]
pub struct Renderer {
    quick: quick::QuickWriter,
    notes: UsualNotes,
    sans: Vec<San>,
    wrapper: Wrapper,
    scratch: Vec<u8>,
}

impl Renderer {
    /// Appends the text of a game.
    pub fn render(&mut self, game: &ParsedGame, out: &mut Vec<u8>) -> Result<(), RenderError> {
        let start = out.len();
        game.tags.write(out);
        self.render_movetext(game, out)?;
        line_end::restore(game.style.choices.line_end, out, start, &mut self.scratch);
        Ok(())
    }

    /// Appends all of a game after its tags, with a line feed for each line end.
    #[inline]
    pub fn render_movetext(
        &mut self,
        game: &ParsedGame,
        out: &mut Vec<u8>,
    ) -> Result<(), RenderError> {
        let choices = game.style.choices;
        let body = out.len();
        if !game.words.is_empty() {
            let (numbering, sans) = name_moves(game, &mut self.sans).ok_or(RenderError)?;
            if numbering.plies_before() > 0 || !self.quick.write_plies(game, sans, out) {
                self.notes.set(&game.style);
                cpu::tuned(
                    #[inline(always)]
                    || write_plies(game, numbering, sans, &self.notes, out),
                )?;
            }
        }
        template::expand(
            &game.style.ending,
            template::Values { outcome: game.outcome, ..Default::default() },
            out,
        );
        if choices.wrap.breaks != Breaks::Nowhere {
            self.scratch.clear();
            self.scratch.extend_from_slice(&out[body..]);
            out.truncate(body);
            self.wrapper.wrap(&self.scratch, choices.wrap, &game.edits.wrong_breaks, out);
        }
        out.extend_from_slice(&game.style.trailer);
        Ok(())
    }
}

/// How a game's moves are numbered, and their SAN, from its trace or else in `buffer`.
#[inline]
fn name_moves<'a>(
    game: &'a ParsedGame,
    buffer: &'a mut Vec<San>,
) -> Option<(Numbering, &'a [San])> {
    let is_traced = game.trace.sans.len() == game.words.len();
    if is_traced
        && let Some(before) = game.trace.plies_before.or(game.start.is_usual().then_some(0))
    {
        return Some((Numbering::after(before), &game.trace.sans));
    }
    let start = game.start.position()?;
    let numbering = Numbering::new(&start);
    start.name_all(game.start.variant, &game.words, buffer);
    (buffer.len() == game.words.len()).then_some((numbering, buffer))
}

/// Appends the moves with their numbers and notes, in any style.
#[inline(always)]
fn write_plies(
    game: &ParsedGame,
    numbering: Numbering,
    sans: &[San],
    notes: &UsualNotes,
    out: &mut Vec<u8>,
) -> Result<(), RenderError> {
    let choices = &game.style.choices;
    let texts = game.edits.texts();
    let are_literal = template::is_literal(texts);
    let mut edits = 0;
    let start = out.len();
    let mut note_start = out.len();
    for (ply, (&word, &san)) in game.words.iter().zip(sans).enumerate() {
        let is_edited = game.edits.ply_of(edits) == Some(ply);
        let mut edit = |piece| {
            let text = if is_edited { game.edits.place_if(edits, ply, piece) } else { None };
            edits += usize::from(text.is_some());
            text
        };
        let note_end: Option<u8> = out[note_start..].last().copied();
        match edit(PlyPart::Lead) {
            Some(place) => append(out, texts, place),
            None => match numbering.lead(choices, ply, note_end.as_slice()) {
                Some(short) => short.write(out),
                None => numbering.write_lead(choices, ply, note_end.as_slice(), out),
            },
        }
        match edit(PlyPart::Move) {
            Some(place) => append(out, texts, place),
            None => predict::write_move(choices, word, san, out),
        }
        if game.mark(ply) != Mark::NONE {
            out.extend_from_slice(game.mark(ply).text().as_bytes());
        }
        note_start = out.len();
        let values = predict::values(game, ply);
        match edit(PlyPart::Note) {
            Some(place) if are_literal => append(out, texts, place),
            Some(place) => template::expand(&texts[place], values, out),
            None => notes.write(values, out),
        }
        if out.len() - start > super::MAX_GAME_BYTES {
            return Err(RenderError);
        }
    }
    Ok(())
}

/// Gives a game that has only moves and an outcome the seven required tags and a plain style.
pub fn give_plain_text(game: &mut ParsedGame) {
    let unknown = [
        ("Event", "?"),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", "?"),
        ("White", "?"),
        ("Black", "?"),
    ];
    game.tags.set_plain(unknown.into_iter().chain([("Result", game.outcome.as_str())]));
    game.style.ending = template::USUAL_ENDING[usize::from(game.words.is_empty())..].to_vec();
    game.style.trailer = b"\n\n".to_vec();
}
