//! The files of the page, which are built into the program as they are in `page/`.

use super::reply::{self, Response};
use p16_read::filter::FILTERS;

const JAVASCRIPT: &str = "text/javascript; charset=utf-8";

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

/// The file at a request's path, if there is one. `filters.js` is made from the table of filters.
pub fn at(path: &str) -> Option<Response> {
    if path == "/page/filters.js" {
        let kinds: Vec<_> = FILTERS.iter().map(|it| (it.name, it.label, it.example)).collect();
        return Some(reply::whole(
            JAVASCRIPT,
            format!("export const FILTERS = {};", reply::json_text(&kinds)),
        ));
    }
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix("/page/")? };
    let &(name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let content_type = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => JAVASCRIPT,
    };
    Some(reply::whole(content_type, text))
}
