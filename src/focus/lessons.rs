//! Learning from checked passages. Their text makes a small model for each language and their names join the list,
//! both on the spot, so a correction never retrains the library's models.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::models::Source;
use super::{Models, Subject};
use crate::archive::{Archive, Lesson};

pub struct Lessons {
    mark: String,
    each: Vec<Lesson>,
    /// What all of them teach.
    models: Vec<Arc<Source>>,
}

impl Models {
    /// Takes in what the public may read of checked passages at this moment, and forgets the rest.
    pub fn learn(&mut self, archive: &Archive) -> Result<()> {
        archive.unchanging(|| {
            let mark = archive.lessons_mark()?;
            if self.lessons.as_ref().is_none_or(|lessons| lessons.mark != mark) {
                let each = archive.lessons()?;
                let models = self.taught_by(each.iter().collect())?;
                self.lessons = Some(Arc::new(Lessons { mark, each, models }));
            }
            Ok(())
        })
    }

    /// The models of names and of checked text. A recording's own passages are left out, or its
    /// error rate would be flattered.
    pub(super) fn taught(&self, subject: &Subject) -> Result<Vec<Arc<Source>>> {
        let Some(lessons) = &self.lessons else { return self.taught_by(Vec::new()) };
        let is_own =
            |lesson: &Lesson| subject.sound_hash.as_deref() == Some(lesson.recording.sound_hash());
        if lessons.each.iter().any(is_own) {
            return self.taught_by(lessons.each.iter().filter(|lesson| !is_own(lesson)).collect());
        }
        Ok(lessons.models.clone())
    }

    fn taught_by(&self, lessons: Vec<&Lesson>) -> Result<Vec<Arc<Source>>> {
        if lessons.is_empty() {
            return Ok(self.names.iter().cloned().collect());
        }
        let listed: HashSet<_> = self.name_list.iter().map(|name| name.to_lowercase()).collect();
        let mut learned: BTreeSet<_> = lessons.iter().flat_map(|lesson| &lesson.names).collect();
        learned.retain(|name| !listed.contains(&name.to_lowercase()));
        let names: Vec<_> = self.name_list.iter().chain(learned).collect();
        let mut texts = BTreeMap::<_, Vec<_>>::new();
        for lesson in lessons {
            texts.entry(lesson.recording.language()).or_default().extend(&lesson.passages);
        }
        let mut models = vec![Source::of_phrases("names", &names, None)?];
        for (language, text) in &texts {
            models.push(Source::of_phrases("checked", text, Some(*language))?);
        }
        Ok(models.into_iter().flatten().collect())
    }
}
