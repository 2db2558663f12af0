//! Seeded games with notes of many forms come back from the columns, in any order.

use std::fmt::Write;

use super::check::{self, round_trip};
use crate::Level;
use crate::best1::tests::plausible_games;
use p16_chess::game::style::{Edit, PlyPart};
use p16_chess::game::{Clock, ParsedGame};
use p16_chess::rules::random::Random;
use p16_chess::rules::{AnyPosition, Rules, Variant, VariantRules};
use p16_chess::word::Word;

/// Up to `most` random moves, numbered or not, and the moves from the start up to the last.
fn line(
    random: &mut Random,
    game: &ParsedGame,
    before: &[Word],
    most: usize,
) -> (String, Vec<Word>) {
    let mut rules = VariantRules::new(&game.start).unwrap();
    let first = AnyPosition::Variant(rules.clone()).plies_before() as usize + before.len();
    before.iter().for_each(|&word| _ = rules.play(word));
    let (mut text, mut words, is_numbered) = (String::new(), before.to_vec(), random.one_in(2));
    for ply in first..first + 1 + random.below(most) {
        let Some(&word) = random.pick(&rules.legal_words()) else { break };
        if is_numbered && (ply % 2 == 0 || ply == first) {
            write!(text, "{}{} ", ply / 2 + 1, [".", "..."][ply % 2]).unwrap();
        }
        write!(text, "{} ", rules.play(word).unwrap()).unwrap();
        words.push(word);
    }
    words.pop();
    (text.trim_end().to_owned(), words)
}

fn annotate(game: &mut ParsedGame, mut note: impl FnMut(&ParsedGame, usize) -> String) {
    for ply in 0..game.words.len() {
        let text = note(game, ply);
        game.edits.push(Edit { ply, piece: PlyPart::Note, text: text.as_bytes() });
    }
}

#[test]
fn lines_of_every_variant_come_back_at_any_depth_and_leave_no_text() {
    let mut random = Random::new(42);
    let mut games = Vec::new();
    for round in 0..36 {
        let start = random.start(Variant::ALL[round % 9]);
        let mut game = ParsedGame { words: random.words(&start, 30), start, ..Default::default() };
        annotate(&mut game, |game, ply| {
            let (engine, _) = line(&mut random, game, &game.words[..=ply], 12);
            let (outer, before_last) = line(&mut random, game, &game.words[..ply], 5);
            let (inner, _) = line(&mut random, game, &before_last, 5);
            format!(" {{pv={engine}, n={}}} ({outer} ({inner}))", random.below(5000))
        });
        games.push(game);
    }
    let text_bytes: usize = games.iter().map(|game| game.edits.texts().len()).sum();
    for level in [Level::Fast, Level::Best] {
        let (_, template_bytes) = round_trip(&games, level);
        assert!(template_bytes * 8 < text_bytes, "{template_bytes} of {text_bytes}");
    }
}

#[test]
fn any_text_comes_back() {
    let words: Vec<&str> = "e4|e5|Nf3|O-O|OO|e2e4|Ng1-f3|Ng1f3|--|1.|1...|2. | | | |(|)|{|}|+|-|#|0|00|7|12|:59|:60|.|.5|\
        99999999999999999999|=|,|\0|\u{1}|é"
        .split('|')
        .collect();
    let mut random = Random::new(43);
    let mut games = plausible_games(400);
    for game in &mut games {
        game.words.truncate(random.below(8));
        annotate(game, |_, _| {
            (0..random.below(14)).map(|_| *random.pick(&words).unwrap()).collect()
        });
    }
    round_trip(&games, Level::Fast);
    round_trip(&games, Level::Best);
}

#[test]
fn a_number_that_follows_from_others_costs_almost_nothing() {
    let size = |note: fn(u64, u64, u64) -> String| {
        let (mut random, mut games) = (Random::new(44), plausible_games(60));
        for game in &mut games {
            let mut left = [9_000_000; 2];
            let used: Vec<u64> = game.words.iter().map(|_| random.below(600) as u64).collect();
            for (ply, used) in used.iter().enumerate() {
                left[ply % 2] = left[ply % 2] + 2000 - 100 * used;
                game.clocks.push(Clock::from_millis(left[ply % 2]));
            }
            annotate(game, |game, ply| {
                let other = random.below(30_000) as u64;
                note(used[ply], game.clocks[ply].millis().unwrap().into(), other)
            });
        }
        let plies: usize = games.iter().map(|game| game.words.len()).sum();
        8.0 * round_trip(&games, Level::Fast).0[0].bytes.len() as f64 / plies as f64
    };
    let random_bits = size(|_, _, other| format!("{{s={other}}}"));
    assert!(random_bits > 14.0);
    let bits = [
        size(|used, _, _| format!("{{[%timestamp {used}]}}")),
        size(|used, _, _| format!("{{[%emt 0:00:{:02}.{}]}}", used / 10, used % 10)),
        size(|used, left, _| format!("{{mt={}, tl={left}}}", 100 * used)) / 2.0,
        size(|used, _, other| format!("{{t={used} s={other} n={}}}", used * other)) - random_bits,
    ];
    assert!(bits.iter().all(|&bits| bits < 2.0), "{bits:?} bits a ply");
}

#[test]
fn no_damage_to_the_columns_makes_the_decoder_panic() {
    let mut random = Random::new(45);
    let mut game = plausible_games(1).remove(0);
    game.words.truncate(6);
    annotate(&mut game, |game, ply| {
        let (moves, _) = line(&mut random, game, &game.words[..ply], 6);
        format!(" {{+0.{}/9 1:02 {moves}}} ({moves})", random.below(99))
    });
    let mut refused = 0;
    for level in [Level::Fast, Level::Best] {
        let (columns, _) = round_trip(std::slice::from_ref(&game), level);
        for _ in 0..4000 {
            let mut damaged = [0, 1].map(|column| columns[column].bytes.clone());
            let bytes = &mut damaged[random.below(2)];
            let at = random.below(bytes.len());
            bytes[at] = random.next() as u8 >> random.below(8);
            refused +=
                usize::from(check::decode(&[&game], level, &damaged[0], &damaged[1]).is_err());
        }
    }
    assert!((1000..7000).contains(&refused), "{refused}");
}
