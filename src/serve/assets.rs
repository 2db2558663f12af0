//! The files of the page, which are built into the program as they are in `page/`.

use super::reply::{self, Response};

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "api.js",
    "board.css",
    "board.js",
    "controls.js",
    "dom.js",
    "eval-graph.js",
    "explorer-filters.js",
    "explorer.js",
    "fen.js",
    "format.js",
    "game-list.js",
    "icon.svg",
    "index.html",
    "main.js",
    "move-list.js",
    "move-table.js",
    "overview.js",
    "panel.js",
    "pieces.js",
    "pieces.svg",
    "replay.js",
    "search.js",
    "state.js",
    "style.css",
];

/// The file at a request's path, if there is one.
pub fn at(path: &str) -> Option<Response> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix("/page/")? };
    let &(name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let content_type = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(reply::whole(content_type, text))
}
