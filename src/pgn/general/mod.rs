//! The general reader: takes apart one game in any style. It proves its work by rendering
//! the parts and comparing, so a fault in it can refuse a game but never change one.

mod account;
mod main_line;
mod numbers;
mod stride;

use super::head::walk_head;
use super::lex::Kind;
use super::lichess::HeadScanner;
use super::wrap::Wrapper;
use super::{Renderer, binary, count_lines, line_end, split, stray};
use crate::game::style::{Breaks, Seam, Wrap};
use crate::game::{ParsedGame, TagSection};
use main_line::{MainLine, Problem};

/// A longer movetext keeps its line feeds as text, for wrapping takes memory for every space.
const LONGEST_WRAPPED: usize = 1 << 20;

const BROKEN_TAG: &str = "a tag is cut off or malformed";

/// Holds the buffers that reading reuses, and what earlier games taught about the file.
#[derive(Default)]
pub struct Reader {
    with_feeds: Vec<u8>,
    seamless: Vec<u8>,
    unwrapped: Vec<u8>,
    proof: Vec<u8>,
    head: HeadScanner,
    line: MainLine,
    accountant: account::Accountant,
    wrapper: Wrapper,
    renderer: Renderer,
    /// The wrap of the last game, if that game needed no edits.
    usual: Option<Wrap>,
    /// Whether the last text showed that the splitter would find no second game in it.
    pub was_one_game: bool,
}

impl Reader {
    /// One that reads token by token, to check the quicker ways against.
    #[cfg(any(test, feature = "dev"))]
    pub fn plain() -> Reader {
        Reader { line: MainLine::plain(), ..Reader::default() }
    }

    /// Fills `game` from the whole of its text. Returns the line of its problem, or 0.
    /// `None` means that the proof failed.
    pub fn read(&mut self, original: &[u8], game: &mut ParsedGame) -> Option<usize> {
        let (line_end, text) = line_end::normalize(original, &mut self.with_feeds);
        game.clear_movetext();
        let scanned = (!self.line.is_plain).then(|| self.head.scan(text, &mut game.head));
        let (head_end, broken_tag, is_one_head) = match scanned.flatten() {
            Some(end) if text[end..].starts_with(b"1.") => (end, None, true),
            _ => read_head(text, &mut game.head),
        };
        let (head, movetext) = text.split_at(head_end);
        let (mut body, trailer) = movetext.split_at(movetext.trim_ascii_end().len());

        let mut seam = Seam::LineFeed;
        let feeds = memchr::memchr_iter(b'\n', body).count();
        self.seamless.clear();
        let may_wrap = body.len() <= LONGEST_WRAPPED;
        if may_wrap
            && feeds > 0
            && line_end::replace(body, b" \n", b"\n", &mut self.seamless) == feeds
        {
            (seam, body) = (Seam::SpaceAndLineFeed, &self.seamless);
        }
        let problem_at =
            self.line.read(body, broken_tag.as_ref().map(|(_, cause)| &cause[..]), game);
        // Another game needs a tag, a second move 1, or something after the result.
        self.was_one_game = is_one_head
            && problem_at.is_none()
            && !self.line.restarts
            && (1..=self.line.result.end).contains(&body.len())
            && !self.line.has_tag
            && (memchr::memchr(b'"', body).is_none()
                || memchr::memchr_iter(b'[', body).all(|open| body.get(open + 1) == Some(&b'%')));

        self.unwrapped.clear();
        self.unwrapped.extend(body.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }));
        // Most games are written just like the one before, and the proof alone can show that.
        let mut prove = |game: &mut ParsedGame, wrap| {
            (game.style.habits.line_end, game.style.habits.wrap) = (line_end, wrap);
            trailer.clone_into(&mut game.style.trailer);
            self.proof.clear();
            self.renderer.render(game, &mut self.proof).is_ok() && self.proof == original
        };
        let plain =
            |wrap: Wrap| if wrap.breaks == Breaks::Nowhere { body } else { &self.unwrapped[..] };
        let is_usual = self.usual.is_some_and(|wrap| {
            self.accountant.assume(plain(wrap), &self.line, game);
            may_wrap && (wrap.breaks != Breaks::Nowhere || feeds == 0) && prove(game, wrap)
        });
        let is_proved = is_usual || {
            let wrap = match may_wrap {
                true => {
                    self.wrapper.infer(body, &self.unwrapped, seam, &mut game.edits.wrong_breaks)
                }
                false => Wrap::default(),
            };
            self.accountant.account(plain(wrap), &self.line, game);
            self.usual =
                (game.edits.len() == 0 && game.edits.wrong_breaks.is_empty()).then_some(wrap);
            prove(game, wrap)
        };
        let problem_line = match (broken_tag, problem_at) {
            (Some((at, _)), _) => count_lines(&head[..at]),
            (None, Some(at)) => count_lines(head) + count_lines(&body[..at]),
            (None, None) => 0,
        };
        is_proved.then_some(problem_line)
    }
}

/// Returns where the head ends, where its first broken tag starts, and whether it is a game's
/// and is surely followed by no other.
fn read_head(text: &[u8], head: &mut TagSection) -> (usize, Option<Problem>, bool) {
    head.clear();
    let (mut copied, mut broken) = (0, None);
    let walk = walk_head(text, split::past_preamble(text), |token| match &token.kind {
        Kind::Tag(tag) => {
            head.frame.push(
                &text[copied..tag.value.start],
                tag.name.start - copied..tag.name.end - copied,
            );
            head.push_value(&text[tag.value.clone()]);
            copied = tag.value.end;
        }
        _ => match binary::cause_in(&text[token.start..token.end]) {
            Some(cause) => broken = Some((token.start, cause)),
            None => _ = broken.get_or_insert_with(|| (token.start, BROKEN_TAG.to_owned())),
        },
    });
    if walk.ends_at_stray_moves {
        broken = Some((walk.end, stray::MOVES_OF_NO_GAME.to_owned()));
    }
    // Text in which no game can be found is all movetext, and so a problem.
    let end = if walk.is_game { walk.end } else { 0 };
    head.frame.text.extend_from_slice(&text[copied..end]);
    // A comment that is open here may be closed by later text, and then takes in more tags.
    let is_settled = memchr::memchr(b'{', &head.frame.text).is_none();
    (end, broken, walk.is_game && walk.next_game.is_none() && is_settled)
}
