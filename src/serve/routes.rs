//! Which code answers each path.

use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{CONTENT_DISPOSITION, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use tokio::sync::Semaphore;

use super::access::Access;
use super::assets;
use super::browse::kept::Kept;
use super::browse::names::Names;
use super::browse::{board, games, overview, paste, replay, select};
use super::jobs::{Job, Jobs};
use super::lichess::{self, Database};
use super::params::Params;
use super::reply::{self, Reply, RequestError};
use super::served::{Served, Snapshot};
use super::summary::SummaryCache;
use super::workers::Workers;
use crate::export::{Format, print_with};
use p16_read::Runner;

/// The header in which an answer to the page names the `Snapshot::version` that it is of.
const VERSION_HEADER: &str = "p16-archives";
const MAX_PASTED_BYTES: usize = 1 << 20;
const PASTES_AT_ONCE: usize = 16;
const PASTE_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Routes {
    pub access: Access,
    pub served: Served,
    workers: Workers,
    pastes: Semaphore,
    jobs: Jobs,
    summaries: SummaryCache,
    stats: Kept<String>,
    names: Names,
}

fn no_such_path() -> RequestError {
    let paths = "/, /lichess, /masters, /player and /masters/pgn/{id}";
    RequestError::new(StatusCode::NOT_FOUND, format_args!("the paths are {paths}"))
}

impl Routes {
    pub fn new(access: Access, served: Served, workers: Workers) -> Routes {
        let (jobs, summaries, stats, names) = Default::default();
        let pastes = Semaphore::new(PASTES_AT_ONCE);
        Routes { access, served, workers, pastes, jobs, summaries, stats, names }
    }

    pub async fn answer(self: &Arc<Self>, request: &Parts, body: Incoming) -> Reply {
        self.access.check(request)?;
        let path = request.uri.path().to_owned();
        if request.method == Method::OPTIONS {
            return Ok(reply::whole(reply::TEXT, ""));
        }
        if let Some(file) = assets::at(&path) {
            return Ok(file);
        }
        let params = Params::read(request.uri.query().unwrap_or_default())?;
        match &*path {
            "/api/progress" => return self.jobs.status(&params),
            "/api/paste" => return self.paste(params, body).await,
            _ => {}
        }
        let (routes, job) = (Arc::clone(self), self.jobs.start(&params)?);
        if path == "/api/games.pgn" {
            let started = routes.download(params, job.clone()).await;
            return started.inspect_err(|error| job.end(Some(error.cause.clone())));
        }
        let work = move |runner: &mut Runner<'_>| {
            job.watch(runner);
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
            ["api", ref rest @ ..] => {
                let snapshot = snapshot()?;
                let version = HeaderValue::try_from(snapshot.version()).expect("it is hexadecimal");
                let mut response = self.browse(rest, params, &snapshot, runner)?;
                response.headers_mut().insert(VERSION_HEADER, version);
                Ok(response)
            }
            _ => Err(no_such_path()),
        }
    }

    fn browse(
        &self,
        path: &[&str],
        params: &Params,
        snapshot: &Snapshot,
        runner: &mut Runner<'_>,
    ) -> Reply {
        match path {
            ["version"] => Ok(reply::json(&())),
            ["explore"] => games::explore(params, snapshot, runner),
            ["starts"] => games::starts(params, snapshot, runner),
            ["games"] => games::page(params, snapshot, runner),
            ["count"] => games::count(params, snapshot, runner),
            ["game", id] => replay::game(id, snapshot, runner),
            ["names"] => self.names.complete(params, snapshot, runner),
            ["archives"] => overview::archives(snapshot),
            ["stats"] => overview::stats(snapshot, &self.stats, runner),
            _ => Err(no_such_path()),
        }
    }

    fn note_failure(&self, error: &RequestError) {
        if error.status == StatusCode::INTERNAL_SERVER_ERROR {
            self.workers.log.send(&error.cause);
            self.served.expire();
        }
    }

    async fn paste(&self, params: Params, body: Incoming) -> Reply {
        let busy = |_| RequestError::busy("too many games are being pasted");
        let _turn = self.pastes.try_acquire().map_err(busy)?;
        let body = Limited::new(body, MAX_PASTED_BYTES).collect();
        let Ok(Ok(body)) = tokio::time::timeout(PASTE_TIMEOUT, body).await else {
            let cause = "the text may have at most 1 MiB, and must be sent within 15 seconds";
            return Err(RequestError::new(StatusCode::PAYLOAD_TOO_LARGE, cause));
        };
        let body = body.to_bytes();
        self.workers.run(move |_| paste::paste(&params, &String::from_utf8_lossy(&body))).await
    }

    async fn download(self: Arc<Self>, params: Params, job: Job) -> Reply {
        let name = match params.text("game")? {
            Some(_) => "attachment; filename=\"game.pgn\"",
            None => "attachment; filename=\"games.pgn\"",
        };
        let routes = Arc::clone(&self);
        let select = move |runner: &mut Runner<'_>| {
            select::to_download(&params, &*routes.served.current()?, runner)
        };
        let games = self.workers.run(select).await?;
        let parts = self.workers.download(move |runner, put| {
            job.watch(runner);
            let done = print_with(runner, &games, Format::Pgn, put).map(drop);
            job.end(done.as_ref().err().map(ToString::to_string));
            done
        })?;
        let mut response = reply::stream(reply::PGN, parts);
        response.headers_mut().insert(CONTENT_DISPOSITION, HeaderValue::from_static(name));
        Ok(response)
    }
}
