//! `p16 serve`: Lichess's opening explorer over archives, and a page to browse them.
//! This file accepts connections. `routes` answers each request, on a thread from `workers`.

// Each module uses only those above it.
mod reply;

mod params;

mod access;

mod assets;

mod served;

mod workers;

mod jobs;

mod line;

mod summary;

mod openings;

mod lichess;

mod browse;

mod routes;

use std::collections::HashSet;
use std::convert::Infallible;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use access::Access;
use p16_chess::error::{At, Error, Result};
use p16_read::Warnings;
use reply::RequestError;
use routes::Routes;
use served::Served;
use workers::Workers;

/// A connection has one request at a time, so this bounds the requests too.
const MAX_CONNECTIONS: usize = 512;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// A connection is closed if the head of its next request takes longer.
const HEAD_TIMEOUT: Duration = Duration::from_secs(15);
const HEAD_TIMEOUT_WHEN_FULL: Duration = Duration::from_secs(1);
/// The wait when a connection cannot be accepted, as when the process has too many files open.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// What to serve, and to whom.
pub struct ServeOptions {
    /// Archives, or folders of them.
    pub archives: Vec<PathBuf>,
    /// `HOST:PORT`.
    pub listen: String,
    /// The other origins whose pages may read the answers.
    pub origins: Vec<String>,
    /// The number of threads that one request may use. 0 is one for each core.
    pub threads: usize,
}

/// A server that listens, but does not answer yet.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    routes: Routes,
}

impl Server {
    /// Opens the archives and the port. `log` hears once of each fault that turns up later.
    pub fn bind(options: ServeOptions, log: impl Fn(&str) + Send + Sync + 'static) -> Result<Self> {
        let origins = access::read_origins(&options.origins)?;
        let log = without_repeats(log);
        let served = Served::open(options.archives, log.clone())?;
        let place = format!("cannot listen on {}", options.listen);
        let listener = TcpListener::bind(&options.listen).map_err(|error| match error.kind() {
            std::io::ErrorKind::InvalidInput => {
                Error::argument(format_args!("{place}: expected HOST:PORT, like 127.0.0.1:1616"))
            }
            _ => Error::io(&place, &error),
        })?;
        let address = listener.local_addr().at(&place)?;
        let access = Access { is_loopback: address.ip().to_canonical().is_loopback(), origins };
        let routes = Routes::new(access, served, Workers::new(options.threads, log)?);
        Ok(Server { listener, address, routes })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What the one who starts it should know.
    pub fn advice(&self) -> Result<Vec<String>> {
        let mut advice = self.routes.served.current()?.advice()?;
        if !self.routes.access.is_loopback {
            advice.push("anybody who can reach this address can read all the games".to_owned());
        }
        Ok(advice)
    }

    /// Answers requests for ever, unless it cannot start to.
    pub fn run(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        self.listener.set_nonblocking(true).at(self.address)?;
        runtime.at(self.address)?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener).at(self.address)?;
            let routes = Arc::new(self.routes);
            let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
            loop {
                let Ok((stream, _)) = listener.accept().await else {
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                    continue;
                };
                let place = Arc::clone(&places).try_acquire_owned().ok();
                tokio::spawn(serve_connection(stream, Arc::clone(&routes), place));
            }
        })
    }
}

/// A connection that has no place gets one refusal. When a client leaves, hyper drops the future
/// of its answer, and that stops the work.
async fn serve_connection(
    stream: TcpStream,
    routes: Arc<Routes>,
    place: Option<OwnedSemaphorePermit>,
) {
    let has_place = place.is_some();
    let answer = service_fn(|request| {
        let routes = Arc::clone(&routes);
        async move {
            let (request, body) = hyper::Request::into_parts(request);
            let reply = match has_place {
                true => routes.answer(&request, body).await,
                false => Err(RequestError::busy("too many connections are open")),
            };
            let mut response = reply.unwrap_or_else(RequestError::into_response);
            routes.access.add_headers(&request, response.headers_mut());
            Ok::<_, Infallible>(response)
        }
    });
    _ = stream.set_nodelay(true);
    // A connection that fails is the client's to notice.
    _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(if has_place { HEAD_TIMEOUT } else { HEAD_TIMEOUT_WHEN_FULL })
        .max_buf_size(MAX_HEAD_BYTES)
        .keep_alive(has_place)
        .serve_connection(TokioIo::new(stream), answer)
        .await;
}

/// Every request would repeat the warning about a damaged file.
fn without_repeats(log: impl Fn(&str) + Send + Sync + 'static) -> Warnings {
    const MOST_REMEMBERED: usize = 1000;
    let heard = Mutex::new(HashSet::new());
    Warnings::to(move |message| {
        let mut heard = heard.lock().unwrap_or_else(PoisonError::into_inner);
        if heard.len() >= MOST_REMEMBERED {
            heard.clear();
        }
        if heard.insert(message.to_owned()) {
            log(message);
        }
    })
}
