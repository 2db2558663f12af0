//! No bytes make the reader of a catalog panic, or name a file outside the catalog's folder.

#![no_main]

use std::path::{Component, Path};

use p16::internal::Catalog;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for entry in Catalog::parse(bytes, "catalog.json").into_iter().flat_map(|it| it.archives) {
        let parts: Vec<_> = Path::new(&entry.name).components().collect();
        assert!(matches!(parts[..], [Component::Normal(_)]) && !entry.name.contains('\\'));
        entry.content.iter().for_each(|content| _ = (content.outline(), content.blocks()));
    }
});
