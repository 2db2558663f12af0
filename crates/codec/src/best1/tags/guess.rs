//! The cells of any other tag. Each is first compared with a few guesses: what went with the
//! same value of a related tag, what each player had last time, and the last game's.

use foldhash::HashMap;

use crate::best1::coder::Coder;
use crate::best1::mixer::{Mixer, context};
use crate::offsets::Offsets;
use crate::tags::{Cell, Kind, NEW_IDS, OLD_IDS, PackedCell, TagColumn, TagTable};

// The mixer's topics. `GUESS` takes one for each of the four guesses.
const GUESS: usize = 0;
const IS_TEXT: usize = 4;
const IS_NEW: usize = 5;
const TEXT: usize = 6;
const NUMBER: usize = 7;

/// The tag that is decoded before this one, and tells most about it.
pub fn parent_of(name: &[u8]) -> Option<&'static [u8]> {
    Some(match name {
        b"Event" | b"Termination" => b"TimeControl",
        b"ECO" | b"Variation" => b"Opening",
        b"Date" | b"EndDate" => b"UTCDate",
        b"EventDate" | b"Round" => b"Event",
        _ => return None,
    })
}

/// Codes the cells of the column at `place`, into `cells`. The table must have its players' cells
/// and those of the parent, and when encoding, of the column itself.
pub fn code<C: Coder>(
    coder: C,
    table: &TagTable,
    place: usize,
    offsets: &Offsets,
    cells: &mut Vec<PackedCell>,
) -> C {
    let column = &table.columns[place];
    let mut mixer = Mixer::new(coder, offsets.games());
    let parent = parent_of(&column.name).and_then(|name| table.column(name));
    let is_blacks = column.name.starts_with(b"Black");
    let is_one_sided = is_blacks || column.name.starts_with(b"White");
    let is_guessed = matches!(column.kind, Kind::Text | Kind::Site);
    let mut by_parent = HashMap::default();
    let mut by_player = HashMap::default();
    let mut last = PackedCell::default();
    let mut last_number = 0u64;
    let mut texts = 0;
    let mut last_hit = 0;
    for (game, is_present) in table.presence(place).enumerate() {
        if !is_present {
            cells.push(Cell::Absent.pack());
            continue;
        }
        let given = column.cell(game);
        let parent_cell = parent.map(|parent| parent.cell(game).pack());
        let mut players = table.players_of(game);
        players.rotate_left(is_blacks.into());
        let players = &players[..if is_one_sided { 1 } else { 2 }];
        let of_player = |side: usize| {
            players.get(side).copied().flatten().and_then(|player| by_player.get(&player).copied())
        };
        let guesses = [
            parent_cell.and_then(|parent_cell| by_parent.get(&parent_cell).copied()),
            of_player(0),
            of_player(1),
            Some(last),
        ];
        let guesses = guesses
            .map(|guess| guess.filter(|guess| is_guessed && matches!(guess.get(), Cell::Text(_))));
        let ending = offsets.outcome(game) as u64 * 2 + offsets.plies(game).len() as u64 % 2;
        let parent_cell = parent_cell.map_or(0, PackedCell::bits);

        let mut hit = None;
        for (rank, &guess) in guesses.iter().enumerate() {
            let Some(cell) = guess.filter(|_| !guesses[..rank].contains(&guess)) else { continue };
            // In base 3, for each guess: there is none, it differs, or it is the same.
            let agreement = guesses.iter().fold(0, |agreement, other| {
                agreement * 3 + other.map_or(0, |other| 1 + u64::from(other == cell))
            });
            let is_rematch = u64::from(guesses[1].is_some() && guesses[1] == guesses[2]);
            let contexts = [
                agreement,
                context([cell.bits(), ending]),
                context([cell.bits(), parent_cell]),
                context([last_hit, is_rematch]),
            ];
            if mixer.flag(GUESS + rank, &contexts, given.pack() == cell) {
                hit = Some((rank, cell.get()));
                break;
            }
        }
        let contexts = [0, parent_cell, ending, last.bits()];
        let cell = match hit {
            Some((_, cell)) => cell,
            None if mixer.flag(IS_TEXT, &contexts[..2], matches!(given, Cell::Text(_))) => {
                let number = if let Cell::Text(number) = given { number } else { 0 };
                if mixer.flag(IS_NEW, &[0, u64::from((texts + 1u64).ilog2())], number == texts) {
                    texts += 1;
                    Cell::Text(texts - 1)
                } else {
                    Cell::Text(mixer.number(TEXT, &contexts, 16, number))
                }
            }
            None => {
                let number = if let Cell::Number(number) = given { number } else { 0 };
                last_number = code_number(
                    &mut mixer,
                    column,
                    &contexts,
                    last_number,
                    number,
                    offsets.plies(game).len(),
                );
                Cell::Number(last_number)
            }
        };
        last = cell.pack();
        last_hit = hit.map_or(4, |(rank, _)| rank as u64);
        if is_guessed && matches!(cell, Cell::Text(_)) {
            by_parent.extend(parent.map(|parent| (parent.cell(game).pack(), last)));
            by_player.extend(players.iter().flatten().map(|&player| (player, last)));
        }
        cells.push(last);
    }
    mixer.coder
}

fn code_number<C: Coder>(
    mixer: &mut Mixer<C>,
    column: &TagColumn,
    contexts: &[u64; 4],
    last: u64,
    number: u64,
    plies: usize,
) -> u64 {
    let mut from = |base: u64| {
        base.wrapping_add_signed(mixer.signed(NUMBER, &[0], 3, number.wrapping_sub(base) as i64))
    };
    let number = match column.kind {
        Kind::Time => from(last),
        Kind::Count => from(plies as u64),
        Kind::Site => {
            // An id is random, and takes two halves only because it is too large for one.
            let is_new = mixer.flag(NUMBER, &[0], number >= OLD_IDS);
            let (first, half) =
                if is_new { (OLD_IDS, NEW_IDS.isqrt()) } else { (0, OLD_IDS.isqrt()) };
            let id = number.wrapping_sub(first);
            first
                + mixer.coder.uniform(half, id / half) * half
                + mixer.coder.uniform(half, id % half)
        }
        _ => mixer.number(NUMBER, &contexts[..2], 4, number),
    };
    number % (1 << 48)
}
