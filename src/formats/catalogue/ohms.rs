//! The catalogue record in an OHMS file.

use super::Record;
use crate::formats::xml::Element;

/// Each element, and the heading that it would have in a table.
const ELEMENTS: [(&str, &str); 21] = [
    ("title", "title"),
    ("accession", "identifier"),
    ("interviewee", "speaker"),
    ("interviewer", "interviewer"),
    ("subject", "subjects"),
    ("keyword", "subjects"),
    ("collection_name", "collection"),
    ("language", "language"),
    ("description", "description"),
    ("rights", "rights"),
    ("usage", "rights"),
    ("repository", "credit"),
    ("file_name", "file"),
    ("collection_id", "Collection ID"),
    ("series_name", "Series"),
    ("series_id", "Series ID"),
    ("cms_record_id", "CMS record ID"),
    ("funding", "Funding"),
    ("format", "Format"),
    ("user_notes", "User notes"),
    ("media_url", "Media URL"),
];

pub fn records(root: &Element) -> Vec<Record> {
    root.all("record").filter(|_| root.name == "ROOT").map(record).collect()
}

fn record(element: &Element) -> Record {
    let mut record = Record::default();
    for (name, heading) in ELEMENTS {
        element.all(name).for_each(|child| record.add(heading, &child.text));
    }
    let exact = element.child("date").and_then(|date| date.attribute("value"));
    let date = exact.filter(|date| !date.is_empty());
    // Undated OHMS records say so in these words.
    let typed = element.text_of("date_nonpreferred_format").trim_start_matches("Unknown Date");
    record.add("date", date.unwrap_or(typed));
    if element.text_of("userestrict") == "1" {
        record.add("access", "restricted");
    }
    record.aliases.extend(["media_url", "accession"].map(|name| element.text_of(name).into()));
    record
}
