//! Keeping the sentences that the archive withholds out of the models.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::archive::{Archive, Recording};
use crate::files::fingerprint;
use crate::text::sentences::sentences;

/// The fingerprints of sentences of the text library.
pub struct Withheld(BTreeSet<String>);

/// Notes which of the library's sentences quote recordings that are about to be removed, since
/// nothing will be left to compare them with.
pub fn withhold_quotations(archive: &Archive, recordings: &[Recording]) -> Result<()> {
    archive.withhold_quotations(&archive.quotations(recordings)?)
}

impl Withheld {
    pub fn of(archive: &Archive) -> Result<Self> {
        archive.withheld_sentences().map(Self)
    }

    /// Changes whenever what is withheld does. None if nothing is.
    pub fn fingerprint(archive: &Archive) -> Result<Option<String>> {
        Ok(Some(archive.restricted_fingerprint()?).filter(|mark| !mark.is_empty()))
    }

    /// `text` without the sentences that are withheld.
    pub fn allowed(&self, text: &str) -> String {
        let mut allowed = String::new();
        self.sift(text, |part, is_withheld| {
            allowed.extend([part, " "].into_iter().filter(|_| !is_withheld))
        });
        allowed
    }

    /// Hands over a text in parts, each with whether it is withheld.
    pub fn sift(&self, text: &str, mut take: impl FnMut(&str, bool)) {
        if self.0.is_empty() {
            return take(text, false);
        }
        sentences(text)
            .for_each(|sentence| take(sentence, self.0.contains(&fingerprint(&[sentence]))));
    }
}
