//! The way by which work on any thread tells the user of something that is not an error.

use std::fmt::Display;
use std::sync::Arc;

type WarningCallback = dyn Fn(&str) + Send + Sync;

/// Where warnings go. By default that is nowhere.
#[derive(Clone, Default)]
pub struct Warnings(Option<Arc<WarningCallback>>);

impl Warnings {
    pub fn to(callback: impl Fn(&str) + Send + Sync + 'static) -> Warnings {
        Warnings(Some(Arc::new(callback)))
    }

    /// Whether they go anywhere, and so are worth working out.
    pub fn is_heard(&self) -> bool {
        self.0.is_some()
    }

    pub fn send(&self, message: impl Display) {
        if let Some(callback) = &self.0 {
            callback(&message.to_string());
        }
    }
}
