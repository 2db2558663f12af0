//! The way by which work on any thread tells the user of something that is not an error.

use std::fmt::Display;
use std::sync::Arc;

type WarningCallback = dyn Fn(&str) + Send + Sync;

/// Where warnings go. By default that is nowhere.
#[derive(Clone, Default)]
pub struct Warnings {
    callback: Option<Arc<WarningCallback>>,
    /// Whether only alarms are passed on.
    is_quiet: bool,
}

impl Warnings {
    pub fn to(callback: impl Fn(&str) + Send + Sync + 'static) -> Warnings {
        Warnings { callback: Some(Arc::new(callback)), is_quiet: false }
    }

    pub fn alarms_to(callback: impl Fn(&str) + Send + Sync + 'static) -> Warnings {
        Warnings { is_quiet: true, ..Warnings::to(callback) }
    }

    /// Whether plain warnings go anywhere, and so are worth working out.
    pub fn is_heard(&self) -> bool {
        self.callback.is_some() && !self.is_quiet
    }

    pub fn send(&self, message: impl Display) {
        if !self.is_quiet {
            self.alarm(message);
        }
    }

    /// Sends a warning that something is damaged or missing. A quiet run shows it too.
    pub fn alarm(&self, message: impl Display) {
        if let Some(callback) = &self.callback {
            callback(&message.to_string());
        }
    }
}
