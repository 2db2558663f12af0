//! Asks an archive three things: how many games, which games, and what was played next.
//!
//! `cargo run --example query -- ARCHIVE_OR_FOLDER`, or with no argument for the sample.

use p16::{Filter, Job, PackOptions, Position, Selection};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut job, scratch) = (Job::new(), tempfile::tempdir()?);
    let all = match std::env::args_os().nth(1) {
        Some(path) => Selection::open(path)?,
        None => {
            let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/data/sample.pgn.zst");
            job.pack(&[sample], scratch.path().join("sample.p16a"), PackOptions::new())?;
            Selection::open(scratch.path())?
        }
    };

    let rated = all.filter(Filter::new("elo", "1500..")?);
    println!("{} games between players of 1500 and more", job.count(&rated)?.games);

    for game in rated.clone().filter(Filter::new("moves", "1. e4")?).sample(3, 1).games() {
        let game = game?;
        let [white, black] = ["White", "Black"].map(|side| game.tag(side).unwrap_or_default());
        println!("game {}: {white} - {black}, {}", game.number(), game.result().as_str());
    }

    let position = Position::from_moves("1. e4")?;
    println!("{position}");
    for next in job.explore(&rated, &position)?.moves.iter().take(5) {
        println!("{:<6} {} games, {} won by White", next.san, next.tally.games, next.tally.white);
    }
    Ok(())
}
