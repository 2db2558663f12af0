//! What the tags of a block's games mean: players, ratings, dates, speeds, openings and ids. Every reader
//! of these facts goes through here, so that no two of them can disagree.
//!
//! `games` are counted from 0 in the block, and each result has an item for each of them.

mod stored;

pub use stored::{is_stored_as_text, spellings, tags_to_fill, texts};

use crate::opening;
use p16_chess::game::facts::{self, Speed, TimeControl};
use p16_chess::game::{
    CLOCK_TAGS, ParsedGame, RATING_CHANGE_TAG, SIDE_CONTROL_TAGS, TagSection, TimeControls,
    fold_name,
};
use p16_chess::pgn::notes::read_stated;
use p16_codec::tags::{OpeningTag, id_number};
use p16_codec::{Block, DecodeResult, Need};
use stored::{StoredValue, have_tag, shapes_with, tag_values};

/// The tags that say of a player that it is a program, each with the value that says so.
/// Lichess gives a title, the PGN standard a type, and FICS has a tag of its own.
const COMPUTER_TAGS: [([&[u8]; 2], &[u8]); 3] = [
    ([b"WhiteTitle", b"BlackTitle"], b"BOT"),
    ([b"WhiteType", b"BlackType"], b"program"),
    ([b"WhiteIsComp", b"BlackIsComp"], b"Yes"),
];

/// The eight letters and digits that name a game on Lichess, as a number below 2 to the 48.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LichessId(pub u64);

impl LichessId {
    pub fn from_letters(letters: [u8; 8]) -> Option<LichessId> {
        id_number(letters).map(LichessId)
    }
}

/// The form in which names are compared, from the value of a White or Black tag as written.
pub fn normal_name(value: &[u8]) -> String {
    fold_name(&TagSection::unescape(value))
}

/// What `read` makes of the names of White and Black, as written. It sees each name once.
pub fn players<T: Clone>(
    block: &mut Block,
    games: &[usize],
    read: impl Fn(&[u8]) -> Option<T>,
) -> DecodeResult<Vec<[Option<T>; 2]>> {
    tag_values(block, games, [b"White", b"Black"], |name| read(name.text()?))
}

/// The ratings of White and Black.
pub fn ratings(block: &mut Block, games: &[usize]) -> DecodeResult<Vec<[Option<u32>; 2]>> {
    tag_values(block, games, [b"WhiteElo", b"BlackElo"], |value| match value {
        StoredValue::Text(text) => facts::rating(text),
        StoredValue::Number(number) => u32::try_from(number).ok().filter(|&rating| rating > 0),
    })
}

/// The day on which each game was played, as `facts::game_date` decides it.
pub fn dates(block: &mut Block, games: &[usize]) -> DecodeResult<Vec<Option<u32>>> {
    let dates = tag_values(block, games, [b"UTCDate", b"Date"], |it| facts::date(it.text()?))?;
    Ok(dates.into_iter().map(|[utc, local]| facts::game_date(utc, local)).collect())
}

/// The class of the time control.
pub fn speeds(block: &mut Block, games: &[usize]) -> DecodeResult<Vec<Option<Speed>>> {
    time_controls(block, games, TimeControls::speed)
}

/// What `read` makes of `ParsedGame::time_controls`. Most games need only their TimeControl tag,
/// whose values are read once each. Only the doubtful ones are decoded one by one.
pub fn time_controls<T: Clone>(
    block: &mut Block,
    games: &[usize],
    read: impl Fn(&TimeControls) -> Option<T>,
) -> DecodeResult<Vec<Option<T>>> {
    let has_clocks = block.may_have_clocks();
    let as_written = texts(block, games, b"TimeControl", |text| {
        let control = TimeControl::read(text)?;
        let is_doubtful =
            if has_clocks { control.may_be_minutes() } else { control.looks_like_minutes() };
        Some((read(&control.into()), is_doubtful))
    })?;
    let is_doubtful = |&item: &usize| matches!(as_written[item], Some((_, true)));
    let mut doubtful: Vec<usize> = (0..games.len()).filter(is_doubtful).collect();
    let mut values: Vec<_> = as_written.into_iter().map(|it| it?.0).collect();
    let games_of = |items: &[usize]| items.iter().map(|&item| games[item]).collect::<Vec<_>>();

    // Games that were played on Lichess are always in seconds, so no clocks are decoded for a dump.
    if let Some(are_rated) = have_tag(block, &games_of(&doubtful), &[RATING_CHANGE_TAG])? {
        let mut are_rated = are_rated.into_iter();
        doubtful.retain(|_| are_rated.next() == Some(false));
    }
    let mut sites = site_ids(block, &games_of(&doubtful))?.into_iter();
    doubtful.retain(|_| sites.next().flatten().is_none());
    if let Some(have_sides) = have_tag(block, games, &SIDE_CONTROL_TAGS)? {
        doubtful.extend((0..games.len()).filter(|&item| have_sides[item]));
    }
    if doubtful.is_empty() {
        return Ok(values);
    }

    let tags = tags_to_fill(block, &CLOCK_TAGS)?;
    let tags: Vec<&[u8]> = tags.iter().map(Vec::as_slice).collect();
    let need = Need { clocks: true, tags: &tags, ..Need::default() };
    let mut game = ParsedGame::default();
    for item in doubtful {
        fill(block, games[item], need, &mut game)?;
        values[item] = game.time_controls().as_ref().and_then(&read);
    }
    Ok(values)
}

/// Like `Block::fill`. If clocks or evaluations are needed, it also reads those in the comments.
#[inline]
pub fn fill(
    block: &mut Block,
    game: usize,
    need: Need<'_>,
    parsed: &mut ParsedGame,
) -> DecodeResult<()> {
    let needs_values = need.clocks || need.evals;
    if needs_values && block.has_notes(game)? {
        let tags = if need.tags.is_empty() { Need::NOTES.tags } else { need.tags };
        block.fill(game, Need { layout: true, tags, ..need }, parsed)?;
        read_stated(parsed);
        return Ok(());
    }
    block.fill(game, need, parsed)?;
    parsed.stated.clear();
    if needs_values && !need.layout {
        // The meaning of clocks depends on how they are written, so nothing of another game may stay.
        parsed.edits.clear();
        parsed.style.notes.iter_mut().for_each(Vec::clear);
        parsed.style.ending.clear();
    }
    Ok(())
}

/// Whether either player is a program, by the `COMPUTER_TAGS`, or if `reads_names` by its name.
pub fn have_computer(
    block: &mut Block,
    games: &[usize],
    reads_names: bool,
) -> DecodeResult<Vec<bool>> {
    let mut found = vec![false; games.len()];
    let mut add = |sides: Vec<[Option<()>; 2]>| {
        found.iter_mut().zip(sides).for_each(|(found, sides)| *found |= sides != [None; 2]);
    };
    for (names, sign) in COMPUTER_TAGS {
        if shapes_with(block, &names)?.contains(&true) {
            let is_sign = |it: StoredValue<'_>| it.text()?.eq_ignore_ascii_case(sign).then_some(());
            add(tag_values(block, games, names, is_sign)?);
        }
    }
    if reads_names {
        add(players(block, games, |name| facts::is_lichess_ai(name).then_some(()))?);
    }
    Ok(found)
}

/// What `read` makes of the ECO code or of the opening's name. A game that lacks the tag is
/// classified by its moves.
pub fn openings<T: Clone>(
    block: &mut Block,
    games: &[usize],
    tag: OpeningTag,
    read: impl Fn(&[u8]) -> T,
) -> DecodeResult<Vec<Option<T>>> {
    let name: &[u8] = if tag == OpeningTag::Eco { b"ECO" } else { b"Opening" };
    let mut values =
        texts(block, games, name, |text| (!facts::is_absent(text)).then(|| read(text)))?;
    for (value, &game) in values.iter_mut().zip(games).filter(|(value, _)| value.is_none()) {
        *value = opening::of_stored_game(block, game)?.map(|opening| {
            read(if tag == OpeningTag::Eco { opening.eco } else { opening.name }.as_bytes())
        });
    }
    Ok(values)
}

/// The ids in the Site, LichessId and GameId tags. One that only repeats Site may be left out.
pub fn lichess_ids(
    block: &mut Block,
    games: &[usize],
) -> DecodeResult<Vec<[Option<LichessId>; 3]>> {
    let sites = site_ids(block, games)?;
    // These two are stored as numbers where they repeat Site.
    let others = tag_values(block, games, [b"LichessId", b"GameId"], |value| {
        LichessId::from_letters(*value.text()?.as_array()?)
    })?;
    Ok(sites.into_iter().zip(others).map(|(site, [old, new])| [site, old, new]).collect())
}

/// A number for each game's id on any site. `hash` makes one of an id that is not Lichess's.
pub fn any_ids(
    block: &mut Block,
    games: &[usize],
    hash: fn(&[u8]) -> u64,
) -> DecodeResult<Vec<Option<u64>>> {
    let of_letters = |letters| LichessId::from_letters(letters).map(|id| id.0);
    let of_address = |address: &[u8]| match facts::lichess_id(address) {
        Some(letters) => of_letters(letters),
        None => facts::chess_com_id(address).or_else(|| page_elsewhere(address)).map(hash),
    };
    let of_id = |id: &[u8]| {
        let lichess_id = id.as_array().copied().and_then(of_letters);
        (!facts::is_absent(id)).then(|| lichess_id.unwrap_or_else(|| hash(id)))
    };
    let sites = tag_values(block, games, [b"Site"], |value| match value {
        StoredValue::Number(number) => Some(number),
        StoredValue::Text(address) => of_address(address),
    })?;
    let mut ids = sites.into_flattened();
    for name in [&b"LichessURL"[..], b"Link"] {
        fill_gaps(&mut ids, games, |games| texts(block, games, name, of_address))?;
    }
    for name in [&b"LichessId"[..], b"FICSGamesDBGameNo", b"GameId", b"GameURL"] {
        fill_gaps(&mut ids, games, |games| texts(block, games, name, of_id))?;
    }
    Ok(ids)
}

/// The address of a page on a site whose ids p16 does not know. It may well be the game's own.
fn page_elsewhere(value: &[u8]) -> Option<&[u8]> {
    let address = value.starts_with(b"http").then(|| facts::without_scheme(value))?;
    let (host, path) = address.split_at(memchr::memchr(b'/', address)?);
    let is_known = [&b"lichess.org"[..], b"chess.com"].contains(&host);
    (!is_known && path.len() > 1).then_some(address)
}

/// A number for the time at which each game started: its second of the day, or else the `hash` of
/// its text.
pub fn start_times(
    block: &mut Block,
    games: &[usize],
    hash: fn(&[u8]) -> u64,
) -> DecodeResult<Vec<Option<u64>>> {
    const HALF_DAY: u32 = 12 * 60 * 60;
    let read = |value: StoredValue<'_>| match value {
        StoredValue::Number(seconds) => Some(seconds),
        StoredValue::Text(text) if facts::is_absent(text) => None,
        // chess.com has written a zone after the time.
        StoredValue::Text(text) => {
            let seconds = text.split(|&byte| byte == b' ').next().and_then(facts::time);
            let half_day = match text.to_ascii_lowercase().last_chunk() {
                Some(b"am") => Some(0),
                Some(b"pm") => Some(HALF_DAY),
                _ => None,
            };
            let seconds = seconds.map(|it| half_day.map_or(it, |start| start + it % HALF_DAY));
            Some(seconds.map_or_else(|| hash(text), u64::from))
        }
    };
    let mut times = tag_values(block, games, [b"UTCTime"], read)?.into_flattened();
    // Where UTCDate is not the game's date, UTCTime is not its time either.
    let dates = tag_values(block, games, [b"UTCDate", b"Date"], |it| facts::date(it.text()?))?;
    for (time, [utc, local]) in times.iter_mut().zip(dates) {
        *time = time.filter(|_| utc.is_none() || facts::game_date(utc, local) == utc);
    }
    for name in [&b"StartTime"[..], b"Time", b"GameStartTime"] {
        fill_gaps(&mut times, games, |games| {
            tag_values(block, games, [name], read).map(Vec::into_flattened)
        })?;
    }
    Ok(times)
}

/// Asks `read` for the values of the games that have none yet.
fn fill_gaps<T>(
    values: &mut [Option<T>],
    games: &[usize],
    read: impl FnOnce(&[usize]) -> DecodeResult<Vec<Option<T>>>,
) -> DecodeResult<()> {
    let lacking = games.iter().zip(&*values).filter(|(_, value)| value.is_none());
    let found = read(&lacking.map(|(&game, _)| game).collect::<Vec<_>>())?;
    values.iter_mut().filter(|it| it.is_none()).zip(found).for_each(|(gap, value)| *gap = value);
    Ok(())
}

fn site_ids(block: &mut Block, games: &[usize]) -> DecodeResult<Vec<Option<LichessId>>> {
    let ids = tag_values(block, games, [b"Site"], |value| match value {
        StoredValue::Number(number) => Some(LichessId(number)),
        StoredValue::Text(address) => LichessId::from_letters(facts::lichess_id(address)?),
    })?;
    Ok(ids.into_flattened())
}
