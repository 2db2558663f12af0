//! The names of chess openings. They are those of Lichess's list, lichess-org/chess-openings (CC0),
//! which the crate esca ships. A name belongs to a position, so the order of the moves does not matter.

use esca::CLASSIC;
pub use esca::openings::Opening;
use esca::openings::lookup;

use p16_chess::rules::{Board, Start, Variant, VariantRules};
use p16_chess::word::Word;
use p16_codec::{Block, DecodeResult};

/// A game is named by its first plies alone, as on Lichess. The list's longest line has 36.
const NAMED_PLIES: usize = 40;

/// The opening of the last named position in a game's first plies. Only standard chess has openings.
pub fn of_game(start: &Start, words: &[Word]) -> Option<Opening> {
    let mut classifier = Classifier::new(start)?;
    _ = words.iter().all(|&word| classifier.play(word));
    classifier.opening
}

/// Like `of_game`, for a game of a block. It decodes no more moves than it needs.
pub fn of_stored_game(block: &mut Block, game: usize) -> DecodeResult<Option<Opening>> {
    // Most blocks of a dump have a game with no moves, which must not cost the block's moves or the list.
    if block.plies(game) == 0 && block.start(game).is_usual() {
        return Ok(None);
    }
    let Some(mut classifier) = Classifier::new(block.start(game)) else { return Ok(None) };
    block.replay(game, |word, _| classifier.play(word))?;
    Ok(classifier.opening)
}

/// The opening that this very position defines. As in Lichess's explorer, a position of a variant
/// has a name only where it plays like chess: with empty pockets, and with no check counted yet.
pub fn of_position(variant: Variant, position: &VariantRules) -> Option<Opening> {
    let epd = position.epd();
    let epd = match variant {
        Variant::Standard | Variant::Chess960 | Variant::KingOfTheHill => epd,
        Variant::Crazyhouse => epd.replace("[]", ""),
        Variant::ThreeCheck => epd.strip_suffix(" 3+3")?.to_owned(),
        _ => return None,
    };
    lookup(&esca::Position::from_fen(&epd).ok()?)
}

/// Follows the first plies of one game. esca looks up only its own kind of position, and playing a
/// move there is much cheaper than reading a FEN for each ply.
struct Classifier {
    board: Board,
    position: esca::Position,
    plies: usize,
    /// The opening of the last named position so far.
    opening: Option<Opening>,
    /// A buffer for the text of a move.
    uci: Vec<u8>,
}

impl Classifier {
    /// `None` for a variant, and for a start that no game of chess can reach.
    fn new(start: &Start) -> Option<Classifier> {
        let (board, position) = match start.variant {
            _ if start.is_usual() => (Board::START, esca::Variant::start_position(&CLASSIC, 0)),
            Variant::Standard => {
                let rules = VariantRules::new(start)?;
                (rules.board(), esca::Position::from_fen(&rules.epd()).ok()?)
            }
            _ => return None,
        };
        Some(Classifier { board, opening: lookup(&position), position, plies: 0, uci: Vec::new() })
    }

    /// Plays a move, and returns whether later moves can still change the name. A null move ends the line.
    fn play(&mut self, word: Word) -> bool {
        self.uci.clear();
        self.board.write_uci(self.board.chess960_word(word), &mut self.uci);
        let next = str::from_utf8(&self.uci).ok().and_then(|uci| uci.parse().ok());
        let Some(next) = next.filter(|&next| self.position.is_legal(&CLASSIC, next)) else {
            return false;
        };
        self.board.play(word);
        self.position = self.position.play(&CLASSIC, next);
        self.opening = lookup(&self.position).or(self.opening);
        self.plies += 1;
        self.plies < NAMED_PLIES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::game::ParsedGame;
    use p16_chess::pgn::Reader;

    fn named(text: &str) -> Option<String> {
        let mut game = ParsedGame::default();
        Reader::new(text.as_bytes()).read(&mut game).unwrap().unwrap();
        assert_eq!(game.problem, None);
        of_game(&game.start, &game.words).map(|opening| opening.to_string())
    }

    #[test]
    fn a_game_has_the_name_of_its_last_named_position_by_any_order_of_moves() {
        let evans = "C51 Italian Game: Evans Gambit";
        assert_eq!(named("1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. b4 h6 5. h3 *").unwrap(), evans);
        assert_eq!(named("1. b4 e5 2. Nf3 Nc6 3. e4 Bc5 4. Bc4 *").unwrap(), evans);
        let castled = named("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 *");
        assert_eq!(castled.unwrap(), "C84 Ruy Lopez: Closed");
    }

    #[test]
    fn a_game_from_a_position_is_named_only_if_it_meets_a_named_one() {
        let sicilian = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq c6 0 2";
        let from = |fen: &str, moves: &str| named(&format!("[FEN \"{fen}\"]\n\n{moves} *"));
        assert_eq!(from(sicilian, "").unwrap(), "B20 Sicilian Defense");
        assert_eq!(from(sicilian, "2. c3").unwrap(), "B22 Sicilian Defense: Alapin Variation");
        assert_eq!(from("4k3/8/8/8/8/8/8/4K2R w K - 0 1", "1. O-O"), None);
    }

    #[test]
    fn variants_empty_games_and_moves_after_a_null_move_give_no_name() {
        assert_eq!(named("[Variant \"Atomic\"]\n\n1. e4 c5 *"), None);
        assert_eq!(named("[White \"Ann\"]\n\n*"), None);
        assert_eq!(named("1. e4 -- 2. -- c5 *"), named("1. e4 *"));
    }
}
