use proptest::prelude::*;
use tempfile::TempDir;

use super::*;
use crate::archive::{Archive, Passage, Recording, Viewer};
use crate::formats::catalogue::Description;
use crate::transcript::{Kind, Origin, Transcript, Word, spoken};

/// An archive with one recording, which has a passage for each text.
struct Tape {
    archive: Archive,
    id: String,
    _folder: TempDir,
}

fn apart(texts: &[&str]) -> Vec<Word> {
    texts.iter().zip((0..).step_by(60_000)).flat_map(|(text, at)| spoken(text, at)).collect()
}

impl Tape {
    fn of(texts: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let archive = Archive::scratch(folder.path()).unwrap();
        let id = archive.add_soundless(&Description::default(), apart(texts)).unwrap();
        Self { archive, id, _folder: folder }
    }

    fn recording(&self) -> Recording {
        self.archive.recording(Viewer::Staff, &self.id).unwrap().unwrap()
    }

    fn version(&self) -> i64 {
        self.archive.current_change(&self.recording()).unwrap().version
    }

    fn passages(&self) -> Vec<Passage> {
        self.archive.passages_to_edit(&self.recording()).unwrap()
    }

    fn texts(&self) -> Vec<String> {
        self.archive.passages(&self.recording()).unwrap().iter().map(Passage::text).collect()
    }

    fn edit(&self, number: usize) -> Edit {
        Edit { passage: self.passages()[number].key, ..Edit::default() }
    }

    fn save(&self, edit: Edit) -> Outcome {
        save(&self.archive, &self.recording(), &[edit]).unwrap().remove(0)
    }

    /// Gives the new version.
    fn write(&self, number: usize, text: &str) -> i64 {
        let outcome = self.save(Edit { text: Some(text.into()), ..self.edit(number) });
        assert!(matches!(outcome, Outcome::Saved(_)));
        self.version()
    }

    fn undo(&self, version: i64) -> anyhow::Result<()> {
        undo(&self.archive, &self.recording(), version)
    }

    fn go_back(&self, version: i64) {
        self.archive.go_back(&self.recording(), version, self.version()).unwrap();
    }

    fn import(&self, texts: &[&str]) {
        let transcript =
            Transcript { origin: Origin::imported("text"), duration_ms: 0, words: apart(texts) };
        self.archive.add_transcript(&self.recording(), &transcript).unwrap();
    }

    fn kind(&self) -> Kind {
        self.archive.origin(&self.recording()).unwrap().kind
    }
}

fn typed(text: &str, edit: &Edit) -> Edit {
    Edit { text: Some(text.into()), ..edit.clone() }
}

#[test]
fn two_editors_clash_only_over_the_same_words() {
    let tape = Tape::of(&["the meal shut", "we left"]);
    let (first, second) = (tape.edit(0), tape.edit(1));
    tape.write(0, "the mill shut");
    assert!(matches!(tape.save(typed("we all left", &second)), Outcome::Saved(_)));
    for stale in [typed("the mile shut", &first), Edit { checked: Some(true), ..first.clone() }] {
        let Outcome::Clash { theirs, .. } = tape.save(stale) else { panic!("no clash") };
        assert_eq!(theirs[0].text(), "the mill shut");
    }
    let version = tape.version();
    assert!(matches!(tape.save(typed("the mill shut", &first)), Outcome::Saved(_)));
    assert_eq!(tape.version(), version);
    tape.save(Edit { speaker: Some("Ada".into()), ..typed("the meal shut", &first) });
    assert_eq!(tape.texts(), ["the mill shut", "we all left"]);
    assert_eq!(tape.passages()[0].speaker(), Some("Ada"));
    assert!(matches!(
        tape.save(Edit { speaker: Some("Bo".into()), ..first }),
        Outcome::Clash { .. }
    ));
}

#[test]
fn an_edit_begun_before_a_split_or_an_import_clashes() {
    let tape = Tape::of(&["where in Leeds", "we left"]);
    let (first, second) = (tape.edit(0), tape.edit(1));
    tape.write(0, "where\nin Leeds");
    let theirs = |edit| match tape.save(edit) {
        Outcome::Clash { theirs, .. } => theirs.iter().map(Passage::text).collect::<Vec<_>>(),
        saved => panic!("{saved:?}"),
    };
    assert_eq!(theirs(typed("were in Leeds", &first)), ["where", "in Leeds"]);
    tape.import(&["Where? In Leeds.", "We left."]);
    assert_eq!(theirs(typed("he left", &second)), ["We left."]);
}

#[test]
fn passages_split_empty_and_appear_in_order() {
    let tape = Tape::of(&["a b c d", "e"]);
    let before = tape.archive.words(&tape.recording()).unwrap();
    tape.write(0, "a b\r\n\r\nc d");
    tape.write(0, "a\nb");
    tape.write(2, "c\nd");
    assert_eq!(tape.texts(), ["a", "b", "c", "d", "e"]);
    assert_eq!(tape.archive.words(&tape.recording()).unwrap(), before);
    tape.write(1, " ");
    add_passage(&tape.archive, &tape.recording(), 30_000, "far off", "").unwrap();
    assert_eq!(tape.texts(), ["a", "c", "d", "far off", "e"]);
    tape.write(1, "bee");
    let starts: Vec<_> = tape.passages().iter().map(|one| one.words[0].start_ms).collect();
    assert_eq!(starts, [0, 400, 800, 1200, 30_000, 60_000]);
}

#[test]
fn undoing_a_change_leaves_later_ones() {
    let tape = Tape::of(&["the meal shut in may", "we left"]);
    let original = tape.passages();
    let mill = tape.write(0, "the mill shut in may");
    let may = tape.write(0, "the mill shut in May.");
    tape.save(Edit { checked: Some(true), ..tape.edit(0) });
    tape.undo(mill).unwrap();
    assert_eq!(tape.texts()[0], "the meal shut in May.");
    assert!(!tape.passages()[0].checked);
    assert!(tape.undo(mill).unwrap_err().to_string().contains("nothing of that change"));
    let june = tape.write(0, "the meal shut in June.");
    assert!(tape.undo(may).unwrap_err().to_string().contains("0:00 has been changed again"));
    let split = tape.write(1, "we\nleft");
    for version in [june, split, may] {
        tape.undo(version).unwrap();
    }
    assert!(tape.passages().iter().zip(&original).all(|(now, then)| now.is_like(then)));
    assert_eq!(tape.passages().len(), 2);
}

#[test]
fn going_back_crosses_an_import_and_never_drops_an_unseen_change() {
    let tape = Tape::of(&["the meal shut"]);
    let (machine, corrected) = (tape.version(), tape.write(0, "the mill shut"));
    tape.import(&["The mill was shut."]);
    assert_eq!(tape.kind(), Kind::Imported);
    assert!(tape.undo(corrected).is_err());
    assert!(tape.archive.go_back(&tape.recording(), machine, corrected).is_err());
    tape.go_back(corrected);
    assert_eq!((tape.texts(), tape.kind()), (vec!["the mill shut".into()], Kind::Corrected));
    tape.go_back(machine);
    assert_eq!((tape.texts(), tape.kind()), (vec!["the meal shut".into()], Kind::Machine));
}

#[test]
fn a_speaker_is_renamed_wherever_they_speak() {
    let tape = Tape::of(&["one", "two", "three"]);
    tape.save(Edit { speaker: Some(" S1 ".into()), ..tape.edit(1) });
    let rename = |from, to| rename_speaker(&tape.archive, &tape.recording(), from, to);
    assert_eq!((rename("", "Ada").unwrap(), rename("S1", "Bo").unwrap()), (2, 1));
    assert_eq!(speakers(&tape.passages()), [("Ada", 2), ("Bo", 1)].into());
    assert!(rename("S1", "Cy").is_err());
}

#[test]
fn a_replacement_keeps_punctuation_and_possessives() {
    for (find, with, old, new) in [
        ("or", "Orr", "for Or, (or) or's order Or’s.", "for Orr, (Orr) Orr's order Orr’s."),
        (
            "oak on quo",
            "Okonkwo",
            "“Oak on quo's here” oak, on quo",
            "“Okonkwo's here” oak, on quo",
        ),
        ("john smith", "Jon Smyth", "I saw John. Smith left", "I saw John. Smith left"),
        ("Mr Jones", "Mr. Orr", "at Mr. Jones' farm", "at Mr. Orr's farm"),
        ("Jones", "Orr", "he said 'not Jones'", "he said 'not Orr'"),
        ("Orr", "Zoë Orr", "Zoë Orr and Orr", "Zoë Orr and Zoë Orr"),
        ("zoe", "Zoë", "Zoë and ZOE", "Zoë and Zoë"),
        ("the fan dyke", "van Dijk", "The fan dyke met the fan dyke.", "Van Dijk met van Dijk."),
        ("junior", "Jr.", "King junior.", "King Jr."),
        ("St.", "Saint", "in St. Ives", "in Saint Ives"),
    ] {
        let (tape, replacement) = (Tape::of(&[old]), Replacement::new(find, with).unwrap());
        let (found, _) = replacement.find(&tape.archive, &Scope::Archive, 9).unwrap();
        let places: Vec<_> =
            found.into_iter().flat_map(|(_, all)| all).map(|one| one.place).collect();
        assert_eq!(replacement.apply(&tape.archive, &places).unwrap().replaced, places.len());
        assert_eq!(tape.texts(), [new], "{find}");
    }
}

#[test]
fn a_replacement_passes_over_what_was_unticked_or_has_changed() {
    let tape = Tape::of(&["or and or", "or else"]);
    let replacement = Replacement::new("or", "Orr").unwrap();
    assert!(replacement.find(&tape.archive, &Scope::Archive, 2).unwrap().1);
    let (mut found, _) = replacement.find(&tape.archive, &Scope::Archive, 3).unwrap();
    let places: Vec<_> = found.remove(0).1.into_iter().skip(1).map(|one| one.place).collect();
    tape.write(1, "or not");
    let replaced = replacement.apply(&tape.archive, &places).unwrap();
    assert_eq!(replaced, Replaced { replaced: 1, recordings: 1, skipped: 1 });
    assert_eq!(tape.texts(), ["or and Orr", "or not"]);
}

#[test]
fn a_suggestion_is_joined_with_what_has_changed_since() {
    let tape = Tape::of(&["the meal shut in may"]);
    tape.archive.take_suggestions(true).unwrap();
    for text in ["the mill shut in may", "the meal shut in March"] {
        tape.archive.suggest(&tape.recording(), &tape.passages()[0], text, "", "").unwrap();
    }
    tape.write(0, "the meal shut in June");
    let accept =
        |key| Proposal::of(&tape.archive, tape.archive.suggestion(key)?)?.accept(&tape.archive);
    accept(1).unwrap();
    assert!(accept(1).is_err() && accept(2).is_err());
    let clashing = Proposal::of(&tape.archive, tape.archive.suggestion(2).unwrap()).unwrap();
    let key = tape.passages()[0].key;
    assert!(clashing.accept_as(&tape.archive, key, "the mill shut in June\r\n").is_err());
    assert_eq!(tape.texts(), ["the mill shut in June"]);
    assert_eq!(tape.archive.suggestions(0..9).unwrap().0, 1);
}

#[test]
fn a_suggestion_for_what_a_seal_leaves_changes_those_very_words() {
    for (piece, text, whole) in [
        (1, "he shouted no", "he said no secret he shouted no"),
        (0, "he said yes", "he said yes secret he said no"),
        (1, "then he said no", "he said no secret then he said no"),
    ] {
        let tape = Tape::of(&["he said no secret he said no"]);
        tape.archive.take_suggestions(true).unwrap();
        let secret = &tape.passages()[0].words[3];
        tape.archive.seal(&tape.recording(), secret.start_ms..secret.end_ms, None, "").unwrap();
        let public = tape.archive.recording(Viewer::Public, &tape.id).unwrap().unwrap();
        let seen = &tape.archive.passages(&public).unwrap()[piece];
        tape.archive.suggest(&public, seen, text, "", "").unwrap();
        let proposal = Proposal::of(&tape.archive, tape.archive.suggestion(1).unwrap()).unwrap();
        proposal.accept(&tape.archive).unwrap();
        assert_eq!(tape.texts(), [whole]);
    }
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn every_version_can_be_had_again(
        edits in prop::collection::vec((0..9usize, "([a-d][ \n]){0,5}", any::<bool>()), 1..8)
    ) {
        let tape = Tape::of(&["a b c", "d a", "b"]);
        let mut versions = vec![(tape.version(), tape.passages())];
        for (number, text, checked) in edits {
            let edit = tape.edit(number % tape.passages().len());
            tape.save(Edit { checked: Some(checked), ..typed(&text, &edit) });
            versions.push((tape.version(), tape.passages()));
        }
        versions.dedup_by_key(|(version, _)| *version);
        let is_now = |then: &[Passage]| {
            let now = tape.passages();
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| now.is_like(then))
        };
        for pair in versions.windows(2).rev() {
            tape.undo(pair[1].0).unwrap();
            prop_assert!(is_now(&pair[0].1));
        }
        for (version, then) in versions.iter().skip(1) {
            tape.go_back(*version);
            prop_assert!(is_now(then));
        }
    }
}
