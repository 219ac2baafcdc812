//! PBCore description documents, alone, in a collection, or wrapped in other XML.

use super::Record;
use super::headings::simplified;
use super::row::{has_extension, without_query};
use crate::formats::xml::Element;

pub fn records(root: &Element) -> Vec<Record> {
    let collection = root.attribute("collectionTitle").unwrap_or_default();
    let documents = root.find("pbcoreDescriptionDocument");
    documents.into_iter().map(|document| record(document, collection)).collect()
}

fn record(document: &Element, collection: &str) -> Record {
    let mut record = Record::default();
    for element in &document.children {
        let kind = |name| element.attribute(name).unwrap_or_default();
        let text = element.text.as_str();
        match element.name.as_str() {
            "pbcoreIdentifier" if kind("source") == "Hearken" => record.add("recording", text),
            "pbcoreIdentifier" => {
                record.aliases.push(text.trim().into());
                record.add_first("identifier", "Other identifier", text);
            }
            "pbcoreTitle" => match simplified(kind("titleType")).as_str() {
                "collection" | "series" => record.add_first("collection", "Series", text),
                "program" if has_episode(document) => record.add("Programme", text),
                _ => record.add_first("title", "Other title", text),
            },
            "pbcoreAssetDate" => add_date(&mut record, kind("dateType"), text),
            "pbcoreSubject" => record.add("subjects", text),
            "pbcoreDescription" => record.add_first("description", "Other description", text),
            "pbcoreGenre" => record.add("Genre", text),
            "pbcoreCoverage" => {
                let is_time = element.text_of("coverageType") == "Temporal";
                record.add(if is_time { "Period" } else { "place" }, element.text_of("coverage"));
            }
            "pbcoreCreator" => add_person(&mut record, element, "creator"),
            "pbcoreContributor" => add_person(&mut record, element, "contributor"),
            "pbcorePublisher" => record.add("Publisher", element.text_of("publisher")),
            "pbcoreRightsSummary" => add_rights(&mut record, element),
            "pbcoreRelation" if simplified(element.text_of("pbcoreRelationType")) == "ispartof" => {
                record.add_first("part_of", "Also in", element.text_of("pbcoreRelationIdentifier"));
            }
            "pbcoreAnnotation" => match kind("annotationType") {
                "" => record.add("Annotation", text),
                heading => record.add(heading, text),
            },
            _ => {}
        }
    }
    add_files(&mut record, document);
    if !record.has("date") {
        let broadcast = record.get("Date broadcast").to_owned();
        record.add("date", &broadcast);
    }
    if !record.has("collection") && !record.has("recording") {
        record.add("collection", collection);
    }
    record
}

fn has_episode(document: &Element) -> bool {
    let mut kinds = document.all("pbcoreTitle").filter_map(|title| title.attribute("titleType"));
    kinds.any(|kind| kind.eq_ignore_ascii_case("episode"))
}

fn add_date(record: &mut Record, kind: &str, date: &str) {
    let has_time = date.parse::<jiff::civil::DateTime>().is_ok();
    let date = date.split('T').next().filter(|_| has_time).unwrap_or(date);
    match simplified(kind).trim_start_matches("date") {
        "" | "created" | "recorded" | "recording" | "interview" => {
            record.add_first("date", "Other date", date);
        }
        "digitized" | "digitised" | "encoded" | "transferred" => record.add("digitised", date),
        kind => record.add(&format!("Date {kind}"), date),
    }
}

fn add_person(record: &mut Record, element: &Element, kind: &str) {
    let (name, role) = (element.text_of(kind), element.text_of(&format!("{kind}Role")));
    match role.to_lowercase().as_str() {
        "interviewer" => record.add("interviewer", name),
        "interviewee" | "speaker" | "narrator" | "guest" => record.add("speaker", name),
        "" if kind == "creator" => record.add("speaker", name),
        "" => record.add("Contributor", name),
        _ => record.add("Contributor", &format!("{name} ({role})")),
    }
}

fn add_rights(record: &mut Record, summary: &Element) {
    ["rightsSummary", "rightsLink"].iter().for_each(|n| record.add("rights", summary.text_of(n)));
}

/// An instantiation is a copy, so its dates say when that was made and never when the sound was.
fn add_files(record: &mut Record, document: &Element) {
    let mut names = Vec::new();
    for copy in document.all("pbcoreInstantiation") {
        for language in copy.all("instantiationLanguage") {
            record.add("language", &language.text);
        }
        copy.all("instantiationRights").for_each(|rights| add_rights(record, rights));
        if copy.child("instantiationDigital").is_some() && !record.has("digitised") {
            let mut dates = copy.all("instantiationDate");
            let made = dates.find(|date| date.attribute("dateType") != Some("published"));
            record.add("digitised", made.map_or("", |date| &date.text));
        }
        let identifiers = copy.all("instantiationIdentifier").map(|name| name.text.trim());
        let given = identifiers.chain([copy.text_of("instantiationLocation")]);
        names.extend(given.map(without_query).find(|name| has_extension(name)));
    }
    // A master and its listening copy share a name. Other names are other sides or reels.
    let mut stems = std::collections::HashSet::new();
    let (names, copies): (Vec<_>, _) = names.into_iter().partition(|name| stems.insert(stem(name)));
    record.aliases.extend(copies);
    if !record.has("file") {
        names.iter().for_each(|name| record.add("file", name));
    }
}

fn stem(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
    let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    let role = ["m", "pm", "master", "pres", "ac", "access", "mezz", "prod"];
    let without_role = stem.rsplit_once('_').filter(|(_, end)| role.contains(end));
    without_role.map_or(stem, |(start, _)| start).into()
}
