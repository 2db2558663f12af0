//! Queries on an archive in memory, as a host with threads of its own would run them.

use std::sync::{Arc, LazyLock};

use crate::aggregate::Games;
use crate::archive::ArchiveReader;
use crate::filter::Filter;
use crate::index::IndexFile;
use crate::plan::{ArchiveSource, Pass, Query, SelectedArchive, Step, Wanted, Work};
use crate::pool::Pool;
use crate::runner::Runner;
use p16_chess::error::Result;

impl ArchiveSource for ArchiveReader {
    fn archive(&self) -> Result<ArchiveReader> {
        Ok(self.clone())
    }

    fn index(&self) -> Option<IndexFile> {
        None
    }
}

pub fn golden() -> Query {
    let bytes = include_bytes!("../../../tests/golden/1-fast-1.p16a");
    let archive = ArchiveReader::new("golden", Box::new(bytes.to_vec())).unwrap();
    Query::Archive(SelectedArchive::new(archive.clone(), &archive, 0..archive.len()))
}

pub fn runner() -> Runner<'static> {
    Runner::new(Arc::new(LazyLock::new(Box::new(|| Ok(Pool::CALLER)))))
}

#[test]
fn partitions_that_are_read_on_other_threads_hold_the_games_of_their_query() {
    let filter = |name, value| Filter::new(name, value).unwrap();
    let wins = Query::Chain(vec![golden(), golden()]).filter(filter("result", "1-0"));
    for query in [wins.clone(), wins.then(Step::Skip(3)).filter(filter("played", "O-O"))] {
        let pass = Pass::on(&runner(), &query).unwrap();
        let read = |work: Result<Work<_>>| {
            let Ok(Work::Games(partition)) = work else { panic!("no tallies were asked for") };
            std::thread::spawn(|| crate::plan::Partition::read(partition).unwrap().0)
        };
        let threads: Vec<_> = pass.work(&query, Wanted::default()).map(read).collect();
        assert!(threads.len() > 1);
        let mut found = Vec::new();
        for mut batch in threads.into_iter().map(|thread| thread.join().unwrap()) {
            found.extend((0..batch.games.len()).map(|at| batch.game(at).unwrap().pgn().unwrap()));
        }
        let expected: Vec<_> =
            Games::new(&pass, &query).map(|game| game.unwrap().pgn().unwrap()).collect();
        assert!(!found.is_empty() && found == expected);
    }
}
