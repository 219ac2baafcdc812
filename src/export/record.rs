//! A catalogue record's cells in the forms that standards ask for.

use std::collections::BTreeMap;

use anyhow::Result;
use isolang::Language;

use crate::archive::{Archive, Viewer};
use crate::files::fingerprint;

/// The names or subjects in one cell.
pub fn listed(cell: &str) -> impl Iterator<Item = &str> {
    cell.split([';', '|']).map(str::trim).filter(|name| !name.is_empty())
}

/// Those of a cell's languages that ISO 639 knows, by their English name or their code.
pub fn languages(cell: &str) -> Vec<Language> {
    let known = |name: &str| {
        let lower = name.to_lowercase();
        let code = lower.split(['-', '_']).next().unwrap_or_default();
        let capitalised = lower.get(..1).map(|initial| initial.to_uppercase() + &lower[1..]);
        // "En" and "Eng" are codes before they are names.
        Language::from_639_1(code)
            .or_else(|| Language::from_639_3(&lower).filter(|found| found.to_639_1().is_some()))
            .or_else(|| Language::from_name(name))
            .or_else(|| Language::from_name(&capitalised?))
            .or_else(|| Language::from_639_3(&lower))
    };
    listed(cell).flat_map(|names| names.split(',')).filter_map(|name| known(name.trim())).collect()
}

/// Names a collection in addresses and as a set. The hash keeps apart those whose names differ only
/// in what an address cannot hold.
pub fn collection_key(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.take(6).chain([&fingerprint(&[&name])[..8]]).collect::<Vec<_>>().join("-")
}

/// The collections with public recordings, by key, each with every way that its name is written.
pub fn public_collections(archive: &Archive) -> Result<BTreeMap<String, Vec<String>>> {
    let mut collections = BTreeMap::<_, Vec<_>>::new();
    for name in archive.collection_names(Viewer::Public)? {
        collections.entry(collection_key(&name)).or_default().push(name);
    }
    Ok(collections)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn languages_are_known_by_name_or_code() {
        let known = languages("English; welsh, AF | es-MX; Deu; Élfique; mostly song");
        assert_eq!(
            known.iter().map(Language::to_639_3).collect::<Vec<_>>(),
            ["eng", "cym", "afr", "spa", "deu"]
        );
    }

    #[test]
    fn a_collection_has_one_key_of_its_own() {
        assert_eq!(collection_key("Mill Voices"), collection_key("MILL voices"));
        assert!(collection_key("Mill: Voices").starts_with("mill-voices-"));
        assert_ne!(collection_key("Радио"), collection_key("Голоса"));
    }
}
