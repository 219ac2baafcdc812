//! What a catalogue's row says, or may mean to say, about who may hear its recording.

use crate::archive::{Access, Entry, opening_day};
use crate::formats::catalogue::{Row, is_embargo};

fn is_no_embargo(cell: &str) -> bool {
    Access::from_catalogue(cell) == Some(Access::Public)
        || ["no", "n", "none", "n/a", "false", "0", "-"].contains(&cell.to_lowercase().as_str())
}

/// Where several rows speak of one file, the narrowest access and every doubt holds.
pub fn narrow_access(row: &Row, entry: &mut Entry, faults: &mut Vec<String>) {
    let mut understood = |what: &str, cell: &str, meaning: Option<Access>| {
        meaning.unwrap_or_else(|| {
            let name = row.name();
            faults.push(format!("the {what} \"{cell}\" is not understood, so {name} is private"));
            Access::Private
        })
    };
    let mut limits = Vec::new();
    for (heading, cell) in &row.description.other {
        if is_embargo(heading) && !is_no_embargo(cell) {
            let meaning =
                Access::from_catalogue(cell).or(opening_day(cell).ok().map(Access::Closed));
            limits.push(understood("embargo", cell, meaning));
        }
    }
    // An embargo that has ended says nothing, and one that has not says how long "closed" is.
    limits.retain(|access| access.today() != Access::Public);
    let is_dated = !limits.is_empty();
    let is_explained = is_dated && ["closed", "embargoed"].contains(&&*row.access.to_lowercase());
    let own = Some(&row.access).filter(|_| !is_explained);
    for cell in own.into_iter().chain([&row.parent_access]).filter(|cell| !cell.is_empty()) {
        limits.push(understood("access", cell, Access::in_force(cell)));
    }
    entry.catalogue_access =
        limits.into_iter().chain(entry.catalogue_access).reduce(Access::narrowest);
    entry.doubts.extend(row.doubts.iter().cloned());
    if row.short {
        entry.slips.push("its row ends before the access column".into());
    }
    if row.overfull {
        entry.slips.push("its row has more cells than there are headings".into());
    }
}

/// All that a row keeps back, if anything.
pub fn restriction(row: &Row) -> Option<Entry> {
    let mut entry = Entry::default();
    narrow_access(row, &mut entry, &mut Vec::new());
    entry.catalogue_access.take_if(|access| *access == Access::Public);
    entry.restricts().then_some(entry)
}
