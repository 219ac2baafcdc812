//! The public site, on planted transcripts.

mod accessibility;
mod api;
mod finding;
mod listening;
mod pages;

use hearken::archive::{Archive, Viewer};
use hearken::date::DateRange;
use hearken::formats::catalogue::Catalogue;

use crate::support::*;

const CATALOGUE: &str = "\
file,title,speaker,date,collection,language,rights,Credit line,Content notes,contact,clips
a,Harbour news,Ann Reed,1944-05-02,Radio,English,CC BY 4.0,Town archive,,desk@example.org,Yes
b,Mill talk,Bo Lee; Ann Reed,196X,Voices,English,,,Describes an accident.,javascript:go(),
c,Council,Cy Secret,1984,Closed papers,Welsh,,,,,yes
";

/// Two public recordings and a private one, all with the sound of the drought sample.
struct Library {
    desk: Desk,
    server: Server,
    harbour: String,
    mill: String,
    private: String,
}

impl Library {
    fn open() -> Self {
        let desk = Desk::without_model();
        let filler = "and so on ".repeat(5);
        let texts = [
            format!(
                "A new day came to the harbour {filler} and the boats went home. \
                Then Mr. Bungle spoke of a new deal on television, and television was never? the same."
            ),
            "The mill by the harbour had no television then.".into(),
            "The zeppelin flew over the harbour.".into(),
        ];
        let rows = Catalogue::parse(CATALOGUE.as_bytes(), &Default::default()).unwrap().rows;
        let [harbour, mill, private] = [0, 1, 2].map(|at| {
            let about = &rows[at].description;
            let mut words = timed(&texts[at].replace("  ", " "));
            for word in words.iter_mut().filter(|word| word.text == "never?") {
                (word.text, word.confidence) = ("never".into(), 0.3);
            }
            let id = desk.plant_words(about, DateRange::parse(&about.date).unwrap(), words, at < 2);
            give_sound(&desk, &id);
            id
        });
        Self { server: desk.serve(&[]), desk, harbour, mill, private }
    }

    fn at(&self, path: &str) -> String {
        format!("{}{path}", self.server.address)
    }
}

fn access_copy(desk: &Desk, id: &str) -> std::path::PathBuf {
    let archive = Archive::open(&desk.path("index")).unwrap();
    archive.access_copy(&archive.recording(Viewer::Staff, id).unwrap().unwrap()).unwrap()
}

pub fn give_sound(desk: &Desk, id: &str) {
    let copy = access_copy(desk, id);
    std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
    let peaks = hearken::audio::write_access_copy(&sample(DROUGHT), &copy).unwrap();
    std::fs::write(copy.with_extension("peaks"), peaks).unwrap();
}
