//! The guards of the frozen codec.
//!
//! Any bytes decode to some symbols, and a change in one weight changes all symbols after it. So a
//! digest of what seeded bytes decode to pins a model, with everything that it calls, on far more
//! input than the golden archives have. Those digests never change.

use std::path::Path;

use twox_hash::XxHash3_128;

use super::annotations::clocks::{self, Control, Setting};
use super::annotations::{GameContext, evals, marks};
use super::coder::RangeDecoder;
use super::moves::{MoveModel, MoveStats};
use super::tags::{guess, people};
use super::{mixer, openings, spelling, tables};
use crate::id::name_code;
use crate::offsets::Offsets;
use crate::tags::{OpeningTag, SIDES, Shape, TagTable};
use p16_chess::game::{Clock, Mark, PackedEval, ParsedGame, Score};
use p16_chess::rules::cpu::on_every_tier;
use p16_chess::rules::random::Random;
use p16_chess::rules::{Start, Variant};
use p16_chess::word::{Outcome, Word};

fn noise(random: &mut Random, len: usize) -> Vec<u8> {
    (0..len).map(|_| random.next() as u8).collect()
}

/// The game that random bytes decode to, up to where it has no legal move.
fn decode_game(
    model: &mut MoveModel,
    random: &mut Random,
    start: Start,
) -> (ParsedGame, Vec<MoveStats>) {
    let outcome = Outcome::ALL[random.below(4)];
    let mut words = vec![Word::NULL; 1 + random.below(140)];
    let mut stats = Vec::new();
    model.restart();
    model.code(
        &mut RangeDecoder::new(&noise(random, 300)),
        &start,
        outcome,
        &mut words,
        &mut stats,
    );
    words.truncate(stats.len());
    (ParsedGame { start, outcome, words, ..ParsedGame::default() }, stats)
}

/// Games of standard chess that look like people's.
pub fn plausible_games(count: usize) -> Vec<ParsedGame> {
    let mut model = tables::moves();
    let mut random = Random::new(30);
    (0..count).map(|_| decode_game(&mut model, &mut random, Start::default()).0).collect()
}

/// Checks the digest of the numbers that `decode` lists, on every tier.
#[track_caller]
fn assert_frozen(expected: u128, decode: impl Fn(&mut Random, &mut Vec<u64>)) {
    let digest = on_every_tier(|| {
        let mut record = Vec::new();
        decode(&mut Random::new(31), &mut record);
        assert!(record.len() > 10_000);
        let bytes: Vec<u8> = record.into_iter().flat_map(u64::to_le_bytes).collect();
        XxHash3_128::oneshot(&bytes)
    });
    assert!(
        digest == expected,
        "best-1 has changed, and old archives would be misread: {digest:#x}"
    );
}

#[test]
fn moves_decode_as_released_in_every_variant() {
    assert_frozen(0x15f53a24aabb878c2a65b4750a6dd155, |random, record| {
        let mut model = tables::moves();
        for round in 0..1500 {
            let variant = Variant::ALL[round / 3 % 9];
            let start = match round % 3 {
                0 => Start::default(),
                1 => random.start(variant),
                _ => Start { variant, fen: random.fen() },
            };
            let (game, _) = decode_game(&mut model, random, start);
            record.extend(game.words.iter().map(|word| u64::from(word.bits())));
            for tag in
                [OpeningTag::Eco, OpeningTag::Opening].into_iter().filter(|_| game.start.is_usual())
            {
                record.extend(
                    openings::guesses(tag, &game.words).concat().into_iter().map(u64::from),
                );
            }
        }
    });
}

#[test]
fn clocks_evaluations_and_marks_decode_as_released() {
    const CONTROLS: [&[u8]; 8] =
        [b"60+0", b"180+2", b"600", b"5400+30", b"-", b" 60+1", b"0.5+1", b"40/7200"];
    const ENDINGS: [&[u8]; 4] = [b"Normal", b"Time forfeit", b"White won on time", b"time forfeit"];
    assert_frozen(0xdd2111edf68c9faf0cd26412bce4ed85, |random, record| {
        let mut model = tables::moves();
        for _ in 0..300 {
            let (game, stats) = decode_game(&mut model, random, Start::default());
            let context = GameContext { move_stats: &stats, outcome: game.outcome };
            let bytes = noise(random, 600);
            let setting = Setting {
                control: Control::of_tag(CONTROLS[random.below(CONTROLS.len())]),
                parts: 10u32.pow(random.below(4) as u32),
                is_timeout: clocks::is_timeout(ENDINGS[random.below(ENDINGS.len())]),
            };
            let mut clocks = vec![Clock::NONE; stats.len()];
            clocks::code(
                &mut tables::clocks(RangeDecoder::new(&bytes)),
                setting,
                context,
                &mut clocks,
            );
            record.extend(clocks.iter().map(|clock| clock.millis().map_or(u64::MAX, u64::from)));
            let mut evals = vec![PackedEval::NONE; stats.len()];
            evals::code(&mut tables::evals(RangeDecoder::new(&bytes)), context, &mut evals);
            record.extend(evals.iter().flat_map(|eval| match eval.get() {
                None => [0, 0],
                Some(Score::Centipawns(number)) => [1, number as u64],
                Some(Score::Mate(moves)) => [2, moves as u64],
            }));
            let mut marks = vec![Mark::NONE; stats.len()];
            marks::code(&mut tables::marks(RangeDecoder::new(&bytes)), context, &evals, &mut marks);
            record.extend(marks.iter().map(|mark| u64::from(mark.byte())));
        }
    });
}

#[test]
fn tags_names_and_runs_decode_as_released() {
    const GAMES: usize = 50;
    /// Each after those that it is coded from.
    const OTHER_TAGS: [&str; 14] = [
        "TimeControl",
        "Event",
        "Round",
        "Termination",
        "Site",
        "UTCDate",
        "Date",
        "UTCTime",
        "Opening",
        "ECO",
        "WhiteTitle",
        "BlackTitle",
        "PlyCount",
        "Result",
    ];
    assert_frozen(0x230c26f7d516ac79b213eb15a47f99a9, |random, record| {
        for _ in 0..60 {
            let mut table = TagTable { shape_of: vec![0; GAMES], ..TagTable::default() };
            let names =
                OTHER_TAGS.map(str::as_bytes).into_iter().chain(SIDES).chain(people::RATINGS);
            let shape: Vec<u8> = names.filter_map(name_code).chain([0]).collect();
            table.shapes.push(Shape::from_bytes(&shape, &mut table.columns).unwrap());
            let mut offsets = Offsets::default();
            for _ in 0..GAMES {
                let words = vec![Word::NULL; random.below(99)];
                offsets.push(&ParsedGame {
                    words,
                    outcome: Outcome::ALL[random.below(4)],
                    ..ParsedGame::default()
                });
            }
            let mut cells = Default::default();
            people::code_players(RangeDecoder::new(&noise(random, 999)), &table, &mut cells);
            table.set_cells(SIDES, cells);
            for place in 0..OTHER_TAGS.len() {
                let mut cells = Vec::new();
                guess::code(
                    RangeDecoder::new(&noise(random, 999)),
                    &table,
                    place,
                    &offsets,
                    &mut cells,
                );
                table.columns[place].cells = cells;
            }
            let mut cells = Default::default();
            people::code_ratings(
                RangeDecoder::new(&noise(random, 999)),
                &table,
                &offsets,
                &mut cells,
            );
            table.set_cells(people::RATINGS, cells);
            record.extend(
                table.columns.iter().flat_map(|column| &column.cells).map(|cell| cell.bits()),
            );

            let bytes = noise(random, 999);
            let mut coder = RangeDecoder::new(&bytes);
            let mut text = Vec::new();
            for _ in 0..GAMES {
                spelling::code(&mut coder, b"", 40, &mut text);
                record.extend(text.iter().copied().map(u64::from));
            }
            let mut run = vec![0; 1 + random.below(999)];
            (mixer::BYTE_MODEL.decode)(&bytes, &mut run);
            record.extend(run.into_iter().map(u64::from));
        }
    });
}

/// Appends the code of a folder without comments, imports, tests, commas and white space.
fn append_code(folder: &Path, code: &mut String) {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            append_code(&path, code);
        } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
            let source = std::fs::read_to_string(path).unwrap();
            let mut is_import = false;
            for line in source.lines().take_while(|&line| line != "mod tests {") {
                is_import |= line.starts_with("use ");
                if !is_import && !line.trim_start().starts_with("//") {
                    code.extend(
                        line.chars().filter(|&letter| !letter.is_whitespace() && letter != ','),
                    );
                }
                is_import &= !line.ends_with(';');
            }
        }
    }
}

/// No input reaches every branch, so an edit must also be deliberate.
#[test]
fn the_source_is_sealed() {
    let mut code = String::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/best1");
    append_code(&folder, &mut code);
    let digest = format!("{:032x}", XxHash3_128::oneshot(code.as_bytes()));
    assert!(
        digest == std::fs::read_to_string(folder.join("SEAL")).unwrap().trim(),
        "The code of best-1 was edited, and it is frozen: a better model needs a new folder and id. \
         If the edit is a rename or a speed-up that changes no stream, and every other test passes \
         with its digests untouched, write {digest} into crates/codec/src/best1/SEAL."
    );
}
