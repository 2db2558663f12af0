//! An HTTP server on loopback that serves files by ranges, and lets a test spoil any reply.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Request {
    /// With the query. A proxy is given a whole address.
    pub target: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// Where the range that it asks for starts, unless it counts from the end.
    pub fn start(&self) -> Option<usize> {
        self.header("range")?.strip_prefix("bytes=")?.split('-').next()?.parse().ok()
    }

    fn range(&self, len: usize) -> Option<Range<usize>> {
        let (first, last) = self.header("range")?.strip_prefix("bytes=")?.split_once('-')?;
        Some(match (first.parse::<usize>(), last.parse::<usize>()) {
            (Ok(first), Ok(last)) => first..len.min(last + 1),
            (Ok(first), Err(_)) => first..len,
            (Err(_), last) => len.saturating_sub(last.ok()?)..len,
        })
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: BTreeMap<&'static str, String>,
    pub body: Vec<u8>,
    /// Whether the connection is left open after a body that is shorter than was said.
    pub stalls: bool,
}

impl Reply {
    pub fn new(status: u16, body: &[u8]) -> Reply {
        let headers = BTreeMap::from([("Content-Length", body.len().to_string())]);
        Reply { status, headers, body: body.to_vec(), stalls: false }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Reply {
        self.headers.insert(name, value.to_string());
        self
    }

    /// What a correct server sends.
    pub fn of_file(request: &Request, file: &[u8]) -> Reply {
        let tag = format!("\"{:x}\"", crc32fast::hash(file));
        let is_same = request.header("if-range").is_none_or(|wanted| wanted == tag);
        match request.range(file.len()).filter(|_| is_same) {
            None => Reply::new(200, file),
            Some(range) if range.is_empty() => Reply::new(416, b""),
            Some(Range { start, end }) => Reply::new(206, &file[start..end])
                .with("Content-Range", format!("bytes {start}-{}/{}", end - 1, file.len())),
        }
        .with("ETag", tag)
        .with("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT")
    }

    pub fn drop_validators(&mut self) {
        self.headers.retain(|name, _| !["ETag", "Last-Modified"].contains(name));
    }
}

pub type Spoiler = fn(&mut Reply);

type Fault = Arc<dyn Fn(&Request, &mut Reply) + Send + Sync>;

#[derive(Default)]
struct State {
    files: HashMap<String, Arc<Vec<u8>>>,
    fault: Option<Fault>,
    /// Each request, and the length of the body that it got.
    log: Vec<(Request, usize)>,
}

#[derive(Clone)]
pub struct Server {
    pub host: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn new() -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Server { host: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let shared = server.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let server = shared.clone();
                std::thread::spawn(move || server.serve(stream.unwrap()));
            }
        });
        server
    }

    pub fn url(&self, name: &str) -> String {
        format!("http://{}/{name}", self.host)
    }

    /// Returns the file's address.
    pub fn put(&self, name: &str, bytes: impl Into<Vec<u8>>) -> String {
        self.state.lock().unwrap().files.insert(format!("/{name}"), Arc::new(bytes.into()));
        self.url(name)
    }

    /// From now on every reply passes through `fault`.
    pub fn spoil(&self, fault: impl Fn(&Request, &mut Reply) + Send + Sync + 'static) {
        self.state.lock().unwrap().fault = Some(Arc::new(fault));
    }

    /// The next replies pass through these, one each.
    pub fn spoil_next(&self, faults: Vec<Spoiler>) {
        let faults = Mutex::new(faults.into_iter());
        self.spoil(move |_, reply| faults.lock().unwrap().next().map_or((), |it| it(reply)));
    }

    /// The requests since the last call, and the bytes of their bodies.
    pub fn take_log(&self) -> (Vec<Request>, usize) {
        let log = std::mem::take(&mut self.state.lock().unwrap().log);
        let bytes = log.iter().map(|(_, bytes)| bytes).sum();
        (log.into_iter().map(|(request, _)| request).collect(), bytes)
    }

    fn serve(&self, mut stream: TcpStream) -> Option<()> {
        stream.set_nodelay(true).ok()?;
        let mut reader = BufReader::new(stream.try_clone().ok()?);
        loop {
            let mut lines = reader.by_ref().lines().map_while(Result::ok);
            let target = lines.next()?.split(' ').nth(1)?.to_owned();
            let headers = lines.map_while(|line| {
                line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            });
            let mut request = Request { target, headers: headers.collect(), body: String::new() };
            let len = request.header("content-length").map_or(Some(0), |len| len.parse().ok())?;
            reader.by_ref().take(len).read_to_string(&mut request.body).ok()?;
            let reply = self.reply(request);
            let headers = reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n"));
            let head =
                format!("HTTP/1.1 {} X\r\n{}\r\n", reply.status, headers.collect::<String>());
            stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&reply.body)).ok()?;
            let is_whole =
                reply.headers.get("Content-Length") == Some(&reply.body.len().to_string());
            if !is_whole && !reply.stalls {
                return None;
            }
        }
    }

    fn reply(&self, request: Request) -> Reply {
        let path = request.target.split('?').next().unwrap();
        let path =
            path.strip_prefix("http://").map_or(path, |rest| &rest[rest.find('/').unwrap()..]);
        let state = self.state.lock().unwrap();
        let (file, fault) = (state.files.get(path).cloned(), state.fault.clone());
        drop(state);
        let mut reply = file.map_or(Reply::new(404, b""), |file| Reply::of_file(&request, &file));
        fault.iter().for_each(|fault| fault(&request, &mut reply));
        self.state.lock().unwrap().log.push((request, reply.body.len()));
        reply
    }
}
