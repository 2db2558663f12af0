//! What tells the versions of a file on a server apart.

/// Each part is `None` where the server does not give it.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Version {
    pub len: Option<u64>,
    pub etag: Option<String>,
    /// The Last-Modified header.
    pub modified: Option<String>,
}

impl Version {
    /// What `If-Range` takes: a strong ETag, or the date if there is no ETag at all. A weak ETag says
    /// that the bytes may differ within one version, so then the date proves nothing.
    #[cfg(feature = "remote")]
    pub fn for_if_range(&self) -> Option<&str> {
        self.etag.as_deref().or(self.modified.as_deref()).filter(|it| !it.starts_with("W/"))
    }

    /// What shows that the file was replaced: a strong ETag, or else the date.
    pub fn validator(&self) -> Option<&str> {
        self.etag.as_deref().filter(|tag| !tag.starts_with("W/")).or(self.modified.as_deref())
    }

    /// Whether the server says enough for a change of the file to show.
    pub fn is_distinct(&self) -> bool {
        self.len.is_some() && self.validator().is_some()
    }

    /// Whether the two are known to be of different files.
    #[cfg(feature = "remote")]
    pub fn differs_from(&self, other: &Version) -> bool {
        fn both_differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
            a.is_some() && b.is_some() && a != b
        }
        // Copies of one file behind a load balancer may have different dates.
        let has_etags = self.etag.is_some() && other.etag.is_some();
        both_differ(&self.len, &other.len)
            || both_differ(&self.etag, &other.etag)
            || !has_etags && both_differ(&self.modified, &other.modified)
    }
}
