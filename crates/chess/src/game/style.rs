//! The layout of a movetext: a style that predicts the text from the moves, and the edits that say
//! where the text departs from it. The numbers of all cases here are part of the archive format.

use std::ops::Range;

/// Defines an enum that is stored as one byte.
macro_rules! byte_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $case:ident),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            #[default]
            $($(#[$each])* $case),+
        }

        impl $name {
            pub const ALL: &'static [$name] = &[$($name::$case),+];

            pub fn from_byte(byte: u8) -> Option<$name> {
                $name::ALL.get(usize::from(byte)).copied()
            }
        }
    };
}

byte_enum! {
    /// What every line feed of the game stands for.
    LineEnd { Lf, CrLf, Cr }
}

byte_enum! {
    /// How White's moves are numbered.
    Numbers {
        /// `1. e4`
        Spaced,
        /// `1.e4`
        Tight,
        /// `e4`
        None,
    }
}

byte_enum! {
    /// When Black's moves are numbered, besides a game's first move.
    BlackNumbers {
        /// After a note that ends in a comment or a side line.
        AfterComment,
        Never,
        Always,
    }
}

byte_enum! {
    /// What stands between a number and Black's move.
    Dots {
        /// `1... e5`
        Spaced,
        /// `1...e5`
        Tight,
        /// `1. ... e5`
        Apart,
    }
}

byte_enum! {
    /// How moves are written.
    Notation {
        /// `Nf3`
        San,
        /// SAN with `Rd1d2` for `R1d2`, as in the oldest Lichess dumps.
        SanWithSquares,
        /// `g1f3`, `a7a8q`
        Uci,
        /// `g1f3`, `a7a8Q`
        UciWithCapitals,
        /// `Ng1-f3`, `Ng1xf3`
        Long,
        /// `Ng1f3`, for captures too
        Joined,
    }
}

byte_enum! {
    /// Which signs follow a check and a mate.
    Signs { Both, None, PlusOnly }
}

byte_enum! {
    /// The letter in `O-O`.
    Castling { Letter, Zero }
}

byte_enum! {
    /// At which spaces a wrapped line may break.
    Breaks {
        /// The movetext is not wrapped, and its line feeds are plain text.
        Nowhere,
        Anywhere,
        NotAfterNumber,
        NotInComment,
        NotInCommentNorAfterNumber,
        /// Only before a move, with its number, or a result.
        BetweenMoves,
        /// Only before a move number.
        BeforeNumber,
    }
}

byte_enum! {
    /// When a wrapped line breaks.
    Fill {
        /// Before it would pass the width.
        Within,
        /// Once it has reached the width.
        Past,
    }
}

byte_enum! {
    /// What a break puts in place of a space.
    BreakText { LineFeed, SpaceAndLineFeed }
}

/// How the movetext is broken into lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wrap {
    pub breaks: Breaks,
    pub fill: Fill,
    pub seam: BreakText,
    pub width: u8,
}

/// The choices of a style that are one byte each. The default is the Lichess dumps'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StyleChoices {
    pub line_end: LineEnd,
    pub numbers: Numbers,
    pub black_numbers: BlackNumbers,
    pub dots: Dots,
    pub notation: Notation,
    pub signs: Signs,
    pub castling: Castling,
    pub wrap: Wrap,
}

/// How a game was written. Its texts are templates, as `pgn::template` defines them.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub choices: StyleChoices,
    /// The usual note of a move with a clock, with an evaluation, and with both.
    /// An empty one stands for that of the Lichess dumps.
    pub notes: [Vec<u8>; 3],
    /// What follows the last move's note, up to the last text that is not white space.
    pub ending: Vec<u8>,
    /// The white space after that. It is plain text, and is never wrapped.
    pub trailer: Vec<u8>,
}

impl Style {
    /// Whether its own texts hold no side line, and no comment but of a clock and an evaluation.
    pub fn has_plain_notes(&self) -> bool {
        fn is_plain(mut note: &[u8]) -> bool {
            loop {
                note = match note {
                    [b' ' | b'\n' | b'{' | b'}', rest @ ..]
                    | [b'[', b'%', b'c', b'l', b'k', b' ', 1, _, b']', rest @ ..]
                    | [b'[', b'%', b'e', b'v', b'a', b'l', b' ', 2, _, b']', rest @ ..] => rest,
                    _ => return note.is_empty(),
                }
            }
        }
        self.notes.iter().all(|note| is_plain(note))
            && memchr::memchr3(b'{', b';', b'(', &self.ending).is_none()
    }
}

impl Clone for Style {
    fn clone(&self) -> Style {
        let mut style = Style::default();
        style.clone_from(self);
        style
    }

    /// Keeps the buffers, which the derived method would not.
    fn clone_from(&mut self, source: &Style) {
        self.choices = source.choices;
        self.notes.clone_from(&source.notes);
        self.ending.clone_from(&source.ending);
        self.trailer.clone_from(&source.trailer);
    }
}

byte_enum! {
    /// The piece of a ply's text that an edit replaces.
    PlyPart {
        /// From the previous note to the move: spaces and the move number.
        Lead,
        Move,
        /// From the mark to the end of the move's last comment, NAG or side line. A template.
        Note,
    }
}

/// One piece of text that the style does not predict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edit<'a> {
    pub ply: usize,
    pub piece: PlyPart,
    pub text: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct EditEntry {
    ply: u32,
    piece: PlyPart,
    /// Where the edit's text ends in `Edits::texts`.
    end: u32,
}

/// All that the style does not predict, in the order of the text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edits {
    entries: Vec<EditEntry>,
    texts: Vec<u8>,
    /// The spaces of the unwrapped movetext, counted from 0, at which the wrap rule is wrong.
    pub wrong_breaks: Vec<u32>,
}

impl Edits {
    pub fn clear(&mut self) {
        self.clear_pieces();
        self.wrong_breaks.clear();
    }

    pub fn clear_pieces(&mut self) {
        self.entries.clear();
        self.texts.clear();
    }

    pub fn push(&mut self, edit: Edit<'_>) {
        self.texts.extend_from_slice(edit.text);
        self.entries.push(EditEntry {
            ply: edit.ply as u32,
            piece: edit.piece,
            end: self.texts.len() as u32,
        });
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Like `push`, for the text that `write` appends.
    pub fn push_with<T>(
        &mut self,
        ply: usize,
        piece: PlyPart,
        write: impl FnOnce(&mut Vec<u8>) -> T,
    ) -> T {
        let result = write(&mut self.texts);
        self.entries.push(EditEntry { ply: ply as u32, piece, end: self.texts.len() as u32 });
        result
    }

    /// Like `push`, for `text[place]`.
    #[inline(always)]
    pub fn push_from(&mut self, ply: usize, piece: PlyPart, text: &[u8], place: Range<usize>) {
        super::append(&mut self.texts, text, place);
        self.entries.push(EditEntry { ply: ply as u32, piece, end: self.texts.len() as u32 });
    }

    /// The texts of all edits, one after another.
    pub fn texts(&self) -> &[u8] {
        &self.texts
    }

    /// The ply of the edit with that number.
    #[inline(always)]
    pub fn ply_of(&self, number: usize) -> Option<usize> {
        self.entries.get(number).map(|entry| entry.ply as usize)
    }

    /// Where in `texts` the edit with that number is, if it replaces this piece.
    #[inline(always)]
    pub fn place_if(&self, number: usize, ply: usize, piece: PlyPart) -> Option<Range<usize>> {
        let entry =
            self.entries.get(number).filter(|it| it.ply as usize == ply && it.piece == piece)?;
        let start = number.checked_sub(1).map_or(0, |before| self.entries[before].end);
        Some(start as usize..entry.end as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = Edit<'_>> {
        let mut start = 0;
        self.entries.iter().map(move |&EditEntry { ply, piece, end }| {
            let text = &self.texts[std::mem::replace(&mut start, end as usize)..end as usize];
            Edit { ply: ply as usize, piece, text }
        })
    }
}
