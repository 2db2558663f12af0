//! Seeded random queries, at every level, against the naive replay.

use std::collections::BTreeMap;

use p16::{Filter, Job, Position, Selection};
use shakmaty::fen::Fen;
use shakmaty::{Board, Setup};

use crate::LEVELS;
use crate::common::{self, Folder};
use crate::invented::{self, Random};
use crate::naive::{self, Game};

struct Case {
    /// The same games at each level.
    archives: Vec<Selection>,
    games: Vec<Game>,
    _folder: Folder,
}

const ALL_VARIANTS: &str =
    "standard,chess960,crazyhouse,antichess,atomic,horde,kingofthehill,racingkings,threecheck";

impl Case {
    /// Each text becomes blocks of its own.
    fn of(texts: &[Vec<u8>]) -> Case {
        let folder = Folder::new();
        let names: Vec<String> = (0..texts.len()).map(|part| format!("{part}.pgn")).collect();
        names.iter().zip(texts).for_each(|(name, text)| _ = folder.write(name, text));
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let pack = |(number, level): (usize, &&[&str])| {
            let archive = format!("{number}.p16a");
            folder
                .ok(&[&["pack", "--block-per-input", "-o", &archive], &names[..], level].concat());
            Selection::open(folder.path(&archive)).unwrap()
        };
        let archives = LEVELS.iter().enumerate().map(pack).collect();
        Case { archives, games: naive::read(&texts.concat()), _folder: folder }
    }

    fn invented() -> Case {
        Case::of(&[0, 1, 2, 3].map(|part| invented::games(part, 120).into_bytes()))
    }

    /// Returns how many games matched.
    #[track_caller]
    fn check(&self, filters: &[(&str, &str)], passes: impl Fn(&Game) -> bool) -> usize {
        let expected: Vec<u64> =
            (1..).zip(&self.games).filter(|it| passes(it.1)).map(|it| it.0).collect();
        for (archive, level) in self.archives.iter().zip(LEVELS) {
            let read = |&(name, value): &(&str, &str)| {
                Filter::new(name, value).unwrap_or_else(|cause| panic!("{value}: {cause}"))
            };
            let games = filters.iter().map(read).fold(archive.clone(), Selection::filter);
            let found: Vec<u64> = games.games().map(|game| game.unwrap().number()).collect();
            assert_eq!(found, expected, "{filters:?} at {level:?}");
        }
        expected.len()
    }

    /// A position of some game: as often an early one as any.
    fn position(&self, random: &mut Random) -> &Setup {
        let positions = &random.pick(&self.games).positions;
        let most = *random.pick(&[9, usize::MAX]);
        random.pick(&positions[..positions.len().min(most)])
    }

    fn check_positions(&self, rounds: usize) {
        let mut random = Random(1);
        for _ in 0..rounds {
            let (goal, fields) = (self.position(&mut random), 1 + random.below(6));
            // The check counts are a fifth field.
            let remaining_checks = goal.remaining_checks.filter(|_| fields > 4);
            let goal = &Setup { remaining_checks, ..goal.clone() };
            let fen = fen_of(goal, fields);
            assert!(
                self.check(&[("fen", &fen)], |game| game.first_visit(goal, fields).is_some()) > 0
            );

            let board = &self.position(&mut random).board;
            let letters: String = board.iter().map(|(_, piece)| piece.char()).collect();
            let (count, material) = (board.occupied().count(), board.material());
            let is_like = |it: &Setup| {
                it.board.occupied().count() == count && it.board.material() == material
            };
            assert!(
                self.check(&[("material", &letters)], |game| game.positions.iter().any(is_like))
                    > 0
            );

            let odds = 1 + random.below(8);
            let some: Board = board.iter().filter(|_| random.below(odds) == 0).collect();
            let has_them = |it: &Setup| {
                some.iter().all(|(square, piece)| it.board.piece_at(square) == Some(piece))
            };
            assert!(
                self.check(&[("pieces", &some.to_string())], |game| game
                    .positions
                    .iter()
                    .any(has_them))
                    > 0
            );
        }
    }

    fn check_explorer(&self, rounds: usize) {
        let mut random = Random(2);
        for _ in 0..rounds {
            let given = self.position(&mut random);
            let goal = &Setup {
                pockets: Some(given.pockets.unwrap_or_default()),
                remaining_checks: Some(given.remaining_checks.unwrap_or_default()),
                ..given.clone()
            };
            let (mut reached, mut next) = (0, BTreeMap::<&str, Vec<(&Game, usize)>>::new());
            for game in &self.games {
                let Some(ply) = game.first_visit(goal, 4) else { continue };
                reached += 1;
                game.uci
                    .get(ply)
                    .into_iter()
                    .for_each(|uci| next.entry(uci).or_default().push((game, ply)));
            }
            let position = Position::from_fen(&fen_of(given, 5)).unwrap();
            for archive in &self.archives {
                let games = archive.clone().filter(Filter::new("variant", ALL_VARIANTS).unwrap());
                let explored = Job::new().threads(2).explore(&games, &position).unwrap();
                assert_eq!((explored.total.games, explored.moves.len()), (reached, next.len()));
                assert!(explored.moves.is_sorted_by_key(|it| std::cmp::Reverse(it.tally.games)));
                for found in explored.moves {
                    let (games, tally) = (&next[&*found.uci], &found.tally);
                    let with = |result| {
                        games.iter().filter(|it| it.0.tag("Result") == result).count() as u64
                    };
                    assert_eq!(
                        [tally.games, tally.white, tally.draws, tally.black],
                        [games.len() as u64, with("1-0"), with("1/2-1/2"), with("0-1")]
                    );
                    let ratings: Vec<f64> = games
                        .iter()
                        .flat_map(|it| it.0.ratings())
                        .flatten()
                        .map(f64::from)
                        .collect();
                    let mean = ratings.iter().sum::<f64>() / ratings.len() as f64;
                    assert_eq!(tally.average_elo(), mean.is_finite().then(|| mean.round() as u32));
                    assert_eq!(found.san.replace("P@", "@"), games[0].0.san[games[0].1]);
                }
            }
        }
    }
}

fn fen_of(setup: &Setup, fields: usize) -> String {
    let fen = Fen::try_from_setup(setup.clone()).unwrap();
    fen.to_string().split(' ').take(fields).collect::<Vec<_>>().join(" ")
}

#[test]
fn positions_placements_and_material_are_found_in_every_variant() {
    Case::invented().check_positions(150);
}

#[test]
fn the_explorer_counts_each_game_once() {
    Case::invented().check_explorer(60);
}

#[test]
#[ignore = "needs real games"]
fn real_games_give_the_same_answers() {
    let folder = common::real_games("corpus/test").read_dir().unwrap();
    let paths = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.to_string_lossy().contains("2013"));
    let case = Case::of(&paths.map(|path| common::text_of(&path)).collect::<Vec<_>>());
    assert!(case.games.len() > 1000);
    case.check_positions(60);
    case.check_explorer(30);
}

#[test]
fn castling_rights_and_en_passant_tell_positions_apart() {
    let lines = [
        "1. e4 Nf6 2. e5 d5",
        "1. e4 d5 2. e5 Nf6 3. Nf3 Ng8 4. Ng1 Nf6",
        "1. e4 Nf6 2. e5 Rg8 3. Nf3 Rh8 4. Ng1 d5",
        "1. e4",
    ];
    let case = Case::of(&[lines
        .map(|line| format!("[Event \"\"]\n\n{line} *\n\n"))
        .concat()
        .into_bytes()]);
    let board = "rnbqkb1r/ppp1pppp/5n2/3pP3/8/8/PPPP1PPP/RNBQKBNR w";
    for (rest, plies) in [
        ("", &[4, 8, 8][..]),
        ("KQkq", &[4, 8]),
        ("KQkq d6", &[4]),
        ("KQkq -", &[8]),
        ("KQq -", &[]),
    ] {
        let is_meant = |game: &Game| {
            plies.contains(&game.uci.len()) && (rest.is_empty() || game.uci[3] != "h8g8")
        };
        assert_eq!(case.check(&[("fen", &format!("{board} {rest}"))], is_meant), plies.len());
    }
    // Many programs name the square after any double step.
    let fen = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1";
    assert_eq!(case.check(&[("fen", fen)], |_| true), 4);
}

#[test]
fn first_moves_are_matched_from_the_standard_placement() {
    let (case, mut random) = (Case::invented(), Random(3));
    let usual: Vec<&Game> = case
        .games
        .iter()
        .filter(|it| it.tag("Variant").is_empty() && it.tag("FEN").is_empty())
        .collect();
    for _ in 0..100 {
        let model = random.pick(&usual);
        let plies = model.san.len().min(random.below(12));
        let bare = |game: &Game| -> Vec<String> {
            game.san.iter().take(plies).map(|san| san.replace(['+', '#'], "")).collect()
        };
        let begins =
            |game: &Game| game.positions[0].board == Board::new() && bare(game) == bare(model);
        let line = random.pick(&[&model.san, &model.uci])[..plies].join(" ");
        assert!(case.check(&[("moves", &line)], begins) > 0);
    }
}

#[test]
fn a_star_among_the_first_moves_is_any_move() {
    let (case, mut random) = (Case::invented(), Random(5));
    let is_usual = |it: &&Game| it.tag("Variant").is_empty() && it.tag("FEN").is_empty();
    let usual: Vec<&Game> = case.games.iter().filter(is_usual).collect();
    for _ in 0..100 {
        let model = &random.pick(&usual).uci;
        let plies = model.len().min(*random.pick(&[2, 4, 8, 60]));
        let odds = 2 + random.below(3);
        let mut given = |uci| if random.below(odds) == 0 { uci } else { "*" };
        let line: Vec<&str> = model[..plies].iter().map(|uci| given(uci.as_str())).collect();
        let begins = |game: &Game| {
            game.positions[0].board == Board::new()
                && game.uci.len() >= plies
                && line.iter().zip(&game.uci).all(|(&given, uci)| given == "*" || given == uci)
        };
        assert!(case.check(&[("moves", &(line.join(" ") + " *"))], begins) > 0);
    }
}

#[test]
fn either_side_adds_the_games_that_have_the_mirror_image() {
    let (case, mut random) = (Case::invented(), Random(6));
    for _ in 0..40 {
        let board = &case.position(&mut random).board;
        let some: Board = board.iter().filter(|_| random.below(6) == 0).collect();
        let letters = |board: &Board| board.iter().map(|(_, piece)| piece.char()).collect();
        for (name, [plain, mirrored]) in [
            ("pieces", [some.clone(), some.clone().into_mirrored()].map(|it| it.to_string())),
            ("material", [board, &board.clone().into_mirrored()].map(letters)),
        ] {
            let filter = |value: &str| Filter::new(name, value).unwrap();
            // The other levels add time here, and no code.
            for archive in &case.archives[..2] {
                let found = |filter| archive.clone().filter(filter).games().map(Result::unwrap);
                let mut expected = BTreeMap::new();
                for game in found(filter(&plain)).chain(found(filter(&mirrored))) {
                    let first = expected.entry(game.number()).or_insert(usize::MAX);
                    *first = game.matches()[0].min(*first);
                }
                let either = found(filter(&plain).either_side());
                let either = either.map(|game| (game.number(), game.matches()[0]));
                assert!(!expected.is_empty() && either.eq(expected), "{name} {plain}");
            }
        }
    }
}

#[test]
fn tag_filters_hold_alone_and_together() {
    fn date(game: &Game) -> &str {
        // The invented Date is years from UTCDate, so it wins wherever it is known.
        Some(game.tag("Date")).filter(|date| date.starts_with('2')).unwrap_or(game.tag("UTCDate"))
    }
    fn plays(game: &Game, name: &str) -> bool {
        ["White", "Black"].iter().any(|side| game.tag(side).to_lowercase() == name)
    }
    type Meaning = fn(&Game) -> bool;
    let filters: &[(&str, &str, Meaning)] = &[
        ("player", "ANN", |game| plays(game, "ann")),
        ("player", "local2", |game| plays(game, "local2")),
        ("player", "éMILE\nb\nnobody", |game| plays(game, "émile") || plays(game, "b")),
        ("white", "o\"neil", |game| game.tag("White") == "O\"Neil"),
        ("black", "Local0", |game| game.tag("Black") == "Local0"),
        ("elo", "1500..1700", |game| {
            game.ratings().iter().all(|it| matches!(it, Some(1500..=1700)))
        }),
        (
            "average-elo",
            "1250..1500",
            |game| matches!(game.ratings(), [Some(white), Some(black)] if (2500..=3001).contains(&(white + black))),
        ),
        ("white-elo", "..1119", |game| matches!(game.ratings()[0], Some(..=1119))),
        ("black-elo", "1900..", |game| matches!(game.ratings()[1], Some(1900..))),
        ("black-elo", "1500", |game| game.ratings()[1] == Some(1500)),
        ("date", "2021", |game| date(game).starts_with("2021")),
        ("date", "..2020-02", |game| date(game).starts_with('2') && date(game) < "2020.03"),
        ("date", "2021.03.03..2022-04-04", |game| {
            ("2021.03.03"..="2022.04.04").contains(&date(game))
        }),
        ("result", "1-0,draw", |game| ["1-0", "1/2-1/2"].contains(&game.tag("Result"))),
        ("eco", "b2", |game| game.tag("ECO").starts_with("B2")),
        ("eco", "B29..", |game| game.tag("ECO") >= "B29"),
        ("opening", "GRÜN", |game| game.tag("Opening").starts_with("Grün")),
        ("time-control", "60+2,-", |game| ["60+2", "-"].contains(&game.tag("TimeControl"))),
        ("speed", "ultraBullet,blitz", |game| ["15+0", "60+3"].contains(&game.tag("TimeControl"))),
        ("speed", "correspondence", |game| game.tag("TimeControl") == "-"),
        ("variant", "standard", |game| {
            ["", "Standard", "From Position"].contains(&game.tag("Variant"))
        }),
        ("variant", "kingOfTheHill,horde", |game| {
            ["King of the Hill", "Horde"].contains(&game.tag("Variant"))
        }),
        ("variant", "from position", |game| {
            !game.tag("FEN").is_empty() && game.tag("Variant") != "Chess960"
        }),
        ("plies", "0", |game| game.uci.is_empty()),
        ("plies", "20..150", |game| (20..=150).contains(&game.uci.len())),
        ("has", "clocks", |game| game.comments.contains("%clk")),
        ("has", "evals", |game| game.comments.contains("%eval")),
        ("tag", "WhiteTitle!=GM", |game| game.tag("WhiteTitle") != "GM"),
        ("tag", "WhiteElo=1500", |game| game.tag("WhiteElo") == "1500"),
        ("tag", "White=ann", |game| game.tag("White") == "ann"),
        ("tag", "Result!=*", |game| game.tag("Result") != "*"),
        ("id", "p1x00007", |game| game.tag("Site").ends_with("p1x00007")),
        ("no-bots", "", |game| game.tag("WhiteTitle") != "BOT" && game.tag("BlackTitle") != "BOT"),
        ("problems", "", |game| game.is_problem),
    ];
    let (case, mut random) = (Case::invented(), Random(4));
    for &(name, value, meaning) in filters {
        assert!(
            (1..case.games.len()).contains(&case.check(&[(name, value)], meaning)),
            "{name} {value}"
        );
    }
    for _ in 0..150 {
        let (a, b) = (random.pick(filters), random.pick(filters));
        case.check(&[(a.0, a.1), (b.0, b.1)], |game| a.2(game) && b.2(game));
    }
}

#[test]
fn tags_are_found_past_the_most_columns_that_a_block_has() {
    let many: String = (0..80).map(|number| format!("[T{number} \"x\"]\n")).collect();
    let game = |name, elo| format!("{many}[White \"{name}\"]\n[WhiteElo \"{elo}\"]\n\n1. e4 *\n\n");
    let case = Case::of(&[(game("Ann", 1500) + &game("Bob", 1600)).into_bytes()]);
    assert_eq!(case.check(&[("player", "bob")], |game| game.tag("White") == "Bob"), 1);
    assert_eq!(case.check(&[("white-elo", "1500")], |game| game.tag("White") == "Ann"), 1);
}
