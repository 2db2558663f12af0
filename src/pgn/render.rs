//! Writes a parsed game back as its original text: what its style predicts, changed by its edits.
//! This is part of the archive format, so its output must never change.

use super::predict::{self, Numbering};
use super::wrap::Wrapper;
use super::{lichess, line_end, template};
use crate::game::style::{Breaks, PlyPart};
use crate::game::{Mark, ParsedGame};
use crate::rules::Rules;

/// The moves cannot be played, or the text is too long: the game comes from damaged data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unplayable;

/// Holds the buffers that rendering reuses.
#[derive(Default)]
pub struct Renderer {
    lichess: lichess::LichessWriter,
    wrapper: Wrapper,
    scratch: Vec<u8>,
}

impl Renderer {
    /// Appends the text of a game.
    pub fn render(&mut self, game: &ParsedGame, out: &mut Vec<u8>) -> Result<(), Unplayable> {
        let start = out.len();
        let choices = game.style.choices;
        game.head.write(out);
        let body = out.len();
        if !self.lichess.write_plies(game, out) {
            write_plies(game, out)?;
        }
        template::expand(
            &game.style.ending,
            template::Values { outcome: game.outcome, ..Default::default() },
            out,
        );
        if choices.wrap.breaks != Breaks::Nowhere {
            self.scratch.clear();
            self.scratch.extend(out.drain(body..));
            self.wrapper.wrap(&self.scratch, choices.wrap, &game.edits.wrong_breaks, out);
        }
        out.extend_from_slice(&game.style.trailer);
        line_end::restore(choices.line_end, out, start, &mut self.scratch);
        Ok(())
    }
}

/// Appends the moves with their numbers and notes, in any style.
pub(super) fn write_plies(game: &ParsedGame, out: &mut Vec<u8>) -> Result<(), Unplayable> {
    if game.words.is_empty() {
        return Ok(());
    }
    let mut position = game.start.position().ok_or(Unplayable)?;
    let numbering = Numbering::new(&position);
    let choices = &game.style.choices;
    let has_sans = game.trace.sans.len() == game.words.len();
    let mut edits = 0;
    let start = out.len();
    let mut note_start = out.len();
    for (ply, &word) in game.words.iter().enumerate() {
        let mut edit = |piece| {
            let text = game.edits.text_if(edits, ply, piece);
            edits += usize::from(text.is_some());
            text
        };
        let note_end: Option<u8> = out[note_start..].last().copied();
        match edit(PlyPart::Lead) {
            Some(text) => out.extend_from_slice(text),
            None => numbering.write_lead(choices, ply, note_end.as_slice(), out),
        }
        let san =
            if has_sans { game.trace.sans[ply] } else { position.play(word).ok_or(Unplayable)? };
        match edit(PlyPart::Move) {
            Some(text) => out.extend_from_slice(text),
            None => predict::write_move(choices, word, san, out),
        }
        if game.mark(ply) != Mark::NONE {
            out.extend_from_slice(game.mark(ply).text().as_bytes());
        }
        note_start = out.len();
        let values = predict::values(game, ply);
        template::expand(
            edit(PlyPart::Note).unwrap_or_else(|| predict::usual_note(&game.style, values)),
            values,
            out,
        );
        if out.len() - start > super::MAX_GAME_BYTES {
            return Err(Unplayable);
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
    game.head.set_plain(unknown.into_iter().chain([("Result", game.outcome.as_str())]));
    game.style.ending = template::USUAL_ENDING[usize::from(game.words.is_empty())..].to_vec();
    game.style.trailer = b"\n\n".to_vec();
}
