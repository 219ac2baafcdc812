//! Picking out texts to list or to remove.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::{Decade, Event, Listener, source_of};
use crate::archive::Archive;
use crate::archive::corpus::library::StoredText;

pub fn texts(archive: &Archive, decade: Option<Decade>) -> Result<Vec<StoredText>> {
    let mut texts = archive.texts()?;
    texts.retain(|text| decade.is_none_or(|decade| decade.0 == text.label.decade));
    Ok(texts)
}

/// Removes the texts that are `named` by ID, starter collection, file or folder. With no names, it
/// removes the whole `decade`, or else everything. Returns how many went.
pub fn remove(
    archive: &Archive,
    named: &[String],
    decade: Option<Decade>,
    listener: Listener,
) -> Result<usize> {
    let mut texts = texts(archive, decade)?;
    if !named.is_empty() {
        let keys: Vec<[String; 2]> = named
            .iter()
            .map(|name| Ok([name.clone(), source_of(Path::new(name))?]))
            .collect::<Result<_>>()?;
        let wanted: HashSet<&str> = keys.iter().flatten().map(String::as_str).collect();
        let mut matched = HashSet::new();
        texts.retain(|text| {
            let places = Path::new(&text.label.source).ancestors().filter_map(Path::to_str);
            let own = places.chain([text.id.as_str()]);
            let found: Vec<&str> = own.filter_map(|key| wanted.get(key).copied()).collect();
            matched.extend(found.iter().copied());
            !found.is_empty()
        });
        for [name, _] in keys.iter().filter(|keys| !keys.iter().any(|k| matched.contains(&**k))) {
            listener(Event::Problem(name, "no text has this ID or came from there".into()));
        }
    }
    archive.remove_texts(&texts)?;
    Ok(texts.len())
}
