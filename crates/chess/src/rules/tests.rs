//! Holds the six implementations of the rules against each other on seeded games, and pins what
//! the format takes from shakmaty.

use shakmaty::san::SanPlus;
use twox_hash::XxHash3_128;

use super::cpu::on_every_tier;
use super::lanes::{self, Kernel, LANES, LaneStart, Positions, Simd, Vector};
use super::random::Random;
use super::{
    AttackMap, Board, LegalMoves, Pattern, QuickRules, RankKey, Rules, San, Standard, Start,
    Variant, VariantRules,
};
use crate::word::{Bitboard, Check, Color, Role, Square, Word};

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

/// What a lane makes of a move that it settles: its word, rank key and SAN, and the pieces left.
type Settled = (Word, RankKey, San, [u32; 2]);

/// Plays the same line in every lane, and then one move of `last` in each.
struct LastMoves<'a> {
    start: LaneStart<'a>,
    line: &'a [Word],
    last: [Word; LANES],
    results: &'a mut [Option<Settled>; LANES],
}

impl Kernel for LastMoves<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let mut positions = Positions::new(simd, &[self.start; LANES]);
        let mut board = *self.start.board;
        for ply in 0..=self.line.len() {
            let words = self.line.get(ply).map_or(self.last, |&word| [word; LANES]);
            let side = board.turn();
            let each = |value: &dyn Fn(Word) -> u64| Vector::load(simd, &words.map(value));
            let castles = each(&|word| board.is_castling(word.from(), word.to()).into());
            let is_long = each(&|word| (word.to() < word.from()).into());
            let to = each(&|word| word.to().index() as u64);
            let target = positions.target(side, to, castles, is_long);
            let from = target.reachers & each(&|word| word.from().bit().0);
            let moves = positions.moves(side, target, from);
            let played = positions.play(side, moves);
            if ply < self.line.len() {
                board.play(words[0]);
                continue;
            }
            let faults = played.illegal | played.unsettled;
            for lane in (0..Vector::<S>::WIDTH).filter(|&lane| faults.lane(lane) == 0) {
                let mut san = San::from_bits(played.named.san.lane(lane));
                if positions.end(side.other(), lane).is_mate() {
                    san.make_mate();
                }
                let key = RankKey {
                    target: moves.key.lane(lane) as u16,
                    place: played.place.lane(lane) as u16,
                };
                let word = Word::from_bits(played.word.lane(lane) as u16);
                self.results[lane] = Some((word, key, san, positions.pieces(side.other(), lane)));
            }
        }
    }
}

/// The first rank of a game of Chess960, with some pieces left out so that castling comes soon.
fn thin_chess960(random: &mut Random) -> Start {
    let mut rank = *b"11111111";
    let mut files: Vec<usize> = (0..8).collect();
    (0..5).for_each(|_| _ = files.remove(random.below(files.len())));
    rank[random.below(8)] = *random.pick(b"1nbq").unwrap();
    files.into_iter().zip(b"rkr").for_each(|(file, &letter)| rank[file] = letter);
    let rank = String::from_utf8(rank.to_vec()).unwrap();
    let pawns = *random.pick(&["pppppppp", "p1p2p1p", "1p1pp1p1"]).unwrap();
    let white = format!("{pawns}/{rank}").to_uppercase();
    let fen = format!("{rank}/{pawns}/8/8/8/8/{white} w KQkq - 0 1");
    Start { variant: Variant::Chess960, fen: fen.into_bytes() }
}

#[test]
fn lanes_settle_most_legal_moves_as_shakmaty_does_and_no_illegal_one() {
    let (legal_moves, settled, castlings) = on_every_tier(|| {
        let mut random = Random::new(3);
        let (mut legal_moves, mut settled, mut castlings) = (0, 0, 0);
        for round in 0..3000 {
            let (start, most_plies) = match round % 5 {
                0 => (Start::default(), 160),
                _ => (thin_chess960(&mut random), 14),
            };
            let Some(mut rules) = VariantRules::new(&start) else { continue };
            let Some(quick) = QuickRules::new(start.variant, &rules) else { continue };
            let mut board = start.board();
            let mut line = Vec::new();
            for _ in 0..random.below(most_plies) {
                let Some(&word) = random.pick(&rules.legal_words()) else { break };
                // Lanes promote only to queens.
                let word = board.usual_word(word.from(), word.to());
                rules.play(word);
                board.play(word);
                line.push(word);
            }
            let legal = rules.legal_words();
            let mut tried = Vec::new();
            for to in Bitboard::FULL.squares() {
                tried.extend(board.reachers(to).squares().map(|from| board.usual_word(from, to)));
            }
            // A king that steps toward any piece of its own, or two files, stands for castling.
            let king = board.king(board.turn());
            let files = [0, 7].map(|file| Square::at(file, king.rank()));
            tried.retain(|word| !board.is_castling(word.from(), word.to()));
            tried.extend(files.into_iter().filter_map(|corner| {
                let own = board.us() & !king.bit() & Bitboard::rank(king.rank());
                let toward = own.squares().find(|&to| (to < king) == (corner < king));
                toward.map(|to| Word::new(king, to))
            }));
            // Every vector has at least two lanes.
            for words in tried.chunks(2) {
                let mut results = [None; LANES];
                let last = std::array::from_fn(|lane| words[lane % words.len()]);
                let start = quick.lane_start().unwrap();
                lanes::run(LastMoves { start, line: &line, last, results: &mut results });
                for (&asked, result) in words.iter().zip(results) {
                    let castles = board.is_castling(asked.from(), asked.to());
                    let word = match castles {
                        true => rules.find(Pattern::Castle { long: asked.to() < king }).ok(),
                        false => legal.contains(&asked).then_some(asked),
                    };
                    legal_moves += usize::from(word.is_some());
                    let Some(result) = result else { continue };
                    let word = word.unwrap_or_else(|| panic!("{line:?} {asked:?}"));
                    let mut after = board;
                    let key = RankKey::play(&mut after, word);
                    let pieces = [Color::White, Color::Black].map(|it| after.color(it).count());
                    assert_eq!(result, (word, key, rules.clone().play(word).unwrap(), pieces));
                    settled += 1;
                    castlings += usize::from(castles);
                }
            }
        }
        (legal_moves, settled, castlings)
    });
    assert!(settled * 1000 > legal_moves * 995, "{settled} of {legal_moves}");
    assert!(legal_moves > 20_000 && castlings > 300, "{legal_moves} {castlings}");
}

/// Every move that the pieces could make on an empty board, legal or not.
fn patterns(board: &Board) -> Vec<Pattern> {
    let mut patterns = vec![Pattern::Castle { long: false }, Pattern::Castle { long: true }];
    for to in Bitboard::FULL.squares() {
        for role in Role::ALL {
            patterns.push(Pattern::Drop { role, to });
            let promotes = role == Role::Pawn && Bitboard::BACK_RANKS.contains(to);
            let promotions = [None, Some(Role::Knight), Some(Role::King)];
            let movers = board.role(role) & board.us();
            for from in movers.squares().map(Square::bit).chain([Bitboard::FULL]) {
                for &promotion in &promotions[..if promotes { 3 } else { 1 }] {
                    patterns.push(Pattern::Move { role: Some(role), from, to, promotion });
                }
            }
        }
    }
    patterns
}

#[test]
fn quick_rules_allow_and_name_what_shakmaty_does_in_every_variant() {
    let mut random = Random::new(4);
    let mut starts = starts(&mut random, 1500);
    starts.extend((0..100).map(|_| thin_chess960(&mut random)));
    let (mut shortcuts, mut won) = (0, [0; 9]);
    for start in starts {
        let Some(mut rules) = VariantRules::new(&start) else { continue };
        let Some(mut quick) = QuickRules::new(start.variant, &rules) else { continue };
        for _ in 0..300 {
            let legal = rules.legal_words();
            for &word in &legal {
                let san = rules.clone().play(word).unwrap();
                assert_eq!({ quick }.play(word), Some(san), "{start:?} {}", rules.fen());
                if let Some(played) = { quick }.play_written(san) {
                    assert_eq!(played, (word, san, RankKey::play(&mut { *quick.board() }, word)));
                    shortcuts += 1;
                }
                won[start.variant as usize] += usize::from(san.check() == Check::Mate);
            }
            let tried = if random.one_in(12) { patterns(quick.board()) } else { Vec::new() };
            for pattern in tried {
                if let Some((word, ..)) = { quick }.make(pattern) {
                    assert_eq!(rules.find(pattern), Ok(word), "{start:?} {}", rules.fen());
                }
            }
            let Some(&word) = random.pick(&legal) else { break };
            rules.play(word);
            quick.play(word);
        }
    }
    assert!(shortcuts > 100_000 && won.iter().all(|&won| won > 0), "{shortcuts} {won:?}");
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
