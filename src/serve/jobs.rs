//! How far the page's requests have come. The page gives each request a name in the parameter `job`,
//! and asks for that name while it waits. So it can show a scan's progress and a download's failure.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;

use super::params::Params;
use super::reply::{self, Reply};
use p16_read::{Progress, Runner};

/// The oldest job that has ended is forgotten when there are more.
const MOST_JOBS: usize = 1000;
const LONGEST_NAME: usize = 64;

#[derive(Clone, Default, Serialize)]
struct Status {
    /// From 0 to 1.
    share: Option<f64>,
    has_ended: bool,
    failure: Option<String>,
}

#[derive(Clone, Default)]
pub struct Job(Arc<Mutex<Status>>);

impl Job {
    fn change<T>(&self, change: impl FnOnce(&mut Status) -> T) -> T {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Makes a runner report to this job too.
    pub fn watch(&self, runner: &mut Runner<'_>) {
        let (job, Some(mut report)) = (self.clone(), runner.on_progress.take()) else { return };
        runner.on_progress = Some(Box::new(move |progress: Progress| {
            let share = progress.total.map(|total| progress.done as f64 / total.max(1) as f64);
            job.change(|status| status.share = share);
            report(progress)
        }));
    }

    pub fn end(&self, failure: Option<String>) {
        self.change(|status| (status.has_ended, status.failure) = (true, failure));
    }
}

#[derive(Default)]
pub struct Jobs(Mutex<VecDeque<(String, Job)>>);

impl Jobs {
    /// The job of a request. Nobody can ask for it if the request gives no name.
    pub fn start(&self, params: &Params) -> Reply<Job> {
        let job = Job::default();
        if let Some(name) = params.text("job")?.filter(|name| name.len() <= LONGEST_NAME) {
            let mut jobs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if jobs.len() >= MOST_JOBS {
                let ended = jobs.iter().position(|(_, job)| Arc::strong_count(&job.0) == 1);
                jobs.remove(ended.unwrap_or(0));
            }
            jobs.push_back((name.to_owned(), job.clone()));
        }
        Ok(job)
    }

    /// Answers null for a job that is not known.
    pub fn status(&self, params: &Params) -> Reply {
        let wanted = params.text("job")?.unwrap_or_default();
        let jobs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let job = jobs.iter().rfind(|(name, _)| name == wanted);
        Ok(reply::json(&job.map(|(_, job)| job.change(|status| status.clone()))))
    }
}
