//! The parameters in a request's address. One with an empty value counts as left out.

use hyper::StatusCode;

use super::reply::{Reply, RequestError};
use p16_chess::game::excerpt;

const MAX_QUERY_BYTES: usize = 16 << 10;
const MAX_PARAMS: usize = 64;

pub struct Params(Vec<(String, String)>);

impl Params {
    pub fn read(query: &str) -> Reply<Params> {
        if query.len() > MAX_QUERY_BYTES {
            let cause = format_args!("the parameters may have at most {MAX_QUERY_BYTES} bytes");
            return Err(RequestError::new(StatusCode::URI_TOO_LONG, cause));
        }
        let pairs = form_urlencoded::parse(query.as_bytes()).into_owned();
        let pairs: Vec<_> = pairs.filter(|(_, value)| !value.trim().is_empty()).collect();
        if pairs.len() > MAX_PARAMS {
            let cause = format_args!("a request may have at most {MAX_PARAMS} parameters");
            return Err(RequestError::new(StatusCode::BAD_REQUEST, cause));
        }
        Ok(Params(pairs))
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.pairs().filter(move |pair| pair.0 == name).map(|(_, value)| value.trim())
    }

    pub fn text<'a>(&'a self, name: &'a str) -> Reply<Option<&'a str>> {
        let mut values = self.values(name);
        match (values.next(), values.next()) {
            (value, None) => Ok(value),
            _ => Err(RequestError::parameter(name, "is given twice")),
        }
    }

    /// `expected` describes a value, for the message.
    pub fn value<T>(
        &self,
        name: &str,
        expected: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Reply<Option<T>> {
        self.text(name)?
            .map(|text| read(text).ok_or_else(|| wrong(name, text, expected)))
            .transpose()
    }

    /// The items of a list with commas. The parameter may also be repeated.
    pub fn list<T>(
        &self,
        name: &str,
        expected: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Reply<Vec<T>> {
        let items = self.values(name).flat_map(|list| list.split(',')).map(str::trim);
        items.map(|item| read(item).ok_or_else(|| wrong(name, item, expected))).collect()
    }

    pub fn count(&self, name: &str) -> Reply<Option<usize>> {
        self.value(name, "a number from 0 up", |text| text.parse().ok())
    }

    pub fn flag(&self, name: &str) -> Reply<bool> {
        let read = |text: &str| match &*text.to_ascii_lowercase() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        };
        Ok(self.value(name, "true or false", read)?.unwrap_or(false))
    }
}

fn wrong(name: &str, text: &str, expected: &str) -> RequestError {
    RequestError::parameter(name, format_args!("{:?} is not {expected}", excerpt(text.as_bytes())))
}
