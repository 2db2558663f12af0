//! Compares the games that an archive stores with a second, independent reading of their text.
//! Each reading finds its own borders, so games are compared in runs that both agree on.

use std::ops::Range;

use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Move};

use super::second_reader::{self, SecondReading};
use p16_chess::game::uci;
use p16_chess::pgn::BYTE_ORDER_MARK;
use p16_codec::DecodeResult;
use p16_read::archive::{ArchiveReader, Info};

/// How many of the games that differ are listed.
const LISTED_GAMES: usize = 1000;

/// What a cross-check found. Each game of the archive is counted once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrossChecked {
    /// The totals of the archive.
    pub info: Info,
    /// The games of which pgn-reader reads the same main line.
    pub agreed: u64,
    /// The games in whose text it reads another legal main line.
    pub differed: u64,
    /// The games that it cannot read, or cannot tell apart from their neighbours.
    pub unread: u64,
    /// The numbers, from 1, of the first thousand games that differed.
    pub differing_games: Vec<u64>,
}

/// The verdicts on some of an archive's games.
#[derive(Default)]
pub struct Agreement {
    agreed: u64,
    differed: u64,
    unread: u64,
    differing_games: Vec<u64>,
}

impl Agreement {
    pub fn add(&mut self, later: Agreement) {
        self.agreed += later.agreed;
        self.differed += later.differed;
        self.unread += later.unread;
        self.differing_games.extend(later.differing_games);
        self.differing_games.truncate(LISTED_GAMES);
    }

    pub fn report(self, info: Info) -> CrossChecked {
        let Agreement { agreed, differed, unread, differing_games } = self;
        CrossChecked { info, agreed, differed, unread, differing_games }
    }
}

/// A game as the archive has it.
struct StoredGame {
    /// Where its text ends in the block's.
    end: usize,
    /// Where its moves are in `StoredGames::moves`.
    moves: Range<usize>,
    is_problem: bool,
}

/// The games of one block.
#[derive(Default)]
struct StoredGames {
    games: Vec<StoredGame>,
    /// In UCI, each followed by a space.
    moves: Vec<u8>,
}

/// Does what `Archive::block_text` does, and in the same decode cross-checks the block's games.
pub fn check_block(
    archive: &ArchiveReader,
    number: usize,
    text: &mut Vec<u8>,
) -> DecodeResult<Agreement> {
    let info = archive.sealed(number)?.head.info;
    let mut stored = StoredGames::default();
    let mut tally = Agreement::default();
    archive.block_text_with(number, text, |game, text| {
        let first_move = stored.moves.len();
        uci::write_all(game, &mut stored.moves, |out| out.push(b' '));
        stored.games.push(StoredGame {
            end: text.len(),
            moves: first_move..stored.moves.len(),
            is_problem: game.problem.is_some(),
        });
        if stored.games.len() == info.extent.games {
            tally = stored.compare(text, info.first_game + 1);
        }
    })?;
    Ok(tally)
}

impl StoredGames {
    fn compare(&self, text: &[u8], first_number: u64) -> Agreement {
        let mut tally = Agreement::default();
        let text = &*second_reader::with_line_feeds(text);
        let mut second_reader = second_reader::read_games(text);
        // The run of games since the last border that both readings have.
        let mut run_start = 0;
        let mut readings: Vec<SecondReading> = Vec::new();
        let mut read_up_to = 0;
        for (place, game) in self.games.iter().enumerate() {
            while read_up_to < game.end
                && let Some(reading) = second_reader.next()
            {
                read_up_to = reading.text.end;
                readings.push(reading);
            }
            let is_last = place + 1 == self.games.len();
            if !is_last && !text.get(game.end..read_up_to).is_some_and(is_space) {
                continue;
            }
            let run = &self.games[run_start..=place];
            let count = run.len() as u64;
            match self.agree(run, &readings, text) {
                Some(true) => tally.agreed += count,
                Some(false) => {
                    tally.differed += count;
                    tally
                        .differing_games
                        .extend((run_start..=place).map(|it| first_number + it as u64));
                }
                None => tally.unread += count,
            }
            run_start = place + 1;
            readings.clear();
        }
        tally
    }

    /// Whether both readings of a run have the same main lines. `None` if the second has failed.
    fn agree(&self, run: &[StoredGame], readings: &[SecondReading], text: &[u8]) -> Option<bool> {
        let lines = readings.iter().map(|reading| reading.main_line.as_deref());
        let mut theirs: Vec<&[Option<Move>]> = lines.collect::<Option<_>>()?;
        // pgn-reader takes prose for a game with no moves, and joins bare tags to the next game.
        theirs.retain(|line| !line.is_empty());
        let ours = run.iter().map(|game| &self.moves[game.moves.clone()]);
        let ours: Vec<&[u8]> = ours.filter(|line| !line.is_empty()).collect();
        let is_same = ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(ours, theirs)| is_same_line(ours, theirs));
        let is_understood =
            |reading: &SecondReading| second_reader::understands_all(&text[reading.text.clone()]);
        // Where both readings stopped at the same junk, nothing was confirmed.
        let is_confirmed = is_same && !run.iter().any(|game| game.is_problem);
        (is_confirmed || readings.iter().all(is_understood)).then_some(is_same)
    }
}

fn is_space(text: &[u8]) -> bool {
    text.iter().all(|byte| byte.is_ascii_whitespace() || BYTE_ORDER_MARK.contains(byte))
}

fn is_same_line(ours: &[u8], theirs: &[Option<Move>]) -> bool {
    let mut ours = ours.trim_ascii_end().split(|&byte| byte == b' ').map(UciMove::from_ascii);
    let is_next = |theirs: &Option<Move>| {
        let Some(Ok(ours)) = ours.next() else { return false };
        // Castling is the king's own step in standard chess, and its move to the rook in Chess960.
        let forms = [CastlingMode::Standard, CastlingMode::Chess960];
        forms.into_iter().any(|form| ours == theirs.map_or(UciMove::Null, |it| it.to_uci(form)))
    };
    theirs.iter().all(is_next) && ours.next().is_none()
}
