//! Packs chess games into small, exact, searchable archives.

mod game;
mod pgn;
mod word;
