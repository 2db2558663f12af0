//! Tests of whole blocks that need the inside of the crate: each processor's code, odd values
//! under the models, and damage that the checksums would otherwise keep from the decoders.

use std::fmt::Write;

use super::block_builder::encode_text;
use crate::archive::Archive;
use p16_chess::rules::cpu::on_every_tier;
use p16_chess::rules::random::Random;
use p16_chess::rules::{Rules, Variant};
use p16_chess::word::{Layout, Word};
use p16_codec::{Column, Level, Method};
use p16_read::archive::{FinishedBlock, Grouper, Writer};

const METHODS: [(Level, Layout); 4] = [
    (Level::Store, Layout::Squares),
    (Level::Store, Layout::San),
    (Level::Fast, Layout::Squares),
    (Level::Best, Layout::Squares),
];

/// Random play in the dumps' form. One game in `odds` is of a variant, or has extreme values.
fn random_games(random: &mut Random, games: usize, odds: usize) -> String {
    let mut text = String::new();
    for _ in 0..games {
        let variant =
            if random.one_in(odds) { Variant::ALL[random.below(9)] } else { Variant::Standard };
        let start = random.start(variant);
        let is_extreme = random.one_in(odds);
        let size = |random: &mut Random| {
            if is_extreme {
                random.next() >> (37 + random.below(27))
            } else {
                180 - random.below(9) as u64
            }
        };
        for (name, value) in [
            ("Event", format!("Round {}", random.below(3))),
            ("White", format!("é{}", random.below(20))),
            ("Black", format!("player_{}", random.below(20))),
            (
                "WhiteElo",
                if random.one_in(odds) { "?".to_owned() } else { size(random).to_string() },
            ),
            ("BlackElo", size(random).to_string()),
            ("WhiteRatingDiff", format!("{:+}", size(random) as i64 - 175)),
            ("ECO", "A00".to_owned()),
            ("TimeControl", format!("{}+{}", size(random), random.below(2))),
            ("UTCTime", format!("{:02}:00:{:02}", random.below(24), random.below(60))),
            ("Variant", variant.name().to_owned()),
            ("FEN", String::from_utf8(start.fen.clone()).unwrap()),
        ] {
            if name == "Event"
                || !value.is_empty()
                    && (name == "FEN" || name == "Variant" || !random.one_in(4 * odds))
            {
                writeln!(text, "[{name} \"{value}\"]").unwrap();
            }
        }
        let plies = random.below(260);
        let has_comments = random.one_in(3);
        let mut words = random.words(&start, plies);
        let mut position = start.position().unwrap();
        words.extend((is_extreme && words.is_empty()).then_some(Word::NULL));
        text.push('\n');
        for (ply, word) in words.into_iter().enumerate() {
            if has_comments || ply % 2 == 0 {
                write!(text, "{}{} ", ply / 2 + 1, [".", "..."][ply % 2]).unwrap();
            }
            let san = position.play(word).unwrap();
            text += str::from_utf8(&san.padded()[..san.len()]).unwrap();
            if has_comments {
                let seconds = size(random) % 4_000_000;
                let eval = size(random) as i64 - 176;
                let eval = if random.one_in(9) {
                    format!("#{}", eval % 9)
                } else {
                    format!("{:.1}", eval as f64 / 10.0)
                };
                let clock = format!(
                    "{}:{:02}:{:02}{}",
                    seconds / 3600,
                    seconds / 60 % 60,
                    seconds % 60,
                    if is_extreme { ".25" } else { "" }
                );
                write!(
                    text,
                    "{} {{ [%eval {eval}] [%clk {clock}] }}",
                    ["", "", "", "?!"][random.below(4)]
                )
                .unwrap();
            }
            text.push(' ');
        }
        text += "*\n\n";
    }
    text
}

/// An archive of one block, whose columns pass through `change` before they get their checksums.
fn archive(
    text: &str,
    (level, layout): (Level, Layout),
    change: impl FnOnce(&mut [Column]),
) -> Vec<u8> {
    let block = encode_text(text.as_bytes(), Method::new(level, layout)).unwrap().remove(0);
    assert_eq!(block.encoded.problems, 0);
    let sealed = Grouper::default().place(block)().seal();
    let columns = sealed.columns().map(|(listing, bytes)| Column {
        id: listing.id.clone(),
        codec: listing.codec,
        bytes: bytes.to_vec(),
    });
    let mut columns: Vec<_> = columns.collect();
    let mut writer = Writer::new(Vec::new()).unwrap();
    change(&mut columns);
    writer.write(FinishedBlock::new(sealed.head.info, sealed.head.text_checksum, columns)).unwrap();
    writer.finish(false).unwrap().0
}

fn text_of(archive: Vec<u8>) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    Archive::from_bytes(archive).unwrap().block_text(0, &mut text).ok().map(|()| text)
}

#[test]
fn every_processor_writes_the_same_archive_and_reads_it_back() {
    let text = random_games(&mut Random::new(14), 300, 6);
    for method in METHODS {
        let bytes = on_every_tier(|| archive(&text, method, |_| {}));
        assert!(on_every_tier(|| text_of(bytes.clone())).unwrap() == text.as_bytes(), "{method:?}");
    }
}

#[test]
fn a_game_at_best_decodes_alike_whatever_was_decoded_before() {
    let text = random_games(&mut Random::new(19), 400, 1);
    let [fast, best] = [METHODS[2], METHODS[3]]
        .map(|method| Archive::from_bytes(archive(&text, method, |_| {})).unwrap());
    assert!(best.info().archive_bytes < fast.info().archive_bytes);
    for last_of_stream in (64..400).step_by(64) {
        let [best, fast] = [&best, &fast].map(|it| it.game(last_of_stream).unwrap().parsed);
        assert_eq!(best, fast);
    }
}

#[test]
fn random_play_costs_little_more_at_best_than_its_legal_moves() {
    let text = random_games(&mut Random::new(15), 150, 1000);
    let [fast, best] = [METHODS[2], METHODS[3]]
        .map(|method| Archive::from_bytes(archive(&text, method, |_| {})).unwrap().info());
    let moves = best.columns.iter().find(|(name, _)| name == "moves").unwrap().1;
    assert!(best.archive_bytes < fast.archive_bytes && 8 * moves < 5 * best.plies, "{best:?}");
}

#[test]
fn a_damaged_column_with_a_good_checksum_gives_the_right_text_or_an_error() {
    let mut random = Random::new(16);
    let texts: [String; 6] = std::array::from_fn(|_| random_games(&mut random, 4, 3));
    let mut refused = 0;
    for round in 0..1200 {
        let text = &texts[round / 4 % texts.len()];
        let damage = |columns: &mut [Column]| {
            let bytes = &mut columns[random.below(columns.len())].bytes;
            match random.below(bytes.len() + 1) {
                place if place == bytes.len() || round % 5 == 0 => {
                    bytes.resize(random.below(place + 9), 0xFF)
                }
                place => bytes[place] ^= 1 << random.below(8),
            }
        };
        match text_of(archive(text, METHODS[round % 4], damage)) {
            Some(back) => assert!(back == text.as_bytes()),
            None => refused += 1,
        }
    }
    assert!(refused > 600);
}

#[test]
fn an_unknown_model_is_refused_by_its_id() {
    let refusal = Method::from_bytes([3, 9]).unwrap_err().to_string();
    assert!(refusal.contains("model 9") && refusal.contains("a newer one is needed"), "{refusal}");
}
