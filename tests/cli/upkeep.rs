//! Years of upkeep in seeded random steps: pack, append, `--rm`, repack, merge, remove and mirror,
//! with kills and reruns. After each step the games on disk must be those of a simple model.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::common::Folder;
use crate::support::{Dice, games, set_age};

const DUMP: &str = "lichess_db_standard_rated_2013-01.pgn.zst";
const CLUB: usize = 0;
const SIDE: usize = 1;
const MONTH: usize = 2;
const ARCHIVES: [&str; 3] = ["club.p16a", "side.p16a", "m/lichess_db_standard_rated_2013-01.p16a"];
/// No two sources have a game in common.
const GAMES_EACH: usize = 6;

fn text_of_source(source: usize) -> &'static str {
    games(source * GAMES_EACH..(source + 1) * GAMES_EACH)
}

/// The games of a text, each without the white space after it.
fn split(text: &str) -> Vec<String> {
    text.split("[Event ").skip(1).map(|game| game.trim_end().to_owned()).collect()
}

/// What an archive should hold.
#[derive(Clone, Default, PartialEq)]
struct Model {
    /// How many bytes of each source it has taken.
    taken: BTreeMap<usize, usize>,
    /// The sources, and the places in them, of the games that were removed.
    removed: BTreeSet<(usize, usize)>,
}

impl Model {
    fn of(source: usize, len: usize) -> Model {
        Model { taken: [(source, len)].into(), ..Model::default() }
    }

    fn games(&self) -> BTreeMap<(usize, usize), String> {
        let of_source = |(&source, &len): (&usize, &usize)| {
            let games = split(&text_of_source(source)[..len]).into_iter().enumerate();
            games.map(move |(place, game)| ((source, place), game))
        };
        self.taken.iter().flat_map(of_source).filter(|(at, _)| !self.removed.contains(at)).collect()
    }
}

/// Serves a site with one month, whose dump is the source that `published` names.
fn start_site(published: Arc<Mutex<usize>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: String = lines.take_while(|line| !line.is_empty()).collect();
            let text = text_of_source(*published.lock().unwrap());
            let dump = zstd::encode_all(text.as_bytes(), 1).unwrap();
            let body = if request.contains("list.txt") {
                DUMP.into()
            } else if request.contains("sha256sums.txt") {
                format!("{}  {DUMP}\n", hex::encode(Sha256::digest(&dump))).into()
            } else {
                dump
            };
            let head = format!(
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                body.len()
            );
            // A client that was killed reads no answer.
            _ = stream.write_all(&[head.into_bytes(), body].concat());
        }
    });
    address
}

struct World {
    folder: Folder,
    dice: Dice,
    models: [Option<Model>; 3],
    /// For each source: the archive that it goes to, and how much of it has arrived.
    sources: Vec<(usize, usize)>,
    site: String,
    published: Arc<Mutex<usize>>,
    /// The source of the dump that the month was made from.
    mirrored: Option<usize>,
    log: Vec<String>,
}

impl World {
    fn new(seed: u64) -> World {
        let published = Arc::new(Mutex::new(0));
        World {
            folder: Folder::new(),
            dice: Dice(0x9E37_79B9_7F4A_7C15 ^ seed << 20),
            models: Default::default(),
            sources: vec![(usize::MAX, 0)],
            site: start_site(Arc::clone(&published)),
            published,
            mirrored: None,
            log: vec![format!("seed {seed}")],
        }
    }

    fn on_disk(&self, archive: usize) -> Option<Vec<String>> {
        let exists = self.folder.path(ARCHIVES[archive]).exists();
        let mut games =
            split(&exists.then(|| self.folder.text(&["unpack", "-c", ARCHIVES[archive]]))?);
        games.sort();
        Some(games)
    }

    fn is_as(&self, archive: usize, model: &Option<Model>) -> bool {
        let mut games = model.as_ref().map(|model| Vec::from_iter(model.games().into_values()));
        games.iter_mut().for_each(|games| games.sort());
        self.on_disk(archive) == games
    }

    /// Runs a command that should make `archive` hold `after`. It may be killed first, and it may
    /// be run again afterward. As from cron, each run names only the inputs that are still there.
    fn run(
        &mut self,
        command: &[&str],
        inputs: &[String],
        status: i32,
        archive: usize,
        after: Option<Model>,
    ) {
        let (is_killed, reruns) = (self.dice.below(3) == 0, self.dice.below(2));
        for round in usize::from(!is_killed)..2 + reruns {
            let present = inputs.iter().filter(|input| self.folder.path(input).exists());
            let arguments: Vec<&str> =
                command.iter().copied().chain(present.map(|it| &**it)).collect();
            if !inputs.is_empty() && arguments.len() == command.len() {
                break;
            }
            self.log.push(format!("{} {arguments:?}", if round == 0 { "killed" } else { "run" }));
            let mut command = self.folder.command(&arguments);
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
            if round == 0 {
                std::thread::sleep(Duration::from_micros(self.dice.below(25_000) as u64));
                child.kill().unwrap();
            }
            let ended = child.wait_with_output().unwrap();
            let is_before = round == 0 && self.is_as(archive, &self.models[archive]);
            assert!(round == 0 || ended.status.code() == Some(status), "{ended:?} {:#?}", self.log);
            assert!(is_before || self.is_as(archive, &after), "{:#?}", self.log);
        }
        assert!(self.is_as(archive, &after), "{:#?}", self.log);
        self.models[archive] = after;
    }

    /// Lets more of a source arrive: up to a game's end, to just before it, or into its moves.
    fn write_more(&mut self, source: usize) -> String {
        let first = source * GAMES_EACH;
        let end = games(first..first + 1 + self.dice.below(GAMES_EACH)).len();
        let len = &mut self.sources[source].1;
        *len = (*len).max(end - [0, 0, 1, 2, 9][self.dice.below(5)]);
        let name = format!("{source}.pgn");
        self.folder.write(&name, &text_of_source(source)[..*len]);
        name
    }

    /// A new source or an old one, for an archive.
    fn pick_source(&mut self, archive: usize) -> usize {
        let own: Vec<usize> =
            (0..self.sources.len()).filter(|&it| self.sources[it].0 == archive).collect();
        own.get(self.dice.below(own.len() + 1)).copied().unwrap_or_else(|| {
            self.sources.push((archive, 0));
            self.sources.len() - 1
        })
    }

    fn append(&mut self, archive: usize) {
        let sources: Vec<usize> =
            (0..=self.dice.below(3)).map(|_| self.pick_source(archive)).collect();
        let inputs: Vec<String> = sources.iter().map(|&source| self.write_more(source)).collect();
        let mut model = self.models[archive].clone().unwrap_or_default();
        model.taken.extend(sources.iter().map(|&source| (source, self.sources[source].1)));
        let removes = self.dice.below(2) == 0;
        let command =
            ["pack", "--append", "-o", ARCHIVES[archive], if removes { "--rm" } else { "-q" }];
        self.run(&command, &inputs, 0, archive, Some(model.clone()));
        for (source, input) in sources.into_iter().zip(inputs) {
            let is_kept = !removes || model.removed.iter().any(|&(from, _)| from == source);
            assert_eq!(self.folder.path(&input).exists(), is_kept, "{input} {:#?}", self.log);
        }
    }

    /// Packs a newer input over the archive, which must happen only if nothing is lost.
    fn pack(&mut self, archive: usize) {
        let source = self.pick_source(archive);
        let input = self.write_more(source);
        let old = self.models[archive].clone();
        old.iter().for_each(|_| set_age(&self.folder, ARCHIVES[archive], 100));
        let is_safe =
            old.as_ref().is_none_or(|it| it.removed.is_empty() && it.taken.keys().eq([&source]));
        let after = if is_safe { Some(Model::of(source, self.sources[source].1)) } else { old };
        let command = ["pack", "--skip-existing", "-o", ARCHIVES[archive]];
        self.run(&command, &[input], i32::from(!is_safe), archive, after);
    }

    fn remove(&mut self, archive: usize, mut model: Model) {
        let is_whole = |((source, place), game): &((usize, usize), String)| {
            split(text_of_source(*source))[*place] == *game
        };
        let whole: Vec<_> = model.games().into_iter().filter(is_whole).collect();
        let Some((at, game)) = whole.get(self.dice.below(whole.len().max(1))) else { return };
        let id = &game.split_once("[Site \"https://lichess.org/").unwrap().1[..8];
        model.removed.insert(*at);
        self.run(&["remove", ARCHIVES[archive], "--id", id], &[], 0, archive, Some(model));
    }

    fn merge(&mut self, mut club: Model, side: Model) {
        self.log.push("merge".to_owned());
        self.folder.ok(&[
            "merge",
            ARCHIVES[CLUB],
            ARCHIVES[SIDE],
            ARCHIVES[CLUB],
            "-o",
            "all.p16a",
        ]);
        fs::rename(self.folder.path("all.p16a"), self.folder.path(ARCHIVES[CLUB])).unwrap();
        fs::remove_file(self.folder.path(ARCHIVES[SIDE])).unwrap();
        club.taken.extend(side.taken);
        club.removed.extend(side.removed);
        self.sources.iter_mut().filter(|it| it.0 == SIDE).for_each(|it| it.0 = CLUB);
        (self.models[CLUB], self.models[SIDE]) = (Some(club), None);
    }

    fn mirror(&mut self) {
        if self.dice.below(3) == 0 {
            *self.published.lock().unwrap() = self.sources.len();
            self.sources.push((usize::MAX, 0));
        }
        let as_dump = |source| Some(Model::of(source, text_of_source(source).len()));
        let (published, old) = (*self.published.lock().unwrap(), self.models[MONTH].clone());
        let is_unchanged = self.mirrored.is_none_or(|source| old == as_dump(source));
        let is_refused = !is_unchanged && self.mirrored != Some(published);
        let after = if is_unchanged { as_dump(published) } else { old };
        let site = self.site.clone();
        self.run(&["mirror", "m", "--base-url", &site], &[], i32::from(is_refused), MONTH, after);
        if is_unchanged {
            self.mirrored = Some(published);
        }
    }

    fn step(&mut self) {
        let archive = [CLUB, CLUB, CLUB, SIDE, SIDE, MONTH][self.dice.below(6)];
        match (self.dice.below(10), self.models[archive].clone()) {
            (0 | 1, _) => self.mirror(),
            (_, None) if archive == MONTH => self.mirror(),
            (2, _) if archive != MONTH => self.pack(archive),
            (3 | 4, Some(model)) => self.remove(archive, model),
            (5, Some(model)) => {
                let level = ["store", "fast", "fast", "best"][self.dice.below(4)];
                let command = ["repack", ARCHIVES[archive], "--level", level];
                self.run(&command, &[], 0, archive, Some(model));
            }
            (6, _) if let [Some(club), Some(side), _] = self.models.clone() => {
                self.merge(club, side)
            }
            _ => self.append(archive),
        }
    }
}

#[test]
fn the_games_on_disk_are_always_those_of_a_simple_model() {
    let seeds = std::env::var("P16_UPKEEP_SEEDS").map_or(6, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut world = World::new(seed);
        for _ in 0..40 {
            world.step();
            for archive in [CLUB, SIDE, MONTH] {
                assert!(world.is_as(archive, &world.models[archive]), "{:#?}", world.log);
            }
        }
    }
}
