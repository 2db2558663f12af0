//! The movetext in export format, on one line. From its first move that is not legal, a side line
//! is kept as a comment.

use super::Strip;
use crate::pgn::notes::{Event, Omit, write_words};
use crate::pgn::render::predict::Numbering;
use crate::pgn::write_number;
use crate::rules::San;
use crate::word::Color;

/// A NAG goes before the comments that came ahead of it, which moves them. This bounds that work.
const MAX_NAGS_OF_MOVE: u8 = 16;

/// The main line, or a side line that is open.
#[derive(Clone, Copy, Default)]
struct Line {
    /// The ply of the line's next move, counted from the game's start.
    ply: usize,
    /// Where the next NAG of its last move goes, once it has a move.
    nag_at: Option<usize>,
    nags: u8,
    /// Whether a move of Black's could follow with no number.
    follows_move: bool,
}

pub struct Movetext<'a> {
    strip: Strip,
    out: &'a mut Vec<u8>,
    numbering: Option<Numbering>,
    line: Line,
    /// For each open side line: the line that it branches from, and where its `(` is.
    parents: Vec<(Line, usize)>,
    /// Whether the main line has come to the most plies that it may have.
    is_cut: bool,
}

impl<'a> Movetext<'a> {
    pub fn new(numbering: Option<Numbering>, strip: Strip, out: &'a mut Vec<u8>) -> Movetext<'a> {
        Movetext {
            strip,
            out,
            numbering,
            line: Line::default(),
            parents: Vec::new(),
            is_cut: false,
        }
    }

    #[inline]
    pub fn add(&mut self, event: Event<'_>) {
        match event {
            _ if self.is_cut => {}
            Event::Move { san, .. } => self.add_move(san),
            Event::Nag(nag) => self.add_nag(nag),
            Event::Comment(token) => self.add_comment(token),
            Event::Unplayed(text) => self.add_comment(&[b"{", text, b"}"].concat()),
            Event::OpenSideLine => {
                self.separate();
                self.parents.push((Line { follows_move: false, ..self.line }, self.out.len()));
                self.line = Line { ply: self.line.ply - 1, ..Line::default() };
                self.out.push(b'(');
            }
            Event::CloseSideLine => self.close_side_line(),
        }
    }

    fn separate(&mut self) {
        if !matches!(self.out.last(), None | Some(b'(')) {
            self.out.push(b' ');
        }
    }

    #[inline]
    fn add_move(&mut self, san: San) {
        let Line { ply, follows_move, .. } = self.line;
        self.is_cut = self.parents.is_empty() && self.strip.max_plies == Some(ply);
        if self.is_cut {
            return;
        }
        self.separate();
        if let Some(numbering) = self.numbering {
            let is_white = numbering.mover(ply) == Color::White;
            if is_white || !follows_move {
                write_number(numbering.number(ply), 1, self.out);
                self.out.extend_from_slice(if is_white { b". " } else { b"... " });
            }
        }
        san.write(self.out);
        self.line =
            Line { ply: ply + 1, nag_at: Some(self.out.len()), nags: 0, follows_move: true };
    }

    fn add_nag(&mut self, nag: u8) {
        let Line { nag_at, nags, .. } = self.line;
        let Some(at) = nag_at.filter(|_| !self.strip.marks && nags < MAX_NAGS_OF_MOVE) else {
            return;
        };
        let text = format!(" ${nag}");
        self.line = Line {
            nag_at: Some(at + text.len()),
            nags: nags + 1,
            follows_move: false,
            ..self.line
        };
        self.out.splice(at..at, text.bytes());
    }

    /// Braces inside a comment become round.
    fn add_comment(&mut self, token: &[u8]) {
        if self.strip.comments {
            return;
        }
        let start = self.out.len();
        self.separate();
        self.out.push(b'{');
        let empty_len = self.out.len();
        let omit = Omit { times: self.strip.clocks, evals: self.strip.evals, commands: false };
        write_words(token, omit, self.out);
        if self.out.len() == empty_len {
            return self.out.truncate(start);
        }
        for brace in self.out[empty_len..].iter_mut().filter(|byte| b"{}".contains(byte)) {
            *brace = if *brace == b'{' { b'(' } else { b')' };
        }
        self.out.extend_from_slice(b" }");
        self.line.follows_move = false;
    }

    /// A side line with no moves leaves only its comments.
    fn close_side_line(&mut self) {
        let Some((parent, opened_at)) = self.parents.pop() else { return };
        if std::mem::replace(&mut self.line, parent).nag_at.is_some() {
            return self.out.push(b')');
        }
        self.out.remove(opened_at);
        self.out.pop_if(|byte| *byte == b' ');
    }

    pub fn finish(mut self, result: &str) {
        self.separate();
        self.out.extend_from_slice(result.as_bytes());
    }
}
