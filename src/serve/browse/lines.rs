//! A game's main line, side lines and engine lines, with the position after each move. They form a
//! flat list, in which a move names its lines by their places.

use serde::Serialize;

use super::board::{PlyJson, ply_json};
use super::comment::Comment;
use crate::serve::line::Ply;
use p16_chess::game::{MoveTimes, ParsedGame};
use p16_chess::pgn::notes::{Event, Omit, Walker};
use p16_chess::rules::{AnyPosition, VariantRules};
use p16_chess::word::Word;
use p16_read::table::text::EvalJson;

/// Each move is sent with its FEN, so lines past this many moves in all are left out.
pub const MOST_MOVES: usize = 50_000;

#[derive(Serialize)]
struct ShownMove {
    #[serde(flatten)]
    ply: PlyJson,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nags: Vec<u8>,
    #[serde(flatten)]
    comment: Comment,
    /// The lines that stand after it in the text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<usize>,
    /// In a side line: its number among the moves of all side lines, by which a search marks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    number: Option<usize>,
    #[serde(flatten)]
    values: Option<Values>,
}

/// What is known of a move of the main line.
#[derive(Serialize)]
struct Values {
    millis: Option<u32>,
    spent: Option<u32>,
    eval: Option<EvalJson>,
    depth: Option<u32>,
}

/// A line, and how many of its moves are played.
type Place = (usize, usize);

#[derive(Default, Serialize)]
pub struct ShownLine {
    /// The position in which it starts.
    from: Place,
    /// The move after which it stands in the text.
    owner: Place,
    /// The half-moves before it, counted from White's first move.
    plies_before: u64,
    is_engine: bool,
    #[serde(flatten)]
    comment: Comment,
    moves: Vec<ShownMove>,
}

/// A line whose moves are still coming.
struct OpenLine {
    line: usize,
    position: VariantRules,
    before_last_move: Option<VariantRules>,
}

pub struct Lines<'a> {
    game: &'a ParsedGame,
    times: MoveTimes,
    clocks: Vec<Option<u32>>,
    /// The main line comes first.
    pub lines: Vec<ShownLine>,
    /// `None` is a side line that is left out.
    open: Vec<Option<OpenLine>>,
    moves: usize,
    side_moves: usize,
    pub is_cut: bool,
}

fn shown(ply: &Ply) -> ShownMove {
    let (nags, comment, lines) = Default::default();
    ShownMove { ply: ply_json(ply), nags, comment, lines, number: None, values: None }
}

/// The moves of an engine's line, as far as they are legal.
fn play_all(start: &VariantRules, words: &[&str]) -> Vec<Ply> {
    let mut plies: Vec<Ply> = Vec::new();
    for word in words {
        let Ok(ply) = Ply::read(plies.last().map_or(start, |ply| &ply.after), word) else { break };
        plies.push(ply);
    }
    plies
}

impl<'a> Lines<'a> {
    pub fn of(game: &'a ParsedGame, start: &VariantRules) -> Option<Lines<'a>> {
        let plies_before = AnyPosition::Variant(start.clone()).plies_before();
        let main = OpenLine { line: 0, position: start.clone(), before_last_move: None };
        let mut lines = Lines {
            game,
            times: MoveTimes::of(game),
            clocks: game.clocks_left().iter().map(|clock| clock.millis()).collect(),
            lines: vec![ShownLine { plies_before, ..ShownLine::default() }],
            open: vec![Some(main)],
            moves: 0,
            side_moves: 0,
            is_cut: false,
        };
        Walker::default().walk(game, true, |event| _ = lines.add(event)).ok()?;
        Some(lines)
    }

    /// Each player's time at the start, the first mover's first, if the game has clocks.
    pub fn first_clocks(&self, white_starts: bool) -> Option<[Option<u32>; 2]> {
        let controls = self.game.time_controls();
        let base = |ply| {
            let seconds = controls.as_ref()?.of_side(white_starts == (ply == 0)).base()?;
            Some((seconds * 1000.0) as u32)
        };
        let has_clocks = self.clocks.iter().any(Option::is_some);
        has_clocks.then(|| [0, 1].map(|ply| self.times.before(ply).or_else(|| base(ply))))
    }

    fn has_room(&mut self) -> bool {
        self.is_cut |= self.moves >= MOST_MOVES;
        !self.is_cut
    }

    /// The end of the line that is open.
    fn place(&self) -> Option<Place> {
        let line = self.open.last()?.as_ref()?.line;
        Some((line, self.lines[line].moves.len()))
    }

    /// The comment of the open line's last move, or the one before its first.
    fn comment(&mut self) -> Option<&mut Comment> {
        let (line, _) = self.place()?;
        let ShownLine { comment, moves, .. } = &mut self.lines[line];
        Some(moves.last_mut().map_or(comment, |last| &mut last.comment))
    }

    /// Adds a line to the last move: in its place if it `replaces` that move, and else after it.
    fn add_line(&mut self, replaces: bool, line: ShownLine) -> Option<usize> {
        let (owner, number) = (self.place()?, self.lines.len());
        self.lines[owner.0].moves.last_mut()?.lines.push(number);
        let from = (owner.0, owner.1 - usize::from(replaces));
        let plies_before = self.lines[from.0].plies_before + from.1 as u64;
        self.lines.push(ShownLine { from, owner, plies_before, ..line });
        self.moves += 1;
        Some(number)
    }

    fn add(&mut self, event: Event<'_>) -> Option<()> {
        match event {
            Event::Move { word, after, .. } => self.add_move(word, after.is_some())?,
            Event::Nag(nag) => {
                let (line, _) = self.place()?;
                self.lines[line].moves.last_mut()?.nags.push(nag);
            }
            Event::Comment(token) => {
                // A value that p16 cannot be sure of stays in the text.
                let last = self.lines[self.place()?.0].moves.last();
                let shown =
                    last.and_then(|it| it.values.as_ref()).map_or_else(Omit::default, |it| Omit {
                        times: it.millis.or(it.spent).is_some(),
                        evals: it.eval.is_some(),
                        commands: false,
                    });
                let mut comment = std::mem::take(self.comment()?);
                comment.add(token, shown, |text| self.add_engine_line(text).is_some());
                *self.comment()? = comment;
            }
            Event::Unplayed(text) => self.comment()?.add_text(text),
            Event::OpenSideLine => {
                let side_line = self.open_side_line();
                self.open.push(side_line);
            }
            Event::CloseSideLine => _ = self.open.pop(),
        }
        Some(())
    }

    fn open_side_line(&mut self) -> Option<OpenLine> {
        self.has_room().then_some(())?;
        let position = self.open.last()?.as_ref()?.before_last_move.clone()?;
        let line = self.add_line(true, ShownLine::default())?;
        Some(OpenLine { line, position, before_last_move: None })
    }

    fn add_move(&mut self, word: Word, is_in_side_line: bool) -> Option<()> {
        self.side_moves += usize::from(is_in_side_line);
        (!is_in_side_line || self.has_room()).then_some(())?;
        let open = self.open.last_mut()?.as_mut()?;
        let ply = Ply::new(&open.position, word)?;
        let moves = &mut self.lines[open.line].moves;
        let at = moves.len();
        let values = || Values {
            millis: self.clocks.get(at).copied().flatten(),
            spent: self.times.spent(at),
            eval: EvalJson::of(self.game, at),
            depth: self.game.stated.depths.get(at).copied().flatten(),
        };
        let (number, values) =
            (is_in_side_line.then_some(self.side_moves), (!is_in_side_line).then(values));
        moves.push(ShownMove { number, values, ..shown(&ply) });
        open.before_last_move = Some(std::mem::replace(&mut open.position, ply.after));
        self.moves += 1;
        Some(())
    }

    /// Engines start a line with the move that they played, or with the reply. `None` unless all
    /// of it is legal in one of these readings.
    fn add_engine_line(&mut self, text: &str) -> Option<()> {
        self.has_room().then_some(())?;
        let words = text.split_whitespace().map(|word| word.rsplit('.').next().unwrap_or(word));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).take(MOST_MOVES).collect();
        let open = self.open.last()?.as_ref()?;
        let readings = [(true, open.before_last_move.as_ref()?), (false, &open.position)];
        let (replaces, plies) = (readings.into_iter())
            .map(|(replaces, start)| (replaces, play_all(start, &words)))
            .find(|(_, plies)| plies.len() == words.len() && !plies.is_empty())?;
        let played = self.lines[open.line].moves.last()?;
        if replaces && matches!(&plies[..], [only] if only.uci == played.ply.uci) {
            return Some(());
        }
        self.moves += plies.len();
        let moves = plies.iter().map(shown).collect();
        self.add_line(replaces, ShownLine { is_engine: true, moves, ..ShownLine::default() })
            .map(drop)
    }
}
