//! Finding words in the slides and papers that go with recordings.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use crate::archive::{Archive, Document, Recording};
use crate::search::Filters;
use crate::search::index::view::{View, within};
use crate::search::query::{Query, Role};
use crate::text::passage_index::rarity;

const MOST_HITS: usize = 5;
/// Words that are shown on each side of the first that was sought.
const CONTEXT: usize = 15;

/// The best line of one document.
#[derive(Serialize)]
pub struct PaperHit {
    #[serde(flatten)]
    pub document: Document,
    /// Of its recording or its collection.
    pub title: String,
    /// From 1.
    pub page: usize,
    pub text: String,
    pub link: String,
}

impl View {
    /// How many documents answer the query and pass the filters, and the best of them.
    pub fn paper_hits(
        &self,
        archive: &Archive,
        typed: &str,
        filters: &Filters,
    ) -> Result<(usize, Vec<PaperHit>)> {
        let mut ranked = Vec::new();
        for reading in self.paper_readings() {
            let query = Query::parse(typed, reading.language)?;
            let found = query.sought.iter().map(|(sought, _)| match sought.part {
                Some(_) => Ok(Vec::new()),
                None => reading.occurrences(self.fields.papers, &sought.pattern),
            });
            let found = found.collect::<Result<Vec<_>>>()?;
            let mut lines = BTreeMap::<(u32, usize), (f32, u32)>::new();
            for (all, _) in
                found.iter().zip(&query.sought).filter(|(_, (_, role))| *role == Role::MakesHit)
            {
                let place = |one: &crate::search::index::view::Occurrence| {
                    let (line, positions) = self.papers[&one.document].starts.passage_at(one.at);
                    ((one.document, line), one.at - positions.start)
                };
                let mut places: Vec<_> = all.iter().map(place).collect();
                places.dedup_by_key(|(line, _)| *line);
                let weight = rarity(places.len(), self.paper_lines);
                places.into_iter().for_each(|(line, token)| {
                    lines.entry(line).or_insert((0.0, token)).0 += weight
                });
            }
            for lines in Vec::from_iter(lines).chunk_by(|a, b| a.0.0 == b.0.0) {
                let has =
                    |sought: usize, _| u64::from(!within(&found[sought], lines[0].0.0).is_empty());
                let best = lines.iter().rev().max_by(|a, b| a.1.0.total_cmp(&b.1.0));
                ranked
                    .extend(best.filter(|_| query.condition.met_by(true, &has) & 1 == 1).copied());
            }
        }
        let owner = |number: u32| owner_of(&self.papers[&number].document);
        let owners = self.paper_owners(ranked.iter().map(|one| owner(one.0.0)), filters);
        ranked.retain(|one| owners[&owner(one.0.0)].is_some());
        ranked.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        let hit = |&((number, line), (_, token)): &((u32, usize), (f32, u32))| {
            let (paper, document) = (&self.papers[&number], self.papers[&number].document.clone());
            let content = archive.content(&document)?;
            let (page, text) = content.lines().nth(line).unwrap_or_default();
            let words: Vec<&str> = text.split(' ').collect();
            let at = paper
                .language
                .normalise(words.iter().copied())
                .get(token as usize)
                .map_or(0, |one| one.words.start);
            let shown = at.saturating_sub(CONTEXT)..words.len().min(at + CONTEXT);
            let [before, after] =
                [shown.start > 0, shown.end < words.len()].map(|cut| if cut { "…" } else { "" });
            Ok(PaperHit {
                title: document
                    .collection
                    .clone()
                    .unwrap_or_else(|| owners[&owner(number)].map_or("", Recording::title).into()),
                page: page + 1,
                text: format!("{before}{}{after}", words[shown].join(" ")),
                link: format!("/documents/{}#page{}", document.id, page + 1),
                document,
            })
        };
        Ok((ranked.len(), ranked.iter().take(MOST_HITS).map(hit).collect::<Result<_>>()?))
    }

    /// For each of the `owners`, a recording of it that passes the filters.
    fn paper_owners(
        &self,
        owners: impl Iterator<Item = Owner>,
        filters: &Filters,
    ) -> foldhash::HashMap<Owner, Option<&Recording>> {
        let mut owners: foldhash::HashMap<_, _> = owners.map(|owner| (owner, None)).collect();
        let passing = (!owners.is_empty()).then(|| self.cards.passing(filters));
        let mut key = Owner::default();
        for one in passing.into_iter().flatten().map(|place| &*self.recordings[place]) {
            for (is_recording, name) in [(true, &one.id), (false, &one.description.collection)] {
                key.0 = is_recording;
                key.1.clone_from(name);
                key.1.make_ascii_lowercase();
                if let Some(owner) = owners.get_mut(&key)
                    && filters.recording.as_ref().is_none_or(|id| *id == one.id)
                {
                    *owner = Some(one);
                }
            }
        }
        owners
    }
}

/// Whether it is a recording, and its ID or name.
type Owner = (bool, String);

fn owner_of(document: &Document) -> Owner {
    let name = document.recording.as_ref().or(document.collection.as_ref());
    (document.recording.is_some(), name.map(|name| name.to_ascii_lowercase()).unwrap_or_default())
}
