//! The way to a file that is read by ranges. An address that redirects is resolved once for all
//! threads, and once more each time that the place it led to stops working.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reqwest::header::RANGE;
use reqwest::{Method, Url};

use super::address::Address;
use super::client::{Hop, MAX_REDIRECTS, Response};
use super::error::TransferError;
use super::session::Session;

pub struct Route {
    pub address: Address,
    /// Where the address leads, if it redirects. The `Arc` tells one resolution from the next.
    target: Mutex<Arc<Option<Url>>>,
}

impl Route {
    pub fn new(address: Address) -> Route {
        Route { address, target: Mutex::default() }
    }

    fn target(&self) -> MutexGuard<'_, Arc<Option<Url>>> {
        self.target.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One try at a range, such as `0-15`.
    pub fn get(&self, range: &str) -> Result<Response, TransferError> {
        let (client, address) = (&Session::current().client, &self.address);
        let range = format!("bytes={range}");
        let headers = [(RANGE, range.as_str())];
        if address.s3().is_some() {
            return client.get(address, address.url()?, &headers);
        }
        let mut may_renew = true;
        for _ in 0..=MAX_REDIRECTS {
            let target = Arc::clone(&self.target());
            let url = (*target).clone().map_or_else(|| address.url(), Ok)?;
            match client.send(Method::GET, address, url.clone(), &headers) {
                Ok(Hop::Arrived(response)) => return Ok(*response),
                Ok(Hop::Redirected(next)) => _ = self.resolve(&target, url, Some(next))?,
                // A signed address expires, and the host that it names may go away.
                Err(failure) if target.is_some() && may_renew && failure.may_be_expiry() => {
                    may_renew = !self.resolve(&target, address.url()?, None)?;
                }
                Err(failure) => return Err(failure),
            }
        }
        Err(TransferError::of_server("too many redirects"))
    }

    /// Replaces the target `tried` by the place that `from` redirects to, or else by `fallback`.
    /// Returns `false` if another thread has replaced it already.
    ///
    /// It asks for no range, since Hugging Face signs its answer for the range that it was asked for.
    fn resolve(
        &self,
        tried: &Arc<Option<Url>>,
        from: Url,
        fallback: Option<Url>,
    ) -> Result<bool, TransferError> {
        let mut target = self.target();
        if !Arc::ptr_eq(&target, tried) {
            return Ok(false);
        }
        *target = Arc::new(
            match Session::current().client.send(Method::GET, &self.address, from, &[])? {
                Hop::Redirected(next) => Some(next),
                Hop::Arrived(_) => fallback,
            },
        );
        Ok(true)
    }
}
