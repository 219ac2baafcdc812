//! A record in PBCore 2.1. The schema fixes the order of the elements.

use super::record::embargo;
use super::{Links, listed};
use crate::archive::{Recording, Repository};
use crate::formats::catalogue::Field;
use crate::formats::transcript::timecode;
use crate::formats::xml_writer::{SCHEMA_INSTANCE, Xml};

pub const NAMESPACE: &str = "http://www.pbcore.org/PBCore/PBCoreNamespace.html";
pub const SCHEMA: &str =
    "https://raw.githubusercontent.com/PBCore-AV-Metadata/PBCore_2.1/master/pbcore-2.1.xsd";
pub const ROOT: [(&str, &str); 1] = [("xmlns", NAMESPACE)];

/// The fields that have no element of their own. A language's takes only codes.
const ANNOTATED: [Field; 7] = [
    Field::Language,
    Field::Credit,
    Field::ContentNote,
    Field::Contact,
    Field::Clips,
    Field::Part,
    Field::SpeakerCount,
];

/// With `links` it is for a harvester. Without, it holds all that is needed to read the record back.
pub fn write(xml: &mut Xml, recording: &Recording, repository: &Repository, links: Option<Links>) {
    let about = &recording.description;
    let location = format!("{NAMESPACE} {SCHEMA}");
    let root = [ROOT[0], SCHEMA_INSTANCE, ("xsi:schemaLocation", &location)];
    xml.open("pbcoreDescriptionDocument", &root);
    xml.filled("pbcoreAssetDate", &[("dateType", "created")], &about.date);
    xml.filled("pbcoreAssetDate", &[("dateType", "digitized")], &about.digitised);
    xml.leaf("pbcoreIdentifier", &[("source", "Hearken")], &recording.id);
    xml.filled("pbcoreIdentifier", &[("source", "Local")], &about.identifier);
    let page = links.map(|links| links.page(recording)).unwrap_or_default();
    xml.filled("pbcoreIdentifier", &[("source", "URI")], &page);
    xml.leaf("pbcoreTitle", &[], if links.is_some() { recording.title() } else { &about.title });
    xml.filled("pbcoreTitle", &[("titleType", "Collection")], &about.collection);
    listed(&about.subjects).for_each(|subject| xml.leaf("pbcoreSubject", &[], subject));
    xml.leaf("pbcoreDescription", &[], &about.description);
    let mut group = |name: &str, leaves: &[(&str, &str)]| {
        if leaves.iter().all(|(_, text)| !text.is_empty()) {
            xml.parent(name, &[], |xml| {
                leaves.iter().for_each(|(leaf, text)| xml.leaf(leaf, &[], text))
            });
        }
    };
    group(
        "pbcoreRelation",
        &[("pbcoreRelationType", "Is Part Of"), ("pbcoreRelationIdentifier", &about.part_of)],
    );
    group("pbcoreCoverage", &[("coverage", &about.place), ("coverageType", "Spatial")]);
    for (names, role) in [(&about.speaker, "Speaker"), (&about.interviewer, "Interviewer")] {
        for name in listed(names) {
            group("pbcoreContributor", &[("contributor", name), ("contributorRole", role)]);
        }
    }
    for rights in [&embargo(recording), &about.rights] {
        group("pbcoreRightsSummary", &[("rightsSummary", rights)]);
    }
    let place = links.map_or(repository.name.clone(), |links| links.audio(recording));
    if !recording.is_closed() {
        xml.parent("pbcoreInstantiation", &[], |xml| access_copy(xml, recording, &place));
    }
    let mut annotate =
        |kind: &str, text: &str| xml.filled("pbcoreAnnotation", &[("annotationType", kind)], text);
    ANNOTATED.into_iter().for_each(|field| annotate(field.name(), about.field(field)));
    if links.is_none() {
        annotate("file", &recording.file_name);
        annotate("access", &recording.access.name());
    }
    for (heading, cell) in &about.other {
        let own =
            Field::ALL.iter().map(|field| field.name()).chain(["recording", "file", "access"]);
        let suffix = if own.into_iter().any(|name| name == heading) { " (other)" } else { "" };
        annotate(&format!("{heading}{suffix}"), cell);
    }
    xml.close("pbcoreDescriptionDocument");
}

fn access_copy(xml: &mut Xml, recording: &Recording, place: &str) {
    xml.leaf("instantiationIdentifier", &[("source", "Hearken")], &recording.id);
    xml.leaf("instantiationDigital", &[], "audio/mpeg");
    xml.leaf("instantiationLocation", &[], place);
    xml.leaf("instantiationMediaType", &[], "Sound");
    xml.leaf("instantiationGenerations", &[], "Copy: access");
    xml.leaf("instantiationDuration", &[], &timecode(recording.duration_ms));
    xml.parent("instantiationEssenceTrack", &[], |xml| {
        xml.leaf("essenceTrackType", &[], "Audio");
        for language in recording.languages() {
            xml.leaf("essenceTrackLanguage", &[("source", "ISO 639-3")], language.iso_639_3());
        }
    });
}
