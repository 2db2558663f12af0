//! What the page asks for, under `/api`. It changes with the page, and is no promise.
//! `page/types.d.ts` lists the fields.

pub mod board;
mod comment;
pub mod games;
pub mod kept;
mod lines;
mod link;
pub mod names;
pub mod overview;
pub mod paste;
mod ranking;
pub mod replay;
pub mod select;

use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;

use super::reply::{self, Reply};
use p16_read::{Runner, Warnings};

#[derive(Serialize)]
struct WithNotices<T> {
    #[serde(flatten)]
    answer: T,
    notices: Vec<String>,
}

/// Answers with the object that `work` makes, and with its warnings as `notices`.
fn with_notices<T: Serialize>(
    runner: &mut Runner<'_>,
    work: impl FnOnce(&mut Runner<'_>) -> Reply<T>,
) -> Reply {
    let notices = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&notices);
    runner.warnings = Warnings::to(move |notice| {
        heard.lock().unwrap_or_else(PoisonError::into_inner).push(notice.to_owned());
    });
    let answer = work(runner)?;
    let notices = notices.lock().unwrap_or_else(PoisonError::into_inner).clone();
    Ok(reply::json(&WithNotices { answer, notices }))
}

fn warn_of_problems(runner: &Runner<'_>, searched_in_part: u64) {
    if searched_in_part > 0 {
        let notice = "problem games that were searched only up to their problem";
        runner.warnings.send(format_args!("{notice}: {searched_in_part}"));
    }
}
