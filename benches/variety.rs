//! Prints how varied the positions of archives are, on as many games of each as the smallest has:
//! `cargo bench --features dev --bench variety -- ARCHIVE...`.

use p16::Archive;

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
        for (rung, it) in (1..).zip(p16::dev::variety::measure(archive, games)?) {
            println!(
                "| {path} | {rung} | {:.1} | {:.1} | {:?} |",
                it.keys_per_game, it.distinct_per_game, it.sharing
            );
        }
    }
    Ok(())
}
