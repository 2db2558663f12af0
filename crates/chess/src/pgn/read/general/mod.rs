//! The general reader: parses one game in any style. It renders the result and compares that with
//! the text, so a bug in it can refuse a game but never change one.

mod main_line;
mod numbers;
mod plain_moves;
mod style_fit;

use super::lex::TokenKind;
use super::play::Player;
use super::quick::TagScanner;
use super::tag_walk::walk_tags;
use super::wrap::WrapFinder;
use super::{binary, split, stray};
use crate::game::style::{BreakText, Breaks, PlyPart, Wrap};
use crate::game::{ParsedGame, TagSection};
use crate::pgn::count_lines;
use crate::pgn::render::{Renderer, line_end};
use main_line::{MainLine, ReadProblem};

/// A longer movetext keeps its line feeds as text, for wrapping takes memory for every space.
const LONGEST_WRAPPED: usize = 1 << 20;

const BROKEN_TAG: &str = "a tag is cut off or malformed";

/// Holds the buffers that reading reuses, and the style of earlier games, which is tried first.
#[derive(Default)]
pub struct GeneralReader {
    /// The text with its line ends changed to line feeds.
    with_feeds: Vec<u8>,
    /// The movetext without the space before each line feed.
    trimmed_lines: Vec<u8>,
    /// The movetext with a space for each line feed.
    unwrapped: Vec<u8>,
    /// The game as it was rendered again.
    rendered: Vec<u8>,
    tag_scanner: TagScanner,
    line: MainLine,
    fitter: style_fit::StyleFitter,
    wrapper: WrapFinder,
    renderer: Renderer,
    /// The wrap of the last game, if that fitted without fail.
    last_wrap: Option<Wrap>,
    last_had_edits: bool,
    /// Whether the last game's moves were all written in plain SAN.
    pub had_only_san: bool,
    /// Whether the last text showed that the splitter would find no second game in it.
    pub was_one_game: bool,
}

impl GeneralReader {
    /// A reader without the fast paths, to check them against.
    pub fn plain() -> GeneralReader {
        GeneralReader { line: MainLine::plain(), ..GeneralReader::default() }
    }

    /// Fills `game` from the whole of its text. Returns the line of its problem, or 0.
    /// `None` means that the game did not render to the same text.
    pub fn read(&mut self, original: &[u8], game: &mut ParsedGame) -> Option<usize> {
        self.parse(original, false, game)
    }

    /// Like `read`, but where it can, it takes the moves for SAN and leaves them to be played.
    /// The result then holds only if they prove to be that.
    pub fn read_unplayed(&mut self, original: &[u8], game: &mut ParsedGame) -> Option<usize> {
        self.parse(original, self.fitter.writes_san(), game)
    }

    /// The start of the last game, if its moves are yet to be played.
    pub fn take_unplayed(&mut self) -> Option<Player> {
        self.line.unplayed.take()
    }

    fn parse(&mut self, original: &[u8], may_defer: bool, game: &mut ParsedGame) -> Option<usize> {
        let (line_end, text) = line_end::normalize(original, &mut self.with_feeds);
        game.clear_movetext();
        let scanned = (!self.line.is_plain).then(|| self.tag_scanner.scan(text, &mut game.tags));
        let tags = match scanned.flatten() {
            Some(end) if text[end..].starts_with(b"1.") => {
                TagsRead { end, problem: None, is_only_section: true }
            }
            _ => read_tags(text, &mut game.tags),
        };
        let (tag_text, movetext) = text.split_at(tags.end);
        let (mut body, trailer) = movetext.split_at(movetext.trim_ascii_end().len());

        let mut seam = BreakText::LineFeed;
        let feeds = memchr::memchr_iter(b'\n', body).count();
        self.trimmed_lines.clear();
        let may_wrap = body.len() <= LONGEST_WRAPPED;
        if may_wrap
            && memchr::memchr(b'\n', body).is_some_and(|feed| body[..feed].ends_with(b" "))
            && line_end::replace(body, b" \n", b"\n", &mut self.trimmed_lines) == feeds
        {
            seam = BreakText::SpaceAndLineFeed;
            body = &self.trimmed_lines;
        }
        let tag_problem = tags.problem.as_ref().map(|(_, cause)| &cause[..]);
        let problem_at = self.line.read(body, tag_problem, may_defer, game);
        // Another game needs a tag, a second move 1, or something after the result.
        self.was_one_game = tags.is_only_section
            && problem_at.is_none()
            && !self.line.restarts
            && (1..=self.line.result.end).contains(&body.len())
            && !self.line.has_tag
            && (memchr::memchr(b'"', body).is_none()
                || memchr::memchr_iter(b'[', body).all(|open| body.get(open + 1) == Some(&b'%')));

        let mut unwrapped = body;
        if feeds > 0 {
            self.unwrapped.clear();
            self.unwrapped.extend(body.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }));
            unwrapped = &self.unwrapped;
        }
        let mut renders_exactly = |game: &mut ParsedGame, wrap| {
            game.style.choices.line_end = line_end;
            game.style.choices.wrap = wrap;
            trailer.clone_into(&mut game.style.trailer);
            self.rendered.clear();
            self.renderer.render(game, &mut self.rendered).is_ok() && self.rendered == original
        };
        let plain = |wrap: Wrap| if wrap.breaks == Breaks::Nowhere { body } else { unwrapped };
        // Most games are written like the one before, so that style is tried first.
        let last_wrap = (self.last_wrap)
            .filter(|wrap| may_wrap && (wrap.breaks != Breaks::Nowhere || feeds == 0));
        let fits_last_wrap = last_wrap.is_some_and(|wrap| {
            if self.last_had_edits {
                self.fitter.fit_in_haste(plain(wrap), &self.line, game);
            } else {
                self.fitter.reuse_style(plain(wrap), &self.line, game);
            }
            renders_exactly(game, wrap)
        });
        let is_exact = fits_last_wrap || {
            let wrap = match may_wrap {
                true => self.wrapper.infer(body, unwrapped, seam, &mut game.edits.wrong_breaks),
                false => Wrap::default(),
            };
            self.fitter.fit(plain(wrap), &self.line, game);
            self.last_wrap = game.edits.wrong_breaks.is_empty().then_some(wrap);
            renders_exactly(game, wrap)
        };
        self.last_had_edits = game.edits.len() > 0;
        self.had_only_san = game.edits.iter().all(|edit| edit.piece != PlyPart::Move);
        let problem_line = match (tags.problem, problem_at) {
            (Some((at, _)), _) => count_lines(&tag_text[..at]),
            (None, Some(at)) => count_lines(tag_text) + count_lines(&body[..at]),
            (None, None) => 0,
        };
        is_exact.then_some(problem_line)
    }
}

/// What reading a tag section found.
struct TagsRead {
    end: usize,
    /// A broken tag, or something else that keeps the moves from being read.
    problem: Option<ReadProblem>,
    /// Whether the section is a game's, and is certainly followed by no other section.
    is_only_section: bool,
}

fn read_tags(text: &[u8], section: &mut TagSection) -> TagsRead {
    section.clear();
    let mut copied = 0;
    let mut problem = None;
    let walk = walk_tags(text, split::past_preamble(text), |token| match &token.kind {
        TokenKind::Tag(tag) => {
            section.frame.push(
                &text[copied..tag.value.start],
                tag.name.start - copied..tag.name.end - copied,
            );
            section.push_value(&text[tag.value.clone()]);
            copied = tag.value.end;
        }
        _ => match binary::cause_in(&text[token.start..token.end]) {
            Some(cause) => problem = Some((token.start, cause)),
            None => _ = problem.get_or_insert_with(|| (token.start, BROKEN_TAG.to_owned())),
        },
    });
    if walk.ends_at_stray_moves {
        problem = Some((walk.end, stray::MOVES_OF_NO_GAME.to_owned()));
    }
    // Text in which no game can be found is all movetext, and so a problem.
    let end = if walk.is_game { walk.end } else { 0 };
    section.frame.text.extend_from_slice(&text[copied..end]);
    // A comment that is open here may be closed by later text, and then takes in more tags.
    let is_settled = memchr::memchr(b'{', &section.frame.text).is_none();
    TagsRead {
        end,
        problem,
        is_only_section: walk.is_game && walk.next_game.is_none() && is_settled,
    }
}
