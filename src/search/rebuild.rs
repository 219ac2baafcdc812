//! Checking the index against the archive, and making it again while searches go on.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Index;
use super::index::{Commit, create, feeding, folder_in, take_turn, writer_in};
use super::sidecar::Sidecar;
use crate::archive::{Archive, Unindexed, Viewer};
use crate::files::lock;
use crate::text::counted;

/// Waits for any rebuild to end, deletes what a killed one left, and keeps others from starting.
pub(super) fn hold_off(archive: &Path) -> Result<File> {
    let alone = lock(&archive.join("reindex.lock"))?;
    for entry in fs::read_dir(archive)? {
        let path = entry?.path();
        let is_index =
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("search-"));
        if is_index && path.is_dir() && path != folder_in(archive) {
            fs::remove_dir_all(path)?;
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
        let [new, old] = ["new", "old"].map(|name| archive.folder().join(format!("search-{name}")));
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
            .inspect_err(|_| drop(fs::remove_dir_all(&new)))
            .context("cannot write the new search index")?;

        // A kill from here on leaves marks that differ, and the next to open the index builds it again.
        let turn = take_turn(archive.folder())?;
        archive.mark_changed_unindexed(revision, &mark)?;
        if live.exists() {
            fs::rename(&live, &old)?;
        }
        fs::rename(&new, &live)?;
        let _ = fs::remove_dir_all(&old);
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
