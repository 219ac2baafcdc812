//! Rows that are the parts of one interview.

use std::collections::HashMap;

use super::{Column, Field, Row};

/// Hearken's own rows are complete as they stand, and are left so.
pub fn relate(rows: &mut [Row]) {
    inherit_from_parents(rows);
    join_by_title(rows);
}

/// A part takes from the row that its parent ID names whatever it does not say itself.
fn inherit_from_parents(rows: &mut [Row]) {
    let mut wholes = HashMap::new();
    for (number, row) in rows.iter().enumerate().rev() {
        if row.description.part_of.is_empty() && row.recording.is_empty() {
            let ids = [row.description.identifier.as_str(), row.other("objectid")];
            wholes.extend(ids.map(|id| (id.to_owned(), number)));
        }
    }
    wholes.remove("");
    let mut counts = HashMap::<usize, usize>::new();
    for number in 0..rows.len() {
        let Some(&whole) = wholes.get(&rows[number].description.part_of) else { continue };
        rows[whole].needs_no_file |= rows[whole].file.is_empty();
        let (parent, row) = (rows[whole].clone(), &mut rows[number]);
        if !row.needs_no_file {
            let count = counts.entry(whole).or_insert(usize::from(!parent.file.is_empty()));
            *count += 1;
            row.imply(Column::Known(Field::Part), &count.to_string());
        }
        row.description.part_of.clone_from(&parent.description.identifier);
        // An empty cell takes the whole's, and is judged as that.
        row.doubts.retain(|doubt| !doubt.cell.is_empty());
        row.doubts.extend(parent.doubts);
        for column in parent.description.columns() {
            row.imply(column.clone(), parent.description.get(&column));
        }
        row.parent_access = parent.access;
    }
}

/// Rows with a part column and one title belong together, whatever their identifiers.
fn join_by_title(rows: &mut [Row]) {
    let mut titled = HashMap::<String, Vec<usize>>::new();
    for (number, Row { description: about, recording, .. }) in rows.iter().enumerate() {
        if !about.part.is_empty() && about.part_of.is_empty() && recording.is_empty() {
            titled.entry(about.title.clone()).or_default().push(number);
        }
    }
    for (title, numbers) in titled.into_iter().filter(|(_, numbers)| numbers.len() > 1) {
        let mut parts: Vec<&str> = numbers.iter().map(|&n| &*rows[n].description.part).collect();
        parts.sort_unstable();
        let id = |number: &usize| &rows[*number].description.identifier;
        let is_identified = numbers.iter().all(|n| !id(n).is_empty() && id(n) == id(&numbers[0]));
        // Two interviews that are both called "Interview" each have a part 1.
        if !is_identified && parts.windows(2).all(|pair| pair[0] != pair[1]) {
            numbers.into_iter().for_each(|n| rows[n].imply(Column::Known(Field::PartOf), &title));
        }
    }
}
