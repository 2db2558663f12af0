//! The movetext in export format, on one line. Side lines are replayed, so that their moves come
//! out as SAN too. From its first move that is not legal, a side line is kept as a comment.

use super::{Strip, comment};
use crate::game::ParsedGame;
use crate::pgn::read::lex::{Lexer, Token, TokenKind};
use crate::pgn::read::pattern::is_remark;
use crate::pgn::render::predict::Numbering;
use crate::pgn::{parse_move, write_number};
use crate::rules::{AnyPosition, Rules, San};
use crate::word::Color;

/// A NAG goes before the comments that came ahead of it, which moves them. This bounds that work.
const MAX_NAGS_OF_MOVE: u8 = 16;
/// As deep as the reader lets side lines nest.
const MAX_DEPTH: usize = 1000;

/// The main line, or a side line that is open.
#[derive(Default)]
struct Line {
    /// The ply of the line's next move, counted from the game's start.
    ply: usize,
    /// Where the next NAG of its last move goes, once it has a move.
    nag_at: Option<usize>,
    nags: u8,
    /// Whether a move of Black's could follow with no number.
    follows_move: bool,
}

struct SideLine {
    line: Line,
    /// Where its `(` is.
    opened_at: usize,
    position: AnyPosition,
    before_last_move: Option<AnyPosition>,
}

pub struct Movetext<'a> {
    game: &'a ParsedGame,
    sans: &'a [San],
    strip: Strip,
    out: &'a mut Vec<u8>,
    numbering: Option<Numbering>,
    main: Line,
    /// A position of the main line and its ply. It moves on only when a side line needs it.
    main_position: Option<(AnyPosition, usize)>,
    side_lines: Vec<SideLine>,
}

impl<'a> Movetext<'a> {
    pub fn new(
        game: &'a ParsedGame,
        sans: &'a [San],
        strip: Strip,
        out: &'a mut Vec<u8>,
    ) -> Movetext<'a> {
        let start = game.start.position();
        Movetext {
            game,
            sans,
            strip,
            out,
            numbering: start.as_ref().map(Numbering::new),
            main: Line::default(),
            main_position: start.map(|start| (start, 0)),
            side_lines: Vec::new(),
        }
    }

    fn line(&mut self) -> &mut Line {
        self.side_lines.last_mut().map_or(&mut self.main, |side| &mut side.line)
    }

    fn separate(&mut self) {
        if !matches!(self.out.last(), None | Some(b'(')) {
            self.out.push(b' ');
        }
    }

    #[inline]
    fn add_move(&mut self, san: San) {
        self.separate();
        let Line { ply, follows_move, .. } = *self.line();
        if let Some(numbering) = self.numbering {
            let is_white = numbering.mover(ply) == Color::White;
            if is_white || !follows_move {
                write_number(numbering.number(ply), 1, self.out);
                self.out.extend_from_slice(if is_white { b". " } else { b"... " });
            }
        }
        san.write(self.out);
        let nag_at = Some(self.out.len());
        *self.line() = Line { ply: ply + 1, nag_at, nags: 0, follows_move: true };
    }

    fn add_nag(&mut self, token: &[u8]) {
        let Some(nag) = comment::nag(token).filter(|_| !self.strip.marks) else { return };
        let line = self.line();
        let Some(at) = line.nag_at.filter(|_| line.nags < MAX_NAGS_OF_MOVE) else { return };
        let text = format!(" ${nag}");
        *line = Line {
            nag_at: Some(at + text.len()),
            nags: line.nags + 1,
            follows_move: false,
            ..*line
        };
        self.out.splice(at..at, text.bytes());
    }

    fn add_comment(&mut self, token: &[u8]) {
        if self.strip.comments {
            return;
        }
        let start = self.out.len();
        self.separate();
        self.out.push(b'{');
        let empty_len = self.out.len();
        comment::write_words(token, self.strip, self.out);
        if self.out.len() == empty_len {
            return self.out.truncate(start);
        }
        self.out.extend_from_slice(b" }");
        self.line().follows_move = false;
    }

    /// Adds the comments that stand among a game's tags.
    pub fn add_comments_of(&mut self, text: &[u8]) {
        let mut lexer = Lexer::new(text, 0);
        loop {
            match lexer.next() {
                Token { kind: TokenKind::End, .. } => return,
                token @ Token { kind: TokenKind::Comment, .. } => {
                    self.add_comment(lexer.text(&token))
                }
                _ => {}
            }
        }
    }

    /// Goes through the game's movetext as it was written.
    pub fn add_all_of(&mut self, text: &[u8]) {
        let mut lexer = Lexer::new(text, 0);
        loop {
            let token = lexer.next();
            let word = lexer.text(&token);
            let is_at_problem = self.game.problem.is_some()
                && self.side_lines.is_empty()
                && self.main.ply == self.sans.len();
            match token.kind {
                TokenKind::End => return,
                TokenKind::Comment => self.add_comment(word),
                TokenKind::Nag | TokenKind::Glyph => self.add_nag(word),
                TokenKind::OpenSideLine => self.open_side_line(&mut lexer),
                TokenKind::CloseSideLine => self.close_side_line(),
                // In `Nf3+--` the plus was lexed with the move.
                TokenKind::Word if text[..token.start].ends_with(b"+") && is_remark(b"+", word) => {
                    self.add_nag(&text[token.start - 1..token.end]);
                }
                TokenKind::Word if is_remark(b"", word) && parse_move(word).is_none() => {
                    self.add_nag(word);
                }
                TokenKind::Word if !self.side_lines.is_empty() => {
                    self.add_side_move(&token, &mut lexer);
                }
                TokenKind::Word
                    if self.main.ply < self.sans.len() && parse_move(word).is_some() =>
                {
                    self.add_move(self.sans[self.main.ply]);
                }
                _ if is_at_problem => return,
                _ => {}
            }
        }
    }

    /// The position in which the last move of the current line was played.
    fn before_last_move(&mut self) -> Option<AnyPosition> {
        if let Some(side) = self.side_lines.last() {
            return side.before_last_move.clone();
        }
        let (position, played) = self.main_position.as_mut()?;
        let ply = self.main.ply.checked_sub(1)?;
        for &word in &self.game.words[std::mem::replace(played, ply)..ply] {
            position.play(word)?;
        }
        Some(position.clone())
    }

    fn open_side_line(&mut self, lexer: &mut Lexer<'_>) {
        if self.strip.variations {
            skip_side_line(lexer);
            return;
        }
        let Some(position) = self.before_last_move().filter(|_| self.side_lines.len() < MAX_DEPTH)
        else {
            let start = lexer.offset();
            let end = skip_side_line(lexer);
            return self.add_as_comment(&lexer.whole_text()[start..end]);
        };
        let parent = self.line();
        parent.follows_move = false;
        let line = Line { ply: parent.ply - 1, ..Line::default() };
        self.separate();
        let opened_at = self.out.len();
        self.out.push(b'(');
        self.side_lines.push(SideLine { line, opened_at, position, before_last_move: None });
    }

    fn add_as_comment(&mut self, text: &[u8]) {
        self.add_comment(&[b"{", text, b"}"].concat());
    }

    fn add_side_move(&mut self, token: &Token, lexer: &mut Lexer<'_>) {
        let Some(side) = self.side_lines.last_mut() else { return };
        let before = side.position.clone();
        match parse_move(lexer.text(token)).map(|pattern| side.position.make(pattern)) {
            Some(Ok((_, san))) => {
                side.before_last_move = Some(before);
                self.add_move(san);
            }
            _ => {
                let end = skip_side_line(lexer);
                self.add_as_comment(&lexer.whole_text()[token.start..end]);
                self.close_side_line();
            }
        }
    }

    /// One with no moves leaves only its comments.
    fn close_side_line(&mut self) {
        match self.side_lines.pop() {
            Some(SideLine { before_last_move: Some(_), .. }) => self.out.push(b')'),
            Some(SideLine { opened_at, .. }) => {
                self.out.remove(opened_at);
                self.out.pop_if(|byte| *byte == b' ');
            }
            None => {}
        }
    }

    /// Adds the moves that were not met in the text, and the result.
    pub fn finish(mut self) {
        while !self.side_lines.is_empty() {
            self.close_side_line();
        }
        for &san in &self.sans[self.main.ply..] {
            self.add_move(san);
        }
        self.separate();
        self.out.extend_from_slice(self.game.outcome.as_str().as_bytes());
    }
}

/// Reads to the end of the side line that is open, and returns where its text ends.
fn skip_side_line(lexer: &mut Lexer<'_>) -> usize {
    let mut depth = 0_usize;
    loop {
        let token = lexer.next();
        match token.kind {
            TokenKind::OpenSideLine => depth += 1,
            TokenKind::CloseSideLine if depth > 0 => depth -= 1,
            TokenKind::CloseSideLine | TokenKind::End => return token.start,
            _ => {}
        }
    }
}
