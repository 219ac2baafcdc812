//! What a catalogue's row says, or may mean to say, about who may hear its recording.

use crate::archive::{Access, Entry};
use crate::formats::catalogue::Row;

/// Words in a heading that show a column to be about access.
const ACCESS_HEADINGS: [&str; 5] = ["access", "restrict", "embargo", "privat", "confiden"];

/// Why a row may mean to close its recording although its access cell does not say so.
pub fn doubt_about_access(row: &Row) -> Option<String> {
    let closes = |cell: &str| Access::from_catalogue(cell).is_some_and(|a| a != Access::Public);
    let opens = |cell: &str| {
        Access::from_catalogue(cell) == Some(Access::Public)
            || ["no", "n", "none", "false", "0", "-"].contains(&cell.to_lowercase().as_str())
    };
    let about_access = |heading: &str| {
        let heading = heading.to_lowercase().replace("accession", "");
        ACCESS_HEADINGS.iter().any(|word| heading.contains(word))
    };
    let mut others =
        row.description.other.iter().map(|(heading, cell)| (heading.as_str(), cell.as_str()));
    let other =
        others.find(|(heading, cell)| closes(cell) || about_access(heading) && !opens(cell));
    let about = &row.description;
    let notes = [("rights", about.rights.as_str()), ("content note", about.content_note.as_str())];
    match other.or(notes.into_iter().find(|(_, cell)| closes(cell))) {
        _ if row.short => Some("it ends before the access column".into()),
        Some((heading, cell)) if row.access.is_empty() || about_access(heading) => {
            Some(format!("its \"{heading}\" column says \"{cell}\""))
        }
        _ => None,
    }
}

/// Where several rows speak of one file, the narrowest access holds.
pub fn narrow_access(row: &Row, entry: &mut Entry, faults: &mut Vec<String>) {
    for cell in [&row.access, &row.parent_access].into_iter().filter(|cell| !cell.is_empty()) {
        let access = Access::from_catalogue(cell).unwrap_or_else(|| {
            faults.push(format!(
                "the access \"{cell}\" is not understood, so {} is private",
                row.name()
            ));
            Access::Private
        });
        entry.catalogue_access =
            Some(entry.catalogue_access.map_or(access, |other| other.narrowest(access)));
    }
}

/// The access that a row gives, if that is less than public.
pub fn closes(row: &Row) -> Option<Access> {
    let mut entry = Entry::default();
    narrow_access(row, &mut entry, &mut Vec::new());
    entry.catalogue_access.filter(|&access| access != Access::Public)
}

pub fn hold_back(entry: &mut Entry) {
    entry.publish = false;
    entry.catalogue_access =
        entry.catalogue_access.map(|access| access.narrowest(Access::Unpublished));
}
