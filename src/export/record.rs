//! A catalogue record's cells in the forms that standards ask for.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::archive::{Archive, Recording, Viewer};
use crate::files::fingerprint;

/// Names a collection in addresses and as a set. The hash keeps apart those whose names differ only
/// in what an address cannot hold.
pub fn collection_key(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.take(6).chain([&fingerprint(&[&name])[..8]]).collect::<Vec<_>>().join("-")
}

/// The collections with public recordings, by key, each with every way that its name is written.
pub fn public_collections(archive: &Archive) -> Result<BTreeMap<String, Vec<String>>> {
    archive.collection_names(Viewer::Public).map(by_key)
}

pub(super) fn by_key(names: Vec<String>) -> BTreeMap<String, Vec<String>> {
    let mut collections = BTreeMap::<_, Vec<_>>::new();
    for name in names {
        collections.entry(collection_key(&name)).or_default().push(name);
    }
    collections
}

/// For a recording that is listed but closed, a sentence that says so. For any other, nothing.
pub(super) fn embargo(recording: &Recording) -> String {
    let day = recording.access.opens().filter(|_| recording.is_closed());
    day.map(|day| format!("Closed until {day}.")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collection_has_one_key_of_its_own() {
        assert_eq!(collection_key("Mill Voices"), collection_key("MILL voices"));
        assert!(collection_key("Mill: Voices").starts_with("mill-voices-"));
        assert_ne!(collection_key("Радио"), collection_key("Голоса"));
    }
}
