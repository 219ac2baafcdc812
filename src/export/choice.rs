//! Which recordings go into an export, and whether the public may see all of that.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::archive::{Archive, Recording, Refusal, Selection, Viewer};
use crate::text::counted;

pub struct Choice<'a> {
    pub(super) archive: &'a Archive,
    pub(super) viewer: Viewer,
    /// Without these, it is every recording.
    ids: Option<Vec<String>>,
}

/// Counts of recordings.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize)]
pub struct Contents {
    pub recordings: usize,
    /// Of those, the ones that are closed to the public.
    pub restricted: usize,
    /// The public ones that come with their sealed passages.
    pub sealed: usize,
    /// The ones whose records come with fields that are for staff.
    pub with_staff_fields: usize,
    /// Chosen, but not there, because the export is for the public.
    pub left_out: usize,
}

impl Contents {
    /// A phrase for each kind of thing in it that is not for the public.
    pub fn restrictions(&self) -> Vec<String> {
        let kinds = [
            (self.restricted, "", "restricted recording"),
            (self.sealed, "the sealed passages of ", "public recording"),
            (self.with_staff_fields, "the staff-only fields of ", "record"),
        ];
        let present = kinds.into_iter().filter(|(count, ..)| *count > 0);
        present.map(|(count, part, noun)| format!("{part}{}", counted(count, noun))).collect()
    }
}

impl<'a> Choice<'a> {
    /// No selections mean everything.
    pub fn new(archive: &'a Archive, selections: &[Selection], only_public: bool) -> Result<Self> {
        if only_public && let Some(copy) = archive.unconfirmed()? {
            bail!(Refusal::new(format!("{copy}, so nothing is public until staff confirm it")));
        }
        let viewer = if only_public { Viewer::Public } else { Viewer::Staff };
        let chosen =
            (!selections.is_empty()).then(|| archive.chosen(selections, false)).transpose()?;
        let ids =
            chosen.map(|chosen| chosen.into_iter().map(|(recording, _)| recording.id).collect());
        Ok(Self { archive, viewer, ids })
    }

    pub fn each(&self, mut take: impl FnMut(Recording) -> Result<()>) -> Result<()> {
        let Some(ids) = &self.ids else { return self.archive.each_recording(self.viewer, take) };
        ids.iter()
            .try_for_each(|id| self.archive.recording(self.viewer, id)?.map_or(Ok(()), &mut take))
    }

    /// Refuses an export that would be empty.
    pub fn some_contents(&self) -> Result<Contents> {
        let contents = self.contents()?;
        let reason = if contents.left_out > 0 {
            "none of those recordings is public"
        } else {
            "there are no recordings"
        };
        ensure!(contents.recordings > 0, Refusal::new(reason));
        Ok(contents)
    }

    pub fn contents(&self) -> Result<Contents> {
        let mut contents = Contents::default();
        self.each(|recording| {
            let exposure = Exposure::of(self.archive, &recording)?;
            let about = recording.description;
            contents.recordings += 1;
            contents.restricted += usize::from(exposure == Exposure::Restricted);
            contents.sealed += usize::from(exposure == Exposure::Sealed);
            contents.with_staff_fields +=
                usize::from(about.clone().without_staff_fields(&recording.public_columns) != about);
            Ok(())
        })?;
        let chosen =
            self.ids.as_ref().map_or(self.archive.totals(Viewer::Staff)?.recordings, Vec::len);
        Ok(Contents { left_out: chosen.saturating_sub(contents.recordings), ..contents })
    }
}

/// How a recording, as it was read for some viewer, goes beyond what the public gets.
#[derive(PartialEq)]
pub enum Exposure {
    Public,
    Sealed,
    Restricted,
}

impl Exposure {
    pub fn of(archive: &Archive, recording: &Recording) -> Result<Self> {
        Self::within(archive, recording, &(0..u32::MAX))
    }

    pub fn within(archive: &Archive, recording: &Recording, span_ms: &Range<u32>) -> Result<Self> {
        let cuts = |recording: &Recording| recording.cuts_within(span_ms);
        Ok(match archive.recording(Viewer::Public, &recording.id)? {
            _ if recording.is_previewed => Self::Public,
            None => Self::Restricted,
            Some(public) if cuts(&public) != cuts(recording) => Self::Sealed,
            Some(_) => Self::Public,
        })
    }

    /// What a download's name ends with, so that it is not passed on by mistake.
    pub fn name_ending(&self) -> &'static str {
        if *self == Self::Public { "" } else { "-restricted" }
    }
}
