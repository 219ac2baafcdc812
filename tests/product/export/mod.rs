//! Getting things out: files, the whole archive, IIIF and OAI-PMH.

mod files;
mod iiif;
mod oai;
mod whole;

use hearken::archive::{Access, Archive, Recording, Selection, Viewer};
use hearken::date::DateRange;
use hearken::formats::catalogue::Description;

use crate::site::give_sound;
use crate::support::*;

/// Said only in a private recording and in a sealed passage.
const SECRET: &str = "zeppelin";

/// Two public recordings, one of them with a sealed passage and awkward text, and a private one.
struct Holdings {
    desk: Desk,
    archive: Archive,
    harbour: String,
    mill: String,
    private: String,
}

fn awkward() -> Description {
    Description {
        identifier: "007".into(),
        title: "=Mill <b>talk</b> --> \"R&D\", café".into(),
        speaker: "Reed, Ann; Bo Lee".into(),
        interviewer: "Cy Moss".into(),
        speaker_count: "3".into(),
        date: "196X".into(),
        place: "@ the mill".into(),
        subjects: "Wool; Work".into(),
        collection: "Mill voices".into(),
        language: "English; Welsh".into(),
        description: "<script>alert(1)</script>\nA second line ]]>".into(),
        rights: "https://creativecommons.org/licenses/by/4.0/".into(),
        credit: "Town archive".into(),
        content_note: "An accident.".into(),
        contact: "desk@example.org".into(),
        clips: "yes".into(),
        digitised: "2019-05-01".into(),
        part_of: "OH-7".into(),
        part: "Side B".into(),
        other: vec![("Donor's note".into(), format!("-about the {SECRET}"))],
    }
}

impl Holdings {
    fn new() -> Self {
        let desk = Desk::without_model();
        let harbour = desk.plant("Harbour news", "The boats came home to the harbour.", true);
        let private = desk.plant("Council", &format!("The {SECRET} flew over the harbour."), false);
        let mut words =
            timed(&format!("Was the mill by the harbour? A {SECRET} came. Yes, R&D <said> so."));
        for (place, word) in words.iter_mut().enumerate() {
            word.speaker = Some(if place < 6 { "Cy Moss" } else { "Ann Reed" }.into());
        }
        let mill = desk.plant_words(&awkward(), DateRange::parse("196X").unwrap(), words, true);
        [&harbour, &mill, &private].into_iter().for_each(|id| give_sound(&desk, id));
        let archive = Archive::open(&desk.path("index")).unwrap();
        let holdings = Self { desk, archive, harbour, mill, private };
        holdings
            .archive
            .seal(&holdings.recording(&holdings.mill), 3000..4450, None, "asked")
            .unwrap();
        holdings
    }

    fn recording(&self, id: &str) -> Recording {
        self.archive.recording(Viewer::Staff, id).unwrap().unwrap()
    }

    fn set_access(&self, id: &str, access: Access) {
        self.archive.set_access(&[Selection::Named(id.into())], access).unwrap();
    }

    /// The name and content of each file under a folder.
    fn files(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let folder = self.desk.path(folder);
        let entries = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file()).map(|file| {
            let name = file.path().strip_prefix(&folder).unwrap().to_str().unwrap();
            (name.into(), std::fs::read(file.path()).unwrap())
        });
        files.collect()
    }
}

fn has_secret(content: &[u8]) -> bool {
    String::from_utf8_lossy(content).contains(SECRET)
}
