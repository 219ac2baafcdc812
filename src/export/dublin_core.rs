//! A record in unqualified Dublin Core, as OAI-PMH carries it.

use super::record::embargo;
use super::{Links, listed};
use crate::archive::{Recording, Repository};
use crate::formats::xml_writer::{SCHEMA_INSTANCE, Xml};
use crate::transcript::clock;

pub const NAMESPACE: &str = "http://www.openarchives.org/OAI/2.0/oai_dc/";
pub const SCHEMA: &str = "http://www.openarchives.org/OAI/2.0/oai_dc.xsd";

pub fn write(xml: &mut Xml, recording: &Recording, repository: &Repository, links: Option<Links>) {
    let about = &recording.description;
    let page = links.map(|links| links.page(recording)).unwrap_or_default();
    let embargo = embargo(recording);
    let length = clock(recording.duration_ms);
    let elements = [
        ("title", vec![recording.title()]),
        ("creator", listed(&about.speaker).collect()),
        ("contributor", listed(&about.interviewer).collect()),
        ("subject", listed(&about.subjects).collect()),
        ("description", vec![&about.description, &about.content_note]),
        ("publisher", vec![&repository.name]),
        ("date", vec![&about.date]),
        ("type", vec!["Sound"]),
        ("format", vec!["audio/mpeg", &length]),
        ("identifier", vec![&page, &about.identifier]),
        (
            "language",
            if about.language.is_empty() {
                recording.language_names()
            } else {
                listed(&about.language).collect()
            },
        ),
        ("relation", vec![&about.collection]),
        ("coverage", vec![&about.place]),
        ("rights", vec![&embargo, &about.rights, &about.credit]),
    ];
    let location = format!("{NAMESPACE} {SCHEMA}");
    let attributes = [
        ("xmlns:oai_dc", NAMESPACE),
        ("xmlns:dc", "http://purl.org/dc/elements/1.1/"),
        SCHEMA_INSTANCE,
        ("xsi:schemaLocation", &location),
    ];
    xml.parent("oai_dc:dc", &attributes, |xml| {
        for (name, values) in elements {
            values.iter().for_each(|value| xml.filled(&format!("dc:{name}"), &[], value));
        }
    });
}
