//! Makes the built-in tables from PGN files. The same files always give the same tables.

mod annotations;
mod book;
mod learner;
mod moves;
mod openings;
mod spelling;
mod targets;
mod vocabulary;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};
use p16_chess::game::{ParsedGame, bare};
use p16_chess::pgn::Reader;
use p16_chess::rules::random::Random;
use p16_chess::word::{Outcome, Word};
use p16_codec::best1::moves::MoveModel;
use p16_codec::best1::openings::keys;

/// Takes a line of progress.
type Report<'a> = &'a mut dyn FnMut(String);

/// A game of standard chess from the usual position, with no null move.
struct TrainingGame {
    words: Vec<Word>,
    outcome: Outcome,
}

/// Passes each game of some PGN files, plain or zstd, to `each`.
fn each_game(inputs: &[PathBuf], mut each: impl FnMut(&ParsedGame)) -> io::Result<()> {
    for path in inputs {
        let mut text = std::fs::read(path)?;
        if path.extension().is_some_and(|extension| extension == "zst") {
            text = zstd::decode_all(&text[..])?;
        }
        let mut reader = Reader::new(&text);
        let mut game = ParsedGame::default();
        while reader
            .read(&mut game)
            .map_err(|refusal| io::Error::other(format!("{refusal:?}")))?
            .is_some()
        {
            each(&game);
        }
    }
    Ok(())
}

fn shuffled(len: usize, random: &mut Random) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    (1..len).for_each(|last| order.swap(last, random.below(last + 1)));
    order
}

/// Trains the tables of level `fast`, and writes them into a folder.
fn fast(inputs: &[PathBuf], folder: &Path) -> io::Result<()> {
    let mut targets = targets::Trainer::new();
    let mut vocabulary = vocabulary::Trainer::default();
    each_game(inputs, |game| {
        targets.add(game);
        vocabulary.add(game);
    })?;
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("targets.bin"), targets.finish())?;
    std::fs::write(folder.join("vocabulary.txt"), vocabulary.finish())
}

/// Trains the tables of level `best`, and writes them into a folder. The network of moves goes
/// through the games `passes` times. With 0, the one that is in the folder is kept.
fn best(inputs: &[PathBuf], folder: &Path, passes: usize, report: Report<'_>) -> io::Result<()> {
    let mut lines = Vec::new();
    let mut annotated = Vec::new();
    let mut names = BTreeSet::new();
    let mut labelled = [(&b"ECO"[..], Vec::new()), (b"Opening", Vec::new())];
    each_game(inputs, |game| {
        names.extend(
            [b"White", b"Black"]
                .into_iter()
                .filter_map(|side| game.tags.find(side))
                .map(<[u8]>::to_vec),
        );
        if !bare::is_plain(&game.start, &game.words) {
            return;
        }
        lines.push(TrainingGame { words: game.words.clone(), outcome: game.outcome });
        annotated.extend((!game.clocks.is_empty() || !game.evals.is_empty()).then(|| game.clone()));
        // Files that name no openings give their ECO codes by older lists than the dumps do.
        for (name, games) in labelled.iter_mut().filter(|_| game.tags.find(b"Opening").is_some()) {
            let label = game.tags.find(name).and_then(p16_codec::fast1::vocabulary::number);
            games.extend(label.map(|label| (keys(&game.words).collect(), label as u16)));
        }
    })?;
    std::fs::create_dir_all(folder)?;
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.join(name), bytes);
    let net = if passes == 0 {
        std::fs::read(folder.join("moves.bin"))?
    } else {
        moves::train(&lines, passes, report)
    };
    let net = &*net.leak();
    let book = &*book::train(&lines).leak();
    write("moves.bin", net)?;
    write("book.bin", book)?;
    write("eco.bin", &openings::train(&labelled[0].1))?;
    write("openings.bin", &openings::train(&labelled[1].1))?;
    write("spelling.bin", &spelling::train(&names))?;
    let annotations = annotations::train(annotated, MoveModel::new(net, book), report);
    ["clocks.bin", "evals.bin", "marks.bin"]
        .into_iter()
        .zip(annotations)
        .try_for_each(|(name, bytes)| write(name, &bytes))
}

#[derive(Clone, ValueEnum)]
enum Tables {
    Fast,
    Best,
}

/// Rebuilds built-in tables from PGN files, plain or compressed
#[derive(Parser)]
struct Arguments {
    /// Which level's tables to build
    tables: Tables,
    /// Where to write them
    folder: PathBuf,
    /// How often the network of moves goes through the games; 0 keeps the one in the folder
    #[arg(long, default_value_t = 6)]
    passes: usize,
    /// The games to learn from
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Arguments { tables, folder, passes, inputs } = Arguments::parse();
    match tables {
        Tables::Fast => fast(&inputs, &folder)?,
        Tables::Best => best(&inputs, &folder, passes, &mut |line| eprintln!("{line}"))?,
    }
    Ok(())
}
