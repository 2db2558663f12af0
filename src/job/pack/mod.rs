//! `Job::pack`, from its inputs to an archive that has its name.
//!
//! `run` leads through the steps. `existing` and `replace` decide what becomes of an archive that is
//! there already, and `append` finds what it holds of an input. `packer` encodes the text, `resume`
//! lets a killed run go on, and `delete` decides whether an input may be deleted.

mod append;
mod bundle;
mod delete;
mod existing;
mod options;
mod origin_mark;
mod packed;
mod packer;
mod replace;
mod resume;
mod run;
pub(super) mod snapshot;
pub(super) mod text_hash;

pub use options::PackOptions;
pub use packed::Packed;
