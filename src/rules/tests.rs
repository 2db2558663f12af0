//! Holds the five implementations of the rules against each other on seeded games, and pins what
//! the format takes from shakmaty.

use shakmaty::san::SanPlus;
use twox_hash::XxHash3_128;

use super::cpu::tests::on_every_tier;
use super::lanes::{self, Kernel, LANES, Positions, Vector};
use super::random::Random;
use super::{
    AttackMap, Board, LegalMoves, RankKey, Rules, San, Standard, Start, Variant, VariantRules,
};
use crate::word::{Bitboard, Color, Role, Word};

/// The legal moves, by asking `Standard` about each square.
fn words_by_square(position: &Standard) -> Vec<Word> {
    let mut words: Vec<Word> =
        [false, true].iter().filter_map(|&long| position.castling(long)).collect();
    for to in Bitboard::FULL.squares() {
        for from in position.origins(Bitboard::FULL, to).squares() {
            // A knight's promotion has the same word as a plain move.
            let roles = if position.board().is_promotion(from, to) { 1..5 } else { 1..2 };
            words.extend(Role::ALL[roles].iter().map(|&role| Word::promotion(from, to, role)));
        }
    }
    words.sort();
    words
}

fn placement(board: &Board) -> ([Bitboard; 6], Bitboard, Color) {
    (Role::ALL.map(|role| board.role(role)), board.us(), board.turn())
}

#[test]
fn standard_and_the_move_lists_allow_and_name_what_shakmaty_does() {
    let mut random = Random::new(1);
    let mut shortcuts = 0;
    for _ in 0..300 {
        let mut standard = Standard::START;
        let mut authority = VariantRules::new(&Start::default()).unwrap();
        for _ in 0..200 {
            let legal = authority.legal_words();
            assert_eq!(words_by_square(&standard), legal);
            assert_eq!(LegalMoves::words(&standard), legal);
            for &word in &legal {
                let san = authority.clone().play(word).unwrap();
                assert_eq!({ standard }.play(word), Some(san));
                if let Some(played) = { standard }.play_written(san) {
                    assert_eq!(
                        played,
                        (word, san, RankKey::play(&mut { *standard.board() }, word))
                    );
                    shortcuts += 1;
                }
            }
            let Some(&word) = random.pick(&legal) else { break };
            standard.play(word);
            authority.play(word);
        }
    }
    assert!(shortcuts > 100_000);
}

#[test]
fn the_attack_map_agrees_with_the_attackers_of_each_square() {
    let mut random = Random::new(11);
    let mut map = AttackMap::EMPTY;
    for _ in 0..40 {
        let mut board = Board::START;
        for word in random.words(&Start::default(), 150) {
            board.play(word);
            map.update(&board);
            let side = board.turn();
            let without_king = board.occupied() & !board.king(side).bit();
            for (attacks, side, occupied) in
                [(map.ours, side, board.occupied()), (map.theirs, side.other(), without_king)]
            {
                let sets = [
                    attacks.by_pawn,
                    attacks.up_to_minor,
                    attacks.up_to_rook,
                    attacks.up_to_queen,
                    attacks.all,
                ];
                for square in Bitboard::FULL.squares() {
                    let attackers = board.attackers(square, side, occupied);
                    let cheapest =
                        Role::ALL.into_iter().find(|&role| board.role(role).intersects(attackers));
                    let expected = [Role::Pawn, Role::Bishop, Role::Rook, Role::Queen, Role::King]
                        .map(|limit| cheapest.is_some_and(|role| role <= limit));
                    assert_eq!(sets.map(|set| set.contains(square)), expected);
                    assert_eq!(attacks.twice.contains(square), attackers.count() > 1);
                }
            }
        }
    }
}

/// Plays the same line in every lane, and then one move of `last` in each.
struct LastMoves<'a> {
    line: &'a [Word],
    last: [Word; LANES],
    /// By lane, what it makes of its last move if it settles that.
    results: &'a mut [Option<(Word, RankKey, San)>; LANES],
}

impl Kernel for LastMoves<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let mut positions = Positions::<V>::start();
        let mut board = Board::START;
        for ply in 0..=self.line.len() {
            let words = self.line.get(ply).map_or(self.last, |&word| [word; LANES]);
            let side = board.turn();
            let is_castling = |word: Word| {
                board.role(Role::King).contains(word.from())
                    && word.from().file().abs_diff(word.to().file()) == 2
            };
            let castles = V::load(words.map(|word| is_castling(word).into()));
            let is_long = V::load(words.map(|word| (word.to() < word.from()).into()));
            let to = V::load(words.map(|word| word.to().index() as u64));
            let target = positions.target(side, to, castles, is_long);
            let from = target.reachers & V::load(words.map(|word| word.from().bit().0));
            let played = positions.play(side, target, from);
            if ply < self.line.len() {
                board.play(words[0]);
                continue;
            }
            for lane in (0..LANES).filter(|&lane| played.unsettled.store()[lane] == 0) {
                let mut san = San::from_bits(played.san.store()[lane]);
                if positions.is_mated(side.other(), lane) {
                    san.make_mate();
                }
                let key = RankKey {
                    target: played.key.store()[lane] as u16,
                    place: played.place.store()[lane] as u16,
                };
                self.results[lane] =
                    Some((Word::from_bits(played.word.store()[lane] as u16), key, san));
            }
        }
    }
}

#[test]
fn lanes_settle_most_legal_moves_as_standard_does_and_no_illegal_one() {
    let (legal_moves, settled) = on_every_tier(|| {
        let mut random = Random::new(3);
        let mut legal_moves = 0;
        let mut settled = 0;
        for _ in 0..600 {
            let mut standard = Standard::START;
            let mut line = Vec::new();
            for _ in 0..random.below(160) {
                let Some(&word) = random.pick(&LegalMoves::words(&standard)) else { break };
                // Lanes promote only to queens.
                let word = standard.board().usual_word(word.from(), word.to());
                standard.play(word);
                line.push(word);
            }
            let board = *standard.board();
            let legal = LegalMoves::words(&standard);
            let mut tried = Vec::new();
            for to in Bitboard::FULL.squares() {
                tried.extend(board.reachers(to).squares().map(|from| board.usual_word(from, to)));
            }
            let castlings = [false, true].map(|long| Word::castling(board.turn(), long));
            tried.extend(castlings.into_iter().filter(|word| word.from() == standard.king()));
            for words in tried.chunks(LANES) {
                let mut results = [None; LANES];
                let last = std::array::from_fn(|lane| words[lane % words.len()]);
                lanes::run(LastMoves { line: &line, last, results: &mut results });
                for (&word, result) in words.iter().zip(results) {
                    legal_moves += usize::from(legal.contains(&word));
                    let Some(result) = result else { continue };
                    assert!(legal.contains(&word), "{line:?} {word:?}");
                    let san = { standard }.play(word).unwrap();
                    assert_eq!(result, (word, RankKey::play(&mut { board }, word), san));
                    settled += 1;
                }
            }
        }
        (legal_moves, settled)
    });
    assert!(legal_moves > 5000 && settled * 100 > legal_moves * 95, "{settled} of {legal_moves}");
}

/// Starts of every variant: the usual ones, and FENs that may be invalid.
fn starts(random: &mut Random, count: usize) -> Vec<Start> {
    let start = |round: usize| match Variant::ALL[round % 9] {
        variant if round < 180 => random.start(variant),
        variant => Start { variant, fen: random.fen() },
    };
    (0..count).map(start).collect()
}

#[test]
fn san_and_the_unchecked_board_follow_shakmaty_in_every_variant() {
    let mut random = Random::new(2);
    for start in starts(&mut random, 4000) {
        let Some(mut rules) = VariantRules::new(&start) else { continue };
        let mut board = start.board();
        for word in random.words(&start, 150) {
            let m = rules.legal_move(word).unwrap();
            let expected = SanPlus::from_move(rules.position().clone(), m).to_string();
            let expected =
                if expected.starts_with('@') { format!("P{expected}") } else { expected };
            assert_eq!(rules.play(word), Some(San::new(expected.as_bytes())), "{start:?}");
            board.play(word);
            assert_eq!(placement(&board), placement(&rules.board()), "{start:?}");
        }
    }
}

/// A version of shakmaty may be allowed in `Cargo.toml` only if this passes with it.
#[test]
fn valid_starts_legal_moves_and_their_san_never_change() {
    let mut random = Random::new(22);
    let mut record = Vec::new();
    for start in starts(&mut random, 6000) {
        let rules = VariantRules::new(&start);
        record.push(u8::from(rules.is_some()));
        let Some(mut rules) = rules else { continue };
        record.extend(rules.move_number().to_le_bytes());
        for _ in 0..120 {
            let legal = rules.legal_words();
            record.extend(legal.iter().flat_map(|word| word.bits().to_le_bytes()));
            let Some(&word) = random.pick(&legal) else { break };
            let word = if random.one_in(30) { Word::NULL } else { word };
            record.extend(rules.play(word).unwrap_or_default().padded());
        }
    }
    let digest = XxHash3_128::oneshot(&record);
    assert!(
        digest == 0x5a9ee23f645ecb586ba40149bfe67bc6,
        "old archives would be misread: {digest:#x}"
    );
}
