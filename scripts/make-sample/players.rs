//! The sample's made-up players.

use p16_chess::rules::random::Random;

pub struct Player {
    pub name: String,
    pub title: Option<&'static str>,
    pub rating: i32,
}

/// From the weakest to the strongest.
pub fn all(random: &mut Random) -> Vec<Player> {
    let firsts = "Amber Brisk Copper Dusty Foggy Hasty Lunar Mossy Quiet Rusty Sleepy Velvet";
    let lasts = "Badger Comet Fern Heron Kettle Lantern Otter Pebble Thistle Walrus";
    let mut players = Vec::new();
    for (first, last) in firsts.split(' ').flat_map(|a| lasts.split(' ').map(move |b| (a, b))) {
        let rating = 600 + (0..2).map(|_| random.below(1100) as i32).sum::<i32>();
        let title = match rating {
            _ if random.one_in(20) => Some("BOT"),
            2550.. => Some("GM"),
            2400.. => Some("IM"),
            2250.. => Some("FM"),
            _ => None,
        };
        let name = match (title, random.below(3)) {
            (Some("BOT"), _) => format!("{first}{last}Bot"),
            (_, 0) => format!("{first}_{last}").to_lowercase(),
            (_, 1) => format!("{first}{last}{}", random.below(100)),
            _ => format!("{first}{last}"),
        };
        players.push(Player { name, title, rating });
    }
    players.sort_by_key(|player| player.rating);
    players
}
