//! Goes through a game as a tree: its moves, marks, comments and side lines, in the order of the
//! text. The main line is the stored one. Side lines are replayed from the text.

use super::comment::{Omit, add_comment};
use super::nag::nag;
use crate::game::ParsedGame;
use crate::pgn::read::lex::{Lexer, Token, TokenKind};
use crate::pgn::read::pattern::is_remark;
use crate::pgn::{RenderError, Renderer, parse_move};
use crate::rules::{AnyPosition, Rules, San};
use crate::word::Word;

/// As deep as the reader lets side lines nest.
const MAX_DEPTH: usize = 1000;

pub enum Event<'a> {
    /// A move of the innermost open line. In a side line it comes with the position after it.
    Move {
        word: Word,
        san: San,
        after: Option<&'a AnyPosition>,
    },
    /// A NAG, or a mark or symbol that stands for one.
    Nag(u8),
    /// The token of a comment.
    Comment(&'a [u8]),
    /// A side line starts in place of the last move. It is always closed, and may have no move.
    OpenSideLine,
    CloseSideLine,
    /// The text of a side line from its first move that is not legal, or of one that replaces no move.
    Unplayed(&'a [u8]),
}

/// Holds the buffers that walking reuses.
#[derive(Default)]
pub struct Walker {
    renderer: Renderer,
    text: Vec<u8>,
}

struct SideLine {
    position: AnyPosition,
    before_last_move: Option<AnyPosition>,
}

struct Walk<'a, F> {
    game: &'a ParsedGame,
    each: F,
    /// How many moves of the main line have come.
    plies: usize,
    /// A position of the main line and its ply. It moves on only when a side line needs it.
    main_position: Option<(AnyPosition, usize)>,
    side_lines: Vec<SideLine>,
}

fn comments_of(text: &[u8], mut each: impl FnMut(&[u8])) {
    let mut lexer = Lexer::new(text, 0);
    loop {
        match lexer.next() {
            Token { kind: TokenKind::End, .. } => return,
            token @ Token { kind: TokenKind::Comment, .. } => each(lexer.text(&token)),
            _ => {}
        }
    }
}

/// These methods need all of a game but the values of its tags.
impl Walker {
    /// Renders the movetext, and passes on the comments that stand among the tags.
    fn start(&mut self, game: &ParsedGame, each: impl FnMut(&[u8])) -> Result<(), RenderError> {
        if game.tags.frame.has_comment() {
            self.text.clear();
            game.tags.write(&mut self.text);
            comments_of(&self.text, each);
        }
        self.text.clear();
        self.renderer.render_movetext(game, &mut self.text)
    }

    /// Passes on the token of every comment, even of those after a problem.
    pub fn comments(
        &mut self,
        game: &ParsedGame,
        mut each: impl FnMut(&[u8]),
    ) -> Result<(), RenderError> {
        self.start(game, &mut each).map(|()| comments_of(&self.text, each))
    }

    /// The comments before the first move, and then those of each move of the main line.
    pub fn main_comments(
        &mut self,
        game: &ParsedGame,
        omit: Omit,
    ) -> Result<Vec<Option<String>>, RenderError> {
        let mut comments = vec![None];
        self.walk(game, false, |event| match (event, comments.last_mut()) {
            (Event::Move { .. }, _) => comments.push(None),
            (Event::Comment(token), Some(comment)) => add_comment(comment, token, omit),
            _ => {}
        })?;
        Ok(comments)
    }

    /// Passes on all of a game up to its problem. Side lines are passed over unless it `follows` them.
    pub fn walk(
        &mut self,
        game: &ParsedGame,
        follows: bool,
        mut each: impl FnMut(Event<'_>),
    ) -> Result<(), RenderError> {
        self.start(game, |token| each(Event::Comment(token)))?;
        let main_position = game.start.position().map(|start| (start, 0));
        let mut walk = Walk { game, each, plies: 0, main_position, side_lines: Vec::new() };
        let sans = game.sans();
        walk.read(&self.text, &sans, follows);
        walk.side_lines.iter().for_each(|_| (walk.each)(Event::CloseSideLine));
        for (&word, &san) in game.words.iter().zip(&*sans).skip(walk.plies) {
            (walk.each)(Event::Move { word, san, after: None });
        }
        Ok(())
    }
}

impl<F: FnMut(Event<'_>)> Walk<'_, F> {
    fn read(&mut self, text: &[u8], sans: &[San], follows_side_lines: bool) {
        let mut lexer = Lexer::new(text, 0);
        loop {
            let token = lexer.next();
            let word = lexer.text(&token);
            let is_in_main_line = self.side_lines.is_empty();
            match token.kind {
                TokenKind::End => return,
                TokenKind::Comment => (self.each)(Event::Comment(word)),
                TokenKind::Nag | TokenKind::Glyph => self.add_nag(word),
                TokenKind::OpenSideLine if follows_side_lines => self.open_side_line(&mut lexer),
                TokenKind::OpenSideLine => _ = skip_side_line(&mut lexer),
                TokenKind::CloseSideLine => self.close_side_line(),
                // In `Nf3+--` the plus was lexed with the move.
                TokenKind::Word if text[..token.start].ends_with(b"+") && is_remark(b"+", word) => {
                    self.add_nag(&text[token.start - 1..token.end]);
                }
                TokenKind::Word if parse_move(word).is_none() && is_remark(b"", word) => {
                    self.add_nag(word)
                }
                TokenKind::Word if !is_in_main_line => self.add_side_move(&token, &mut lexer),
                TokenKind::Word if self.plies < sans.len() && parse_move(word).is_some() => {
                    let (word, san) = (self.game.words[self.plies], sans[self.plies]);
                    (self.each)(Event::Move { word, san, after: None });
                    self.plies += 1;
                }
                _ if self.game.problem.is_some() && is_in_main_line && self.plies == sans.len() => {
                    return;
                }
                _ => {}
            }
        }
    }

    fn add_nag(&mut self, token: &[u8]) {
        nag(token).map(Event::Nag).into_iter().for_each(&mut self.each);
    }

    /// The position in which the last move of the current line was played.
    fn before_last_move(&mut self) -> Option<AnyPosition> {
        if let Some(side) = self.side_lines.last() {
            return side.before_last_move.clone();
        }
        let (position, played) = self.main_position.as_mut()?;
        let ply = self.plies.checked_sub(1)?;
        for &word in &self.game.words[std::mem::replace(played, ply)..ply] {
            position.play(word)?;
        }
        Some(position.clone())
    }

    fn open_side_line(&mut self, lexer: &mut Lexer<'_>) {
        let Some(position) = self.before_last_move().filter(|_| self.side_lines.len() < MAX_DEPTH)
        else {
            let place = lexer.offset()..skip_side_line(lexer);
            return (self.each)(Event::Unplayed(&lexer.whole_text()[place]));
        };
        self.side_lines.push(SideLine { position, before_last_move: None });
        (self.each)(Event::OpenSideLine);
    }

    fn add_side_move(&mut self, token: &Token, lexer: &mut Lexer<'_>) {
        let Some(side) = self.side_lines.last_mut() else { return };
        let before = side.position.clone();
        if let Some(Ok((word, san))) =
            parse_move(lexer.text(token)).map(|it| side.position.make(it))
        {
            side.before_last_move = Some(before);
            return (self.each)(Event::Move { word, san, after: Some(&side.position) });
        }
        let end = skip_side_line(lexer);
        (self.each)(Event::Unplayed(&lexer.whole_text()[token.start..end]));
        self.close_side_line();
    }

    fn close_side_line(&mut self) {
        if self.side_lines.pop().is_some() {
            (self.each)(Event::CloseSideLine);
        }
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
