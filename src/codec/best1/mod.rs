//! What p16 knows about games before it sees one: the built-in tables, and the models that
//! read them. A table's id is stored in archives, so neither changes once it is released.

pub mod best;
pub mod coder;
pub mod mixer;
pub mod moves;
pub mod net;
pub mod notes;
pub mod openings;
pub mod spelling;
