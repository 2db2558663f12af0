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
    "charts.css",
    "controls.js",
    "dom.js",
    "download.js",
    "eval-graph.js",
    "explorer-filters.js",
    "explorer.js",
    "fen.js",
    "format.js",
    "game-list.js",
    "game-rows.js",
    "games.css",
    "icon.svg",
    "index.html",
    "main.js",
    "messages.js",
    "move-list.js",
    "move-note.js",
    "move-table.js",
    "moves.css",
    "name-field.js",
    "overview.js",
    "panel.js",
    "paste.js",
    "pieces.js",
    "pieces.svg",
    "place.js",
    "player-bar.js",
    "replay.js",
    "search.js",
    "shapes.js",
    "starts.js",
    "state.js",
    "style.css",
    "tree.js",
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
