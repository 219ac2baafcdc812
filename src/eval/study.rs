//! One measurement: pairing references with hypotheses, and finding out about their recordings.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::files::{Files, Named, Remark};
use super::report::{Report, Tally};
use super::scoring::score_all;
use super::standard::Standard;
use super::summary::Facts;
use super::{Comparison, KeywordScore, Rules};
use crate::archive::catalogue::directory::{Directory, Matching, loose_key, stem};
use crate::archive::transcripts::references::Version;
use crate::archive::{Archive, Recording, Viewer};
use crate::audio::estimate_snr;
use crate::date::DateRange;
use crate::formats::catalogue::{Catalogue, Row};
use crate::formats::segments::Script;
use crate::lm::Perplexity;
use crate::text::Language;

/// How well the language models for a date predict a text, if there are any.
pub type Predictor<'a> = &'a dyn Fn(Language, Option<DateRange>, &str) -> Option<Perplexity>;

/// One set of transcripts from an archive, or two to compare.
#[derive(Clone)]
pub struct Systems(pub Version, pub Option<Version>);

impl Systems {
    pub fn each(&self) -> impl Iterator<Item = &Version> {
        std::iter::once(&self.0).chain(&self.1)
    }

    fn names(&self) -> Vec<String> {
        self.each().map(|version| version.name().into()).collect()
    }

    /// A recording's reference beside each system's transcript.
    pub fn comparisons(&self, archive: &Archive, recording: &Recording) -> Result<Vec<Comparison>> {
        let Some(reference) = Standard::of(archive, recording)? else { return Ok(Vec::new()) };
        let Some(heard) = self.scripts(archive, recording, &reference)? else {
            return Ok(Vec::new());
        };
        let rules = Rules::default().settled(recording.known_language(), &reference.script);
        Ok(score_all(&reference.script, &heard, rules)?.iter().map(Comparison::new).collect())
    }

    /// None unless the recording has them all.
    fn scripts(
        &self,
        archive: &Archive,
        recording: &Recording,
        standard: &Standard,
    ) -> Result<Option<Vec<Script>>> {
        let script = |version| {
            Ok(archive.words_of(recording, version)?.map(|words| standard.to_score(words)))
        };
        self.each().map(script).collect()
    }
}

/// "current", "previous", or enough of a system's label to tell which is meant.
pub fn version_named(versions: &[Version], name: &str) -> Result<Version> {
    let exact = versions.iter().find(|version| version.name() == name);
    let like: Vec<_> = versions.iter().filter(|version| version.name().contains(name)).collect();
    match (exact, like.as_slice()) {
        (Some(version), _) | (None, &[version]) => Ok(version.clone()),
        _ => {
            let names: Vec<_> = versions.iter().map(Version::name).collect();
            bail!("\"{name}\" does not name one system; there are \"{}\"", names.join("\", \""))
        }
    }
}

pub struct Study<'a> {
    pub rules: Rules,
    pub fit: Predictor<'a>,
    pub keywords: &'a [String],
}

impl Study<'_> {
    /// Scores those of `recordings` that have a stored reference or checked passages.
    pub fn of_archive(
        &self,
        archive: &Archive,
        recordings: &[Recording],
        systems: &Systems,
    ) -> Result<Report> {
        let mut tally = Tally::new(systems.names(), self.rules);
        for recording in recordings {
            let Some(reference) = Standard::of(archive, recording)? else { continue };
            let mut facts = Facts { snr_db: reference.snr_db, ..Facts::of(recording) };
            facts.duration_ms = reference.checked_ms().or(facts.duration_ms);
            match systems.scripts(archive, recording, &reference)? {
                Some(heard) => self.add(&mut tally, facts, &reference.script, &heard),
                None => tally.left_out.push(facts.name),
            }
        }
        Ok(tally.into_report())
    }

    /// Scores files against files. A reference that a system has no transcript for counts as all
    /// lost or, with `only_matched`, is left out.
    pub fn of_files(
        &self,
        references: &Path,
        systems: &[PathBuf],
        only_matched: bool,
        catalogue: Option<&Path>,
        archive: Option<&Archive>,
    ) -> Result<Report> {
        let read = |path: &Path| {
            let mut files = Files::default();
            files.add_path(path).map(|()| files)
        };
        let catalogue = catalogue.map(Described::read).transpose()?;
        let mut said = read(references)?;
        let mut heard = systems.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
        if references.is_file() && systems.iter().all(|path| path.is_file()) {
            pair_lone_files(&mut said, &mut heard);
        }
        let said_keys: HashSet<_> = said.keys().collect();
        let heard_keys: HashSet<_> = heard.iter().flat_map(Files::keys).collect();

        let mut tally =
            Tally::new(systems.iter().map(|path| path.display().to_string()).collect(), self.rules);
        let mut named = |files: Files, others: &HashSet<String>| {
            let (named, problems) = files.into_named(|name| others.contains(&loose_key(name)));
            tally.problems.extend(problems);
            let remarks =
                named.values().flat_map(|one| Remark::on_passed_over(&one.file, &one.script));
            tally.passed_over.extend(remarks);
            named
        };
        let said = named(said, &heard_keys);
        let mut heard: Vec<_> = heard.into_iter().map(|files| named(files, &said_keys)).collect();
        let recordings = archive
            .map_or(Ok(Vec::new()), |archive| archive.recordings(Viewer::Staff, 0..u32::MAX))?;
        let directory = Directory::new(recordings, Matching::Loose);
        // A short utterance does not show its language.
        let together: Vec<_> = said.values().map(|named| named.script.text()).collect();
        let usual = Language::of_text(&together.join(" "));

        for (key, Named { name, script, file }) in said {
            let found: Vec<_> =
                heard.iter_mut().map(|named| Some(named.remove(&key)?.script)).collect();
            // It may stand for silence, or be a slip.
            if script.segments.is_empty() {
                let note = "it has no words, so every word that was heard counts as an error";
                tally.passed_over.push(Remark::new(file, note));
            }
            if only_matched && found.contains(&None) {
                tally.left_out.push(name);
                continue;
            }
            let lacking = systems.iter().zip(&found).filter(|(_, script)| script.is_none());
            let lost = |(path, _): (&PathBuf, _)| {
                Remark::new(
                    path.display(),
                    format!("it has no transcript of {name}, so every word counts as lost"),
                )
            };
            tally.missing.extend(lacking.map(lost));
            let mut facts = match archive.zip(directory.find(&name).ok()) {
                Some((archive, recording)) => {
                    let snr_db =
                        estimate_snr(&archive.access_copy(recording)?).unwrap_or_default().snr_db;
                    Facts { name, snr_db, ..Facts::of(recording) }
                }
                None => Facts { name, ..Facts::default() },
            };
            if let Some(Err(problem)) =
                catalogue.as_ref().map(|catalogue| catalogue.describe(&key, &mut facts))
            {
                tally.problems.push(problem);
            }
            facts.language = facts.language.or_else(|| script.language()).or(usual);
            self.add(
                &mut tally,
                facts,
                &script,
                &found.into_iter().map(Option::unwrap_or_default).collect::<Vec<_>>(),
            );
        }
        let unused = heard.into_iter().flat_map(|named| named.into_values());
        tally.unreferenced = unused
            .filter(|named| !named.script.segments.is_empty())
            .map(|named| named.name)
            .collect();
        Ok(tally.into_report())
    }

    fn add(&self, tally: &mut Tally, mut facts: Facts, reference: &Script, hypotheses: &[Script]) {
        let rules = self.rules.settled(facts.language, reference);
        facts.normaliser = rules.normaliser();
        match score_all(reference, hypotheses, rules) {
            Ok(scored) => {
                let stated =
                    hypotheses.iter().chain([reference]).find_map(|script| script.duration_ms);
                let last_time =
                    scored.iter().flat_map(|s| [s.reference.end_ms(), s.hypothesis.end_ms()]).max();
                facts.duration_ms = facts.duration_ms.or(stated).or(last_time.flatten());
                facts.fit =
                    (self.fit)(rules.language.unwrap_or_default(), facts.dates, &reference.text());
                if !self.keywords.is_empty() {
                    tally.keywords.resize(scored.len(), KeywordScore::default());
                    for (score, scored) in tally.keywords.iter_mut().zip(&scored) {
                        score.add(self.keywords, scored, rules.language.unwrap_or_default());
                    }
                }
                tally.add(facts, &scored);
            }
            Err(cause) => tally.problems.push(Remark::new(facts.name, cause)),
        }
    }
}

/// Single files that were named on purpose are of one recording, whatever they are called, unless
/// they all say themselves what they hold.
fn pair_lone_files(said: &mut Files, heard: &mut [Files]) {
    let all = || std::iter::once(&*said).chain(&*heard);
    let said_keys: HashSet<_> = said.keys().collect();
    let matched = heard.iter().all(|files| files.keys().any(|key| said_keys.contains(&key)));
    let name = all().find_map(Files::lone_unnamed).map(String::from);
    if let Some(name) = name.filter(|_| !matched && all().all(Files::may_be_one_recording)) {
        heard.iter_mut().chain([said]).for_each(|files| files.name_as(&name));
    }
}

/// A catalogue's rows, by file name and by identifier.
struct Described<'a> {
    path: &'a Path,
    rows: HashMap<String, Row>,
}

impl<'a> Described<'a> {
    fn read(path: &'a Path) -> Result<Self> {
        let mut rows = HashMap::new();
        for row in Catalogue::read(path)?.rows {
            for name in [stem(&row.file), &row.file, &row.description.identifier] {
                rows.entry(loose_key(name)).or_insert_with(|| row.clone());
            }
        }
        Ok(Self { path, rows })
    }

    /// Adds what the row says, and what its sound file does if that is there.
    fn describe(&self, key: &str, facts: &mut Facts) -> Result<(), Remark> {
        let Some(Row { place, file, description, .. }) = self.rows.get(key) else { return Ok(()) };
        if let Ok(sound) = estimate_snr(&self.path.with_file_name(file.replace('\\', "/"))) {
            (facts.snr_db, facts.duration_ms) = (sound.snr_db, sound.duration_ms);
        }
        // Of several, the reference tells which.
        if let [language] = Language::all_named(&description.language)[..] {
            facts.language = Some(language);
        }
        facts.title = Some(description.title.clone()).filter(|title| !title.is_empty());
        let dates = DateRange::parse(&description.date)
            .with_context(|| format!("{place}: the date \"{}\"", description.date));
        facts.dates =
            dates.map_err(|cause| Remark::new(self.path.display(), cause))?.or(facts.dates);
        Ok(())
    }
}
