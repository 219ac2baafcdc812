//! Rows that found no file. One that restricts must still reach whatever it was meant for.

use std::collections::HashMap;
use std::path::Path;

use super::matching::{Names, Reach, skeleton};
use super::pairing::{Pairing, Unmatched};
use super::row_access::restriction;
use crate::formats::catalogue::Row;

impl Pairing<'_> {
    /// Gives the rows to the recordings that the archive has from earlier batches.
    pub fn match_earlier(&mut self, earlier: &Names, reach: &Reach) {
        let reach = Reach { folder: reach.folder.clone(), everywhere: true };
        self.unmatched.retain(|Unmatched { row, .. }| {
            let files = earlier.files_for(row, &reach);
            let closed = files
                .iter()
                .filter_map(|&file| Some((earlier.files[file].clone(), restriction(row)?)));
            self.closed_elsewhere.extend(closed);
            files.is_empty()
        });
    }

    /// Reports the rows that are left, and holds the files that one which restricts may be about:
    /// those of a like name or the same identifier, and in an ingest all that have no row. The same
    /// goes for a file without a row whose name is like that of a restricted one.
    pub fn hold_for_unmatched(
        &mut self,
        listed: &HashMap<usize, &Row>,
        asides: &[Row],
        reach: &Reach,
    ) {
        let unmatched = std::mem::take(&mut self.unmatched);
        let lost: Vec<&Row> =
            unmatched.iter().map(|one| &one.row).filter(|row| restriction(row).is_some()).collect();
        let restricting =
            listed.values().copied().chain(asides).filter(|row| restriction(row).is_some());
        let restricting: Vec<&Row> = restricting.collect();
        let by_name: HashMap<String, &Row> =
            restricting.iter().chain(&lost).map(|row| (skeleton(row.name()), *row)).collect();
        let aside = asides.iter().filter(|row| restriction(row).is_some());
        let by_identifier: HashMap<String, &Row> = aside
            .chain(
                lost.iter()
                    .copied()
                    .filter(|row| row.file.is_empty() || self.names.is_of_archive()),
            )
            .map(|row| (skeleton(&row.description.identifier), row))
            .filter(|(identifier, _)| !identifier.is_empty())
            .collect();
        for file in (0..self.entries.len()).filter(|_| !by_name.is_empty()) {
            let (path, own) = (&self.names.files[file], listed.get(&file));
            let identifier =
                own.map_or(self.names.identifier(file), |row| &row.description.identifier);
            let is_other_item = |row: &&&Row| {
                let its = &row.description.identifier;
                !its.is_empty() && !identifier.is_empty() && skeleton(its) != skeleton(identifier)
            };
            let alike = by_name
                .get(&skeleton(&name_of(path)))
                .filter(|row| own.is_none() && !is_other_item(row));
            let any = lost.first().filter(|_| own.is_none() && !self.names.is_of_archive());
            let meant = by_identifier.get(&skeleton(identifier)).or(alike).or(any);
            if let Some(row) = meant.filter(|_| reach.covers(path)) {
                self.entries[file].slips.push(match row.name() {
                    "" => "a row that restricts and names no file may be about it".into(),
                    name => format!("the row that restricts \"{name}\" may be about it"),
                });
            }
        }
        self.findings.rows_without_files.extend(unmatched.into_iter().filter_map(|one| one.fault));
    }

    /// Holds the files that are restricted by a table which lies among them and is not their catalogue.
    pub fn hold_for_table(&mut self, table: &Path, rows: &[Row], reach: &Reach) {
        let reason = format!("{}, which is not its catalogue, may restrict it", name_of(table));
        for row in rows.iter().filter(|row| restriction(row).is_some()) {
            for file in self.names.files_for(row, reach) {
                self.entries[file].slips.push(reason.clone());
            }
        }
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retyped_names_are_alike_and_other_tapes_are_not() {
        for name in ["Tape_07 side-A.WAV", "box/tape7sideA.mp3", "tapé 7 side a (2).wav"] {
            assert_eq!(skeleton(name), skeleton("tape-07-side-a.wav"), "{name}");
        }
        assert_ne!(skeleton("tape-1-12.wav"), skeleton("tape-11-2.wav"));
    }
}
