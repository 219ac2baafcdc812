//! What each column of a catalogue is, going by its heading.

use anyhow::{Result, ensure};

use super::{Column, Field, Meaning, Meanings};

/// Best first, and without case, spaces or punctuation.
const FILE: &str = "file files filename filenames filepath path audiofile audiofiles mediafile \
    soundfile digitalfilename objectlocation mediaurl";
const ACCESS: &str = "access accesslevel accessrights visibility";
/// Beginnings of the headings of columns that give the day on which a recording opens.
const EMBARGO: [&str; 4] = ["embargo", "closeduntil", "restricteduntil", "openfrom"];
/// Hearken's own ID, in a catalogue that it wrote.
const RECORDING: &str = "recording";
/// Prefixes that name a vocabulary, as in `dc:title`, `dcterms.created` and `Dublin Core:Title`.
const VOCABULARIES: [&str; 5] = ["dc", "dct", "dcterms", "dublincore", "itemtypemetadata"];

fn names_of(field: Field) -> &'static str {
    match field {
        Field::Identifier => "identifier id objectid accessionnumber accession referencecode",
        Field::Title => "title",
        Field::Speaker => {
            "speaker speakers interviewee interviewees narrator narrators creator contributorauthor"
        }
        Field::Interviewer => "interviewer interviewers",
        Field::SpeakerCount => "speakercount numberofspeakers numspeakers",
        Field::Date => {
            "daterecorded recordingdate dateofrecording interviewdate dateofinterview date created \
             datecreated"
        }
        Field::Place => "place location spatial coveragespatial coverage",
        Field::Subjects => "subjects subject keywords",
        Field::Collection => "collection collectionname ispartof relationispartof",
        Field::Language => "language languages languageiso",
        Field::Description => "description abstract descriptionabstract summary",
        Field::Rights => "rights rightsstatement license licence",
        Field::Credit => "credit creditline",
        Field::ContentNote => "contentnote contentnotes contentwarning",
        Field::Contact => "contact",
        Field::Clips => "clips allowclips clipdownloads",
        Field::Digitised => {
            "digitised digitized datedigitised datedigitized digitisationdate digitizationdate \
             datedigital transferdate datetransferred"
        }
        Field::PartOf => "partof parentid parent",
        Field::Part => "part partnumber side",
    }
}

impl Field {
    /// The field that a heading names.
    pub fn headed(heading: &str) -> Option<Self> {
        let heading = simplified(heading);
        Self::ALL.iter().copied().find(|&field| has(names_of(field), &heading))
    }

    /// Dublin Core repeats the column of a field that holds a list.
    fn is_list(self) -> bool {
        use Field::*;
        [Speaker, Interviewer, Place, Subjects, Language].contains(&self)
    }
}

fn has(names: &str, heading: &str) -> bool {
    names.split(' ').any(|name| name == heading)
}

pub fn is_access(heading: &str) -> bool {
    has(ACCESS, &simplified(heading))
}

pub fn is_embargo(heading: &str) -> bool {
    let heading = simplified(heading);
    EMBARGO.iter().any(|start| heading.starts_with(start))
}

/// The heading as [`roles`] takes it, after what staff have said of it.
fn meant(heading: &str, meanings: &Meanings) -> String {
    match meanings.of(heading) {
        Some(Meaning::Field(name)) => simplified(name),
        Some(Meaning::Staff) => String::new(),
        Some(_) if is_access(heading) => String::new(),
        _ => simplified(heading),
    }
}

pub fn simplified(heading: &str) -> String {
    let plain = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    // DSpace adds the language, as in `dc.title[en_US]`.
    let heading = heading.split_once('[').map_or(heading, |(before, _)| before);
    match heading.split_once([':', '.', '_']) {
        Some((prefix, rest)) if VOCABULARIES.contains(&plain(prefix).as_str()) => plain(rest),
        _ => plain(heading),
    }
}

/// The number of known headings in a row, if one of them can say which recording is meant.
pub fn likeness(row: &[String], meanings: &Meanings) -> usize {
    let row: Vec<String> = row.iter().map(|cell| meant(cell, meanings)).collect();
    let names_file = |cell: &String| has(FILE, &simplified(cell));
    let fields: Vec<Field> = row.iter().filter_map(|cell| Field::headed(cell)).collect();
    let others = row.iter().filter(|cell| names_file(cell) || has(ACCESS, &simplified(cell)));
    let names_recording = row.iter().any(names_file) || fields.contains(&Field::Identifier);
    if names_recording { fields.len() + others.count() } else { 0 }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    File,
    Access,
    Recording,
    Describes(Column),
}

/// The role of each column. Of several that could fill a field, the best does and the rest are kept.
/// One that staff have said to be that field is the best.
/// Where Hearken `wrote` the table, its own headings come first and mean what they say.
pub fn roles(headings: &[String], wrote: bool, meanings: &Meanings) -> Result<Vec<Role>> {
    let simple: Vec<String> = headings.iter().map(|heading| meant(heading, meanings)).collect();
    let mut roles = vec![None; headings.len()];
    let fields = Field::ALL.iter().map(|&field| {
        (Role::Describes(Column::Known(field)), field.name(), names_of(field), field.is_list())
    });
    let special = [(Role::File, "file", FILE, false), (Role::Access, "access", ACCESS, false)];
    let own_id = wrote.then_some((Role::Recording, RECORDING, RECORDING, false));
    for (role, own_name, names, is_list) in fields.chain(special).chain(own_id) {
        let is_said = |heading: &String| meanings.of(heading).is_some_and(|m| m.is_field(own_name));
        if let Some(place) = headings.iter().position(|heading| wrote && heading == own_name) {
            roles[place] = Some(role);
        } else if let Some(place) = headings.iter().position(is_said) {
            roles[place] = Some(role);
        } else if let Some(name) = names.split(' ').find(|name| simple.iter().any(|h| h == name)) {
            let places: Vec<usize> = (0..simple.len()).filter(|&at| simple[at] == name).collect();
            let decides = matches!(role, Role::File | Role::Access);
            ensure!(places.len() == 1 || !decides, "two columns are headed \"{name}\"");
            for &place in places.iter().take(if is_list { usize::MAX } else { 1 }) {
                roles[place] = Some(role.clone());
            }
        }
    }
    let mut seen = std::collections::HashMap::<&str, usize>::new();
    let roles = roles.into_iter().zip(headings).enumerate().map(|(place, (role, heading))| {
        role.unwrap_or_else(|| {
            let count = seen.entry(heading).and_modify(|count| *count += 1).or_insert(1);
            Role::Describes(Column::Other(match count {
                _ if heading.is_empty() => format!("Column {}", place + 1),
                1 => heading.clone(),
                _ => format!("{heading} ({count})"),
            }))
        })
    });
    Ok(roles.collect())
}

/// The ID by which Hearken knows a recording, if that is what a cell holds.
pub fn is_own_id(heading: &str, cell: &str) -> bool {
    heading == RECORDING && cell.len() == 16 && cell.bytes().all(|byte| byte.is_ascii_hexdigit())
}
