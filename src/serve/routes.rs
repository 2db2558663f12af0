//! Which code answers each path.

use std::sync::Arc;

use hyper::header::{CONTENT_DISPOSITION, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};

use super::access::Access;
use super::assets;
use super::browse::overview::StatsCache;
use super::browse::{board, games, overview, replay};
use super::lichess::{self, Database};
use super::params::Params;
use super::reply::{self, Reply, RequestError};
use super::served::Served;
use super::summary::SummaryCache;
use super::workers::Workers;
use crate::export::{Format, print_with};
use p16_read::Runner;

pub struct Routes {
    pub access: Access,
    pub served: Served,
    workers: Workers,
    summaries: SummaryCache,
    stats: StatsCache,
}

impl Routes {
    pub fn new(access: Access, served: Served, workers: Workers) -> Routes {
        let (summaries, stats) = Default::default();
        Routes { access, served, workers, summaries, stats }
    }

    pub async fn answer(self: &Arc<Self>, request: &Parts) -> Reply {
        self.access.check(request)?;
        let path = request.uri.path().to_owned();
        if request.method == Method::OPTIONS {
            return Ok(reply::whole(reply::TEXT, ""));
        }
        if let Some(file) = assets::at(&path) {
            return Ok(file);
        }
        let params = Params::read(request.uri.query().unwrap_or_default())?;
        let routes = Arc::clone(self);
        if path == "/api/games.pgn" {
            return routes.download(params).await;
        }
        let work = move |runner: &mut Runner<'_>| {
            routes.work_out(&path, &params, runner).inspect_err(|it| routes.note_failure(it))
        };
        self.workers.run(work).await
    }

    fn work_out(&self, path: &str, params: &Params, runner: &mut Runner<'_>) -> Reply {
        let snapshot = || self.served.current();
        let mut explore =
            |database| lichess::explore(database, params, &*snapshot()?, &self.summaries, runner);
        match path.split('/').skip(1).collect::<Vec<_>>()[..] {
            ["lichess"] => explore(Database::Lichess),
            // Lichess keeps its old names, and clients still use them.
            ["masters" | "master"] => explore(Database::Masters),
            ["player" | "personal"] => explore(Database::Player),
            ["masters" | "master", "pgn", id] => lichess::pgn(id, &*snapshot()?, runner),
            ["api", "line"] => board::line(params),
            ["api", "paste"] => board::paste(params),
            ["api", "explore"] => games::explore(params, &*snapshot()?, &self.summaries, runner),
            ["api", "games"] => games::page(params, &*snapshot()?, runner),
            ["api", "count"] => games::count(params, &*snapshot()?, runner),
            ["api", "game", id] => replay::game(id, &*snapshot()?, runner),
            ["api", "archives"] => overview::archives(&*snapshot()?),
            ["api", "stats"] => overview::stats(&*snapshot()?, &self.stats, runner),
            _ => {
                let paths = "/, /lichess, /masters, /player and /masters/pgn/{id}";
                Err(RequestError::new(StatusCode::NOT_FOUND, format_args!("the paths are {paths}")))
            }
        }
    }

    fn note_failure(&self, error: &RequestError) {
        if error.status == StatusCode::INTERNAL_SERVER_ERROR {
            self.workers.log.send(&error.cause);
            self.served.expire();
        }
    }

    async fn download(self: Arc<Self>, params: Params) -> Reply {
        let routes = Arc::clone(&self);
        let select = move |_: &mut Runner<'_>| games::select(&params, &*routes.served.current()?);
        let games = self.workers.run(select).await?;
        let parts = self
            .workers
            .download(move |runner, put| print_with(runner, &games, Format::Pgn, put).map(drop))?;
        let mut response = reply::stream(reply::PGN, parts);
        let as_file = HeaderValue::from_static("attachment; filename=\"games.pgn\"");
        response.headers_mut().insert(CONTENT_DISPOSITION, as_file);
        Ok(response)
    }
}
