//! Uses every public item as an outside program would. Most breaks stop this file from compiling,
//! so types are spelt out.

use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::ops::{ControlFlow, RangeInclusive};
use std::time::Duration;

use p16::{
    Archive, CompareOptions, Comparison, Continuation, DecodeOptions, Decoded, EncodeOptions,
    Encoded, Error, ErrorKind, Eval, Explored, ExtractOptions, Filter, Format, Found, Game, Games,
    Info, Job, Layout, Level, Outcome, PackOptions, Packed, Position, Problem, Progress, Result,
    Salvaged, Selection, Tally, Trial,
};

use crate::common::Folder;

const FIRST: &str =
    "[White \"Ann\"]\n[WhiteElo \"1500\"]\n\n1. e4 { [%eval 0.25] [%clk 0:03:00] } 1-0\n\n";
const PROBLEM: &str = "[White \"Bob\"]\n\n1. d4 Ke3 *\n\n";

/// Checks the types of a struct's fields.
macro_rules! fields {
    ($of:ty { $($field:ident: $type:ty),* $(,)? }) => {
        $(let _: fn($of) -> $type = |it| it.$field;)*
    };
}

/// Checks that each of the types has all of the traits.
macro_rules! traits {
    ([$($bounds:tt)*] $($type:ty),*) => {{
        fn check<T: $($bounds)*>() {}
        $(check::<$type>();)*
    }};
}

trait Value: Clone + Debug + Send + Sync + 'static {}

impl<T: Clone + Debug + Send + Sync + 'static> Value for T {}

#[test]
fn types_keep_their_traits() {
    traits!([Value] Archive, Selection, Filter, Position, Game, Error);
    traits!([Value] Packed, Salvaged, Comparison, Trial);
    traits!([Value + PartialEq] Info, Problem, Progress, Decoded, Continuation);
    traits!([Value + PartialEq + Default] Encoded, Found, Explored, Tally);
    traits!([Value + Default] PackOptions, ExtractOptions, EncodeOptions, DecodeOptions);
    traits!([Value + Default] CompareOptions);
    traits!([Value + Copy + Eq + Hash] Level, Layout, Outcome, Eval, ErrorKind);
    traits!([Value + Copy + Eq] Format);
    traits!([Default] Job, Selection, Position, Level, Layout, Outcome, Format);
    traits!([Debug] Job);
    traits!([Display] Position, Problem);
    traits!([std::error::Error] Error);
    traits!([FromIterator<Selection>] Selection);
    traits!([Iterator<Item = Result<Game, Error>> + Debug + Send + 'static] Games);
}

#[test]
fn reports_keep_their_fields() {
    fields!(Info { games: u64, plies: u64, problem_games: u64, source_bytes: u64 });
    fields!(Info { archive_bytes: u64, level: Option<Level>, layout: Option<Layout> });
    fields!(Info { format_version: u32, partial: bool, columns: Vec<(String, u64)> });
    fields!(Packed { info: Info, problems: Vec<Problem>, warnings: Vec<String> });
    fields!(Packed { skipped: bool, resumed_bytes: u64 });
    fields!(Problem { input: String, game: u64, line: u64, cause: String });
    fields!(Progress { done: u64, total: Option<u64> });
    fields!(Salvaged { info: Info, lost: Vec<RangeInclusive<u64>>, lost_from: Option<u64> });
    fields!(Encoded { games: u64, plies: u64, warnings: Vec<String> });
    fields!(Encoded { dropped_tags: u64, dropped_notes: u64, dropped_marks: u64 });
    fields!(Decoded { games: u64 });
    fields!(Comparison { games: u64, source_bytes: u64, sampled: bool, unfit_games: u64 });
    fields!(Comparison { rows: Vec<Trial> });
    fields!(Trial { name: String, bytes: u64, lossless: bool, columns: Vec<(String, u64)> });
    fields!(Trial { pack_seconds: f64, unpack_seconds: f64 });
    fields!(Found { games: u64, searched_in_part: u64 });
    fields!(Explored { total: Tally, moves: Vec<Continuation>, searched_in_part: u64 });
    fields!(Continuation { uci: String, san: String, tally: Tally });
    fields!(Tally { games: u64, white: u64, draws: u64, black: u64 });
}

#[test]
fn enums_keep_their_variants_and_names() {
    use ErrorKind::*;
    let _ = [Io(io::ErrorKind::Other), InvalidArgument, BadInput, BrokenStream, NotArchive];
    let _ = [Unsupported, Damaged, Mismatch, NoSuchGame, Busy, Cancelled];
    let _ = [Eval::Centipawns(0i32), Eval::Mate(0i32)];
    let _ = [Format::Pgn, Format::Uci, Format::San, Format::Jsonl];
    let _ = [Format::P16(Layout::San), Format::Words(Layout::San)];
    assert_eq!(
        [Level::Store, Level::Fast, Level::Best].map(Level::name),
        ["store", "fast", "best"]
    );
    assert_eq!([Layout::Squares, Layout::San].map(Layout::name), ["squares", "san"]);
    assert_eq!(<(Level, Layout, Format)>::default(), (Level::Fast, Layout::Squares, Format::Pgn));
    // These four are all that there will be, so a match needs no other arm.
    let all @ [Outcome::Unknown | Outcome::BlackWon | Outcome::WhiteWon | Outcome::Draw, ..] =
        [Outcome::Unknown, Outcome::BlackWon, Outcome::WhiteWon, Outcome::Draw];
    assert_eq!(all.map(Outcome::as_str), ["*", "0-1", "1-0", "1/2-1/2"]);
}

#[test]
fn jobs_on_files_keep_their_arguments() -> Result<()> {
    let (folder, steps) = (Folder::new(), std::cell::Cell::new(0));
    let (pgn, [packed, bare, out]) =
        (folder.write("x.pgn", FIRST), ["x.p16a", "x.p16", "out"].map(|name| folder.path(name)));
    // A callback may borrow, and need not be `Send`.
    let mut job = Job::new().threads(1usize).overwrite(true).on_progress(|_: Progress| {
        steps.set(steps.get() + 1);
        ControlFlow::Continue(())
    });
    let options = PackOptions::new().level(Level::Store).layout(Layout::San).strict(true);
    let options = options.partial(false).skip_existing(false).remove_inputs(false);
    let Packed { info, .. } = job.pack(&[&pgn], &packed, options)?;
    assert_eq!((info.level, info.layout), (Some(Level::Store), Some(Layout::San)));
    assert_eq!([job.verify(&packed)?, job.verify_against(&packed, &[&pgn])?], [info.clone(), info]);
    let () = job.unpack(&Archive::open(&packed)?, &out)?;
    let Info { games: 1, .. } = job.merge(&[&packed, &packed], &out)? else { panic!() };
    let Salvaged { lost_from: None, .. } = job.salvage(&packed, &out)? else { panic!() };
    let _: Encoded = job.encode(&pgn, &bare, EncodeOptions::new().layout(Layout::San))?;
    let _: Decoded =
        job.decode(&bare, &out, DecodeOptions::new().layout(Layout::San).format(Format::Uci))?;
    assert_eq!(folder.read("out"), b"e2e4\n");
    let _: Comparison = job.compare(&pgn, CompareOptions::new().sample_bytes(1u64).svg(&out))?;
    assert!(steps.get() > 0);
    let error: Error = Job::new().pack(&[&pgn], &packed, PackOptions::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::AlreadyExists));
    Ok(())
}

#[test]
fn games_and_queries_keep_their_methods() -> Result<()> {
    let (folder, mut job) = (Folder::new(), Job::new().overwrite(true));
    let (packed, out) = (folder.path("x.p16a"), folder.path("out"));
    job.pack(&[folder.write("x.pgn", [FIRST, PROBLEM].concat())], &packed, PackOptions::new())?;
    let archive = Archive::from_bytes(folder.read("x.p16a"))?;
    assert_eq!((archive.len(), archive.is_empty(), archive.info().games), (2u64, false, 2));

    let game: Game = archive.game(1u64)?;
    let tags: Vec<(Cow<str>, Cow<str>)> = game.tags().collect();
    assert_eq!((tags.len(), game.tag("White")), (2, Some(Cow::from("Ann"))));
    assert_eq!(
        (game.number(), game.result(), game.problem()),
        (1u64, Outcome::WhiteWon, None::<&str>)
    );
    let moves: [Vec<String>; 2] = [game.uci(), game.san()];
    assert_eq!(moves, [["e2e4"], ["e4"]]);
    assert_eq!([game.words().len(), game.clocks().len(), game.evals().len()], [1; 3]);
    let _: Option<u16> = game.words().next();
    assert!(game.clocks().eq([Some(Duration::from_secs(180))]));
    assert!(game.evals().eq([Some(Eval::Centipawns(25))]));
    assert_eq!(String::from_utf8(game.pgn()?).unwrap(), FIRST);

    let filter = Filter::new("white", "ann")?;
    assert_eq!(filter.hint(), None::<String>);
    let all: Selection = [Selection::open(&packed)?, archive.select(1u64..)?].into_iter().collect();
    let some = all.filter(filter).unique().sample(9u64, 0u64).limit(9u64);
    let both: [Games; 2] = [some.games(), job.games(&some)?];
    assert_eq!((both.map(Iterator::count), some.is_partial()), ([1, 1], false));
    let found: Found = job.count(&some)?;
    assert_eq!(job.print(&some, &out, Format::San)?, found);
    let options = ExtractOptions::new().level(Level::Store).layout(Layout::San);
    assert_eq!(job.extract(&some, &out, options)?, found);
    #[cfg(feature = "parquet")]
    {
        traits!([Value + Default] p16::ExportOptions);
        assert_eq!(job.export(&some, &out, p16::ExportOptions::new().columns(["white"]))?, found);
    }

    traits!([Value + Default] p16::BookOptions, p16::SplitOptions, p16::Strip);
    let key = p16::Key::new("result")?;
    let stats: p16::Stats = job.stats(&some.clone().unique_moves(), std::slice::from_ref(&key))?;
    let p16::StatsRow { key: value, tally, wins: 0u64, losses: 0u64, .. } = &stats.tables[0][0]
    else {
        panic!("only players have wins");
    };
    assert_eq!((tally, stats.searched_in_part), (&stats.total, 0u64));
    let options = p16::SplitOptions::new().archives(ExtractOptions::new());
    let options = options.format(Format::Standard(p16::Strip::new("all")?));
    let split: p16::Split = job.split(&some, &key, out.with_extension("split"), options)?;
    let file: &p16::SplitFile = &split.files[0];
    assert_eq!((&file.key, file.games, file.path.is_file()), (value, 1u64, true));
    assert_eq!(split.found.printed_in_part, 0u64);
    let options = p16::BookOptions::new().depth(1usize).min_games(2u64);
    let p16::BookTotals { games, other_variants, positions, entries, .. } =
        job.book(&some, &out, options)?;
    assert_eq!([games, other_variants, positions, entries], [1u64, 0, 0, 0]);
    let tree = job.explore_lines(&some, &Position::default(), 2usize, 1u64)?;
    assert_eq!(tree.moves[0].moves, []);

    let _: PackOptions = PackOptions::new().sha256([0u8; 32]);

    let position = Position::from_fen(Position::from_moves("1. e4")?.fen())?;
    let explored: Explored = job.explore(&some, &position)?;
    assert_eq!(explored.total.average_elo(), Some(1500u32));
    Ok(())
}

#[test]
fn positions_and_matches_keep_their_methods() -> Result<()> {
    use p16::{PositionFormat, PositionOptions, PositionTotals};
    traits!([Value + Default] PositionOptions);
    traits!([Value + Default + PartialEq] PositionTotals);
    traits!([Value + Default + Copy + Eq] PositionFormat);
    fields!(PositionTotals { games: u64, positions: u64, searched_in_part: u64 });
    let _ = [PositionFormat::Fen, PositionFormat::Epd, PositionFormat::Jsonl];
    #[cfg(feature = "parquet")]
    let _ = PositionFormat::Parquet;

    let (folder, mut job) = (Folder::new(), Job::new().overwrite(true));
    let (packed, out) = (folder.path("x.p16a"), folder.path("out"));
    job.pack(&[folder.write("x.pgn", FIRST)], &packed, PackOptions::new())?;
    let filter: Filter = Filter::new("pieces", "8/8/8/4p3/8/8/8/8")?.either_side();
    let games = Selection::open(&packed)?.filter(filter);
    let game = games.games().next().unwrap()?;
    let matches: &[usize] = game.matches();
    assert_eq!(matches, [1]);
    assert_eq!(job.print(&games, &out, Format::JsonlWithMatches)?.games, 1);

    let options = PositionOptions::new().format(PositionFormat::Csv).columns(["ply", "eval_cp"]);
    let options = options.ply("1..")?.min_clock(Duration::from_secs(30)).matching(true);
    assert_eq!(job.positions(&games, &out, options)?.positions, 1);
    assert_eq!(folder.read("out"), b"ply,eval_cp\n1,25\n");
    Ok(())
}

#[test]
fn indexes_and_upkeep_keep_their_methods() -> Result<()> {
    use std::path::PathBuf;

    use p16::{CrossChecked, IndexInfo, Indexed, RepackOptions};
    traits!([Value] Indexed);
    traits!([Value + PartialEq] IndexInfo, CrossChecked);
    traits!([Value + Default] RepackOptions);
    fields!(IndexInfo { path: PathBuf, bytes: u64, current: bool });
    fields!(Indexed { index: IndexInfo, games: u64, skipped: bool });
    fields!(Packed { index: Option<Indexed> });
    fields!(CrossChecked { info: Info, agreed: u64, differed: u64, unread: u64 });
    fields!(CrossChecked { differing_games: Vec<u64> });
    fields!(Salvaged { lost_after: Vec<u64>, failed_read: Option<Error> });
    fields!(Trial { games: u64, source_bytes: u64 });
    let _: fn() -> Result<&'static str> = p16::cpu_tier;
    let _: fn() = p16::allow_memory_maps;

    let folder = Folder::new();
    let (pgn, packed) = (folder.write("x.pgn", FIRST), folder.path("x.p16a"));
    let (sender, warnings) = std::sync::mpsc::channel();
    let mut job = Job::new().on_warning(move |warning: &str| _ = sender.send(warning.to_owned()));
    job.pack(&[&pgn], &packed, PackOptions::new().append(true).index(true))?;
    let indexed: Indexed = job.index(&packed)?;
    assert_eq!((indexed.games, indexed.skipped), (1, true));
    assert_eq!(Archive::open(&packed)?.index_info()?, Some(indexed.index));
    assert_eq!(job.cross_check_against(&packed, &[&pgn])?, job.cross_check(&packed)?);

    folder.write("x.p16i", "no index");
    let start = Position::default();
    job.explore(&Selection::open(&packed)?.without_index(), &start)?;
    assert_eq!(warnings.try_iter().count(), 0);
    job.explore(&Selection::open(&packed)?, &start)?;
    assert_eq!(warnings.try_iter().count(), 1);

    let copy = folder.path("y.p16a");
    let options = RepackOptions::new().level(Level::Store).layout(Layout::San);
    let Packed { info, .. } = job.repack(&packed, &copy, options)?;
    assert_eq!(info.layout, Some(Layout::San));
    let archives: Vec<PathBuf> = Selection::archives_at(folder.path(""))?;
    assert_eq!(archives, [packed, copy]);
    Ok(())
}

#[test]
fn everyday_reports_keep_their_fields() {
    use p16::{BookTotals, Key, Split, SplitFile, Stats, StatsRow};
    traits!([Value + Eq] Key);
    traits!([Value + PartialEq] Split, SplitFile);
    traits!([Value + PartialEq + Default] BookTotals, Stats, StatsRow);
    fields!(Stats { total: Tally, tables: Vec<Vec<StatsRow>>, searched_in_part: u64 });
    fields!(StatsRow { key: Option<String>, tally: Tally, wins: u64, losses: u64 });
    fields!(Split { found: Found, files: Vec<SplitFile> });
    fields!(SplitFile { key: Option<String>, path: std::path::PathBuf, games: u64 });
    fields!(Continuation { moves: Vec<Continuation> });
}

#[test]
fn upkeep_order_and_whole_games_keep_their_names() -> Result<()> {
    use p16::{
        Cataloged, Line, Move, PositionOptions, RemoveOptions, Removed, SortKey, StatsRow, Strip,
    };
    traits!([Value + Eq + Default] Line, Move);
    traits!([Value + Eq + Copy] SortKey);
    fields!(Line { comment: Option<String>, moves: Vec<Move> });
    fields!(Move { uci: String, san: String, nags: Vec<u8>, comment: Option<String>, side_lines: Vec<Line> });
    fields!(StatsRow { second_key: Option<String> });
    let _: fn(&StatsRow) -> Option<f64> = StatsRow::score;
    let _: fn(&StatsRow) -> Option<i64> = StatsRow::performance;
    let _: PositionOptions = PositionOptions::new().distinct(true).eval("-30..30")?;
    let _: Strip = Strip::new("all")?.max_plies(16);
    assert_eq!(
        ["elo", "date", "plies"].map(|it| SortKey::new(it).ok()),
        [SortKey::Elo, SortKey::Date, SortKey::Plies].map(Some)
    );

    let folder = Folder::new();
    let (pgn, packed) =
        (folder.write("x.pgn", format!("{FIRST}1. d4 (1. c4) d5 *\n")), folder.path("x.p16a"));
    let mut job = Job::new();
    job.pack(&[pgn], &packed, PackOptions::new())?;
    let longest = Selection::open(&packed)?.sort(SortKey::Plies, false).limit(1);
    let tree: Line = job.games(&longest)?.next().expect("there are games")?.tree()?;
    assert_eq!(tree.moves[0].side_lines[0].moves[0].san, "c4");
    let options = RemoveOptions::new().games(1..).duplicates(false).dry_run(false);
    let options = options.filter(Filter::new("played", "c4")?.variations());
    let Removed { removed, .. } = job.remove(&packed, folder.path("y.p16a"), options)?;
    let Cataloged { archives, games, .. } = job.catalog(folder.path(""))?;
    assert_eq!((removed, archives, games), (1, 2, 3));
    Ok(())
}
