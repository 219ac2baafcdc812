//! Learning from checked passages. Their text makes a small model for each language and their names join the list,
//! both on the spot, so a correction never retrains the library's models.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::Models;
use crate::archive::{Archive, CheckedText};
use crate::pipeline::fusion::{NamedModel, RecordingInfo};

pub struct CheckedModels {
    mark: String,
    each: Vec<CheckedText>,
    /// What all of them teach.
    models: Vec<Arc<NamedModel>>,
}

impl Models {
    /// Takes in what the public may read of checked passages at this moment, and forgets the rest.
    pub fn learn(&mut self, archive: &Archive) -> Result<()> {
        archive.unchanging(|| {
            let mark = archive.checked_mark()?;
            if self.checked_texts.as_ref().is_none_or(|checked_texts| checked_texts.mark != mark) {
                let each = archive.checked_texts()?;
                let models = self.taught_by(each.iter().collect())?;
                self.checked_texts = Some(Arc::new(CheckedModels { mark, each, models }));
            }
            Ok(())
        })
    }

    /// The models of names and of checked text. A recording's own passages are left out, or its
    /// error rate would be flattered.
    pub(super) fn taught(&self, info: &RecordingInfo) -> Result<Vec<Arc<NamedModel>>> {
        let Some(checked_texts) = &self.checked_texts else { return self.taught_by(Vec::new()) };
        let is_own = |lesson: &CheckedText| {
            info.sound_hash.as_deref() == Some(lesson.recording.sound_hash())
        };
        if checked_texts.each.iter().any(is_own) {
            return self
                .taught_by(checked_texts.each.iter().filter(|lesson| !is_own(lesson)).collect());
        }
        Ok(checked_texts.models.clone())
    }

    fn taught_by(&self, checked_texts: Vec<&CheckedText>) -> Result<Vec<Arc<NamedModel>>> {
        if checked_texts.is_empty() {
            return Ok(self.names.iter().cloned().collect());
        }
        let listed: HashSet<_> = self.name_list.iter().map(|name| name.to_lowercase()).collect();
        let mut learned: BTreeSet<_> =
            checked_texts.iter().flat_map(|lesson| &lesson.names).collect();
        learned.retain(|name| !listed.contains(&name.to_lowercase()));
        let names: Vec<_> = self.name_list.iter().chain(learned).collect();
        let mut texts = BTreeMap::<_, Vec<_>>::new();
        for lesson in checked_texts {
            texts.entry(lesson.recording.language()).or_default().extend(&lesson.passages);
        }
        let mut models = vec![NamedModel::of_phrases("names", &names, None)?];
        for (language, text) in &texts {
            models.push(NamedModel::of_phrases("checked", text, Some(*language))?);
        }
        Ok(models.into_iter().flatten().collect())
    }
}
