//! The lines of one game so far: where a new line can start, and which moves it can repeat.

use std::ops::Range;

use super::cursor::Cursor;
use p16_chess::game::ParsedGame;
use p16_chess::word::Word;

/// A line may repeat the moves of the main line, or those of one of this many lines before it.
pub const RECENT_LINES: usize = 5;

/// Where a line starts, given the last move of the line that it branches from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    /// In place of that move, as a side line does.
    Instead,
    /// After that move.
    After,
    /// After that move, as the next part of the same line.
    Continues,
    /// In place of the move before it. Only the main line has such branches.
    Earlier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub branch: Branch,
    /// The line that it branches from: 0 is the main line, and 1 the outermost open line.
    pub depth: u16,
}

/// A line that others may still branch from.
struct OpenLine {
    cursor: Cursor,
    /// Its moves from `cursor` on. There is always one.
    words: Range<usize>,
}

#[derive(Default)]
pub struct Branches {
    /// The moves of all lines of the game, one line after another.
    pub words: Vec<Word>,
    /// For each of those lines, the ply of its first move, and its moves.
    lines: Vec<(u64, Range<usize>)>,
    open: Vec<OpenLine>,
    /// The ply of the main line that the current text belongs to.
    ply: usize,
    /// The main line after `played` plies, and one ply earlier. `None` until a line needs it.
    main: Option<[Option<Cursor>; 2]>,
    played: usize,
}

impl Branches {
    pub fn start_game(&mut self) {
        self.words.clear();
        self.lines.clear();
        (self.main, self.played) = (None, 0);
    }

    /// Starts on a text of this ply. The lines that were not passed to `remember` are dropped.
    pub fn start_text(&mut self, ply: usize) {
        self.words.truncate(self.lines.last().map_or(0, |line| line.1.end));
        self.open.clear();
        self.ply = ply;
    }

    /// The position in which a line starts, if there is such a place.
    pub fn start(&mut self, origin: Origin, game: &ParsedGame) -> Option<Cursor> {
        let (mut cursor, last) = match usize::from(origin.depth).checked_sub(1) {
            None => {
                let [now, earlier] =
                    self.main.get_or_insert_with(|| [Cursor::new(&game.start), None]);
                let played = std::mem::replace(&mut self.played, self.ply);
                for &word in game.words.get(played..self.ply)? {
                    *earlier = *now;
                    now.take_if(|cursor| cursor.advance(word).is_none());
                }
                if origin.branch == Branch::Earlier {
                    return *earlier;
                }
                ((*now)?, *game.words.get(self.ply)?)
            }
            Some(level) => {
                let OpenLine { cursor, words } = self.open.get_mut(level)?;
                while words.len() > 1 {
                    cursor.advance(self.words[words.next()?])?;
                }
                (*cursor, self.words[words.start])
            }
        };
        if origin.branch != Branch::Instead {
            cursor.advance(last)?;
        }
        Some(cursor)
    }

    /// Opens the line whose moves are `words[first..]`, and closes those that it leaves.
    pub fn open(&mut self, origin: Origin, cursor: Cursor, first: usize) {
        let is_same_line = origin.branch == Branch::Continues;
        self.open.truncate(origin.depth.saturating_sub(is_same_line.into()).into());
        self.open.push(OpenLine { cursor, words: first..self.words.len() });
    }

    /// Lets later lines repeat the moves of this one.
    pub fn remember(&mut self, ply: u64, words: Range<usize>) {
        self.lines.push((ply, words));
    }

    /// The moves from `ply` on of the main line, for 0, or of the line that is so many back.
    pub fn repeatable<'a>(&'a self, back: usize, ply: u64, game: &'a ParsedGame) -> &'a [Word] {
        let line = || match back {
            0 => Some((self.main.as_ref()?[0].as_ref()?.ply - self.played as u64, &game.words[..])),
            _ => {
                let (first_ply, words) = &self.lines[self.lines.len().checked_sub(back)?];
                Some((*first_ply, &self.words[words.clone()]))
            }
        };
        let rest =
            |(first, words): (u64, &'a [Word])| words.get(ply.checked_sub(first)? as usize..);
        line().and_then(rest).unwrap_or_default()
    }
}
