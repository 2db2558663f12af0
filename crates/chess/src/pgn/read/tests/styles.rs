//! Games of every variant, written in random styles by a writer of the test's own, read back
//! as the same games.

use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Color, Move, Position};

use super::games;
use crate::game::Clock;
use crate::rules::random::Random;
use crate::rules::{Rules, Start, Variant, VariantRules};
use crate::word::{Outcome, Word};

pub struct Model {
    pub start: Start,
    pub words: Vec<Word>,
    pub clocks: Vec<Clock>,
    pub outcome: Outcome,
}

impl Model {
    pub fn new(random: &mut Random, variant: Variant) -> Model {
        let start = random.start(variant);
        let plies = random.below(140);
        let words = random.words(&start, plies);
        let has_clocks = random.one_in(2);
        let clocks = words.iter().filter(|_| has_clocks);
        let clocks = clocks.map(|_| Clock::from_millis(1000 * random.below(4000) as u64)).collect();
        Model { start, words, clocks, outcome: Outcome::ALL[random.below(4)] }
    }
}

/// The default is the style of the Lichess dumps.
#[derive(Clone, Copy, Default)]
pub struct Style {
    numbers: usize,
    notation: usize,
    width: usize,
    line_end: usize,
    has_notes: bool,
}

fn move_text(m: Move, rules: &VariantRules, notation: usize) -> String {
    let san = SanPlus::from_move(rules.position().clone(), m).to_string();
    let san = if san.starts_with('@') { format!("P{san}") } else { san };
    match (notation, m) {
        (1, _) => m.to_uci(CastlingMode::Chess960).to_string(),
        (2, _) => san.replace('O', "0").replace(['x', '=', '+', '#'], ""),
        (3, Move::Normal { role, from, to, capture, promotion }) => {
            let promotion = promotion.map(|role| role.upper_char().to_string()).unwrap_or_default();
            let sign = if capture.is_some() { 'x' } else { '-' };
            format!("{}{from}{sign}{to}{promotion}", role.upper_char())
        }
        _ => san,
    }
}

pub fn write(model: &Model, style: Style, random: &mut Random) -> String {
    let mut text = format!("[Event \"a\"]\n[Result \"{}\"]\n", model.outcome.as_str());
    if !model.start.fen.is_empty() {
        text += &format!("[FEN \"{}\"]\n", model.start.fen.escape_ascii());
    }
    if model.start.variant != Variant::Standard {
        text += &format!("[Variant \"{}\"]\n", model.start.variant.name());
    }
    let mut rules = VariantRules::new(&model.start).unwrap();
    let mut line = String::new();
    for (ply, &word) in model.words.iter().enumerate() {
        let number = ply / 2 + 1;
        let noted = line.ends_with("} ");
        line += &match (style.numbers, rules.position().turn()) {
            (0 | 3, Color::White) => format!("{number}. "),
            (0, Color::Black) if noted => format!("{number}... "),
            (1, Color::White) => format!("{number}."),
            (2, Color::White) => format!("{number} "),
            (3, Color::Black) => format!("{number}. ... "),
            _ => String::new(),
        };
        line += &move_text(rules.legal_move(word).unwrap(), &rules, style.notation);
        rules.play(word);
        if style.has_notes && random.one_in(5) {
            let notes = ["!", "?!", " $14", " {1-0 é}", " (1. e4 (1. d4 {)}) e5)", "{}", " +-"];
            line += *random.pick(&notes).unwrap();
        }
        if let Some(left) = model.clocks.get(ply).and_then(|clock| clock.duration()) {
            let left = left.as_secs();
            let pad = if style.numbers == 0 { " " } else { "" };
            let clock = format!("{}:{:02}:{:02}", left / 3600, left / 60 % 60, left % 60);
            line += &format!(" {{{pad}[%clk {clock}]{pad}}}");
        }
        line.push(' ');
    }
    line += model.outcome.as_str();
    let mut column = 0;
    for word in line.split(' ') {
        let breaks = column == 0 || style.width > 0 && column + word.len() > style.width;
        text += &format!("{}{word}", if breaks { '\n' } else { ' ' });
        column = word.len() + 1 + if breaks { 0 } else { column };
    }
    (text + "\n\n").replace('\n', ["\n", "\r\n", "\r", " \n"][style.line_end])
}

#[test]
fn games_of_all_variants_read_back_from_any_style() {
    let mut random = Random::new(3);
    for round in 0..900 {
        let models = [round % 9, 0].map(|variant| Model::new(&mut random, Variant::ALL[variant]));
        let text = models.iter().map(|model| {
            let style = Style {
                numbers: random.below(5),
                notation: random.below(4),
                width: [0, 1, 60, 80, 300][random.below(5)],
                line_end: random.below(4),
                has_notes: random.one_in(2),
            };
            write(model, style, &mut random)
        });
        let text: String = text.collect();
        let games = games(&text);
        assert_eq!(games.len(), models.len(), "{text}");
        for (game, model) in games.iter().zip(&models) {
            assert_eq!(
                (&game.problem, &game.start, &game.words, &game.clocks, game.outcome),
                (&None, &model.start, &model.words, &model.clocks, model.outcome),
                "{text}"
            );
        }
    }
}
