//! Reads a text with pgn-reader and shakmaty alone. Nothing here may use p16's own reader or
//! rules: a fault that both readings shared could not be found.

use std::borrow::Cow;
use std::io::{Cursor, Seek};
use std::ops::{ControlFlow, Range};

use pgn_reader::{Outcome, RawTag, SanPlus, Visitor};
use shakmaty::fen::Fen;
use shakmaty::san::San;
use shakmaty::variant::{Variant, VariantPosition};
use shakmaty::{CastlingMode, Move, Position, PositionError};

const LONGEST_TAG_LINE: usize = 4096;

/// What pgn-reader takes for one game.
pub struct SecondReading {
    pub text: Range<usize>,
    /// `None` if it is no legal game. Within it, `None` is a null move.
    pub main_line: Option<Vec<Option<Move>>>,
}

/// The text with a line feed for each carriage return that ends a line alone, which pgn-reader
/// does not take for a line end. Offsets stay the same.
pub fn with_line_feeds(text: &[u8]) -> Cow<'_, [u8]> {
    let mut changed = Cow::Borrowed(text);
    let mut is_alone = false;
    for at in memchr::memrchr_iter(b'\r', text) {
        // In a run of them, the byte after the last decides for all.
        if text.get(at + 1) != Some(&b'\r') {
            is_alone = text.get(at + 1) != Some(&b'\n');
        }
        if is_alone {
            changed.to_mut()[at] = b'\n';
        }
    }
    changed
}

/// The games of a text, with the borders that pgn-reader finds.
pub fn read_games(text: &[u8]) -> impl Iterator<Item = SecondReading> {
    let builder = pgn_reader::Reader::build(Cursor::new(text));
    let mut reader = builder.set_supported_tag_line_length(LONGEST_TAG_LINE).finish();
    let mut is_last_unfinished = false;
    std::iter::from_fn(move || {
        reader.has_more().ok().filter(|&has_more| has_more)?;
        let start = reader.stream_position().ok()? as usize;
        let game = reader.read_game(&mut Replayer).ok().flatten().flatten();
        // This skips the rest of a game that was given up, and the space after any.
        reader.has_more().ok()?;
        let end = reader.stream_position().ok()? as usize;
        // pgn-reader ends a game at any empty line, and takes its remaining moves for another.
        let is_remainder = is_last_unfinished && !starts_like_a_game(&text[start..end]);
        is_last_unfinished = game.as_ref().is_some_and(|it| !it.has_result && !it.moves.is_empty());
        let main_line = game.map(|game| game.moves).filter(|it| it.is_empty() || !is_remainder);
        Some(SecondReading { text: start..end, main_line })
    })
}

fn starts_like_a_game(text: &[u8]) -> bool {
    text.starts_with(b"[") || text.starts_with(b"1.") && !text.starts_with(b"1..")
}

/// Whether pgn-reader understands every word of what it took for one game. It drops any other
/// in silence, such as a figurine or a second game's tag, and what is left may be legal by chance.
pub fn understands_all(mut text: &[u8]) -> bool {
    fn after<'a>(text: &'a [u8], end: &[u8]) -> &'a [u8] {
        memchr::memmem::find(text, end).map_or(&[], |at| &text[at + end.len()..])
    }
    let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b"{}();.!?$*".contains(byte);
    while text.starts_with(b"[") {
        text = after(text, b"\"]").trim_ascii_start();
    }
    loop {
        text = match text {
            [] => return true,
            [b'{', rest @ ..] if swallows_games(rest) => return false,
            [b'{', rest @ ..] => after(rest, b"}"),
            [b';', rest @ ..] | [b'\n', b'%', rest @ ..] => after(rest, b"\n"),
            [first, rest @ ..] if ends_word(first) => rest,
            _ => {
                let len = text.iter().position(ends_word).unwrap_or(text.len());
                let (word, rest) = text.split_at(len);
                if !is_known_word(word) {
                    return false;
                }
                rest
            }
        };
    }
}

/// Whether a comment was left open, and so runs on to the end of one in a later game.
fn swallows_games(rest: &[u8]) -> bool {
    let comment = &rest[..memchr::memchr(b'}', rest).unwrap_or(0)];
    memchr::memmem::find(comment, b"\n[").is_some_and(|tag| comment[tag..].contains(&b'{'))
}

fn is_known_word(word: &[u8]) -> bool {
    let unsigned = word.strip_suffix(b"+").or(word.strip_suffix(b"#")).unwrap_or(word);
    word.iter().all(u8::is_ascii_digit)
        || matches!(unsigned, b"1-0" | b"0-1" | b"1/2-1/2" | b"0-0" | b"0-0-0")
        || SanPlus::from_ascii_prefix(word).is_ok_and(|(_, len)| len == word.len())
}

/// Replays one game, and gives up at the first thing that it cannot play.
struct Replayer;

#[derive(Default)]
struct StartTags {
    variant: Variant,
    fen: Option<Fen>,
}

impl StartTags {
    fn position(self) -> Option<VariantPosition> {
        let Some(fen) = self.fen else { return Some(VariantPosition::new(self.variant)) };
        // Standard castling is a special case of Chess960's.
        VariantPosition::from_setup(self.variant, fen.into_setup(), CastlingMode::Chess960)
            .or_else(PositionError::ignore_invalid_castling_rights)
            .or_else(PositionError::ignore_invalid_ep_square)
            .or_else(PositionError::ignore_too_much_material)
            .ok()
    }
}

fn variant_named(name: &[u8]) -> Option<Variant> {
    match &name.to_ascii_lowercase()[..] {
        // cutechess's name for Chess960.
        b"fischerandom" => Some(Variant::Chess),
        lowercase => Variant::from_ascii(name).or(Variant::from_ascii(lowercase)).ok(),
    }
}

struct SecondReplay {
    position: VariantPosition,
    moves: Vec<Option<Move>>,
    has_result: bool,
}

impl SecondReplay {
    fn play(&mut self, san: San) -> Option<()> {
        // pgn-reader reads on past a result, into a next game that no empty line sets apart.
        if self.has_result {
            return None;
        }
        if san == San::Null {
            self.position = self.position.clone().swap_turn().ok()?;
            self.moves.push(None);
        } else {
            let played = san.to_move(&self.position).ok()?;
            self.position.play_unchecked(played);
            self.moves.push(Some(played));
        }
        Some(())
    }
}

fn or_give_up<T>(step: Option<T>) -> ControlFlow<Option<SecondReplay>, T> {
    step.map_or(ControlFlow::Break(None), ControlFlow::Continue)
}

impl Visitor for Replayer {
    type Tags = StartTags;
    type Movetext = SecondReplay;
    type Output = Option<SecondReplay>;

    fn begin_tags(&mut self) -> ControlFlow<Self::Output, StartTags> {
        ControlFlow::Continue(StartTags::default())
    }

    fn tag(
        &mut self,
        tags: &mut StartTags,
        name: &[u8],
        value: RawTag<'_>,
    ) -> ControlFlow<Self::Output> {
        if name.eq_ignore_ascii_case(b"FEN") {
            tags.fen = Some(or_give_up(Fen::from_ascii(value.as_bytes().trim_ascii()).ok())?);
        } else if name.eq_ignore_ascii_case(b"Variant") {
            tags.variant = or_give_up(variant_named(value.as_bytes()))?;
        }
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, tags: StartTags) -> ControlFlow<Self::Output, SecondReplay> {
        let position = or_give_up(tags.position())?;
        ControlFlow::Continue(SecondReplay { position, moves: Vec::new(), has_result: false })
    }

    fn san(&mut self, game: &mut SecondReplay, san: SanPlus) -> ControlFlow<Self::Output> {
        or_give_up(game.play(san.san))
    }

    fn outcome(&mut self, game: &mut SecondReplay, _: Outcome) -> ControlFlow<Self::Output> {
        game.has_result = true;
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, game: SecondReplay) -> Self::Output {
        Some(game)
    }
}
