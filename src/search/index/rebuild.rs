//! Checking the index against the archive, and making it again while searches go on.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex::Regex;

use super::folder::{delete_index, move_index};
use super::sidecar::Sidecar;
use super::{Commit, create, feeding, folder_in, take_turn, writer_in};
use crate::archive::{Archive, Unindexed, Viewer};
use crate::files::{lock, own_entries};
use crate::search::Index;
use crate::text::counted;

/// Within the index's own folder.
const REBUILT: &str = "rebuilt";

/// Waits for any rebuild to end, deletes what a killed one or an earlier version left, and keeps others from starting.
pub(super) fn hold_off(archive: &Path) -> Result<File> {
    let alone = lock(&archive.join("reindex.lock"))?;
    let (live, name) = (folder_in(archive), Regex::new(r"^search-(new|old|\d+(-[a-z]+-\d+)+)$")?);
    for folder in own_entries(archive, |own| name.is_match(own))? {
        delete_index(&folder.join(REBUILT))?;
        if folder != live {
            delete_index(&folder)?;
        }
    }
    Ok(alone)
}

impl Index {
    /// Builds a new index beside the old, which may be damaged, and then puts it in its place.
    /// `progress` is told how many recordings have been read.
    pub fn rebuild(archive: &Archive, progress: &mut dyn FnMut(usize)) -> Result<Self> {
        let _alone = hold_off(archive.folder())?;
        let (live, mark) = (folder_in(archive.folder()), Archive::new_index_mark()?);
        let new = live.join(REBUILT);
        let (revision, mut done) = (archive.revision()?, 0);
        let mut build = || {
            create(&new)?;
            let mut writer = writer_in(&new)?;
            let mut feed = feeding(&mut writer);
            archive.each_to_index(|unindexed| {
                done += usize::from(matches!(unindexed, Unindexed::Anew(1..)));
                progress(done);
                feed(unindexed)
            })?;
            drop(feed);
            Commit { after: mark.clone(), lineage: mark.clone(), ..Commit::default() }
                .write(&mut writer)?;
            anyhow::Ok(writer.wait_merging_threads()?)
        };
        build()
            .inspect_err(|_| drop(delete_index(&new)))
            .context("cannot write the new search index")?;

        // A kill from here on leaves marks that differ, and the next to open the index builds it again.
        let turn = take_turn(archive.folder())?;
        archive.mark_changed_unindexed(revision, &mark)?;
        move_index(&new, &live)?;
        drop(turn);
        Self::open(archive)
    }

    /// Fails with the reason, unless the index is whole and has just what the archive has.
    pub fn verify(archive: &Archive) -> Result<()> {
        let index = Self::open(archive)?;
        let _alone = take_turn(archive.folder())?;
        let damaged =
            tantivy::Index::open_in_dir(folder_in(archive.folder()))?.validate_checksum()?;
        ensure!(
            damaged.is_empty(),
            "{} of the search index cannot be read",
            counted(damaged.len(), "file")
        );
        loop {
            index.index_queued(archive)?;
            // Others go on changing the archive, and what they have queued is no fault.
            let compared = archive.unchanging(|| {
                let is_level = archive.last_unindexed()?.is_none();
                is_level.then(|| index.compare(archive)).transpose()
            })?;
            if compared.is_some() {
                return Ok(());
            }
        }
    }

    fn compare(&self, archive: &Archive) -> Result<()> {
        for viewer in [Viewer::Staff, Viewer::Reader] {
            let view = self.view_now(archive, viewer)?;
            let mut counts = vec![0; view.recordings.len()];
            for (_, document) in view.visible() {
                let recording = &view.recordings[document.recording];
                counts[document.recording] += 1;
                let is_whole = !recording.hidden_ms().is_empty()
                    || archive.passage_count(recording)? == document.passages();
                ensure!(
                    is_whole,
                    "the search index has other passages than {}",
                    recording.file_name
                );
            }
            let wrong = counts.iter().filter(|&&count| count != 1).count();
            ensure!(
                wrong == 0,
                "the search index lacks or repeats {}",
                counted(wrong, "recording")
            );
            let lacking = archive.all_documents(viewer)?.len().abs_diff(view.papers.len());
            ensure!(lacking == 0, "the search index lacks {}", counted(lacking, "document"));
        }
        Ok(())
    }

    /// Deletes the vectors for search by meaning if they are damaged, and says whether they were.
    pub fn discard_damaged_vectors(archive: &Archive) -> bool {
        Sidecar::discard_if_damaged(archive.folder())
    }
}
