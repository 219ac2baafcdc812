//! What a catalogue's row says, or may mean to say, about who may hear its recording.

use crate::archive::{Access, Entry, opening_day, today};
use crate::formats::catalogue::Row;

/// Words in a heading that show a column to be about access.
const ACCESS_HEADINGS: [&str; 5] = ["access", "restrict", "embargo", "privat", "confiden"];

/// Beginnings of the headings, without spaces, of columns that give the day on which a recording opens.
const EMBARGO_HEADINGS: [&str; 4] = ["embargo", "closeduntil", "restricteduntil", "openfrom"];

fn opens(cell: &str) -> bool {
    Access::from_catalogue(cell) == Some(Access::Public)
        || ["", "no", "n", "none", "n/a", "false", "0", "-"].contains(&cell.to_lowercase().as_str())
}

fn is_embargo(heading: &str) -> bool {
    let heading = heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    EMBARGO_HEADINGS.iter().any(|start| heading.starts_with(start))
}

/// Why a row may mean to close its recording although its access cell does not say so.
pub fn doubt_about_access(row: &Row) -> Option<String> {
    let closes = |cell: &str| Access::from_catalogue(cell).is_some_and(|a| a != Access::Public);
    let about_access = |heading: &str| {
        let heading = heading.to_lowercase().replace("accession", "");
        ACCESS_HEADINGS.iter().any(|word| heading.contains(word))
    };
    let mut others =
        row.description.other.iter().map(|(heading, cell)| (heading.as_str(), cell.as_str()));
    let other = others.find(|(heading, cell)| {
        !is_embargo(heading) && (closes(cell) || about_access(heading) && !opens(cell))
    });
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
    let mut understood = |what: &str, cell: &str, meaning: Option<Access>| {
        meaning.unwrap_or_else(|| {
            let name = row.name();
            faults.push(format!("the {what} \"{cell}\" is not understood, so {name} is private"));
            Access::Private
        })
    };
    let has_ended = |access: &Access| access.opens().is_some_and(|day| day <= today());
    let mut limits = Vec::new();
    for (heading, cell) in &row.description.other {
        if is_embargo(heading) && !opens(cell) {
            let meaning =
                Access::from_catalogue(cell).or(opening_day(cell).ok().map(Access::Closed));
            limits.push(understood("embargo", cell, meaning));
        }
    }
    // An embargo that has ended says nothing, and one that has not says how long "closed" is.
    limits.retain(|access| !has_ended(access));
    let is_dated = !limits.is_empty();
    let is_explained = is_dated && ["closed", "embargoed"].contains(&&*row.access.to_lowercase());
    let own = Some(&row.access).filter(|_| !is_explained);
    for cell in own.into_iter().chain([&row.parent_access]).filter(|cell| !cell.is_empty()) {
        let access = understood("access", cell, Access::from_catalogue(cell));
        limits.push(if has_ended(&access) { Access::Public } else { access });
    }
    entry.catalogue_access =
        limits.into_iter().chain(entry.catalogue_access).reduce(Access::narrowest);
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
