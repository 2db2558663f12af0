//! Seeded random games of every variant, rich in what a search could get wrong:
//! transpositions, promotions, en passant, lost castling rights, odd starts and odd tags.

use std::fmt::Write;

use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::variant::{Variant, VariantPosition};
use shakmaty::{CastlingMode, Move, Position, Role};

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 += 1;
        (twox_hash::XxHash3_128::oneshot(&self.0.to_le_bytes()) % bound as u128) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

const STARTS: [(&str, &str); 16] = [
    ("", ""),
    ("", ""),
    ("", ""),
    ("Standard", ""),
    ("From Position", "r3k2r/1P1p2P1/8/2P5/5p2/8/1p2P1p1/R3K2R b KQkq - 0 1"),
    ("From Position", "8/8/8/8/k2Pp2Q/8/8/3K4 b - d3 0 1"),
    ("", "4k3/PPP5/8/3pP3/8/8/5ppp/3K4 w - d6 0 9"),
    ("Chess960", "rkrbbnnq/pppppppp/8/8/8/8/PPPPPPPP/RKRBBNNQ w KQkq - 0 1"),
    ("Chess960", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"),
    ("Crazyhouse", ""),
    ("Antichess", ""),
    ("Atomic", ""),
    ("Horde", ""),
    ("King of the Hill", ""),
    ("Racing Kings", ""),
    ("Three-check", ""),
];

pub fn start(variant: &str, fen: &str) -> VariantPosition {
    let rules = match variant {
        "" | "Standard" | "From Position" | "Chess960" => Variant::Chess,
        "King of the Hill" => Variant::KingOfTheHill,
        "Racing Kings" => Variant::RacingKings,
        "Three-check" => Variant::ThreeCheck,
        name => Variant::from_uci(&name.to_lowercase()).unwrap(),
    };
    if fen.is_empty() {
        return VariantPosition::new(rules);
    }
    let mode = CastlingMode::from_chess960(variant == "Chess960");
    VariantPosition::from_setup(rules, fen.parse::<Fen>().unwrap().into_setup(), mode).unwrap()
}

fn choose(random: &mut Random, position: &VariantPosition, ply: usize) -> Option<Move> {
    const BOOK: [&str; 16] = [
        "g1f3", "f3g1", "h1g1", "g1h1", "e2e4", "e4e5", "f1e2", "g8f6", "f6g8", "h8g8", "g8h8",
        "d7d5", "d7d6", "d6d5", "e7e6", "f8e7",
    ];
    let legal = position.legal_moves();
    let is_liked = |m: &&Move| match ply {
        _ if m.is_castle() || m.is_en_passant() => true,
        ..8 => BOOK.contains(&&*m.to_uci(CastlingMode::Standard).to_string()),
        _ => m.is_capture() || m.role() == Role::Pawn,
    };
    let liked: Vec<Move> = legal.iter().filter(is_liked).copied().collect();
    let moves = if liked.is_empty() || random.below(8) == 0 { &legal[..] } else { &liked };
    (!moves.is_empty()).then(|| *random.pick(moves))
}

/// The games of one `part` have dates, ratings and some players that other parts lack.
pub fn games(part: usize, count: usize) -> String {
    let (mut random, mut text) = (Random((part as u64) << 32), String::new());
    for number in 0..count {
        let (variant, fen) = *random.pick(&STARTS);
        let result = *random.pick(&["1-0", "0-1", "1/2-1/2", "*"]);
        let mut tags = vec![
            ("Event", "Test".to_owned()),
            ("Site", format!("https://lichess.org/p{part}x{number:05}")),
        ];
        let mut add = |name, values: &[&str]| tags.push((name, random.pick(values).to_string()));
        let (local, rating) =
            (format!("Local{part}"), (1000 + 300 * part + number % 400).to_string());
        let date = format!("202{part}.{:02}.{:02}", number % 12 + 1, number % 28 + 1);
        for name in ["White", "Black"] {
            add(name, &["Ann", "ann", "Anne", "B", "Émile", "O\\\"Neil", &local, ""]);
        }
        for name in ["WhiteElo", "BlackElo"] {
            add(name, &[&rating, &rating, "1500", "01500", "?", "0", ""]);
        }
        add("Result", &[result]);
        add("Date", &["2019.05.05", "????.??.??", ""]);
        add("UTCDate", &[&date, &date, ""]);
        add("WhiteTitle", &["", "", "BOT", "GM"]);
        add("BlackTitle", &["", "", "BOT"]);
        // Only variants lack these tags, since the moves of a chess game would stand in for them.
        let is_chess = ["", "Standard", "From Position"].contains(&variant);
        let absent = if is_chess { ["A00", "A00"] } else { ["?", ""] };
        add("ECO", &[&["A00", "B20", "B29", "B99", "E99"][..], &absent].concat());
        add("Opening", &[&["Sicilian Defense: Najdorf", "Grünfeld Defense"][..], &absent].concat());
        add("TimeControl", &["15+0", "60+2", "60+3", "480+0", "1800+0", "-", "?", ""]);
        add("Variant", &[variant]);
        add("FEN", &[fen]);
        for (name, value) in tags.iter().filter(|tag| !tag.1.is_empty()) {
            writeln!(text, "[{name} \"{value}\"]").unwrap();
        }
        text.push('\n');
        let mut position = start(variant, fen);
        let note = *random.pick(&["", "", "{ [%clk 0:01:00] } ", "{ [%eval 0.2] } "]);
        let longest = *random.pick(&[3, 30, 200]);
        for ply in 0..random.below(longest) {
            let Some(m) = choose(&mut random, &position, ply) else { break };
            let dots = position.turn().fold_wb(".", "...");
            write!(text, "{}{dots} ", position.fullmoves()).unwrap();
            write!(text, "{} {note}", SanPlus::from_move_and_play_unchecked(&mut position, m))
                .unwrap();
        }
        let flaw = if random.below(25) == 0 { "Ka1xh8 " } else { "" };
        writeln!(text, "{flaw}{result}\n").unwrap();
    }
    text
}
