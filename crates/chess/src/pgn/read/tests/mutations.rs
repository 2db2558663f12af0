//! Sound games, spoilt at random, and real ones: the readers must agree with each other, and
//! with pgn-reader and shakmaty.

use std::ops::ControlFlow;
use std::path::Path;

use pgn_reader::{RawTag, SanPlus, Visitor};
use shakmaty::Position;
use shakmaty::variant::VariantPosition;

use super::styles::{Model, Style, write};
use super::{Reader, check, games};
use crate::game::ParsedGame;
use crate::pgn::read::quick::Tokenizer;
use crate::rules::random::Random;
use crate::rules::{Rules, Start, Variant, VariantRules};

/// Replays a game as pgn-reader reads it, and gives each position up to any illegal move.
struct Oracle;

impl Visitor for Oracle {
    type Tags = Start;
    type Movetext = Vec<VariantPosition>;
    type Output = (Vec<VariantPosition>, bool);

    fn begin_tags(&mut self) -> ControlFlow<Self::Output, Start> {
        ControlFlow::Continue(Start::default())
    }

    fn tag(&mut self, start: &mut Start, name: &[u8], value: RawTag) -> ControlFlow<Self::Output> {
        match &name.to_ascii_lowercase()[..] {
            b"fen" => start.fen = value.0.trim_ascii().to_vec(),
            b"variant" => start.variant = Variant::from_name(value.0),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, start: Start) -> ControlFlow<Self::Output, Self::Movetext> {
        match VariantRules::new(&start) {
            Some(rules) => ControlFlow::Continue(vec![rules.position().clone()]),
            None => ControlFlow::Break((Vec::new(), false)),
        }
    }

    fn san(&mut self, line: &mut Self::Movetext, san: SanPlus) -> ControlFlow<Self::Output> {
        let last = line.last().unwrap().clone();
        match san.san.to_move(&last).ok().and_then(|m| last.play(m).ok()) {
            Some(next) => line.push(next),
            None => return ControlFlow::Break((std::mem::take(line), false)),
        }
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, line: Self::Movetext) -> Self::Output {
        (line, true)
    }
}

#[track_caller]
fn oracle_agrees(text: &[u8], game: &ParsedGame) {
    let mut reader = pgn_reader::Reader::new(text);
    let (line, is_sound) = reader.read_game(&mut Oracle).unwrap().unwrap();
    let shown = text.escape_ascii();
    let plies = line.len().saturating_sub(1);
    assert_eq!((game.problem.is_none(), game.words.len()), (is_sound, plies), "{shown}");
    let Some(mut rules) = VariantRules::new(&game.start) else { return };
    for (&word, position) in game.words.iter().zip(&line[1..]) {
        rules.play(word);
        assert!(rules.position().board() == position.board(), "{shown}");
    }
}

fn dump_text(random: &mut Random) -> Vec<u8> {
    let variant = Variant::ALL[if random.one_in(4) { random.below(9) } else { 0 }];
    write(&Model::new(random, variant), Style::default(), random).into_bytes()
}

#[test]
fn the_lichess_reader_never_accepts_an_illegal_move() {
    let mut random = Random::new(4);
    let mut game = ParsedGame::default();
    let mut accepted = 0;
    for _ in 0..300 {
        let sound = dump_text(&mut random);
        assert_eq!(check::readers_agree(&sound), 1, "{}", sound.escape_ascii());
        let body = memchr::memmem::find(&sound, b"\n\n").unwrap() + 2;
        for _ in 0..100 {
            // Nothing after the spoilt move may be what gives it away.
            let ends = memchr::memchr_iter(b' ', &sound).filter(|&at| at > body);
            let Some(&end) = random.pick(&ends.collect::<Vec<_>>()) else { continue };
            let mut text = sound[..end].to_vec();
            let at = end - 1 - random.below(5).min(end - 1 - body);
            let letter = random.below(27);
            let letter = b"abcdefgh12345678NBRQKx+#=O-"[letter];
            match random.below(4) {
                0 => text.insert(at, letter),
                1 => _ = text.remove(at),
                _ => text[at] = letter,
            }
            text.extend(&sound[memchr::memrchr(b' ', &sound).unwrap()..]);
            if check::read_tokenized(&mut Tokenizer::default(), &text, &mut game).is_some() {
                check::readers_agree(&text);
                oracle_agrees(&text, &game);
                accepted += 1;
            }
        }
    }
    assert!((500..15_000).contains(&accepted), "{accepted}");
}

#[test]
fn any_text_splits_alike_and_comes_back() {
    let seeds = include_bytes!("../../../../../../tests/fuzz/seeds.pgn");
    let mut random = Random::new(5);
    let mut read = 0;
    for _ in 0..20_000 {
        let mut text = Vec::new();
        for _ in 0..random.below(12) {
            let start = random.below(seeds.len());
            let len = 1 << random.below(8);
            text.extend(seeds.iter().skip(start).take(len));
            match random.below(6) {
                0 => text.push(random.next() as u8),
                1 => text.extend(random.pick(b"\0\x01\r\n{}()[]\";% ")),
                2 => text.extend(b"\n\n[Event \"x\"]\n"),
                _ => {}
            }
        }
        read += games(text).len();
    }
    assert!(read > 20_000);
}

#[test]
#[ignore = "needs the real games in P16_REAL_GAMES"]
fn the_readers_agree_with_pgn_reader_on_all_real_games() {
    let corpus = Path::new(&std::env::var_os("P16_REAL_GAMES").unwrap()).join("corpus");
    let mut count = 0;
    for file in ["test", "train", "other"].iter().flat_map(|it| corpus.join(it).read_dir().unwrap())
    {
        let path = file.unwrap().path();
        let text = zstd::decode_all(&std::fs::read(&path).unwrap()[..]).unwrap();
        let on_fast_path = check::readers_agree(&text);
        let before = count;
        let name = path.file_name().unwrap().to_str().unwrap();
        let mut reader = Reader::new(&text);
        let mut game = ParsedGame::default();
        while let Some(place) = reader.read(&mut game).unwrap() {
            // pgn-reader takes UCI for the moves of pawns.
            match name.contains("uci") {
                true => assert_eq!(game.problem, None),
                false => oracle_agrees(&text[place.start..place.end], &game),
            }
            count += 1;
        }
        let others = count - before - on_fast_path;
        assert!(!name.starts_with("dump") || others <= 1 + on_fast_path / 1000, "{name}: {others}");
    }
    assert!(count > 500_000);
}
