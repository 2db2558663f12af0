//! Measures how varied an archive's positions are, to compare generated games with real ones.
//! Run it with `cargo bench --bench variety -- ARCHIVE...`.

use foldhash::HashMap;
use p16::Archive;
use p16_chess::error::Result;
use p16_read::index::Placement;
use p16_read::index::keys::RUNGS;

/// The keys of one rung of the index's ladder.
#[derive(Debug)]
struct Variety {
    /// The distinct keys of a game, on average.
    pub keys_per_game: f64,
    /// The distinct keys of all games, divided by the games.
    pub distinct_per_game: f64,
    /// How many games share a game's key: the median, and the 75th and 90th percentiles.
    pub sharing: [u32; 3],
}

/// For each rung, the variety of the first `games` games.
fn measure(archive: &Archive, games: u64) -> Result<Vec<Variety>> {
    let mut counts: [HashMap<u64, u32>; RUNGS] = Default::default();
    for game in archive.select(1..=games)?.games() {
        let game = game?.parsed;
        let mut board = game.start.board();
        let mut placements = vec![Placement::of(&board)];
        for &word in &game.words {
            board.play(word);
            placements.push(Placement::of(&board));
        }
        for (rung, counts) in counts.iter_mut().enumerate() {
            let mut keys: Vec<u64> =
                placements.iter().map(|placement| placement.key(rung)).collect();
            keys.sort_unstable();
            keys.dedup();
            keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        }
    }
    let variety = |counts: HashMap<u64, u32>| {
        let mut shared: Vec<u32> =
            counts.values().flat_map(|&count| vec![count; count as usize]).collect();
        shared.sort_unstable();
        Variety {
            keys_per_game: shared.len() as f64 / games as f64,
            distinct_per_game: counts.len() as f64 / games as f64,
            sharing: [50, 75, 90].map(|percent| shared[shared.len() * percent / 100]),
        }
    };
    Ok(counts.into_iter().map(variety).collect())
}

fn main() -> p16::Result<()> {
    // Cargo adds flags of its own.
    let paths: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    let archives: Vec<Archive> = paths.iter().map(Archive::open).collect::<p16::Result<_>>()?;
    let games = archives.iter().map(Archive::len).min().unwrap_or(0);
    println!(
        "| {games} games of | rung | keys a game | distinct keys a game | games that share a key: 50, 75, 90% |"
    );
    println!("| --- | --- | --- | --- | --- |");
    for (path, archive) in paths.iter().zip(&archives) {
        for (rung, it) in (1..).zip(measure(archive, games)?) {
            println!(
                "| {path} | {rung} | {:.1} | {:.1} | {:?} |",
                it.keys_per_game, it.distinct_per_game, it.sharing
            );
        }
    }
    Ok(())
}
