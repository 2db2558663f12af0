//! The oracle: every game replayed by pgn-reader and shakmaty, with every position kept.

use std::collections::HashMap;
use std::ops::ControlFlow::{self, Continue};

use pgn_reader::{RawComment, RawTag, Reader, SanPlus, Visitor};
use shakmaty::variant::VariantPosition;
use shakmaty::{EnPassantMode, Position, Setup};

#[derive(Default)]
pub struct Game {
    tags: HashMap<String, String>,
    /// The start, and the position after each move.
    pub positions: Vec<Setup>,
    pub uci: Vec<String>,
    pub san: Vec<String>,
    pub comments: String,
    pub is_problem: bool,
}

impl Game {
    /// Empty if it is not there.
    pub fn tag(&self, name: &str) -> &str {
        self.tags.get(name).map_or("", String::as_str)
    }

    pub fn ratings(&self) -> [Option<u32>; 2] {
        ["WhiteElo", "BlackElo"].map(|name| self.tag(name).parse().ok().filter(|&elo| elo > 0))
    }

    /// The first ply at which the first `fields` fields of the FEN are those of `goal`, and so are
    /// the pockets and the check counts if it has them.
    pub fn first_visit(&self, goal: &Setup, fields: usize) -> Option<usize> {
        self.positions.iter().position(|it| {
            it.board == goal.board
                && (fields < 2 || it.turn == goal.turn)
                && (fields < 3 || it.castling_rights == goal.castling_rights)
                && (fields < 4 || it.ep_square == goal.ep_square)
                && goal.pockets.is_none_or(|all| all == it.pockets.unwrap_or_default())
                && goal
                    .remaining_checks
                    .is_none_or(|all| all == it.remaining_checks.unwrap_or_default())
        })
    }
}

struct Replay;

impl Visitor for Replay {
    type Tags = Game;
    type Movetext = (Game, VariantPosition);
    type Output = Game;

    fn begin_tags(&mut self) -> ControlFlow<Game, Game> {
        Continue(Game::default())
    }

    fn tag(&mut self, game: &mut Game, name: &[u8], value: RawTag<'_>) -> ControlFlow<Game> {
        let name = String::from_utf8_lossy(name).into_owned();
        game.tags.entry(name).or_insert(value.decode_utf8_lossy().into_owned());
        Continue(())
    }

    fn begin_movetext(&mut self, mut game: Game) -> ControlFlow<Game, Self::Movetext> {
        let position = crate::invented::start(game.tag("Variant"), game.tag("FEN"));
        game.positions.push(position.to_setup(EnPassantMode::Legal));
        Continue((game, position))
    }

    fn san(&mut self, (game, position): &mut Self::Movetext, san: SanPlus) -> ControlFlow<Game> {
        match san.san.to_move(position) {
            Ok(m) if !game.is_problem => {
                game.uci.push(m.to_uci(position.castles().mode()).to_string());
                game.san.push(SanPlus::from_move_and_play_unchecked(position, m).to_string());
                game.positions.push(position.to_setup(EnPassantMode::Legal));
            }
            _ => game.is_problem = true,
        }
        Continue(())
    }

    fn comment(
        &mut self,
        (game, _): &mut Self::Movetext,
        text: RawComment<'_>,
    ) -> ControlFlow<Game> {
        game.comments += &String::from_utf8_lossy(text.as_bytes());
        Continue(())
    }

    fn end_game(&mut self, (game, _): Self::Movetext) -> Game {
        game
    }
}

pub fn read(text: &[u8]) -> Vec<Game> {
    Reader::new(text).read_games(&mut Replay).collect::<Result<_, _>>().unwrap()
}
